// Runs a function of some numbers on the space under test, for comparison with the host's value.
#ifndef FERRY_TESTS_COMPARE_H
#define FERRY_TESTS_COMPARE_H

#include <float.h>
#include <math.h>
#include <string.h>

#include "support/support.h"

// The arguments or the results of one call.
typedef struct {
    double part[4];
} numbers;
FERRY_DEFINE_VIEW(numbers);
typedef FERRY_VIEW(numbers, 1) number_list;

static const double special_numbers[] = {0.0,
                                         -0.0,
                                         1,
                                         -1,
                                         0.5,
                                         -0.5,
                                         2,
                                         -2,
                                         2.5,
                                         -3.5,
                                         1e-30,
                                         -1e-160,
                                         1e30,
                                         -1e160,
                                         709.9,
                                         -745,
                                         88.9,
                                         -100,
                                         FLT_MAX,
                                         -FLT_MIN,
                                         FLT_TRUE_MIN,
                                         -DBL_TRUE_MIN,
                                         DBL_MIN,
                                         DBL_MAX,
                                         -DBL_MAX,
                                         0x1p52 + 1,
                                         0x1.fffffffffffffp-2,
                                         0x1.fffffep-2,
                                         INFINITY,
                                         -INFINITY,
                                         NAN};
enum { SPECIAL_NUMBERS = sizeof special_numbers / sizeof *special_numbers, SAMPLES = 6000 };

// In turn: below 1, below 40, near 1, in a float's range, and in a double's.
static inline double sample_number(random_state *random, int64_t kind) {
    const double unit = 2 * random_unit(random) - 1;
    switch (kind % 5) {
    case 0:
        return unit;
    case 1:
        return 40 * unit;
    case 2:
        return copysign(1, unit) +
               ldexp(random_unit(random) - 0.5, (int)random_between(random, -50, 0));
    case 3:
        return ldexp(unit, (int)random_between(random, -149, 128));
    default:
        return ldexp(unit, (int)random_between(random, -1074, 1024));
    }
}

// The first two parts run through every pair of special numbers, and are then random.
static inline number_list sample_arguments(void) {
    number_list list;
    assert_ok(FERRY_VIEW_CREATE(&list, ferry_host_space(), "arguments", SAMPLES));
    random_state random = {14};
    for (int64_t n = 0; n < SAMPLES; n++) {
        double *part = FERRY_AT(list, n).part;
        for (int p = 0; p < 4; p++)
            part[p] = sample_number(&random, n % 2 ? n : random_between(&random, 0, 4));
        if (n >= SPECIAL_NUMBERS * SPECIAL_NUMBERS) continue;
        part[0] = special_numbers[n / SPECIAL_NUMBERS],
        part[1] = special_numbers[n % SPECIAL_NUMBERS];
        for (int p = 2; p < 4; p++)
            part[p] = special_numbers[random_between(&random, 0, SPECIAL_NUMBERS - 1)];
    }
    return list;
}

// Defines `name(arguments, which)`, which returns `function(argument, which)` of each, on the host.
#define DEFINE_RUN(name, function)                                                             \
    static number_list name(number_list arguments, int which) {                                \
        number_list there, results;                                                            \
        assert_ok(FERRY_VIEW_CREATE_LIKE(&there, space, "there", arguments));                  \
        assert_ok(FERRY_VIEW_CREATE_LIKE(&results, ferry_host_space(), "results", arguments)); \
        assert_ok(FERRY_COPY(there, arguments));                                               \
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, SAMPLES)) {                                \
            FERRY_AT(there, i) = function(FERRY_AT(there, i), which);                          \
        }                                                                                      \
        assert_ok(FERRY_COPY(results, there));                                                 \
        assert_ok(FERRY_VIEW_DESTROY(&there));                                                 \
        return results;                                                                        \
    }

static inline double unit_in_last_place(double x, bool is_float) {
    const int exponent = x == 0 ? -2000 : ilogb(x);
    return is_float ? fmax(ldexp(FLT_EPSILON, exponent), FLT_TRUE_MIN)
                    : fmax(ldexp(DBL_EPSILON, exponent), DBL_TRUE_MIN);
}

// The error in units in the last place of `scale`. Zeros must agree in sign, and NaNs in being so.
static inline double ulps_between(double got, double right, double scale, bool is_float) {
    if (isnan(got) || isnan(right)) return isnan(got) && isnan(right) ? 0 : INFINITY;
    if (got == right) return !signbit(got) == !signbit(right) ? 0 : INFINITY;
    const double most = is_float ? FLT_MAX : DBL_MAX; // Infinity is one step beyond it.
    const double gap = fabs(fmin(fmax(got, -most), most) - fmin(fmax(right, -most), most));
    return gap / unit_in_last_place(fmin(fabs(scale), most), is_float) +
           (isinf(got) || isinf(right));
}

typedef struct {
    double ulps;
    numbers arguments, got, right;
} worst_case;

static inline bool is_within(worst_case worst, const char *name, bool is_float, double bound) {
    if (worst.ulps > bound)
        print_message(
            "%s%s(%a, %a, %a, %a) gives %a, %a, and the host %a, %a: %g ulps, beyond %g\n", name,
            is_float ? "f" : "", worst.arguments.part[0], worst.arguments.part[1],
            worst.arguments.part[2], worst.arguments.part[3], worst.got.part[0], worst.got.part[1],
            worst.right.part[0], worst.right.part[1], worst.ulps, bound);
    else if (worst.ulps > 0)
        print_message("%s%s: %.3g ulps\n", name, is_float ? "f" : "", worst.ulps);
    return worst.ulps <= bound;
}

#endif
