// C that LLVM 19 or a GPU gets wrong without the plug-in, or that LLVM has had a fault with since.
// The numbers are those of LLVM's pull requests.
#include <math.h>
#include <string.h>

#include "codegen/exact.h"

EXACT_TEST(minus_one_keeps_its_sign) { // 110866
    const double x = a == b + 1 || b == a + 1 ? -1 : 0;
    const float y = (float)-(a < b);
    const struct {
        signed bit : 1;
    } field = {a % 2 ? -1 : 0};
    return mix(mix(bits_of(x), bits_of(y)), bits_of(field.bit));
}

EXACT_TEST(a_masked_shift_keeps_its_sign) { // 130862
    const int32_t x = (int32_t)a & -65536;
    return mix(mix((uint64_t)x, (uint64_t)(x >> 20)), (uint64_t)(((int64_t)b & -256) >> 12));
}

EXACT_TEST(rotations_take_any_count) { // 107655
    return mix(a << b % 64 | a >> -b % 64, a >> b % 64 | a << -b % 64);
}

EXACT_TEST(widened_shifts_keep_their_bits) { // 200924, 201165
    const int64_t top = (int32_t)((uint32_t)-(a % 2) << 31);
    return mix((uint64_t)top, b < 64 ? a << b : 0);
}

typedef struct {
    int32_t value[12];
} dozen;

__attribute__((noinline)) static int32_t pick(dozen first, dozen second, uint64_t n) {
    return (n % 5 ? &first : &second)->value[n % 12] ^ first.value[n % 7];
}

EXACT_TEST(struct_arguments_can_be_indexed) { // 129188
    dozen first, second;
    for (int n = 0; n < 12; n++)
        first.value[n] = (int32_t)(a >> n), second.value[n] = (int32_t)(b >> n);
    return (uint64_t)pick(first, second, a ^ b);
}

typedef struct {
    int32_t value[48];
} four_dozen;

__attribute__((noinline)) int32_t read_small(dozen list, uint64_t n);
__attribute__((noinline)) int32_t read_large(four_dozen list, uint64_t n);
__attribute__((noinline)) int32_t change_large(four_dozen list, uint64_t n);
int32_t read_small(dozen list, uint64_t n) { return n % 3 ? list.value[n % 12] : list.value[5]; }
int32_t read_large(four_dozen list, uint64_t n) { return list.value[n % 48]; }
int32_t change_large(four_dozen list, uint64_t n) {
    list.value[n % 47] = 1;
    return list.value[n % 48] ^ list.value[n % 43];
}

EXACT_TEST(struct_arguments_can_be_read_in_place) { // 129188
    dozen small;
    four_dozen large;
    for (int n = 0; n < 48; n++) small.value[n % 12] = large.value[n] = (int32_t)(a >> n);
    const uint64_t changed = (uint64_t)change_large(large, b);
    return mix(mix(changed, (uint64_t)read_small(small, b)), (uint64_t)read_large(large, b));
}

typedef struct {
    unsigned char before;
    __extension__ unsigned __int128 value[2];
} wide_pair;

__attribute__((noinline)) static wide_pair square(wide_pair pair) {
    pair.value[pair.before] *= pair.value[!pair.before];
    return pair;
}

EXACT_TEST(structs_may_hold_arrays_of_wide_integers) {
    const wide_pair pair = square((wide_pair){a % 2, {a, b}});
    return mix((uint64_t)(pair.value[a % 2] >> 64), (uint64_t)pair.value[0]);
}

__attribute__((noinline)) static uint64_t mix_arguments(uint64_t first, ...) {
    va_list list;
    va_start(list, first);
    first = mix(first, (uint64_t)va_arg(list, int));
    first = mix(first, bits_of(va_arg(list, double)));
    first = mix(first, (uint64_t)va_arg(list, int));
    first = mix(first, va_arg(list, uint64_t));
    va_end(list);
    return first;
}

EXACT_TEST(variable_arguments_keep_their_alignment) { // 127067
    return mix_arguments(a, (int)b, (double)a, (signed char)a, b);
}

EXACT_TEST(large_vectors_may_overlap) { // 201177
    typedef uint64_t vector __attribute__((vector_size(128), aligned(8), may_alias));
    uint64_t words[20], sum = 0;
    for (int n = 0; n < 20; n++) words[n] = a + (uint64_t)n;
    const vector moved = *(vector *)words;
    *(vector *)(words + b % 4) = moved;
    for (int n = 0; n < 20; n++) sum = mix(sum, words[n]);
    return sum;
}

typedef struct {
    int8_t value[4];
} four_bytes;

__attribute__((noinline)) uint16_t rotate_byte(four_bytes bytes);
uint16_t rotate_byte(four_bytes bytes) {
    const uint16_t x = (uint16_t)bytes.value[0];
    return (uint16_t)(x << 7 | x >> 9);
}

__attribute__((noinline)) static double negate_shorts(const int16_t *x) {
    return (double)(int16_t)-x[0] + 3.0 * (int16_t)(x[1] < 0 ? -x[1] : x[1]) +
           7.0 * (int16_t)(x[2] * -2);
}

// The random bodies found this and the next two.
EXACT_TEST(sixteen_bit_results_wrap) {
    const int16_t shorts[3] = {(int16_t)a, (int16_t)b, (int16_t)(a / 2)};
    return mix(bits_of(negate_shorts(shorts)), rotate_byte((four_bytes){{(int8_t)a}}));
}

EXACT_TEST(a_choice_keeps_the_sign_of_zero) {
    const volatile float given = a % 2 ? -0.0f : (float)(int8_t)b;
    const float x = given, y = given;
    return mix(bits_of(x < 0 ? x : 0), bits_of(y < 0 ? 0 : y));
}

typedef struct __attribute__((packed)) {
    uint8_t before;
    double real;
    uint64_t whole;
} packed;

__attribute__((noinline)) static packed scale(packed record, double factor) {
    record.real *= factor, record.whole *= record.before;
    return record;
}

EXACT_TEST(packed_structs_arrive_whole) {
    const packed record = scale((packed){(uint8_t)a, (double)a / 3, b}, (double)b);
    return mix(bits_of(record.real), record.whole);
}

__attribute__((noinline)) static void store_bytes(unsigned char *bytes, double x) {
    const double third = x / 3;
    const float sum = (float)x + 1;
    memcpy(bytes, &third, sizeof third);
    bytes[8] = (unsigned char)bits_of(x * 5);
    memcpy(bytes + 9, &sum, sizeof sum);
}

EXACT_TEST(reals_can_be_stored_as_bytes) { // With LLVM 22.
    unsigned char bytes[16] = {0};
    uint64_t sum = 0;
    store_bytes(bytes + b % 3, (double)a);
    for (int n = 0; n < 16; n++) sum = mix(sum, bytes[n]);
    return sum;
}

static void atomics_take_any_memory_order(void **state) { // 98022, 98551, 126159
    (void)state;
    enum { COUNT = 4096 };
    FERRY_VIEW(int, 1) values, flags;
    assert_ok(FERRY_VIEW_CREATE(&values, space, "values", COUNT));
    assert_ok(FERRY_VIEW_CREATE(&flags, space, "flags", COUNT));
    int stale, tickets;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 1, COUNT), FERRY_SUM(stale), FERRY_SUM(tickets)) {
        __atomic_store_n(&FERRY_AT(values, i), 1, __ATOMIC_RELAXED);
        __atomic_store_n(&FERRY_AT(flags, i), 1, __ATOMIC_RELEASE);
        if (__atomic_load_n(&FERRY_AT(flags, COUNT - i), __ATOMIC_ACQUIRE))
            stale += !__atomic_load_n(&FERRY_AT(values, COUNT - i), __ATOMIC_RELAXED);
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        tickets += __atomic_fetch_add(&FERRY_AT(flags, 0), 1, __ATOMIC_SEQ_CST);
    }
    assert_int_equal(stale, 0);
    assert_int_equal(tickets, (COUNT - 1) * (COUNT - 2) / 2);
    assert_ok(FERRY_VIEW_DESTROY(&flags));
    assert_ok(FERRY_VIEW_DESTROY(&values));
}

static void square_roots_and_quotients_are_correctly_rounded(void **state) {
    (void)state;
    int64_t misrounded;
    // A double has enough digits for its result to round again to the right float.
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 1 << 16), FERRY_SUM(misrounded)) {
        const float x = 1 + (float)i * 0x1.7ffp-15f;
        const volatile double root = sqrt((double)x), quotient = 3 / (double)x;
        misrounded += (sqrtf(x) != (float)root) + (3 / x != (float)quotient);
    }
    assert_int_equal(misrounded, 0);
}

static void atomic_addition_keeps_subnormals(void **state) {
    (void)state;
    // A subnormal addend, a subnormal total to which 0 is added, a sum that cancels to one, and
    // none.
    enum { CASES = 4, ADDITIONS = 1024 };
    const float start[CASES] = {0, 0x1p-140f, 0x1.000002p-115f, 0};
    const float addend[CASES] = {0x1p-130f, 0, -0x1p-125f, 0.5f};
    const float right[CASES] = {0x1p-120f, 0x1p-140f, 0x1p-138f, 512};
    FERRY_VIEW(float, 2) here, totals;
    assert_ok(FERRY_VIEW_CREATE(&here, ferry_host_space(), "here", CASES, 2));
    assert_ok(FERRY_VIEW_CREATE_LIKE(&totals, space, "totals", here));
    for (int c = 0; c < CASES; c++) FERRY_AT(here, c, 0) = FERRY_AT(here, c, 1) = start[c];
    assert_ok(FERRY_COPY(totals, here));
    double olds;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(c, 0, CASES), FERRY_RANGE(i, 0, ADDITIONS),
                          FERRY_SUM(olds)) {
        const float old = FERRY_ATOMIC_ADD(&FERRY_AT(totals, c, 0), addend[c]);
        if (c == 0) olds += old;
        float *total = &FERRY_AT(totals, c, 1);
#pragma omp atomic
        *total += addend[c];
    }
    assert_ok(FERRY_COPY(here, totals));
    for (int c = 0; c < CASES; c++)
        assert_true(FERRY_AT(here, c, 0) == right[c] && FERRY_AT(here, c, 1) == right[c]);
    assert_true(olds == 0x1p-131 * ADDITIONS * (ADDITIONS - 1));
    assert_ok(FERRY_VIEW_DESTROY(&totals));
    assert_ok(FERRY_VIEW_DESTROY(&here));
}

SUITE_MAIN(cmocka_unit_test(minus_one_keeps_its_sign),
           cmocka_unit_test(a_masked_shift_keeps_its_sign),
           cmocka_unit_test(rotations_take_any_count),
           cmocka_unit_test(widened_shifts_keep_their_bits),
           cmocka_unit_test(struct_arguments_can_be_indexed),
           cmocka_unit_test(struct_arguments_can_be_read_in_place),
           cmocka_unit_test(structs_may_hold_arrays_of_wide_integers),
           cmocka_unit_test(variable_arguments_keep_their_alignment),
           cmocka_unit_test(large_vectors_may_overlap), cmocka_unit_test(sixteen_bit_results_wrap),
           cmocka_unit_test(a_choice_keeps_the_sign_of_zero),
           cmocka_unit_test(packed_structs_arrive_whole),
           cmocka_unit_test(reals_can_be_stored_as_bytes),
           cmocka_unit_test(atomics_take_any_memory_order),
           cmocka_unit_test(square_roots_and_quotients_are_correctly_rounded),
           cmocka_unit_test(atomic_addition_keeps_subnormals))
