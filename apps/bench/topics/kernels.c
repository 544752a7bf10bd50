// Eight CUDA kernels, compiled by Ferry and by nvcc from the same sources.
#include "bench/kernels/kernels.h"
#include "bench/bench.h"

typedef FERRY_VIEW(uint32_t, 1) word_view;

typedef struct {
    const char *name;
    void (*ported)(void *arrays);
    bench_baseline native;
    bool on_floats;
    int rank; // The arrays have n to this power elements.
    int quick_n, host_n, gpu_n;
    int words_moved; // For each element; 0 if memory is not what limits the kernel.
} kernel_case;

typedef struct {
    kernel_arrays raw;
    ferry_space space;
    bool on_floats;
    word_view input, other_input, output;
} kernel_data;

typedef union {
    uint32_t word;
    float real;
} element;

static void reset(void *data) {
    const kernel_data *k = data;
    const word_view input = k->input, other_input = k->other_input, output = k->output;
    const bool on_floats = k->on_floats;
    FERRY_PARALLEL_FOR(k->space, FERRY_RANGE(i, 0, FERRY_EXTENT(input, 0))) {
        const element first = {.real = (float)bench_noise(2 * i)};
        const element second = {.real = (float)bench_noise(2 * i + 1)};
        FERRY_AT(input, i) = on_floats ? first.word : (uint32_t)(bench_noise(i) * 0x1p24);
        FERRY_AT(other_input, i) = second.word;
        FERRY_AT(output, i) = 0;
    }
}

static double digest(void *data) {
    const kernel_data *k = data;
    const word_view output = k->output;
    const bool on_floats = k->on_floats;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(k->space, FERRY_RANGE(i, 0, FERRY_EXTENT(output, 0)), FERRY_SUM(sum)) {
        const element value = {FERRY_AT(output, i)};
        sum += bench_weight(i) * (on_floats ? __builtin_fabs(value.real) : (double)value.word);
    }
    return sum;
}

static void compare_kernel(const bench_setting *bench, const kernel_case *kernel) {
    const int n = bench->quick ? kernel->quick_n : bench->on_host ? kernel->host_n : kernel->gpu_n;
    int64_t count = 1;
    for (int axis = 0; axis < kernel->rank; axis++) count *= n;
    kernel_data k = {.space = bench->space, .on_floats = kernel->on_floats};
    app_check(FERRY_VIEW_CREATE(&k.input, k.space, "input", count));
    app_check(FERRY_VIEW_CREATE(&k.other_input, k.space, "other input", count));
    app_check(FERRY_VIEW_CREATE(&k.output, k.space, "output", count));
    k.raw = (kernel_arrays){k.input.data, k.other_input.data, k.output.data, n};
    bench_compare(&(bench_case){kernel->name, &k, kernel->ported, .nvidia = kernel->native,
                                .reset = reset, .digest = digest,
                                .tolerance = kernel->on_floats ? 1e-9 : 0,
                                .bytes = (double)count * kernel->words_moved * sizeof(uint32_t)});
    app_check(FERRY_VIEW_DESTROY(&k.input));
    app_check(FERRY_VIEW_DESTROY(&k.other_input));
    app_check(FERRY_VIEW_DESTROY(&k.output));
}

#define SIDES(name) ported_##name, BENCH_CUDA("nvcc", native_##name)

BENCH_TOPIC(kernels, bench) {
    static const kernel_case kernels[] = {
        {"vector-add", SIDES(vector_add), true, 1, 1000, 1 << 22, 1 << 28, 3},
        {"matrix-product", SIDES(matrix_product), true, 2, 20, 256, 2048, 0},
        {"transpose", SIDES(transpose), true, 2, 40, 2048, 16384, 2},
        {"shuffle-sum", SIDES(shuffle_sum), true, 1, 1000, 1 << 22, 1 << 28, 1},
        {"block-scan", SIDES(block_scan), false, 1, 1000, 1 << 20, 1 << 28, 2},
        {"histogram", SIDES(histogram), false, 1, 1000, 1 << 22, 1 << 28, 1},
        {"bitonic-sort", SIDES(bitonic_sort), false, 1, 1000, 1 << 16, 1 << 24, 0},
        {"stencil", SIDES(stencil), true, 3, 10, 128, 512, 2},
    };
    for (size_t n = 0; n < sizeof kernels / sizeof *kernels; n++)
        compare_kernel(bench, &kernels[n]);
}
