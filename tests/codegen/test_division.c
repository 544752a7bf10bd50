// Division and square roots have the host's bits for every kind of operand. On NVIDIA they are the
// plug-in's own; see plugin/device/division.c.
#include <math.h>
#include <string.h>

#include "support/support.h"

enum { RESULTS = 8 };

static uint64_t scrambled(uint64_t bits) {
    bits = (bits + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ bits >> 32;
}

// The bits of a number. Exponents near the ends and the middle of their range are common, and so
// are significands with long runs of one digit, which give ties and near ties.
static uint64_t awkward_bits(uint64_t seed, int exponent_bits, int fraction_bits) {
    const uint64_t choice = scrambled(seed), noise = scrambled(choice);
    const uint64_t top = (UINT64_C(1) << exponent_bits) - 1,
                   ones = (UINT64_C(1) << fraction_bits) - 1;
    const uint64_t near = (choice >> 8) % (choice & 8 ? 3 : (uint64_t)fraction_bits + 6);
    const uint64_t exponents[] = {near, top - near, top / 2 + near, noise >> 53 & top};
    const int run = (int)((choice >> 24) % (uint64_t)(fraction_bits + 1));
    const uint64_t fractions[] = {noise & ones, (noise & ones) >> run, noise << run & ones,
                                  (noise & ones) >> run ^ ones};
    return ((choice >> 63) << exponent_bits | exponents[choice & 3]) << fraction_bits |
           fractions[choice >> 4 & 3];
}

static void work_out(double *results, int64_t i) {
    const uint64_t wide[] = {awkward_bits(2 * (uint64_t)i, 11, 52),
                             awkward_bits(2 * (uint64_t)i + 1, 11, 52)};
    const uint32_t narrow[] = {(uint32_t)awkward_bits(2 * (uint64_t)i, 8, 23),
                               (uint32_t)awkward_bits(2 * (uint64_t)i + 1, 8, 23)};
    double x[2];
    float y[2];
    memcpy(x, wide, sizeof x);
    memcpy(y, narrow, sizeof y);
    results[0] = x[0] / x[1], results[1] = 1 / x[1], results[2] = x[0] / 6, results[3] = sqrt(x[0]);
    results[4] = y[0] / y[1], results[5] = 1 / y[1], results[6] = y[0] / 6,
    results[7] = sqrtf(y[0]);
}

static void awkward_operands_give_the_hosts_bits(void **state) {
    (void)state;
    const int64_t n = space_is("nvidia") ? 4000000 : 20000;
    FERRY_VIEW(double, 1) there, here;
    assert_ok(FERRY_VIEW_CREATE(&there, space, "there", n * RESULTS));
    assert_ok(FERRY_VIEW_CREATE(&here, ferry_host_space(), "here", n * RESULTS));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, n)) {
        work_out(&FERRY_AT(there, i * RESULTS), i);
    }
    assert_ok(FERRY_COPY(here, there));
    for (int64_t i = 0; i < n; i++) {
        double right[RESULTS];
        work_out(right, i);
        for (int k = 0; k < RESULTS; k++) {
            const double got = FERRY_AT(here, i * RESULTS + k);
            if (isnan(right[k]) ? !isnan(got)
                                : got != right[k] || !signbit(got) != !signbit(right[k]))
                fail_msg("result %d of case %lld is %a, not %a", k, (long long)i, got, right[k]);
        }
    }
    assert_ok(FERRY_VIEW_DESTROY(&there));
    assert_ok(FERRY_VIEW_DESTROY(&here));
}

SUITE_MAIN(cmocka_unit_test(awkward_operands_give_the_hosts_bits))
