// The room that public structs keep for later releases.
#include <string.h>

#include "support/support.h"

static void refuses_fields_of_a_later_release(void **state) {
    (void)state;
    ferry_allocator allocator = ferry_default_allocator();
    allocator.ferry_impl_reserved[3] = state;
    assert_fails(ferry_space_set_allocator(space, &allocator), FERRY_ERR_ARGUMENT,
                 "the ferry_allocator sets a field");

    const ferry_source source = {.text = "int x;", .ferry_impl_reserved[0] = state};
    ferry_module module;
    assert_fails(ferry_module_load(&module, space, &source), FERRY_ERR_ARGUMENT,
                 "the ferry_source sets a field");

    const FERRY_VIEW(int, 1) empty = {0};
    const ferry_print_options options = {.ferry_impl_reserved[0] = state};
    assert_fails(FERRY_VIEW_PRINT_WITH(stdout, empty, &options), FERRY_ERR_ARGUMENT,
                 "the ferry_print_options sets a field");

    assert_ok(ferry_finalize());
    assert_fails(ferry_init(&(ferry_config){.ferry_impl_reserved[7] = state}), FERRY_ERR_ARGUMENT,
                 "the ferry_config sets a field");
    assert_ok(ferry_init(NULL));
}

#define ASSERT_ROOM_IS_ZERO(result)                                             \
    assert_memory_equal((result).ferry_impl_reserved, (const void *[16]){NULL}, \
                        sizeof(result).ferry_impl_reserved)

// A program built for a later release reads 0, which is "unknown", from this one.
static void zeroes_the_room_in_results(void **state) {
    (void)state;
    ferry_space_info info;
    memset(&info, 0xff, sizeof info);
    assert_ok(ferry_space_query(space, &info));
    ASSERT_ROOM_IS_ZERO(info);

    ferry_memory_usage usage;
    memset(&usage, 0xff, sizeof usage);
    assert_ok(ferry_space_memory_usage(space, &usage));
    ASSERT_ROOM_IS_ZERO(usage);

    ferry_npy_info file;
    memset(&file, 0xff, sizeof file);
    assert_ok(ferry_npy_query(source_path("tests/npy/data/f8.npy"), &file));
    ASSERT_ROOM_IS_ZERO(file);

    const ferry_counters counters = ferry_counters_read();
    ASSERT_ROOM_IS_ZERO(counters);
}

static void destroying_a_machine_clears_its_handle(void **state) {
    (void)state;
    const ferry_machine *machine = NULL;
    assert_ok(ferry_machine_create(&machine, source_path("tests/space/data/reversed.xml"), 1));
    ASSERT_ROOM_IS_ZERO(*machine);
    ASSERT_ROOM_IS_ZERO(machine->gpus[0]);
    ASSERT_ROOM_IS_ZERO(machine->ranks[0]);
    assert_ok(ferry_machine_destroy(&machine));
    assert_null(machine);
    assert_ok(ferry_machine_destroy(&machine));
    assert_fails(ferry_machine_destroy(NULL), FERRY_ERR_ARGUMENT, "pass &machine");
}

SUITE_MAIN(cmocka_unit_test(refuses_fields_of_a_later_release),
           cmocka_unit_test(zeroes_the_room_in_results),
           cmocka_unit_test(destroying_a_machine_clears_its_handle))
