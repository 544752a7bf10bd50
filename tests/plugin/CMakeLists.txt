# The same bodies run as the plug-in rewrites them, and unoptimised, when it leaves them alone.
ferry_add_test(test_rewritten.c SOURCES bodies.c)
ferry_add_test(test_plain.c SOURCES bodies.c)
target_compile_options(test_plugin_plain PRIVATE -O0)
target_compile_options(test_plugin_rewritten PRIVATE -O2)
ferry_add_test(test_metadata.c ONCE INTERNAL)
ferry_add_test(test_linking.c SOURCES shared_fixed.c shared_look_up.c)
target_compile_options(test_plugin_linking PRIVATE -O2)
