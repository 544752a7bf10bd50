cmake_minimum_required(VERSION 3.25)

include(cmake/PreferClang.cmake)
project(Ferry VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Write a C loop once, and run it on a GPU or on the host's cores")
set(FERRY_SOVERSION 0)

include(cmake/Options.cmake)
include(cmake/Offload.cmake)
include(cmake/Flags.cmake)
include(cmake/Nvcc.cmake)
include(cmake/Targets.cmake)
include(cmake/Library.cmake)
include(cmake/Modules.cmake)

if(FERRY_BUILD_TESTS)
    enable_testing()
    include(cmake/Testing.cmake)
endif()

ferry_add_folders(lib)
include(cmake/Install.cmake)
if(FERRY_BUILD_APPS)
    ferry_add_folders(apps FIRST common)
endif()
if(FERRY_BUILD_TESTS)
    add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Packages.cmake)
endif()

ferry_print_summary()
