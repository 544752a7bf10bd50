ferry_add_test(test_conversions.c)
ferry_add_test(test_strides.c)
ferry_add_test(test_traffic.c INTERNAL LIBRARIES -Wl,--wrap=ferry_impl_transfer,--wrap=ferry_impl_upload)
