if(FERRY_TEST_TOOLCHAIN AND FERRY_LLVM_LIBDIR)
    ferry_add_run(configure toolchain "${CMAKE_CURRENT_SOURCE_DIR}/check")
endif()
