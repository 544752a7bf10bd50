cmake_minimum_required(VERSION 3.16)
project(Consumer C)

if(FERRY_URL)
    include(FetchContent)
    FetchContent_Declare(Ferry GIT_REPOSITORY "${FERRY_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(Ferry)
else()
    find_package(Ferry 1.0 REQUIRED)
endif()

add_library(static_kernels STATIC kernels.c)
target_link_libraries(static_kernels PRIVATE Ferry::ferry)
add_executable(with_static main.c)
target_link_libraries(with_static PRIVATE static_kernels)

add_library(shared_kernels SHARED EXCLUDE_FROM_ALL kernels.c)
target_link_libraries(shared_kernels PRIVATE Ferry::ferry)

if(TARGET Ferry::migrate)
    add_executable(migration EXCLUDE_FROM_ALL migration.c)
    target_link_libraries(migration PRIVATE Ferry::migrate)
endif()
