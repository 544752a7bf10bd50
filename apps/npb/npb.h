// The four NAS kernels (Bailey et al., NASA report RNR-94-007), with NPB 3.4's sizes and answers.
#ifndef NPB_NPB_H
#define NPB_NPB_H

#include <stdbool.h>

#include <ferry.h>

typedef enum { NPB_CLASS_S, NPB_CLASS_W, NPB_CLASS_A, NPB_CLASS_B, NPB_CLASS_C } npb_class;

/// A result, which must match the published one to a relative error.
typedef struct {
    const char *name;
    double value, published, tolerance;
} npb_check;

enum { NPB_MOST_CHECKS = 2, NPB_MOST_COUNTS = 10 };

typedef struct {
    double seconds;
    double operations; ///< By the benchmark's own rule, for Mop/s.
    npb_check checks[NPB_MOST_CHECKS]; ///< Those not used have no name.
    int64_t counts[NPB_MOST_COUNTS]; ///< EP only: the accepted pairs in each square ring.
} npb_result;

npb_result npb_ep(ferry_space space, npb_class size);
npb_result npb_is(ferry_space space, npb_class size);
npb_result npb_cg(ferry_space space, npb_class size);
npb_result npb_mg(ferry_space space, npb_class size);

#endif
