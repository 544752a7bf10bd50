ferry_add_test(test_load.c)
