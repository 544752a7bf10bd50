// A join of the user's that does not commute gives the serial loop's result, in every kind of loop.
#include "support/support.h"

// A polynomial hash of a sequence. Any change of order changes it.
typedef struct {
    uint32_t value, scale;
} hash;

static void append(hash *left, const hash *right) {
    *left = (hash){left->value * right->scale + right->value, left->scale * right->scale};
}

static void append_number(hash *to, int64_t number) {
    append(to, &(hash){(uint32_t)number * 2654435761U >> 7, 1000003});
}

#define HASHING(variable) FERRY_REDUCER(variable, append, {0, 1})

static uint32_t hash_of_numbers(int64_t begin, int64_t end, int64_t step) {
    hash all = {0, 1};
    for (int64_t number = begin; number < end; number += step) append_number(&all, number);
    return all.value;
}

// Enough indices that a device's threads take several rounds.
static int64_t long_length(void) {
    return space_is("nvidia") || space_is("amd") ? 9000000 : 300000;
}

static void one_range_keeps_its_order(void **state) {
    (void)state;
    const int64_t n = long_length(), lengths[] = {0, 1, 33, 257, 5000, n - 11, n};
    FERRY_VIEW(int32_t, 1) numbers;
    assert_ok(FERRY_VIEW_CREATE(&numbers, space, "numbers", n + 8));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n + 8)) {
        FERRY_AT(numbers, i) = (int32_t)i;
    }
    for (size_t k = 0; k < sizeof lengths / sizeof *lengths; k++) {
        const int64_t begin = k % 2 ? 3 : 0, end = begin + lengths[k];
        hash all;
        int64_t count;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, begin, end), HASHING(all), FERRY_SUM(count)) {
            append_number(&all, FERRY_AT(numbers, i));
            count++;
        }
        assert_int_equal(all.value, hash_of_numbers(begin, end, 1));
        assert_int_equal(count, lengths[k]);
    }
    assert_ok(FERRY_VIEW_DESTROY(&numbers));
}

static void keep_later(int64_t *left, const int64_t *right) {
    if (*right >= 0) *left = *right;
}

static void the_last_match_wins(void **state) {
    (void)state;
    const int64_t n = long_length();
    int64_t at;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, n), FERRY_REDUCER(at, keep_later, -1)) {
        if (i % 1000 == 7 && i < n / 2) at = i;
    }
    assert_int_equal(at, n / 2 - 993);
}

static void several_ranges_keep_their_order(void **state) {
    (void)state;
    const int64_t n = long_length();
    const int64_t shapes[][3] = {
        {1, 1, 1}, {3, 0, 2}, {n / 15, 5, 3}, {2, 3, n / 6}, {n / 4000, 40, 101}};
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++) {
        const int64_t a = shapes[s][0], b = shapes[s][1], c = shapes[s][2];
        hash all;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, a), FERRY_RANGE(j, -1, b - 1),
                              FERRY_RANGE(k, 0, c), HASHING(all)) {
            append_number(&all, (i * b + j + 1) * c + k);
        }
        assert_int_equal(all.value, hash_of_numbers(0, a * b * c, 1));
    }
}

static void arrays_keep_their_order(void **state) {
    (void)state;
    const int64_t rows = long_length() / 100;
    hash by_rest[3];
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, rows), FERRY_RANGE(j, 0, 50),
                          FERRY_ARRAY(HASHING(by_rest), 3)) {
        append_number(&by_rest[(i * 50 + j) % 3], i * 50 + j);
    }
    for (int rest = 0; rest < 3; rest++)
        assert_int_equal(by_rest[rest].value, hash_of_numbers(rest, rows * 50, 3));
}

// After each index, the threads of its team are joined in the order of their ranks.
static void teams_keep_the_order_of_their_indices(void **state) {
    (void)state;
    const int sizes[] = {1, 4, 32, 96};
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        const int64_t n = long_length() / 4 / sizes[s] + 1;
        hash all;
        FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, n), FERRY_TEAM(team),
                             FERRY_TEAM_SIZE(sizes[s]), HASHING(all)) {
            FERRY_TEAM_ONCE(team) {
                append_number(&all, 2 * i);
            }
            if (ferry_team_rank(team) == ferry_team_size(team) - 1) append_number(&all, 2 * i + 1);
        }
        assert_int_equal(all.value, hash_of_numbers(0, 2 * n, 1));
    }
}

// Counts the loops of `team` over 7 * rows indices whose result is not `expected`.
static int count_disorders(ferry_team team, int64_t rows, uint32_t expected) {
    hash flat, split, pair[2];
    FERRY_TEAM_REDUCE(team, FERRY_RANGE(i, 0, rows), FERRY_RANGE(j, 0, 7), HASHING(flat),
                      FERRY_ARRAY(HASHING(pair), 2)) {
        append_number(&flat, 7 * i + j);
        append_number(&pair[1], 7 * i + j);
    }
    FERRY_TEAM_REDUCE(team, FERRY_RANGE(i, 0, rows), FERRY_TEAM(part), HASHING(split)) {
        hash row;
        FERRY_TEAM_REDUCE(part, FERRY_RANGE(j, 0, 7), HASHING(row)) {
            append_number(&row, 7 * i + j);
        }
        if (ferry_team_rank(part) == i % ferry_team_size(part)) append(&split, &row);
    }
    return (flat.value != expected) + (pair[1].value != expected) + (split.value != expected);
}

static void team_loops_keep_their_order(void **state) {
    (void)state;
    const int sizes[] = {1, 8, 32, 96};
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++)
        for (int64_t rows = 0; rows < 300; rows = 5 * rows + 2) {
            const uint32_t expected = hash_of_numbers(0, 7 * rows, 1);
            int disorders;
            FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, 3), FERRY_TEAM(team),
                                 FERRY_TEAM_SIZE(sizes[s]), FERRY_SUM(disorders)) {
                disorders += count_disorders(team, rows, expected);
            }
            assert_int_equal(disorders, 0);
        }
}

static void fused_loops_keep_their_order(void **state) {
    (void)state;
    const int64_t rows = space_is("emulated") ? 40 : 30000, n = long_length() / 10;
    const uint32_t expected = hash_of_numbers(0, 7 * rows, 1), of_all = hash_of_numbers(0, n, 1);
    int32_t disorders = 0;
    FERRY_VIEW(int32_t, 1) count, mirror;
    assert_ok(FERRY_VIEW_CREATE(&count, space, "count", 1));
    FERRY_FUSED(space, FERRY_TEAM(all)) {
        hash flat;
        FERRY_TEAM_REDUCE(all, FERRY_RANGE(i, 0, n), HASHING(flat)) {
            append_number(&flat, i);
        }
        FERRY_ATOMIC_ADD(&FERRY_AT(count, 0),
                         count_disorders(all, rows, expected) + (flat.value != of_all));
    }
    assert_ok(FERRY_VIEW_WRAP(&mirror, ferry_host_space(), &disorders, 1));
    assert_ok(FERRY_COPY(mirror, count));
    assert_int_equal(disorders, 0);
    assert_ok(FERRY_VIEW_DESTROY(&count));
}

SUITE_MAIN(cmocka_unit_test(one_range_keeps_its_order), cmocka_unit_test(the_last_match_wins),
           cmocka_unit_test(several_ranges_keep_their_order),
           cmocka_unit_test(arrays_keep_their_order),
           cmocka_unit_test(teams_keep_the_order_of_their_indices),
           cmocka_unit_test(team_loops_keep_their_order),
           cmocka_unit_test(fused_loops_keep_their_order))
