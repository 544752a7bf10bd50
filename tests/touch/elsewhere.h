// Device code of another file.
#ifndef FERRY_TESTS_TOUCH_ELSEWHERE_H
#define FERRY_TESTS_TOUCH_ELSEWHERE_H

#include <ferry.h>

typedef struct {
    const char *title; // Only the host reads it.
    const double *values;
    FERRY_VIEW(double, 1) weights;
} sample;

double element_of(const double *values, int64_t i);
double weight_of(FERRY_VIEW(double, 1) weights, int64_t i);
void set_weight(FERRY_VIEW(double, 1) weights, int64_t i, double value);
double weighted(const sample *from, int64_t i);
bool is_set(const void *pointer);

#endif
