# ThreadSanitizer, on the host. Archer tells it how OpenMP's threads synchronise.

if(FERRY_SANITIZE OR FERRY_EMULATED)
    message(FATAL_ERROR "FERRY_SANITIZE_THREADS needs FERRY_SANITIZE and FERRY_EMULATED off.")
endif()
if(FERRY_LLVM_LIBDIR)
    find_library(FERRY_ARCHER archer PATHS "${FERRY_LLVM_LIBDIR}" NO_DEFAULT_PATH)
endif()
if(NOT FERRY_ARCHER)
    message(FATAL_ERROR "FERRY_SANITIZE_THREADS needs Clang 19 and Archer; install libomp-19-dev.")
endif()

add_compile_options(-fsanitize=thread)
add_link_options(-fsanitize=thread)

# libomp itself is not instrumented. Tests ask for impossible sizes.
set(FERRY_TEST_ENVIRONMENT
    OMP_TOOL_LIBRARIES=${FERRY_ARCHER}
    OMP_NUM_THREADS=4
    TSAN_OPTIONS=ignore_noninstrumented_modules=1:allocator_may_return_null=1:halt_on_error=1)
