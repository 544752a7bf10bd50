// What the suites about a launch's reach share.
#ifndef FERRY_TESTS_TOUCH_COMMON_H
#define FERRY_TESTS_TOUCH_COMMON_H

#include <stdlib.h>

#include "support/support.h"

enum { N = 100 };

typedef FERRY_VIEW(double, 1) vector;
typedef FERRY_PAIR(double, 1) twin;

#define EACH(i) FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, N))
#define SUM(i, sum) FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, N), FERRY_SUM(sum))

static inline bool is_on_device(void) { return !space_is("host") && !space_is("serial"); }

#define skip_unless_on_device() \
    if (!is_on_device()) skip_because("the host can follow any pointer")

static inline vector filled(ferry_space where, const char *label, double value) {
    vector made;
    assert_ok(FERRY_VIEW_CREATE(&made, where, label, N));
    assert_ok(FERRY_FILL(made, value));
    return made;
}

static inline int total(vector x) {
    double sum = -1;
    FERRY_PARALLEL_REDUCE(FERRY_VIEW_SPACE(x), FERRY_RANGE(i, 0, N), FERRY_SUM(sum)) {
        sum += FERRY_AT(x, i);
    }
    return (int)sum;
}

static inline int openmp_device(void) {
    ferry_space_info info;
    assert_ok(ferry_space_query(space, &info));
    return info.openmp_device;
}

// Runs the launch that follows, which must fail with this status and text.
#define REFUSED(status, text)                            \
    for (int once_ = (record_launch_errors(), 1); once_; \
         once_ = 0, assert_launch_failed(status, text))

#endif
