#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/bodies.h"

// All metadata of this program about a kernel of `function` must give the overlap, in its dense
// copy if it has one, and must name a struct that stays in memory just if `needs_memory`. Returns
// how many kernels have it.
static int check_metadata(const char *function, long overlap, bool needs_memory) {
    FILE *program = fopen("/proc/self/exe", "rb");
    if (!program) return 0;
    char *piece = NULL;
    size_t capacity = 0;
    int found = 0;
    for (ssize_t size; (size = getdelim(&piece, &capacity, ';', program)) > 0;) {
        const char *metadata = memmem(piece, (size_t)size, "ferry-metadata __omp", 16);
        const char *name = metadata ? strstr(metadata, function) : NULL;
        if (!name) continue;
        const char *dense = strstr(name, " = ");
        assert_int_equal(strtol(dense ? dense + 2 : strchr(name, ' '), NULL, 10), overlap);
        assert_int_equal(strchr(name, '*') != NULL, needs_memory);
        found++;
    }
    free(piece);
    fclose(program);
    return found;
}

static void the_plugin_rewrites_what_it_should(void **state) {
    (void)state;
    if (is_sanitized() || !(space_is("nvidia") || space_is("emulated")))
        skip_because(
            "this space's kernels have no metadata, or the sanitizers branch in each body");
    assert_true(check_metadata("_add_bytes_", 16, false) > 0);
    assert_true(check_metadata("_store_and_reload_", 16, false) > 0);
    assert_true(check_metadata("_short_rows_are_covered_once_", 8, false) > 0);
    assert_true(check_metadata("_weighted_sum_", 32, false) > 0);
    assert_true(check_metadata("_inner_loops_keep_their_order_", 1, false) > 0);
    assert_true(check_metadata("_local_arrays_stay_private_", 8, false) > 0);
    assert_true(check_metadata("_array_reducers_count_every_index_", 1, false) > 0);
    assert_true(check_metadata("_tables_and_large_structs_arrive_", 1, true) > 0);
}

SUITE_MAIN(BODY_TESTS, cmocka_unit_test(the_plugin_rewrites_what_it_should))
