// The ready-made algorithms on 32-bit integers, beside CUB on a GPU and plain C on the host.
#include <stdlib.h>
#include <string.h>

#include "bench/algorithm_baselines.h"
#include "bench/bench.h"

typedef FERRY_VIEW(uint32_t, 1) words;

typedef struct {
    algorithm_arrays raw;
    ferry_space space;
    words in, out, values, spare_values;
    int64_t side; // Of the square matrix that the elements make.
    double range; // Of the inputs.
    // How Ferry has just rearranged the input. The baseline only copies it.
    enum { COPIED, REVERSED, TRANSPOSED } arrangement;
} arrays;

static void array_scan(void *data) {
    const arrays *a = data;
    app_check(FERRY_INCLUSIVE_SCAN(a->out, a->in, FERRY_SUM));
}

static void select_small(void *data) {
    arrays *a = data;
    app_check(FERRY_SELECT(a->out, &a->raw.selected, a->in, x, x < SELECT_BELOW));
}

static void histogram(void *data) {
    const arrays *a = data;
    words counts;
    app_check(FERRY_SUBVIEW(&counts, a->out, FERRY_SLICE(0, HISTOGRAM_BINS)));
    app_check(FERRY_HISTOGRAM(counts, a->in, 0, HISTOGRAM_END));
}

static void sort(void *data) { app_check(FERRY_SORT(((arrays *)data)->in)); }

static void sort_pairs(void *data) {
    const arrays *a = data;
    app_check(FERRY_SORT_BY_KEY(a->in, a->values));
}

static bool is_less(const uint32_t *a, const uint32_t *b) { return *a < *b; }

static void sort_with(void *data) { app_check(FERRY_SORT_WITH(((arrays *)data)->in, is_less)); }

static void reverse(void *data) {
    arrays *a = data;
    app_check(FERRY_REVERSE(a->out, a->in));
    a->arrangement = REVERSED;
}

static void transpose(void *data) {
    arrays *a = data;
    FERRY_VIEW(uint32_t, 2) in, out;
    app_check(FERRY_VIEW_WRAP(&in, a->space, a->in.data, a->side, a->side));
    app_check(FERRY_VIEW_WRAP(&out, a->space, a->out.data, a->side, a->side));
    app_check(FERRY_TRANSPOSE(out, in));
    a->arrangement = TRANSPOSED;
}

static void serial_scan(void *data) {
    const algorithm_arrays *a = data;
    uint32_t sum = 0;
    for (int64_t i = 0; i < a->n; i++) a->out[i] = sum += a->in[i];
}

static void serial_select(void *data) {
    algorithm_arrays *a = data;
    int64_t count = 0;
    for (int64_t i = 0; i < a->n; i++)
        if (a->in[i] < SELECT_BELOW) a->out[count++] = a->in[i];
    a->selected = count;
}

static void serial_histogram(void *data) {
    const algorithm_arrays *a = data;
    memset(a->out, 0, HISTOGRAM_BINS * sizeof *a->out);
    for (int64_t i = 0; i < a->n; i++)
        a->out[(uint64_t)a->in[i] * HISTOGRAM_BINS / HISTOGRAM_END]++;
}

static int compare_words(const void *left, const void *right) {
    return is_less(right, left) - is_less(left, right);
}

static void library_sort(void *data) {
    const algorithm_arrays *a = data;
    qsort(a->in, (size_t)a->n, sizeof *a->in, compare_words);
}

static void library_copy(void *data) {
    const algorithm_arrays *a = data;
    memcpy(a->out, a->in, (size_t)a->n * sizeof *a->in);
}

static void reset(void *data) {
    arrays *a = data;
    const words in = a->in, out = a->out, values = a->values;
    const double range = a->range;
    FERRY_PARALLEL_FOR(a->space, FERRY_RANGE(i, 0, a->raw.n)) {
        FERRY_AT(in, i) = (uint32_t)(range * bench_noise(i));
        FERRY_AT(out, i) = 1;
        FERRY_AT(values, i) = (uint32_t)i;
    }
    a->raw.selected = 0;
    a->arrangement = COPIED;
}

// Weighs each element by the place that it had before it was rearranged.
static uint32_t digest_words(const arrays *a, words view) {
    const int64_t n = a->raw.n, side = a->side;
    const int arrangement = (int)a->arrangement;
    uint32_t sum = 0;
    FERRY_PARALLEL_REDUCE(a->space, FERRY_RANGE(i, 0, n), FERRY_SUM(sum)) {
        const int64_t origin = arrangement == COPIED     ? i
                               : arrangement == REVERSED ? n - 1 - i
                                                         : i % side * side + i / side;
        sum += (uint32_t)bench_weight(origin) * FERRY_AT(view, i);
    }
    return sum;
}

static double digest_output(void *data) {
    const arrays *a = data;
    return (double)digest_words(a, a->out) + (double)a->raw.selected;
}

static double digest_sorted(void *data) {
    const arrays *a = data;
    return (double)digest_words(a, a->in) + (double)digest_words(a, a->values);
}

static void compare_passes(arrays *a) {
    const double bytes = sizeof(uint32_t) * (double)a->raw.n;
    const bench_case cases[] = {
        {"scan", a, array_scan, .host = {"a loop", serial_scan},
         .nvidia = BENCH_CUDA("CUB", cub_array_scan), .bytes = 2 * bytes},
        {"select", a, select_small, .host = {"a loop", serial_select},
         .nvidia = BENCH_CUDA("CUB", cub_select), .bytes = 1.5 * bytes},
        {"histogram", a, histogram, .host = {"a loop", serial_histogram},
         .nvidia = BENCH_CUDA("CUB", cub_histogram),
         .tuned = BENCH_CUDA("CUDA", cuda_tuned_histogram), .bytes = bytes},
        {"reverse", a, reverse, .host = {"memcpy", library_copy},
         .nvidia = BENCH_CUDA("copy", cuda_copy_array), .bytes = 2 * bytes},
        {"transpose", a, transpose, .host = {"memcpy", library_copy},
         .nvidia = BENCH_CUDA("copy", cuda_copy_array), .bytes = 2 * bytes},
    };
    a->range = HISTOGRAM_END;
    for (size_t n = 0; n < sizeof cases / sizeof *cases; n++) {
        bench_case comparison = cases[n];
        comparison.reset = reset;
        comparison.digest = digest_output;
        bench_compare(&comparison);
    }
}

static void compare_sorts(arrays *a) {
    const bench_case cases[] = {
        {"keys", a, sort, .host = {"qsort", library_sort}, .nvidia = BENCH_CUDA("CUB", cub_sort),
         .tuned = BENCH_CUDA("CUB", cub_long_sort)},
        {"pairs", a, sort_pairs, .nvidia = BENCH_CUDA("CUB", cub_sort_pairs),
         .tuned = BENCH_CUDA("CUB", cub_long_sort_pairs)},
        {"comparison", a, sort_with, .host = {"qsort", library_sort},
         .nvidia = BENCH_CUDA("CUB", cub_merge_sort)},
    };
    a->range = 0x1p32;
    for (size_t n = 0; n < sizeof cases / sizeof *cases; n++) {
        bench_case comparison = cases[n];
        comparison.reset = reset;
        comparison.resets_every_run = true;
        comparison.digest = digest_sorted;
        bench_compare(&comparison);
    }
}

static void with_arrays(ferry_space space, int64_t side, void (*compare)(arrays *a)) {
    arrays a = {.space = space, .side = side};
    words *const views[] = {&a.in, &a.out, &a.values, &a.spare_values};
    for (int n = 0; n < 4; n++)
        app_check(FERRY_VIEW_CREATE(views[n], space, "elements", side * side));
    a.raw = (algorithm_arrays){a.in.data,           a.out.data,  a.values.data,
                               a.spare_values.data, side * side, 0};
    compare(&a);
    for (int n = 0; n < 4; n++) app_check(FERRY_VIEW_DESTROY(views[n]));
    app_check(ferry_pool_trim(space));
}

BENCH_TOPIC(algorithms, bench) {
    with_arrays(bench->space,
                bench->quick     ? 100
                : bench->on_host ? 1 << 13
                                 : 1 << 14,
                compare_passes);
}

// On the host there are 2^24 keys, on which qsort already takes seconds.
BENCH_TOPIC(sort, bench) {
    with_arrays(bench->space,
                bench->quick     ? 100
                : bench->on_host ? 1 << 12
                                 : 1 << 14,
                compare_sorts);
}
