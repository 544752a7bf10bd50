// GPU work that knows nothing of Ferry, from a file that nvcc compiles.
#ifndef FERRY_TESTS_ASYNC_FOREIGN_H
#define FERRY_TESTS_ASYNC_FOREIGN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Enqueues a kernel that idles for some milliseconds, and then adds `amount` to each value.
void foreign_add(double *values, int count, double amount, void *stream);

// It is not ordered with the default stream.
void *foreign_create_stream(void);
void foreign_destroy_stream(void *stream);

// Waits for the default stream alone.
double foreign_read(const double *value);

#ifdef __cplusplus
}
#endif

#endif
