#ifndef FERRY_TESTS_FAST_MATH_H
#define FERRY_TESTS_FAST_MATH_H

#include <ferry.h>

// The exact sum of each term times `factor`, from a file compiled with -ffast-math.
double scaled_sum_under_fast_math(FERRY_VIEW(double, 1) terms, double factor);

#endif
