// Views of more than 2^32 elements, which only a GPU gets through in a test's time.
#include "support/support.h"

#define LENGTH ((INT64_C(1) << 32) + 256)

static void lengths_beyond_32_bits(void **state) {
    (void)state;
    FERRY_VIEW(uint8_t, 1) bytes, other;
    FERRY_VIEW(int64_t, 1) counts;
    if (!space_is("nvidia") && !space_is("amd")) skip_because("it needs a GPU");
    if (is_sanitized()) skip_because("a sanitizer takes too long over so many elements");
    if (FERRY_VIEW_CREATE(&bytes, space, "room for all", 4 * LENGTH, FERRY_UNINITIALIZED) !=
        FERRY_OK)
        skip_because("the GPU has too little free memory");
    assert_ok(FERRY_VIEW_DESTROY(&bytes));
    assert_ok(FERRY_VIEW_CREATE(&bytes, space, "bytes", LENGTH));
    assert_ok(FERRY_VIEW_CREATE(&other, space, "other", LENGTH));
    assert_ok(FERRY_VIEW_CREATE(&counts, space, "counts", 1));
    assert_ok(FERRY_FILL(other, 1));

    assert_ok(FERRY_EXCLUSIVE_SCAN(other, other, FERRY_SUM)); // i % 256
    assert_ok(FERRY_REVERSE(bytes, other));
    assert_ok(FERRY_SORT(bytes));
    int64_t count = 0, wrong = 0;
    assert_ok(FERRY_SELECT(other, &count, bytes, x, x < 255));
    assert_int_equal(count, LENGTH / 256 * 255);
    assert_ok(FERRY_HISTOGRAM(counts, bytes, 0, 256));
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, LENGTH), FERRY_SUM(wrong)) {
        wrong += FERRY_AT(bytes, i) != i / (LENGTH / 256);
        wrong += FERRY_AT(other, i) != (i < count ? i / (LENGTH / 256) : i % 256);
        wrong += FERRY_AT(counts, 0) != LENGTH;
    }
    assert_int_equal(wrong, 0);
    assert_ok(FERRY_VIEW_DESTROY(&bytes));
    assert_ok(FERRY_VIEW_DESTROY(&other));
    assert_ok(FERRY_VIEW_DESTROY(&counts));
}

SUITE_MAIN(cmocka_unit_test(lengths_beyond_32_bits))
