file(GLOB kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/apps/bench/kernels/*.c")
ferry_add_test(test_kernels.c SOURCES ${kernels})
ferry_add_test(test_language.c SOURCES elsewhere.c)
ferry_add_test(test_runtime.c)
