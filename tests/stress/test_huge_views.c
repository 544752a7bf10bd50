// Views of more than 2^32 elements. tests/algorithms has the sort, the selection and the histogram.
#include "support/support.h"

typedef FERRY_VIEW(uint8_t, 1) line;
typedef FERRY_VIEW(uint8_t, 2) plane;
typedef FERRY_VIEW(uint32_t, 1) words;
typedef FERRY_VIEW(uint32_t, 2) word_plane;

// Odd, so that no tile fits evenly.
static int64_t side = 65543, length;
static words first, second; // The memory of every view here.

// A prime period: an index that has lost its high bits gives another value.
FERRY_IMPL_INLINE uint8_t pattern(int64_t position) { return (uint8_t)(position % 251); }

static int make_room(void **state) {
    if (suite_start(state) != 0) return -1;
    ferry_space_info info;
    assert_ok(ferry_space_query(space, &info));
    if (!info.is_gpu || info.free_memory / 10 < (size_t)(side * side) || is_sanitized()) {
        print_message("Using small views: huge ones need a GPU with 40 GiB, and no sanitizer.\n");
        side = 131;
    }
    length = side * side;
    assert_ok(FERRY_VIEW_CREATE(&first, space, "first", length));
    assert_ok(FERRY_VIEW_CREATE(&second, space, "second", length));
    return 0;
}

static int free_room(void **state) {
    assert_ok(FERRY_VIEW_DESTROY(&first));
    assert_ok(FERRY_VIEW_DESTROY(&second));
    return suite_stop(state);
}

static line bytes_of(words memory) {
    line bytes;
    assert_ok(FERRY_VIEW_WRAP(&bytes, space, (uint8_t *)memory.data, length));
    return bytes;
}

static line patterned(words memory) {
    const line bytes = bytes_of(memory);
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, length)) {
        FERRY_AT(bytes, i) = pattern(i);
    }
    return bytes;
}

static plane square(line bytes) {
    plane rows;
    assert_ok(FERRY_VIEW_WRAP(&rows, space, bytes.data, side, side));
    return rows;
}

// Counts the elements (i, j) that are not the pattern at start + i * down + j * across.
static int64_t count_wrong(plane rows, int64_t start, int64_t down, int64_t across) {
    int64_t right = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, FERRY_EXTENT(rows, 0)),
                          FERRY_RANGE(j, 0, FERRY_EXTENT(rows, 1)), FERRY_SUM(right)) {
        right += FERRY_AT(rows, i, j) == pattern(start + i * down + j * across);
    }
    return FERRY_VIEW_SIZE(rows) - right;
}

static int64_t sum_of_pattern(int64_t count) {
    const int64_t rest = count % 251;
    return count / 251 * (250 * 251 / 2) + rest * (rest - 1) / 2;
}

static void loops_and_reductions_reach_every_element(void **state) {
    (void)state;
    const line bytes = patterned(first);
    assert_int_equal(count_wrong(square(bytes), 0, side, 1), 0);
    line last;
    assert_ok(FERRY_SUBVIEW(&last, bytes, FERRY_SLICE(length - 2, length)));
    assert_ok(FERRY_FILL(last, 255));
    int64_t sum = 0, where = 0;
    uint8_t peak = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, length), FERRY_SUM(sum),
                          FERRY_MAX_LOC(peak, where)) {
        sum += FERRY_AT(bytes, i);
        if (FERRY_AT(bytes, i) > peak) peak = FERRY_AT(bytes, i), where = i;
    }
    assert_int_equal(sum, sum_of_pattern(length - 2) + 2 * 255);
    assert_int_equal(where, length - 2);
}

static void nested_ranges_may_be_long_along_any_axis(void **state) {
    (void)state;
    const line bytes = bytes_of(first);
    const int64_t shapes[][3] = {{side, 1, side}, {1, 1, length}, {length, 1, 1}, {1, length, 1}};
    for (int shape = 0; shape < 4; shape++) {
        const int64_t *extent = shapes[shape], rows = extent[1], columns = extent[2];
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, extent[0]), FERRY_RANGE(j, 0, rows),
                           FERRY_RANGE(k, 0, columns)) {
            const int64_t position = (i * rows + j) * columns + k;
            FERRY_AT(bytes, position) = pattern(position + shape + 1);
        }
        assert_int_equal(count_wrong(square(bytes), shape + 1, side, 1), 0);
    }
}

static void a_scan_carries_its_total_all_the_way(void **state) {
    (void)state;
    const line bytes = bytes_of(first);
    int64_t total = 0;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, length), FERRY_SUM(total), FERRY_FINAL(final)) {
        if (final) FERRY_AT(bytes, i) = pattern(total);
        total += 3;
    }
    assert_int_equal(total, 3 * length);
    assert_int_equal(count_wrong(square(bytes), 0, 3 * side, 3), 0);
}

static void teams_take_huge_leagues_and_huge_loops(void **state) {
    (void)state;
    const line bytes = bytes_of(first);
    const int64_t count = length;
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, count), FERRY_TEAM(team), FERRY_TEAM_SIZE(1)) {
        FERRY_AT(bytes, i) = pattern(i + 7);
    }
    assert_int_equal(count_wrong(square(bytes), 7, side, 1), 0);
    FERRY_FUSED(space, FERRY_TEAM(all)) {
        int64_t visits = 0;
        FERRY_TEAM_REDUCE(all, FERRY_RANGE(i, 0, count), FERRY_SUM(visits)) visits++;
        FERRY_TEAM_FOR(all, FERRY_RANGE(i, 0, count)) FERRY_AT(bytes, i) = pattern(i + visits);
    }
    assert_int_equal(count_wrong(square(bytes), count, side, 1), 0);
}

static void copies_and_fills_take_any_strides(void **state) {
    (void)state;
    const line from = patterned(first), to = bytes_of(second);
    const plane from_rows = square(from), to_rows = square(to);
    assert_ok(FERRY_FILL(to, pattern(9)));
    assert_int_equal(count_wrong(to_rows, 9, 0, 0), 0);
    assert_ok(FERRY_COPY(to, from));
    assert_int_equal(count_wrong(to_rows, 0, side, 1), 0);
    assert_ok(FERRY_TRANSPOSE(to_rows, from_rows));
    assert_int_equal(count_wrong(to_rows, 0, 1, side), 0);

    plane inside, edge;
    assert_ok(FERRY_SUBVIEW(&inside, to_rows, FERRY_ALL, FERRY_SLICE(1, side)));
    assert_ok(FERRY_SUBVIEW(&edge, to_rows, FERRY_ALL, FERRY_SLICE(0, 1)));
    assert_ok(FERRY_FILL(inside, pattern(5)));
    assert_int_equal(count_wrong(inside, 5, 0, 0), 0);
    assert_int_equal(count_wrong(edge, 0, 1, 0), 0);

    line head, tail;
    assert_ok(FERRY_SUBVIEW(&head, from, FERRY_SLICE(0, length - side)));
    assert_ok(FERRY_SUBVIEW(&tail, from, FERRY_SLICE(side, length)));
    assert_ok(FERRY_COPY(tail, head));
    assert_ok(FERRY_SUBVIEW(&inside, from_rows, FERRY_SLICE(1, side), FERRY_ALL));
    assert_int_equal(count_wrong(inside, 0, side, 1), 0);
}

static void a_column_comes_to_the_host(void **state) {
    (void)state;
    const plane rows = square(patterned(first));
    line column, here;
    assert_ok(FERRY_SUBVIEW(&column, rows, FERRY_ALL, FERRY_INDEX(side - 1)));
    assert_ok(FERRY_VIEW_CREATE(&here, ferry_host_space(), "here", side));
    assert_ok(FERRY_COPY(here, column));
    for (int64_t i = 0; i < side; i++)
        assert_int_equal(FERRY_AT(here, i), pattern(i * side + side - 1));
    assert_ok(FERRY_VIEW_DESTROY(&here));
}

// Words have kernels of their own.
static void words_convert_transpose_and_reverse(void **state) {
    (void)state;
    const line bytes = patterned(first);
    word_plane from, to;
    assert_ok(FERRY_VIEW_WRAP(&from, space, second.data, side, side));
    assert_ok(FERRY_VIEW_WRAP(&to, space, first.data, side, side));
    assert_ok(FERRY_COPY(second, bytes));
    assert_ok(FERRY_TRANSPOSE(to, from));
    assert_ok(FERRY_REVERSE(second, first));
    assert_ok(FERRY_COPY(bytes, second));
    assert_int_equal(count_wrong(square(bytes), length - 1, -1, -side), 0);
}

FERRY_BEGIN_DEVICE_CODE
static bool is_less(const uint8_t *a, const uint8_t *b) { return *a < *b; }
FERRY_END_DEVICE_CODE

static void algorithms_count_and_index_in_64_bits(void **state) {
    enum { VALUES = 251 };
    (void)state;
    const line bytes = patterned(first), other = bytes_of(second);
    int64_t chosen = 0, runs = 0, ends[VALUES];
    assert_ok(FERRY_PARTITION(other, &chosen, bytes, x, x > 0));
    assert_int_equal(chosen, length - (length + VALUES - 1) / VALUES);
    assert_ok(FERRY_SORT_WITH(other, is_less));

    line keys;
    FERRY_VIEW(int64_t, 1) positions, here;
    assert_ok(FERRY_VIEW_CREATE(&keys, space, "keys", VALUES));
    assert_ok(FERRY_VIEW_CREATE(&positions, space, "positions", VALUES));
    assert_ok(FERRY_UNIQUE(keys, &runs, other));
    assert_int_equal(runs, VALUES);
    assert_ok(FERRY_UPPER_BOUND(positions, other, keys));
    assert_ok(FERRY_VIEW_WRAP(&here, ferry_host_space(), ends, VALUES));
    assert_ok(FERRY_COPY(here, positions));
    for (int64_t value = 0, end = 0; value < VALUES; value++) {
        end += (length - value + VALUES - 1) / VALUES;
        assert_int_equal(ends[value], end);
    }

    line counts; // Of each run, modulo 256.
    assert_ok(FERRY_VIEW_CREATE(&counts, space, "counts", VALUES));
    assert_ok(FERRY_FILL(bytes, 1));
    assert_ok(FERRY_REDUCE_BY_KEY(keys, counts, &runs, other, bytes, FERRY_SUM));
    assert_ok(FERRY_COPY(here, counts));
    assert_int_equal(runs, VALUES);
    assert_int_equal(ends[VALUES - 1], length / VALUES % 256);
    assert_ok(FERRY_VIEW_DESTROY(&counts));
    assert_ok(FERRY_VIEW_DESTROY(&keys));
    assert_ok(FERRY_VIEW_DESTROY(&positions));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(loops_and_reductions_reach_every_element),
                                       cmocka_unit_test(nested_ranges_may_be_long_along_any_axis),
                                       cmocka_unit_test(a_scan_carries_its_total_all_the_way),
                                       cmocka_unit_test(teams_take_huge_leagues_and_huge_loops),
                                       cmocka_unit_test(copies_and_fills_take_any_strides),
                                       cmocka_unit_test(a_column_comes_to_the_host),
                                       cmocka_unit_test(words_convert_transpose_and_reverse),
                                       cmocka_unit_test(algorithms_count_and_index_in_64_bits)};
    (void)argc;
    return RUN_SUITE(argv, tests, make_room, free_room);
}
