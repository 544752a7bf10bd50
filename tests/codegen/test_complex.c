// Every function of C11's <complex.h> for floats and doubles, and * and /, against the host's.
#include <complex.h>

#include "codegen/compare.h"

// X(name, arguments)
// clang-format off
#define FUNCTIONS(X) \
    X(cabs, (z))            X(cacos, (z))           X(cacosh, (z))          X(carg, (z)) \
    X(casin, (z))           X(casinh, (z))          X(catan, (z))           X(catanh, (z)) \
    X(ccos, (z))            X(ccosh, (z))           X(cexp, (z))            X(cimag, (z)) \
    X(clog, (z))            X(conj, (z))            X(cproj, (z))           X(creal, (z)) \
    X(csin, (z))            X(csinh, (z))           X(csqrt, (z))           X(ctan, (z)) \
    X(ctanh, (z))           X(cpow, (z, w))         X(multiply, (z, w))     X(divide, (z, w))
// clang-format on
#define multiply(z, w) (z * w)
#define multiplyf multiply
#define divide(z, w) (z / w)
#define dividef divide

// Each part is within this many ulps of the host's, which has errors of its own.
enum { BOUND = 10 };

#define ENUMERATE(name, arguments) CALL_##name,
#define NAME(name, arguments) #name,
enum { FUNCTIONS(ENUMERATE) CALLS };
static const char *const names[] = {FUNCTIONS(NAME)};

#define DOUBLE_CASE(name, arguments) \
    case CALL_##name:                \
        result = name arguments;     \
        break;
#define FLOAT_CASE(name, arguments) \
    case CALL_##name:               \
        result = name##f arguments; \
        break;
#define DEFINE_CALLS(name, real, cases)                                               \
    static numbers name(numbers in, int which) {                                      \
        const real complex z = __builtin_complex((real)in.part[0], (real)in.part[1]); \
        const real complex w = __builtin_complex((real)in.part[2], (real)in.part[3]); \
        real complex result = 0;                                                      \
        switch (which) { FUNCTIONS(cases) }                                           \
        return (numbers){{creal(result), cimag(result)}};                             \
    }                                                                                 \
    DEFINE_RUN(run_##name, name)

DEFINE_CALLS(doubles, double, DOUBLE_CASE)
DEFINE_CALLS(floats, float, FLOAT_CASE)

static double complex pair_at(numbers each, int first, bool is_float) {
    const double complex z = __builtin_complex(each.part[first], each.part[first + 1]);
    return is_float ? (float complex)z : z;
}

static bool is_infinite(double complex z) { return isinf(creal(z)) || isinf(cimag(z)); }
static bool has_nan(double complex z) { return isnan(creal(z)) || isnan(cimag(z)); }
static bool is_finite(double complex z) { return !is_infinite(z) && !has_nan(z); }

// Either part of a product, a quotient or a power can cancel, so its error is measured against the
// magnitude of the whole. C says of an infinite one only that some part is infinite.
static double error_of_two(numbers in, numbers got, numbers right, int which, bool is_float) {
    const double complex z = pair_at(in, 0, is_float), w = pair_at(in, 2, is_float);
    const double complex ours = pair_at(got, 0, false), theirs = pair_at(right, 0, false);
    double growth = 1; // A power magnifies the rounding of its exponent.
    if (which == CALL_cpow) growth = 1 + cabs(w) * cabs(clog(z));
    if (!(growth < 80)) return 0;
    if (!is_finite(theirs) || !is_finite(ours)) {
        if ((has_nan(z) || has_nan(w)) && !is_infinite(z) && !is_infinite(w))
            return is_finite(theirs) || is_finite(ours) ? INFINITY : 0;
        // Where terms overflow, the result depends on which of them are fused or scaled.
        const long double complex exact =
            which == CALL_divide ? (long double complex)z / w : (long double complex)z * w;
        if (is_finite(z) && is_finite(w) && w != 0 &&
            cabsl(exact) > (is_float ? FLT_MAX : DBL_MAX) / 4)
            return 0;
        if (is_infinite(theirs) || is_infinite(ours))
            return is_infinite(theirs) == is_infinite(ours) ? 0 : INFINITY;
        return has_nan(theirs) == has_nan(ours) ? 0 : INFINITY;
    }
    const double size = fmax(fabs(creal(theirs)), fabs(cimag(theirs)));
    return cabs(ours - theirs) / unit_in_last_place(size, is_float) / growth;
}

// C leaves some signs open beside a NaN, and where neither part of the argument is finite.
static double error_of_one(numbers in, numbers got, numbers right, bool is_float) {
    const double complex z = pair_at(in, 0, is_float);
    const bool has_signs = !has_nan(pair_at(right, 0, false)) && !has_nan(z) &&
                           (isfinite(creal(z)) || isfinite(cimag(z)));
    double ulps = 0;
    for (int p = 0; p < 2; p++) {
        const double ours = has_signs ? got.part[p] : copysign(got.part[p], right.part[p]);
        ulps = fmax(ulps, ulps_between(ours, right.part[p], right.part[p], is_float));
    }
    return ulps;
}

static void check_calls(number_list run(number_list, int), numbers on_host(numbers, int),
                        bool is_float) {
    number_list arguments = sample_arguments();
    int failures = 0;
    for (int which = 0; which < CALLS; which++) {
        number_list results = run(arguments, which);
        worst_case worst = {0};
        for (int64_t n = 0; n < SAMPLES; n++) {
            const numbers in = FERRY_AT(arguments, n), got = FERRY_AT(results, n),
                          right = on_host(in, which);
            const double ulps = which >= CALL_cpow ? error_of_two(in, got, right, which, is_float)
                                                   : error_of_one(in, got, right, is_float);
            if (ulps > worst.ulps) worst = (worst_case){ulps, in, got, right};
        }
        failures += !is_within(worst, names[which], is_float, BOUND);
        assert_ok(FERRY_VIEW_DESTROY(&results));
    }
    assert_ok(FERRY_VIEW_DESTROY(&arguments));
    assert_int_equal(failures, 0);
}

static void functions_of_doubles_match_the_host(void **state) {
    (void)state;
    check_calls(run_doubles, doubles, false);
}

static void functions_of_floats_match_the_host(void **state) {
    (void)state;
    check_calls(run_floats, floats, true);
}

SUITE_MAIN(cmocka_unit_test(functions_of_doubles_match_the_host),
           cmocka_unit_test(functions_of_floats_match_the_host))
