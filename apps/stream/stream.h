// BabelStream's six kernels (Deakin, Price, Martineau and McIntosh-Smith, 2018).
#ifndef STREAM_STREAM_H
#define STREAM_STREAM_H

#include <stdbool.h>

#include <ferry.h>

typedef enum { COPY, MUL, ADD, TRIAD, DOT, NSTREAM, KERNEL_COUNT } stream_kernel;

typedef struct {
    ferry_space space;
    int64_t elements, repetitions;
    stream_kernel first, last; ///< The kernels to run.
    bool isolated; ///< Each kernel does all its repetitions before the next begins.
} stream_plan;

typedef struct {
    double least, greatest, mean;
} stream_times;

/// Runs the plan and fills in the times of its kernels. Returns whether the arrays came out right.
bool stream_run_double(stream_plan plan, stream_times times[KERNEL_COUNT]);
bool stream_run_float(stream_plan plan, stream_times times[KERNEL_COUNT]);

#endif
