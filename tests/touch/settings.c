#include "touch/settings.h"

double gravity = 1;
int primes[] = {2, 3, 5, 7};
double *samples;
static double offset;

void set_offset(double value) { offset = value; }

FERRY_BEGIN_DEVICE_CODE
double viscosity = 1;

double offset_by_settings(double x) { return x + offset + gravity + viscosity; }
double sample_at(int64_t i) { return samples[i]; }
void count_in(int *counter) { FERRY_ATOMIC_ADD(counter, 1); }
double halved(double x) { return x / 2 + offset; }

double sum_of(const double *values, int count) {
    double sum = 0;
    for (int n = 0; n < count; n++) sum += values[n];
    return sum;
}
FERRY_END_DEVICE_CODE
