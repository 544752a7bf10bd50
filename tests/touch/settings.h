// File-scope variables and device code of another file.
#ifndef FERRY_TESTS_TOUCH_SETTINGS_H
#define FERRY_TESTS_TOUCH_SETTINGS_H

#include <ferry.h>

extern double gravity; // Not marked anywhere.
extern double viscosity; // Marked only where it is defined.
extern int primes[];
extern double *samples;

void set_offset(double value);
double offset_by_settings(double x);
double sample_at(int64_t i);
double sum_of(const double *values, int count);
void count_in(int *counter);
double halved(double x);

#endif
