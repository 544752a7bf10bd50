#include "touch/elsewhere.h"

FERRY_BEGIN_DEVICE_CODE
double element_of(const double *values, int64_t i) { return values[i]; }
double weight_of(FERRY_VIEW(double, 1) weights, int64_t i) { return FERRY_AT(weights, i); }
void set_weight(FERRY_VIEW(double, 1) weights, int64_t i, double value) {
    FERRY_AT(weights, i) = value;
}
double weighted(const sample *from, int64_t i) {
    return from->values[i] * weight_of(from->weights, i);
}
bool is_set(const void *pointer) { return pointer != NULL; }
FERRY_END_DEVICE_CODE
