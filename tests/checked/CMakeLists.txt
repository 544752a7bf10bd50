ferry_add_test(test_accesses.c SOURCES helper.c unchecked.c)
ferry_add_test(test_races.c ONCE DEFINITIONS FERRY_CHECKED)

add_library(checked_library SHARED library.c)
target_link_libraries(checked_library PRIVATE Ferry::ferry)
set_target_properties(checked_library PROPERTIES C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/checked")
ferry_add_test(test_printf.c LIBRARIES checked_library)
