add_library(ferry_test_support OBJECT support/support.c)
target_include_directories(ferry_test_support PUBLIC . "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(ferry_test_support PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           BUILD_DIR="${PROJECT_BINARY_DIR}"
                           BUILT_WITH_SANITIZER=$<NOT:$<BOOL:${FERRY_TEST_TOOLCHAIN}>>)
target_link_libraries(ferry_test_support PUBLIC PkgConfig::FERRY_CMOCKA)

# A folder with a CMakeLists.txt declares its own tests. Elsewhere each test_*.c runs on each space.
ferry_add_folders(.)
file(GLOB sources CONFIGURE_DEPENDS */test_*.c)
foreach(source IN LISTS sources)
    cmake_path(REPLACE_FILENAME source CMakeLists.txt OUTPUT_VARIABLE own_script)
    if(NOT EXISTS "${own_script}")
        ferry_add_test("${source}")
    endif()
endforeach()
