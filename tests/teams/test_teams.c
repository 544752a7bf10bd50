#include "support/support.h"

typedef FERRY_VIEW(int64_t, 1) numbers;

static const int team_sizes[] = {0, 1, 2, 5, 16, 32, 64, 96, 200, 256};
enum { TEAM_SIZES = sizeof team_sizes / sizeof *team_sizes };

// The map x -> scale * x + shift. Composition depends on the order.
typedef struct {
    uint32_t scale, shift;
    char wider_than_one_exchange[28];
} affine;

static void compose(affine *left, const affine *right) {
    left->shift = left->shift * right->scale + right->shift;
    left->scale *= right->scale;
}

static affine map_of(int64_t k) { return (affine){(uint32_t)(2 * k + 3), (uint32_t)k, {0}}; }

// Each of these is written once for a team of any level, and returns this thread's count of wrong
// answers.
static int check_reductions(ferry_team team, int64_t length) {
    int64_t sum = -1, where_i = 0, where_j = 0, parity[2];
    double peak = 0;
    FERRY_TEAM_REDUCE(team, FERRY_RANGE(i, 1, 3), FERRY_RANGE(j, 0, length), FERRY_SUM(sum),
                      FERRY_MAX_LOC(peak, where_i, where_j), FERRY_ARRAY(FERRY_SUM(parity), 2)) {
        sum += i * j;
        parity[i % 2]++;
        if (j % 50 > 40) continue;
        if ((double)(j % 50) > peak) peak = (double)(j % 50);
    }
    const int64_t last = length > 40 ? 40 : length - 1;
    const bool located = length == 0 ? where_i == FERRY_NO_LOCATION
                                     : peak == (double)last && where_i == 1 && where_j == last;
    return (sum != 3 * length * (length - 1) / 2) + !located +
           (parity[0] != length || parity[1] != length);
}

static int check_scans(ferry_team team, int64_t length) {
    int wrong = 0;
    int64_t total = -1;
    FERRY_TEAM_SCAN(team, FERRY_RANGE(k, 0, length), FERRY_SUM(total), FERRY_FINAL(final)) {
        if (final) wrong += total != k * (k - 1) / 2;
        total += k;
    }
    affine whole, expected = {1, 0, {0}};
    FERRY_TEAM_SCAN(team, FERRY_RANGE(k, 0, length), FERRY_REDUCER(whole, compose, {1, 0, {0}}),
                    FERRY_FINAL(final)) {
        const affine next = map_of(k);
        compose(&whole, &next);
    }
    for (int64_t k = 0; k < length; k++) {
        const affine next = map_of(k);
        compose(&expected, &next);
    }
    return wrong + (total != length * (length - 1) / 2) +
           (whole.scale != expected.scale || whole.shift != expected.shift);
}

static int check_broadcast_and_once(ferry_team team) {
    const int last = ferry_team_size(team) - 1;
    affine value = map_of(ferry_team_rank(team));
    value.wider_than_one_exchange[27] = (char)(ferry_team_rank(team) % 100);
    FERRY_TEAM_BROADCAST(team, value, last);
    int runs = 0, all_runs = 0;
    FERRY_TEAM_ONCE(team) {
        runs++;
    }
    FERRY_TEAM_REDUCE(team, FERRY_RANGE(thread, 0, last + 1), FERRY_SUM(all_runs)) {
        all_runs += runs;
    }
    return (value.shift != (uint32_t)last) + (value.wider_than_one_exchange[27] != last % 100) +
           (all_runs != 1);
}

// Not inlined, so the level of the team is known only at run time.
__attribute__((noinline)) static int check_team(ferry_team team, int64_t length) {
    return check_reductions(team, length) + check_scans(team, length) +
           check_broadcast_and_once(team);
}

static void one_function_serves_a_thread(void **state) {
    (void)state;
    assert_int_equal(check_team(ferry_thread_team(), 70), 0);
    int wrong = -1;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(length, 0, 45), FERRY_SUM(wrong)) {
        wrong += check_team(ferry_thread_team(), length);
    }
    assert_int_equal(wrong, 0);
}

static void one_function_serves_teams_of_every_size(void **state) {
    (void)state;
    for (int n = 0; n < TEAM_SIZES; n++) {
        int wrong = -1, teams = -1, size = -1;
        FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, 2), FERRY_RANGE(j, 0, 3), FERRY_TEAM(team),
                             FERRY_TEAM_SIZE(team_sizes[n]), FERRY_SUM(wrong), FERRY_SUM(teams),
                             FERRY_MIN(size)) {
            wrong += check_team(team, i * 150 + j * 31);
            size = ferry_team_size(team);
            FERRY_TEAM_ONCE(team) {
                teams++;
            }
        }
        assert_int_equal(wrong, 0);
        assert_int_equal(teams, 6);
        assert_true(space_is("host") || space_is("serial") ? size == 1 : size >= team_sizes[n]);
    }
}

static void one_function_serves_the_whole_device_and_its_parts(void **state) {
    (void)state;
    numbers wrong, host;
    int64_t count = -1;
    assert_ok(FERRY_VIEW_CREATE(&wrong, space, "wrong", 1));
    for (int threads = 0; threads <= 1; threads++) {
        FERRY_FUSED(space, FERRY_TEAM(all), FERRY_TEAM_SIZE(threads)) {
            int mine = check_team(all, 2000);
            FERRY_TEAM_FOR(all, FERRY_RANGE(i, 0, 4), FERRY_TEAM(block)) {
                mine += check_team(block, 200 * i);
            }
            FERRY_TEAM_FOR(all, FERRY_RANGE(i, 0, 20), FERRY_TEAM(lanes), FERRY_TEAM_SIZE(4)) {
                mine += check_team(lanes, i);
            }
            FERRY_ATOMIC_ADD(&FERRY_AT(wrong, 0), mine);
        }
    }
    assert_ok(FERRY_VIEW_WRAP(&host, ferry_host_space(), &count, 1));
    assert_ok(FERRY_COPY(host, wrong));
    assert_int_equal(count, 0);
    assert_ok(FERRY_VIEW_DESTROY(&wrong));
}

static void a_block_splits_into_warps_lanes_and_threads(void **state) {
    (void)state;
    for (int width = 0; width <= 128; width = 2 * width + 1) {
        int wrong = -1;
        FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, 2), FERRY_TEAM(block), FERRY_TEAM_SIZE(192),
                             FERRY_SUM(wrong)) {
            int64_t cells = 0;
            FERRY_TEAM_REDUCE(block, FERRY_RANGE(row, 0, 11), FERRY_TEAM(part),
                              FERRY_TEAM_SIZE(width), FERRY_SUM(cells)) {
                wrong += check_team(part, 7 * row);
                FERRY_TEAM_FOR(part, FERRY_RANGE(column, 0, row), FERRY_TEAM(smaller)) {
                    FERRY_TEAM_ONCE(smaller) {
                        cells++;
                    }
                }
            }
            wrong += cells != 55;
        }
        assert_int_equal(wrong, 0);
    }
}

// Teams take several indices each, so scratch is reused, and no two teams may share it.
static void threads_share_scratch_at_both_levels(void **state) {
    (void)state;
    for (int n = 0; n < TEAM_SIZES; n++) {
        const int64_t rows = 3 + n * n, columns = n % 2 ? 60 : 7;
        int wrong = -1;
        FERRY_PARALLEL_TEAMS(
            space, FERRY_RANGE(i, 0, 21), FERRY_TEAM(team), FERRY_TEAM_SIZE(team_sizes[n]),
            FERRY_GRAIN_SIZE(3), FERRY_SUM(wrong), FERRY_SCRATCH(char, flags, 3),
            FERRY_SCRATCH(double, tile, rows, columns), FERRY_GLOBAL_SCRATCH(int64_t, line, 9000)) {
            FERRY_TEAM_FOR(team, FERRY_RANGE(r, 0, rows), FERRY_RANGE(c, 0, columns)) {
                FERRY_AT(tile, r, c) = (double)(i + r * 100 + c);
            }
            FERRY_TEAM_FOR(team, FERRY_RANGE(k, 0, FERRY_EXTENT(line, 0))) {
                FERRY_AT(line, k) = i - k;
            }
            FERRY_TEAM_ONCE(team) {
                FERRY_AT(flags, 2) = (char)i;
            }
            ferry_team_barrier(team);
            FERRY_TEAM_FOR(team, FERRY_RANGE(c, 0, columns), FERRY_RANGE(r, 0, rows)) {
                wrong += FERRY_AT(tile, r, c) != (double)(i + r * 100 + c);
            }
            FERRY_TEAM_FOR(team, FERRY_RANGE(k, 0, 9000)) {
                wrong += FERRY_AT(line, 8999 - k) != i - 8999 + k;
            }
            wrong += FERRY_AT(flags, 2) != i;
        }
        assert_int_equal(wrong, 0);
    }
}

static void launch_with(int64_t size, int64_t doubles) {
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, 1), FERRY_TEAM(team), FERRY_TEAM_SIZE(size),
                         FERRY_SCRATCH(double, tile, doubles)) {
        FERRY_TEAM_ONCE(team) {
            FERRY_AT(tile, FERRY_EXTENT(tile, 0) - 1) = 1;
        }
    }
}

static void refuses_what_no_gpu_could_give(void **state) {
    (void)state;
    launch_with(1, 60 * 1024 / 8);
    if (!space_is("amd")) launch_with(0, 96 * 1024 / 8);
    record_launch_errors();
    launch_with(0, 227 * 1024 / 8);
    assert_launch_failed(FERRY_ERR_LIMIT, "with 'tile' a team needs 232448 bytes");
    record_launch_errors();
    launch_with(1025, 1);
    assert_launch_failed(FERRY_ERR_LIMIT, "at most 1024 threads");
    record_launch_errors();
    launch_with(0, -1);
    assert_launch_failed(FERRY_ERR_ARGUMENT, "'tile' is -1");
}

// Keeps more values alive than 1024 threads, or even 512, have registers for.
static inline __attribute__((always_inline)) uint64_t crowd_registers(ferry_team team,
                                                                      uint64_t seed) {
    enum { VALUES = 80 };
    uint64_t value[VALUES], sum = 0;
    FERRY_IMPL_UNROLL
    for (int n = 0; n < VALUES; n++) value[n] = seed * (uint64_t)n;
    for (uint64_t round = 0; round < seed; round++) {
        FERRY_IMPL_UNROLL
        for (int n = 0; n < VALUES; n++) value[n] += value[(n + 1) % VALUES] >> 1;
        ferry_team_barrier(team);
    }
    FERRY_IMPL_UNROLL
    for (int n = 0; n < VALUES; n++) sum += value[n];
    return sum;
}

static void heavy_bodies_fuse_and_large_teams_run_or_say_why(void **state) {
    (void)state;
    volatile uint64_t unknown = 3;
    const uint64_t seed = unknown, expected = crowd_registers(ferry_thread_team(), seed);
    numbers wrong;
    assert_ok(FERRY_VIEW_CREATE(&wrong, space, "wrong", 1));
    FERRY_FUSED(space, FERRY_TEAM(all), FERRY_TEAM_SIZE(1000000)) {
        const bool is_wrong =
            crowd_registers(all, seed + (uint64_t)(ferry_team_rank(all) ==
                                                   ferry_team_size(all) + FERRY_AT(wrong, 0))) !=
            expected;
        int64_t count = 0;
        FERRY_TEAM_REDUCE(all, FERRY_RANGE(i, 0, 1000000), FERRY_SUM(count)) {
            count += !is_wrong;
        }
        FERRY_TEAM_ONCE(all) {
            FERRY_AT(wrong, 0) = count - 1000000;
        }
    }
    // Unoptimised, a body's registers follow neither its light nor its heavy source.
#if defined(__OPTIMIZE__)
    const int largest = 1024;
#else
    const int largest = 512;
#endif
    int64_t light = -1, heavy = -1;
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, 2), FERRY_TEAM(team), FERRY_TEAM_SIZE(largest),
                         FERRY_SUM(light)) {
        FERRY_TEAM_FOR(team, FERRY_RANGE(k, 0, 3000)) {
            light += 1 + FERRY_AT(wrong, 0);
        }
    }
    assert_int_equal(light, 6000);

    const bool is_short_of_registers = space_is("nvidia") && largest == 1024;
    if (is_short_of_registers) record_launch_errors();
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, 1), FERRY_TEAM(team), FERRY_TEAM_SIZE(largest),
                         FERRY_SUM(heavy)) {
        heavy += crowd_registers(team, seed + (uint64_t)(ferry_team_rank(team) ==
                                                         1024 + FERRY_AT(wrong, 0))) != expected;
    }
    if (is_short_of_registers)
        assert_launch_failed(FERRY_ERR_LIMIT, "has registers for only");
    else
        assert_int_equal(heavy, 0);
    assert_ok(FERRY_VIEW_DESTROY(&wrong));
}

// Each step rotates the values by one, so a step that starts early reads stale ones.
static int64_t rotate_fused(int64_t length, int steps) {
    numbers now, next;
    assert_ok(FERRY_VIEW_CREATE(&now, space, "now", length));
    assert_ok(FERRY_VIEW_CREATE(&next, space, "next", length));
    FERRY_FUSED(space, FERRY_TEAM(all)) {
        FERRY_TEAM_FOR(all, FERRY_RANGE(i, 0, length)) {
            FERRY_AT(now, i) = i;
        }
        numbers from = now, to = next;
        for (int step = 0; step < steps; step++) {
            ferry_team_barrier(all);
            FERRY_TEAM_FOR(all, FERRY_RANGE(i, 0, length)) {
                FERRY_AT(to, i) = FERRY_AT(from, (i + 700) % length);
            }
            const numbers done = to;
            to = from;
            from = done;
        }
    }
    const numbers last = steps % 2 ? next : now;
    int64_t wrong = -1;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, length), FERRY_SUM(wrong)) {
        wrong += FERRY_AT(last, i) != (i + INT64_C(700) * steps) % length;
    }
    assert_ok(FERRY_VIEW_DESTROY(&now));
    assert_ok(FERRY_VIEW_DESTROY(&next));
    return wrong;
}

static void fused_steps_wait_for_each_other(void **state) {
    (void)state;
    assert_int_equal(rotate_fused(80000, 20), 0);
}

static void two_host_threads_fuse_at_once(void **state) {
    (void)state;
    int64_t wrong = 0;
#pragma omp parallel for num_threads(2) reduction(+ : wrong)
    for (int round = 0; round < 8; round++) wrong += rotate_fused(3000, 10);
    assert_int_equal(wrong, 0);
}

SUITE_MAIN(cmocka_unit_test(one_function_serves_a_thread),
           cmocka_unit_test(one_function_serves_teams_of_every_size),
           cmocka_unit_test(one_function_serves_the_whole_device_and_its_parts),
           cmocka_unit_test(a_block_splits_into_warps_lanes_and_threads),
           cmocka_unit_test(threads_share_scratch_at_both_levels),
           cmocka_unit_test(refuses_what_no_gpu_could_give),
           cmocka_unit_test(heavy_bodies_fuse_and_large_teams_run_or_say_why),
           cmocka_unit_test(fused_steps_wait_for_each_other),
           cmocka_unit_test(two_host_threads_fuse_at_once))
