// The eight kernels of ferry-bench, against serial loops. The values are small integers, which
// floats hold exactly, and no size is a multiple of a block.
#include "bench/kernels/kernels.h"
#include "device.h"

enum { MOST = 5000 };

typedef union {
    float real[MOST];
    unsigned integer[MOST];
} array;

static array input, other_input, output, expected;

static void prepare(bool as_floats) {
    random_state random = {7};
    for (int i = 0; i < MOST; i++) {
        if (as_floats)
            input.real[i] = (float)random_between(&random, -20, 20);
        else
            input.integer[i] = (unsigned)random_bits(&random);
        other_input.real[i] = (float)random_between(&random, 1, 9);
    }
    expected = (array){0};
}

static void assert_kernel_gives_expected(void (*kernel)(void *), int n) {
    kernel_arrays arrays = {to_device(&input, sizeof input), to_device(&other_input, sizeof input),
                            to_device(NULL, sizeof output), n};
    kernel(&arrays);
    to_host(&output, arrays.output, sizeof output);
    assert_memory_equal(&output, &expected, sizeof output);
}

static void vector_add(void **state) {
    (void)state;
    prepare(true);
    for (int i = 0; i < 1001; i++) expected.real[i] = input.real[i] + other_input.real[i];
    assert_kernel_gives_expected(ported_vector_add, 1001);
}

static void matrix_product(void **state) {
    (void)state;
    enum { N = 37 };
    prepare(true);
    for (int i = 0; i < N * N; i++)
        for (int k = 0; k < N; k++)
            expected.real[i] += input.real[i / N * N + k] * other_input.real[k * N + i % N];
    assert_kernel_gives_expected(ported_matrix_product, N);
}

static void transpose(void **state) {
    (void)state;
    enum { N = 70 };
    prepare(true);
    for (int i = 0; i < N * N; i++) expected.real[i] = input.real[i % N * N + i / N];
    assert_kernel_gives_expected(ported_transpose, N);
}

static void shuffle_sum(void **state) {
    (void)state;
    prepare(true);
    for (int i = 0; i < MOST; i++) expected.real[i / 256] += input.real[i];
    assert_kernel_gives_expected(ported_shuffle_sum, MOST);
}

static void block_scan(void **state) {
    (void)state;
    prepare(false);
    for (int i = 0; i < 1001; i++)
        expected.integer[i] =
            input.integer[i] + (i % KERNEL_SCAN_SEGMENT ? expected.integer[i - 1] : 0);
    assert_kernel_gives_expected(ported_block_scan, 1001);
}

static void histogram(void **state) {
    (void)state;
    prepare(false);
    for (int i = 0; i < MOST; i++) expected.integer[input.integer[i] % KERNEL_HISTOGRAM_BINS]++;
    assert_kernel_gives_expected(ported_histogram, MOST);
}

static int by_value(const void *left, const void *right) {
    const unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;
    return (a > b) - (a < b);
}

static void bitonic_sort(void **state) {
    (void)state;
    prepare(false);
    expected = input;
    for (int first = 0; first < MOST; first += KERNEL_SORT_SEGMENT)
        qsort(&expected.integer[first], (size_t)min(MOST - first, KERNEL_SORT_SEGMENT),
              sizeof(unsigned), by_value);
    assert_kernel_gives_expected(ported_bitonic_sort, MOST);
}

static void stencil(void **state) {
    (void)state;
    enum { N = 17 };
    prepare(true);
    for (int i = 0; i < N * N * N; i++) {
        bool is_inside = true;
        for (int step = 1; step < N * N * N; step *= N)
            is_inside &= i / step % N != 0 && i / step % N != N - 1;
        for (int step = 1; is_inside && step < N * N * N; step *= N)
            expected.real[i] += input.real[i - step] + input.real[i + step] - 2 * input.real[i];
    }
    assert_kernel_gives_expected(ported_stencil, N);
}

SUITE_MAIN(cuda_test(vector_add), cuda_test(matrix_product), cuda_test(transpose),
           cuda_test(shuffle_sum), cuda_test(block_scan), cuda_test(histogram),
           cuda_test(bitonic_sort), cuda_test(stencil))
