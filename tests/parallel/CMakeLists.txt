ferry_add_test(test_for.c SOURCES elsewhere.c)
ferry_add_test(test_reduce.c)
ferry_add_test(test_scan.c)
ferry_add_test(test_workspace.c INTERNAL LIBRARIES -Wl,--wrap=ferry_impl_allocate,--wrap=calloc)
