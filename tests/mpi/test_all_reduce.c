#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "ranks.h"

static void every_built_in_reducer_joins_all_ranks(void **state) {
    (void)state;
    double sum = rank + 0.5, least = INFINITY;
    float greatest = -3.0F - (float)rank;
    int64_t product = rank + 2;
    double _Complex turn = I;
    bool all = rank != 2, any = rank == 2;
    unsigned char all_bits = (unsigned char)~(1U << rank), any_bits = 1U << rank;
    short odd_bits = (short)(3 << rank);
    assert_ok(FERRY_MPI_ALL_REDUCE(
        MPI_COMM_WORLD, FERRY_SUM(sum), FERRY_MIN(least), FERRY_MAX(greatest),
        FERRY_PRODUCT(product), FERRY_PRODUCT(turn), FERRY_LOGICAL_AND(all), FERRY_LOGICAL_OR(any),
        FERRY_BIT_AND(all_bits), FERRY_BIT_OR(any_bits), FERRY_BIT_XOR(odd_bits)));
    assert_true(sum == 8 && least == INFINITY && greatest == -3 && turn == 1 && !all && any);
    assert_int_equal(product, 120);
    assert_int_equal(all_bits, 0xf0);
    assert_int_equal(any_bits, 0x0f);
    assert_int_equal(odd_bits, 0x11);
}

static void the_lowest_location_wins_a_tie(void **state) {
    (void)state;
    static const int64_t rows[RANKS] = {0, 5, -2, -2}, columns[RANKS] = {0, -9, 8, 7};
    double peak = rank == 0 ? 1 : 4;
    int low = 10 - rank % 3;
    int64_t row = rows[rank], column = columns[rank], at = 100 + rank;
    assert_ok(FERRY_MPI_ALL_REDUCE(MPI_COMM_WORLD, FERRY_MAX_LOC(peak, row, column),
                                   FERRY_MIN_LOC(low, at)));
    assert_true(peak == 4 && row == -2 && column == 7);
    assert_true(low == 8 && at == 102);
}

static void a_rank_with_no_indices_has_no_say_in_a_location(void **state) {
    (void)state;
    for (int owner = -1; owner < RANKS; owner++) {
        unsigned peak;
        int64_t at;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 7, rank == owner ? 20 : 7),
                              FERRY_MAX_LOC(peak, at)) {
            peak = 0;
        }
        assert_ok(FERRY_MPI_ALL_REDUCE(MPI_COMM_WORLD, FERRY_MAX_LOC(peak, at)));
        assert_int_equal(peak, 0);
        assert_int_equal(at, owner < 0 ? FERRY_NO_LOCATION : 7);
    }
}

static void arrays_are_joined_element_by_element(void **state) {
    (void)state;
    enum { LENGTH = 50001 };
    static int bins[LENGTH];
    for (int n = 0; n < LENGTH; n++) bins[n] = n * (rank + 1);
    double storage[3] = {rank, -rank, rank}, *peaks = storage, *none = NULL;
    assert_ok(FERRY_MPI_ALL_REDUCE(MPI_COMM_WORLD, FERRY_ARRAY(FERRY_SUM(bins), LENGTH),
                                   FERRY_ARRAY(FERRY_SUM(none), 0),
                                   FERRY_ARRAY(FERRY_MAX(peaks), 2)));
    for (int n = 0; n < LENGTH; n++) assert_int_equal(bins[n], 10 * n);
    assert_true(peaks[0] == 3 && peaks[1] == 0 && peaks[2] == rank);
    assert_fails(FERRY_MPI_ALL_REDUCE(MPI_COMM_WORLD, FERRY_ARRAY(FERRY_SUM(bins), -1)),
                 FERRY_ERR_ARGUMENT, "'bins'");
    assert_fails(FERRY_MPI_ALL_REDUCE(MPI_COMM_WORLD, FERRY_ARRAY(FERRY_SUM(bins), INT64_MAX)),
                 FERRY_ERR_LIMIT, "in pieces");
}

typedef struct {
    _Alignas(64) int value;
    int scale;
} numeral;

static void append(numeral *left, const numeral *right) {
    assert_int_equal(((uintptr_t)left | (uintptr_t)right) % _Alignof(numeral), 0);
    *left = (numeral){left->value * right->scale + right->value, left->scale * right->scale};
}

static void a_struct_is_joined_in_the_order_of_the_ranks(void **state) {
    (void)state;
    char count = 1;
    numeral digits = {rank + 1, 10};
    assert_ok(FERRY_MPI_ALL_REDUCE(MPI_COMM_WORLD, FERRY_SUM(count),
                                   FERRY_REDUCER(digits, append, {0, 1})));
    assert_int_equal(count, RANKS);
    assert_int_equal(digits.value, 1234);
}

static void an_exact_sum_is_the_same_on_any_number_of_ranks(void **state) {
    (void)state;
    for (int ranks = 1; ranks <= RANKS; ranks++) {
        MPI_Comm some;
        MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, 0, &some);
        ferry_exact_sum sum;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 102 * rank / ranks, 102 * (rank + 1) / ranks),
                              FERRY_EXACT_SUM(sum)) {
            FERRY_EXACT_ADD(sum, i == 0 ? 1e300 : i == 101 ? -1e300 : 0x1p-700 * (double)i);
        }
        const ferry_status status = FERRY_MPI_ALL_REDUCE(some, FERRY_EXACT_SUM(sum));
        if (rank >= ranks) {
            assert_fails(status, FERRY_ERR_ARGUMENT, "MPI_COMM_NULL");
            continue;
        }
        assert_ok(status);
        assert_true(ferry_exact_sum_round(&sum) == 5050 * 0x1p-700);
        MPI_Comm_free(&some);
    }
}

static void one_rank_s_failure_becomes_every_rank_s(void **state) {
    (void)state;
    assert_ok(ferry_mpi_agree(MPI_COMM_WORLD, FERRY_OK));
    FERRY_VIEW(double, 1) view = {0};
    const ferry_status own = FERRY_VIEW_CREATE(&view, space, "wrong", rank >= 2 ? -rank : 0);
    assert_fails(ferry_mpi_agree(MPI_COMM_WORLD, own), FERRY_ERR_ARGUMENT, "rank 2: ");
    assert_contains(ferry_last_error(), "'wrong'");
    assert_ok(FERRY_VIEW_DESTROY(&view));
}

static void init_fails_on_all_ranks_or_on_none(void **state) {
    (void)state;
    assert_ok(ferry_finalize());
    const ferry_config config = {.space = rank == 3 ? "abacus" : NULL};
    assert_int_not_equal(ferry_mpi_init(MPI_COMM_WORLD, &config), FERRY_OK);
    assert_contains(ferry_last_error(), "rank 3: ");
    assert_contains(ferry_last_error(), "abacus");
    assert_null(ferry_default_space());
    assert_ok(ferry_mpi_init(MPI_COMM_WORLD, NULL));
    assert_ptr_equal(ferry_default_space(), space);
}

static void a_rank_without_memory_leaves_none_waiting(void **state) {
    enum { LENGTH = 1 << 25 }; // Far more than malloc has in store.
    (void)state;
    if (is_sanitized()) skip_because("a sanitizer cannot go on without address space");
    double *sums = calloc(LENGTH, sizeof *sums);
    assert_ok(FERRY_MPI_ALL_REDUCE(MPI_COMM_WORLD, FERRY_ARRAY(FERRY_SUM(sums), 5000)));
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_AS, &usual), 0);
    if (rank == 2) assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){0, usual.rlim_max}), 0);
    const ferry_status status =
        FERRY_MPI_ALL_REDUCE(MPI_COMM_WORLD, FERRY_ARRAY(FERRY_SUM(sums), LENGTH));
    assert_int_equal(setrlimit(RLIMIT_AS, &usual), 0);
    assert_fails(status, FERRY_ERR_NOMEM, "rank 2: the host has no room");
    free(sums);
}

static const char *host_cpus(void) {
    ferry_space_info info;
    assert_ok(ferry_space_query(ferry_host_space(), &info));
    return info.cpus;
}

static void placement_follows_the_communicator_and_not_the_launcher(void **state) {
    (void)state;
    for (int ranks = 1; ranks <= 2; ranks++) {
        MPI_Comm group;
        MPI_Comm_split(MPI_COMM_WORLD, rank / ranks, 0, &group);
        assert_ok(ferry_finalize());
        assert_ok(ferry_init(&(ferry_config){.local_rank = rank % ranks, .local_ranks = ranks}));
        char *expected = strdup(host_cpus());
        assert_ok(ferry_finalize());
        assert_ok(ferry_mpi_init(group, NULL));
        assert_string_equal(host_cpus(), expected);
        free(expected);
        MPI_Comm_free(&group);
    }
}

RANKS_MAIN(cmocka_unit_test(every_built_in_reducer_joins_all_ranks),
           cmocka_unit_test(the_lowest_location_wins_a_tie),
           cmocka_unit_test(a_rank_with_no_indices_has_no_say_in_a_location),
           cmocka_unit_test(arrays_are_joined_element_by_element),
           cmocka_unit_test(a_struct_is_joined_in_the_order_of_the_ranks),
           cmocka_unit_test(an_exact_sum_is_the_same_on_any_number_of_ranks),
           cmocka_unit_test(one_rank_s_failure_becomes_every_rank_s),
           cmocka_unit_test(a_rank_without_memory_leaves_none_waiting),
           cmocka_unit_test(init_fails_on_all_ranks_or_on_none),
           cmocka_unit_test(placement_follows_the_communicator_and_not_the_launcher))
