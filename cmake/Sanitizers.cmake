# AddressSanitizer and UndefinedBehaviorSanitizer, on the host and in emulated kernels.

add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)

if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
    # Given -fsanitize, the link of an emulated image fails on the static runtime's start-up code.
    # So name the shared runtime instead, which serves both sanitizers.
    execute_process(COMMAND "${CMAKE_C_COMPILER}"
                            -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(NOT EXISTS "${runtime}")
        message(FATAL_ERROR "The sanitizers' runtime was not found; install libclang-rt-19-dev.")
    endif()
    cmake_path(GET runtime PARENT_PATH runtime_folder)
    add_link_options("${runtime}" "LINKER:-rpath,${runtime_folder}")
else()
    add_link_options(-fsanitize=address,undefined)
endif()

# libomptarget's memory pool would hide small uses after free. Tests ask for impossible sizes.
set(FERRY_TEST_ENVIRONMENT
    LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD=0
    ASAN_OPTIONS=allocator_may_return_null=1
    UBSAN_OPTIONS=print_stacktrace=1
    LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/support/leaks.supp:print_suppressions=0)
