if(FERRY_TEST_TOOLCHAIN)
    list(GET FERRY_TEST_SPACES -1 space)
    string(REGEX REPLACE "[0-9]+$" "" space ${space})
    ferry_add_run(fortran_module toolchain "${CMAKE_CURRENT_SOURCE_DIR}/check" "${PROJECT_BINARY_DIR}"
                  ${space})
endif()
