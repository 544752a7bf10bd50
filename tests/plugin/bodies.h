// Bodies that the plug-in must rewrite rightly, or leave alone.
#ifndef FERRY_TESTS_PLUGIN_BODIES_H
#define FERRY_TESTS_PLUGIN_BODIES_H

#include "support/support.h"

void overlapped_loops_cover_every_length(void **state);
void an_index_sees_its_own_stores(void **state);
void inner_loops_keep_their_order(void **state);
void local_arrays_stay_private(void **state);
void array_reducers_count_every_index(void **state);
void sums_and_scans_keep_their_order(void **state);
void short_rows_are_covered_once(void **state);
void fields_of_every_size_arrive(void **state);
void tables_and_large_structs_arrive(void **state);

#define BODY_TESTS                                          \
    cmocka_unit_test(overlapped_loops_cover_every_length),  \
        cmocka_unit_test(an_index_sees_its_own_stores),     \
        cmocka_unit_test(inner_loops_keep_their_order),     \
        cmocka_unit_test(local_arrays_stay_private),        \
        cmocka_unit_test(array_reducers_count_every_index), \
        cmocka_unit_test(sums_and_scans_keep_their_order),  \
        cmocka_unit_test(short_rows_are_covered_once),      \
        cmocka_unit_test(fields_of_every_size_arrive),      \
        cmocka_unit_test(tables_and_large_structs_arrive)

#endif
