ferry_add_test(test_structs.c ONCE)

if(NOT FERRY_TEST_TOOLCHAIN)
    return()
endif()
ferry_add_run(api_names toolchain "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/names.py")
