// A kernel has a copy for views that are dense and apart, in which threads share loads, trade
// indices and load ahead. Each body here must give the serial loop's result with any layout.
#include <stdlib.h>

#include "support/support.h"

typedef FERRY_VIEW(int32_t, 1) line;
typedef FERRY_VIEW(int32_t, 2) plane;
typedef FERRY_VIEW(int32_t, 3) volume;

// Enough indices that each thread of a device takes several.
static int64_t long_length(void) { return space_is("nvidia") || space_is("amd") ? 3000000 : 60000; }

static int32_t noise(int64_t i) { return (int32_t)((uint64_t)i * 2654435761U >> 9 & 0xffff); }
static int32_t noise_at(int64_t i, int64_t j, int64_t k) {
    return noise((i * 4099 + j) * 8191 + k);
}

static line noisy_line(int64_t n) {
    line x;
    assert_ok(FERRY_VIEW_CREATE(&x, space, "x", n));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        FERRY_AT(x, i) = noise(i);
    }
    return x;
}

// Returns the elements on the host, and destroys the view.
static line take_line(line x) {
    line here;
    assert_ok(FERRY_VIEW_CREATE(&here, ferry_host_space(), "here", FERRY_EXTENT(x, 0)));
    assert_ok(FERRY_COPY(here, x));
    assert_ok(FERRY_VIEW_DESTROY(&x));
    return here;
}

#define CROSS(at) \
    (at(0, 0) + 2 * at(-1, 0) + 3 * at(1, 0) + 5 * at(0, -1) + 7 * at(0, 1) + 11 * at(1, 1))
#define IN_PLANE(down, right) FERRY_AT(from, i + (down), j + (right))
#define OF_PLANE(down, right) noise_at(0, i + (down), j + (right))

static void smooth_plane(int64_t rows, int64_t columns, int64_t first, ferry_view_option layout) {
    plane from, to, here;
    assert_ok(FERRY_VIEW_CREATE(&from, space, "from", FERRY_BOUNDS(first - 1, first + rows + 1),
                                FERRY_BOUNDS(first - 1, first + columns + 1), layout));
    assert_ok(FERRY_VIEW_CREATE_LIKE(&to, space, "to", from));
    assert_ok(FERRY_VIEW_CREATE_LIKE(&here, ferry_host_space(), "here", from));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(j, first - 1, first + columns + 1),
                       FERRY_RANGE(i, first - 1, first + rows + 1)) {
        FERRY_AT(from, i, j) = noise_at(0, i, j);
    }
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, first, first + rows),
                       FERRY_RANGE(j, first, first + columns)) {
        FERRY_AT(to, i, j) += CROSS(IN_PLANE);
    }
    int64_t sum, expected = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, first, first + rows),
                          FERRY_RANGE(j, first, first + columns), FERRY_SUM(sum)) {
        sum += CROSS(IN_PLANE) * (i + 2 * j);
    }
    assert_ok(FERRY_COPY(here, to));
    for (int64_t i = first - 1; i <= first + rows; i++) {
        for (int64_t j = first - 1; j <= first + columns; j++) {
            const bool is_inside =
                i >= first && i < first + rows && j >= first && j < first + columns;
            assert_int_equal(FERRY_AT(here, i, j), is_inside ? CROSS(OF_PLANE) : 0);
            expected += FERRY_AT(here, i, j) * (i + 2 * j);
        }
    }
    assert_int_equal(sum, expected);
    assert_ok(FERRY_VIEW_DESTROY(&from));
    assert_ok(FERRY_VIEW_DESTROY(&to));
    assert_ok(FERRY_VIEW_DESTROY(&here));
}

static void stencils_cover_planes_of_any_layout(void **state) {
    (void)state;
    const int64_t n = long_length();
    smooth_plane(n / 251, 251, 1, FERRY_ROW_MAJOR);
    smooth_plane(n / 37, 37, -20, FERRY_PADDED(16));
    smooth_plane(n / 3, 3, 0, FERRY_ROW_MAJOR);
    smooth_plane(7, n / 7, 5, FERRY_ROW_MAJOR);
    smooth_plane(n / 130, 130, -3, FERRY_COLUMN_MAJOR);
    smooth_plane(1, 1, 1, FERRY_ROW_MAJOR);
}

#define STAR(at)                                                                             \
    (at(0, 0, 0) + 2 * at(-2, 0, 0) + 3 * at(-1, 0, 0) + 5 * at(1, 0, 0) + 7 * at(0, 1, 0) + \
     11 * at(0, 0, -1))
#define IN_VOLUME(a, b, c) FERRY_AT(from, i + (a), j + (b), k + (c))
#define OF_VOLUME(a, b, c) noise_at(i + (a), j + (b), k + (c))

static void stencils_cover_a_volume(void **state) {
    (void)state;
    const int64_t rows = 23, columns = 45, planes = long_length() / rows / columns;
    volume from;
    assert_ok(FERRY_VIEW_CREATE(&from, space, "from", planes, rows, columns));
    line to = noisy_line(planes * rows * columns);
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, planes), FERRY_RANGE(j, 0, rows),
                       FERRY_RANGE(k, 0, columns)) {
        FERRY_AT(from, i, j, k) = noise_at(i, j, k);
    }
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 2, planes - 1), FERRY_RANGE(j, 0, rows - 1),
                       FERRY_RANGE(k, 1, columns)) {
        FERRY_AT(to, (i * rows + j) * columns + k) += STAR(IN_VOLUME);
    }
    to = take_line(to);
    for (int64_t n = 0; n < planes * rows * columns; n++) {
        const int64_t i = n / columns / rows, j = n / columns % rows, k = n % columns;
        const bool is_inside = i >= 2 && i < planes - 1 && j < rows - 1 && k >= 1;
        assert_int_equal(FERRY_AT(to, n), noise(n) + (is_inside ? STAR(OF_VOLUME) : 0));
    }
    assert_ok(FERRY_VIEW_DESTROY(&from));
    assert_ok(FERRY_VIEW_DESTROY(&to));
}

// It reads `b` after it has written `a`, where the two may be the same element.
static void write_then_read(line a, line b, line c, int64_t shift) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, FERRY_EXTENT(c, 0))) {
        FERRY_AT(a, i + shift) = (int32_t)i;
        FERRY_AT(c, i) = FERRY_AT(b, i) + 1;
    }
}

static void views_that_overlap_see_each_others_stores(void **state) {
    (void)state;
    const int64_t n = long_length(), shifts[] = {0, 1, n - 1};
    for (size_t s = 0; s < sizeof shifts / sizeof *shifts; s++) {
        for (int overlaps = 0; overlaps < 2; overlaps++) {
            const int64_t shift = shifts[s], length = n - shift;
            line whole = noisy_line(2 * n), c = noisy_line(length), a, b;
            assert_ok(FERRY_SUBVIEW(&a, whole, FERRY_SLICE(0, n)));
            assert_ok(FERRY_SUBVIEW(&b, whole, FERRY_SLICE(overlaps ? shift : n, 2 * n)));
            write_then_read(a, b, c, shift);
            c = take_line(c);
            for (int64_t i = 0; i < length; i++)
                assert_int_equal(FERRY_AT(c, i), 1 + (overlaps ? i : noise(n + i)));
            assert_ok(FERRY_VIEW_DESTROY(&whole));
            assert_ok(FERRY_VIEW_DESTROY(&c));
        }
    }
}

static void a_pointer_may_lead_into_a_view(void **state) {
    (void)state;
    const int64_t n = long_length();
    line x, y = noisy_line(n);
    assert_ok(FERRY_VIEW_CREATE(&x, space, "x", FERRY_BOUNDS(5, n + 5)));
    int32_t *const same = x.data;
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        same[i] = (int32_t)i;
        FERRY_AT(y, i) += FERRY_AT(x, i + 5);
    }
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        FERRY_AT(y, i) += FERRY_AT(x, i + 5) + x.data[i];
    }
    y = take_line(y);
    for (int64_t i = 0; i < n; i++) assert_int_equal(FERRY_AT(y, i), noise(i) + 3 * i);
    assert_ok(FERRY_VIEW_DESTROY(&x));
    assert_ok(FERRY_VIEW_DESTROY(&y));
}

static void narrow_elements_are_packed_at_any_alignment(void **state) {
    (void)state;
    const int64_t n = 4 * long_length(), begins[] = {0, 16, 3};
    for (size_t s = 0; s < sizeof begins / sizeof *begins; s++) {
        FERRY_VIEW(int8_t, 1) x, y;
        assert_ok(FERRY_VIEW_CREATE(&x, space, "x", n));
        assert_ok(FERRY_VIEW_CREATE(&y, space, "y", n));
        const int64_t begin = begins[s], end = n - 77;
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
            FERRY_AT(x, i) = (int8_t)noise(i);
        }
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, begin, end)) {
            FERRY_AT(y, i) = (int8_t)(FERRY_AT(x, i) + i);
        }
        int64_t sum, weighted, expected[2] = {0};
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_SUM(sum), FERRY_SUM(weighted)) {
            sum += FERRY_AT(y, i), weighted += (uint8_t)FERRY_AT(y, i) * i;
        }
        for (int64_t i = begin; i < end; i++)
            expected[0] += (int8_t)(noise(i) + i), expected[1] += (uint8_t)(noise(i) + i) * i;
        assert_true(sum == expected[0] && weighted == expected[1]);
        assert_ok(FERRY_VIEW_DESTROY(&x));
        assert_ok(FERRY_VIEW_DESTROY(&y));
    }
}

// Row i has i % 11 entries from 11 * i on. Its other places hold indices that must not be followed.
static void gathers_stop_at_the_end_of_a_row(void **state) {
    (void)state;
    const int64_t rows = 3000;
    line x = noisy_line(rows), column = noisy_line(11 * rows), plain = noisy_line(rows),
         tested = noisy_line(rows), shared = noisy_line(rows);
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(k, 0, 11 * rows)) {
        FERRY_AT(column, k) = k % 11 < k / 11 % 11 ? noise(k) % (int32_t)rows : INT32_MAX;
    }
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, rows)) {
        uint32_t hash = 0;
        for (int64_t k = 11 * i; k < 11 * i + i % 11; k++)
            hash = 3 * hash + (uint32_t)FERRY_AT(x, FERRY_AT(column, k));
        FERRY_AT(plain, i) = (int32_t)hash;
    }
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, rows)) {
        for (int64_t k = 11 * i; k < 11 * i + i % 11; k++)
            if (FERRY_AT(x, FERRY_AT(column, k)) % 2) FERRY_AT(tested, i) += FERRY_AT(column, k);
    }
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, rows), FERRY_TEAM(team), FERRY_TEAM_SIZE(2)) {
        int32_t sum;
        FERRY_TEAM_REDUCE(team, FERRY_RANGE(k, 11 * i, 11 * i + i % 11), FERRY_SUM(sum)) {
            sum += FERRY_AT(x, FERRY_AT(column, k));
        }
        FERRY_TEAM_ONCE(team) {
            FERRY_AT(shared, i) = sum;
        }
    }
    plain = take_line(plain), tested = take_line(tested), shared = take_line(shared);
    for (int64_t i = 0; i < rows; i++) {
        uint32_t hash = 0;
        int32_t odd = noise(i), sum = 0;
        for (int64_t k = 11 * i; k < 11 * i + i % 11; k++) {
            const int32_t j = noise(k) % (int32_t)rows;
            hash = 3 * hash + (uint32_t)noise(j), odd += noise(j) % 2 * j, sum += noise(j);
        }
        assert_true(FERRY_AT(plain, i) == (int32_t)hash && FERRY_AT(tested, i) == odd &&
                    FERRY_AT(shared, i) == sum);
    }
    line *const views[] = {&x, &column, &plain, &tested, &shared};
    for (size_t n = 0; n < sizeof views / sizeof *views; n++)
        assert_ok(FERRY_VIEW_DESTROY(views[n]));
}

static uint32_t stirred(uint32_t bits) {
#define STIR bits = (bits ^ bits >> 7) * 2654435761U / (bits % 5 + 1)
    return STIR, STIR, STIR, STIR, STIR, STIR, STIR, STIR;
}

static void long_bodies_load_ahead_within_their_range(void **state) {
    (void)state;
    const int64_t n = long_length() + 13;
    line x = noisy_line(n);
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        uint32_t bits = (uint32_t)FERRY_AT(x, i);
        FERRY_AT(x, i) = (int32_t)stirred(stirred(stirred(bits)));
    }
    x = take_line(x);
    for (int64_t i = 0; i < n; i++)
        assert_int_equal(FERRY_AT(x, i), (int32_t)stirred(stirred(stirred((uint32_t)noise(i)))));
    assert_ok(FERRY_VIEW_DESTROY(&x));
}

static void a_scan_compacts_what_it_loaded(void **state) {
    (void)state;
    const int64_t n = long_length() + 13;
    line x = noisy_line(n), kept = noisy_line(n);
    int32_t count, expected = 0;
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 3, n), FERRY_SUM(count), FERRY_FINAL(final)) {
        if (FERRY_AT(x, i) < 20000) {
            if (final) FERRY_AT(kept, count) = FERRY_AT(x, i) + (int32_t)i;
            count++;
        }
    }
    kept = take_line(kept);
    for (int64_t i = 3; i < n; i++)
        if (noise(i) < 20000) assert_int_equal(FERRY_AT(kept, expected++), noise(i) + i);
    assert_int_equal(count, expected);
    assert_ok(FERRY_VIEW_DESTROY(&x));
    assert_ok(FERRY_VIEW_DESTROY(&kept));
}

SUITE_MAIN(cmocka_unit_test(stencils_cover_planes_of_any_layout),
           cmocka_unit_test(stencils_cover_a_volume),
           cmocka_unit_test(views_that_overlap_see_each_others_stores),
           cmocka_unit_test(a_pointer_may_lead_into_a_view),
           cmocka_unit_test(narrow_elements_are_packed_at_any_alignment),
           cmocka_unit_test(gathers_stop_at_the_end_of_a_row),
           cmocka_unit_test(long_bodies_load_ahead_within_their_range),
           cmocka_unit_test(a_scan_compacts_what_it_loaded))
