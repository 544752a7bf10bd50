if(NOT FERRY_TEST_TOOLCHAIN)
    return()
endif()

list(JOIN FERRY_COMPILE_FLAGS " " flags)
separate_arguments(flags UNIX_COMMAND "${flags}")
if(FERRY_PLUGIN_FILE)
    list(APPEND flags "-fplugin=${PROJECT_BINARY_DIR}/lib/${FERRY_PLUGIN_FILE}"
         "-fpass-plugin=${PROJECT_BINARY_DIR}/lib/${FERRY_PLUGIN_FILE}")
endif()
ferry_add_run(headers toolchain "${CMAKE_CURRENT_SOURCE_DIR}/check" "${CMAKE_C_COMPILER}" ${flags})
ferry_add_run(headers_gcc toolchain "${CMAKE_CURRENT_SOURCE_DIR}/check" gcc ${FERRY_GCC_FLAGS})
