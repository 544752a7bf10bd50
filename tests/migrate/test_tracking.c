// Every allocator's blocks are known by their exact extent, from any pointer into them.
#include <errno.h>
#include <malloc.h>
#include <string.h>

#include "originals.h"
#include "support/support.h"

static void assert_tracked(char *block, size_t size) {
    const size_t offsets[] = {0, size / 2, size};
    for (int o = 0; o < 3; o++) {
        ferry_migration copy;
        assert_ok(FERRY_MIGRATION_CREATE(&copy, space, block + offsets[o]));
        assert_ptr_equal(FERRY_MIGRATED(copy, block + size), FERRY_MIGRATED(copy, block) + size);
        assert_null(FERRY_MIGRATED(copy, (char *)((uintptr_t)block + size + 1)));
        assert_null(FERRY_MIGRATED(copy, (char *)((uintptr_t)block - 1)));
        assert_ok(ferry_migration_destroy(&copy));
    }
    free(block);
}

static void sizes_on_both_sides_of_each_level_are_exact(void **state) {
    (void)state;
    const size_t boundaries[] = {2, 32, 2048, 128 << 10, 8 << 20};
    for (int b = 0; b < 5; b++)
        for (size_t size = boundaries[b] - 1; size <= boundaries[b] + 1; size++)
            assert_tracked(calloc(1, size), size);
}

static void each_way_to_allocate_is_tracked(void **state) {
    (void)state;
    void *aligned = NULL;
    char *printed = NULL;
    assert_tracked(realloc(malloc(10), 5000), 5000);
    assert_tracked(realloc(malloc(5000), 10), 10);
    assert_tracked(reallocarray(NULL, 7, 9), 63);
    assert_tracked(aligned_alloc(256, 512), 512);
    assert_tracked(memalign(64, 100), 100);
    assert_int_equal(posix_memalign(&aligned, 128, 300), 0);
    assert_tracked(aligned, 300);
    assert_tracked(strdup(ferry_space_name(space)), strlen(ferry_space_name(space)) + 1);
    assert_int_equal(asprintf(&printed, "%d", 12345), 5);
    assert_tracked(printed, 6);
}

static void a_failed_resize_keeps_the_block(void **state) {
    (void)state;
    char *volatile block = malloc(40);
    const volatile size_t huge = PTRDIFF_MAX;
    void *volatile resized = realloc(block, huge);
    assert_null(resized);
    resized = reallocarray(block, huge, 4); // NOLINT(clang-analyzer-unix.Malloc)
    assert_true(!resized && errno == ENOMEM);
    assert_tracked(block, 40); // NOLINT(clang-analyzer-unix.Malloc)
}

SUITE_MAIN(cmocka_unit_test(sizes_on_both_sides_of_each_level_are_exact),
           cmocka_unit_test(each_way_to_allocate_is_tracked),
           cmocka_unit_test(a_failed_resize_keeps_the_block))
