# The same bodies run as the plug-in rewrites them, and as a build without it leaves them.
ferry_add_test(test_rewritten.c SOURCES bodies.c
               DEFINITIONS HAS_PLUGIN=$<BOOL:${FERRY_PLUGIN_FILE}>)
ferry_add_test(test_plain.c SOURCES bodies.c DEFINITIONS FERRY_IMPL_WITHOUT_PLUGIN)
target_compile_options(test_plugin_rewritten PRIVATE -O2)
ferry_add_test(test_notes.c ONCE INTERNAL)
ferry_add_test(test_linking.c SOURCES shared_fixed.c shared_look_up.c)
target_compile_options(test_plugin_linking PRIVATE -O2)
