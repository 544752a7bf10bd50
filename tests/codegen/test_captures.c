// A kernel gets what its body captures, whatever each compiler pass has seen.
#include "support/support.h"

#if defined(__NVPTX__) || defined(__AMDGCN__) || defined(FERRY_IMPL_EMULATED_PASS)
#define ON_GPU 1
#else
#define ON_GPU 0
#endif

typedef struct {
    double weight[3];
} weights;

static void the_order_of_first_use_may_differ(void **state) {
    double a = *state ? 0 : 3, sum;
    int b = *state ? 0 : 1;
    const weights w = {{a, 10 * a, 100 * a}};
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 3), FERRY_SUM(sum)) {
#if ON_GPU
        sum += w.weight[i] - b + a;
#else
        sum += a - b + w.weight[i];
#endif
    }
    assert_true(sum == 339);
}

static void a_gpu_may_use_fewer_variables(void **state) {
    int zero = *state != NULL, a = zero + 5, sum;
    weights unused = {{zero}};
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 3), FERRY_SUM(sum)) {
#if !ON_GPU
        sum += (int)unused.weight[i] + zero;
#endif
        sum += a;
    }
    assert_int_equal(sum, 15);
    (void)unused;
}

#if ON_GPU
#define DIFFERENCE(a, b) (-b + a)
#else
#define DIFFERENCE(a, b) (a - b)
#endif
#define TWO_LOOPS(first, second, a, b)                                      \
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 2), FERRY_SUM(first)) {  \
        first += a - b;                                                     \
    }                                                                       \
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 3), FERRY_SUM(second)) { \
        second += DIFFERENCE(a, b);                                         \
    }

static void loops_on_one_line_keep_their_own_orders(void **state) {
    int a = *state ? 0 : 7, b = *state ? 0 : 2, first, second;
    TWO_LOOPS(first, second, a, b)
    assert_true(first == 10 && second == 15);
}

int add_up_ones(void);
int add_up_twos(void);

static void a_file_may_be_compiled_twice(void **state) {
    (void)state;
    assert_int_equal(add_up_ones(), 100);
    assert_int_equal(add_up_twos(), 200);
}

// The compiler cannot tell what this returns.
static int misalignment(const void *address, uintptr_t alignment) {
    const volatile uintptr_t bits = (uintptr_t)address;
    return bits % alignment != 0;
}

static void captures_keep_their_alignment(void **state) {
    const char n = *state ? 0 : 1, odd[3] = {n, n, n};
    const struct {
        _Alignas(32) char value[3];
    } small = {{n, n, n}};
    const _Alignas(64) int line[3] = {n, n, n};
    const struct {
        _Alignas(256) short value[3];
    } large = {{n, n, n}};
    _Alignas(128) double changeable[3] = {n, n, n};
    const double scalar = n; // It is passed as a number, and so has only its type's alignment.
    for (int repeat = 0; repeat < 5; repeat++) { // Captures that recur are kept on the device.
        int sum, misaligned;
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 3), FERRY_SUM(sum), FERRY_SUM(misaligned)) {
            sum +=
                odd[i] + small.value[i] + line[i] + large.value[i] + (int)(changeable[i] + scalar);
            misaligned += misalignment(&small, 32) + misalignment(line, 64) +
                          misalignment(&large, 256) + misalignment(changeable, 128) +
                          misalignment(&scalar, _Alignof(double));
        }
        assert_int_equal(sum, 18);
        assert_int_equal(misaligned, 0);
    }
}

SUITE_MAIN(cmocka_unit_test(the_order_of_first_use_may_differ),
           cmocka_unit_test(a_gpu_may_use_fewer_variables),
           cmocka_unit_test(loops_on_one_line_keep_their_own_orders),
           cmocka_unit_test(a_file_may_be_compiled_twice),
           cmocka_unit_test(captures_keep_their_alignment))
