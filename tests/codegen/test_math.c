// Every function of C11's <math.h> for floats and doubles, against the host's.
#include "codegen/compare.h"

// X(name, form of call, bound in ulps). A bound covers the host's own error too.
// clang-format off
#define FUNCTIONS(X) \
    X(acos, ONE, 3)         X(acosh, ONE, 5)        X(asin, ONE, 3)         X(asinh, ONE, 5) \
    X(atan, ONE, 3)         X(atan2, TWO, 4)        X(atanh, ONE, 5)        X(cbrt, ONE, 5) \
    X(ceil, ONE, 0)         X(copysign, SIGN, 0)    X(cos, ONE, 3)          X(cosh, ONE, 4) \
    X(erf, ONE, 4)          X(erfc, ONE, 8)         X(exp, ONE, 3)          X(exp2, ONE, 3) \
    X(expm1, ONE, 3)        X(fabs, ONE, 0)         X(fdim, TWO, 0)         X(floor, ONE, 0) \
    X(fma, THREE, 0)        X(fmax, CHOICE, 0)      X(fmin, CHOICE, 0)      X(fmod, TWO, 0) \
    X(frexp, EXPONENT, 0)   X(hypot, TWO, 4)        X(ilogb, ONE, 0)        X(ldexp, SHIFT, 0) \
    X(lgamma, ONE, 8)       X(llrint, LONG, 0)      X(llround, LONG, 0)     X(log, ONE, 3) \
    X(log10, ONE, 4)        X(log1p, ONE, 3)        X(log2, ONE, 3)         X(logb, ONE, 0) \
    X(lrint, LONG, 0)       X(lround, LONG, 0)      X(modf, WHOLE, 0)       X(nan, TAG, 0) \
    X(nearbyint, ONE, 0)    X(nextafter, TWO, 0)    X(pow, TWO, 4)          X(remainder, TWO, 0) \
    X(remquo, QUOTIENT, 0)  X(rint, ONE, 0)         X(round, ONE, 0)        X(scalbln, LONG_SHIFT, 0) \
    X(scalbn, SHIFT, 0)     X(sin, ONE, 3)          X(sinh, ONE, 4)         X(sqrt, ONE, 0) \
    X(tan, ONE, 4)          X(tanh, ONE, 4)         X(tgamma, ONE, 12)      X(trunc, ONE, 0)
// clang-format on

// These are macros or operators, and so have no address.
#define OTHERS(X) X(toward, TOWARD, 0) X(divide, TWO, 0) X(classify, TWO, 0)
#define toward(x, y) nexttoward(x, y)
#define towardf(x, y) nexttowardf(x, y)
#define divide(x, y) (x / y)
#define dividef divide
#define classify(x, y)                                                                        \
    (fpclassify(x) + 8 * !isfinite(x) + 16 * !isinf(x) + 32 * !isnan(x) + 64 * !isnormal(x) + \
     128 * !signbit(x) + 256 * isgreater(x, y) + 512 * isgreaterequal(x, y) +                 \
     1024 * isless(x, y) + 2048 * islessequal(x, y) + 4096 * islessgreater(x, y) +            \
     8192 * isunordered(x, y))
#define classifyf classify

// Each form leaves out what C does not specify.
#define ONE(f) first = f(x)
#define TWO(f) first = f(x, y)
#define THREE(f) first = f(x, y, z)
#define SIGN(f) first = f(x, isnan(y) ? 1 : y)
#define CHOICE(f) first = x == y ? x : f(x, y)
#define EXPONENT(f) first = f(x, &count), second = isfinite(x) ? count : 0
#define SHIFT(f) first = f(x, (int)(shift % 2200))
#define LONG_SHIFT(f) first = f(x, shift)
#define LONG(f) first = fabs(x) < 0x1p62 ? (double)f(x) : 0
#define WHOLE(f) first = f(x, &z), second = z
#define TAG(f) first = f("")
#define QUOTIENT(f) first = f(x, y, &count), second = isnan(first) ? 0 : count % 8
#define TOWARD(f) first = f(x, in.part[1])

#define ENUMERATE(name, form, bound) CALL_##name,
enum { FUNCTIONS(ENUMERATE) WITH_ADDRESS, OTHERS(ENUMERATE) CALLS };

// A call through a pointer, like one without the header, is served by the plug-in and not by Clang.
#define BY_POINTER(f) ((void)0, f)
#define CASE(name, form, f) \
    case CALL_##name:       \
        form(f);            \
        break;
#define DOUBLE_BY_NAME(name, form, bound) CASE(name, form, name)
#define FLOAT_BY_NAME(name, form, bound) CASE(name, form, name##f)
#define DOUBLE_BY_POINTER(name, form, bound) CASE(name, form, BY_POINTER(name))
#define FLOAT_BY_POINTER(name, form, bound) CASE(name, form, BY_POINTER(name##f))

#define DEFINE_CALLS(name, real, ...)                                                        \
    static numbers name(numbers in, int which) {                                             \
        real x = (real)in.part[0], y = (real)in.part[1], z = (real)in.part[2];               \
        const long shift = fabs(in.part[1]) < 1e15 ? (long)(30 * in.part[1])                 \
                                                   : (in.part[1] < 0 ? -1 : 1) * (1L << 40); \
        double first = 0, second = 0;                                                        \
        int count = 0;                                                                       \
        switch (which) { __VA_ARGS__ }                                                       \
        return (numbers){{first, second}};                                                   \
    }                                                                                        \
    DEFINE_RUN(run_##name, name)

// NOLINTBEGIN(performance-type-promotion-in-math-fn)
DEFINE_CALLS(doubles, double, FUNCTIONS(DOUBLE_BY_NAME) OTHERS(DOUBLE_BY_NAME))
DEFINE_CALLS(floats, float, FUNCTIONS(FLOAT_BY_NAME) OTHERS(FLOAT_BY_NAME))
DEFINE_CALLS(doubles_by_pointer, double, FUNCTIONS(DOUBLE_BY_POINTER))
DEFINE_CALLS(floats_by_pointer, float, FUNCTIONS(FLOAT_BY_POINTER))
// NOLINTEND(performance-type-promotion-in-math-fn)

#define DESCRIBE(name, form, bound) [CALL_##name] = {#name, bound},
static const struct {
    const char *name;
    double bound;
} calls[CALLS] = {FUNCTIONS(DESCRIBE) OTHERS(DESCRIBE)};

static void check_calls(number_list run(number_list, int), numbers on_host(numbers, int), int count,
                        bool is_float) {
    number_list arguments = sample_arguments();
    int failures = 0;
    for (int which = 0; which < count; which++) {
        if (which == WITH_ADDRESS) continue;
        number_list results = run(arguments, which);
        worst_case worst = {0};
        for (int64_t n = 0; n < SAMPLES; n++) {
            const numbers in = FERRY_AT(arguments, n), got = FERRY_AT(results, n),
                          right = on_host(in, which);
            // Near its zeros below 0, lgamma is a difference of larger terms.
            const double scale = which == CALL_lgamma && in.part[0] < 0
                                     ? fmax(fabs(right.part[0]), 4)
                                     : right.part[0];
            const double ulps = fmax(ulps_between(got.part[0], right.part[0], scale, is_float),
                                     ulps_between(got.part[1], right.part[1], 0, is_float));
            if (ulps > worst.ulps) worst = (worst_case){ulps, in, got, right};
        }
        failures += !is_within(worst, calls[which].name, is_float, calls[which].bound);
        assert_ok(FERRY_VIEW_DESTROY(&results));
    }
    assert_ok(FERRY_VIEW_DESTROY(&arguments));
    assert_int_equal(failures, 0);
}

static void functions_of_doubles_match_the_host(void **state) {
    (void)state;
    check_calls(run_doubles, doubles, CALLS, false);
}

static void functions_of_floats_match_the_host(void **state) {
    (void)state;
    check_calls(run_floats, floats, CALLS, true);
}

static void pointers_to_functions_of_doubles_work(void **state) {
    (void)state;
    check_calls(run_doubles_by_pointer, doubles, WITH_ADDRESS, false);
}

static void pointers_to_functions_of_floats_work(void **state) {
    (void)state;
    check_calls(run_floats_by_pointer, floats, WITH_ADDRESS, true);
}

SUITE_MAIN(cmocka_unit_test(functions_of_doubles_match_the_host),
           cmocka_unit_test(functions_of_floats_match_the_host),
           cmocka_unit_test(pointers_to_functions_of_doubles_work),
           cmocka_unit_test(pointers_to_functions_of_floats_work))
