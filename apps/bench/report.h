// ferry-bench's output: a table as the results come, or one JSON object.
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <stdbool.h>

// Each group has its own geometric mean.
typedef enum { BENCH_UNGROUPED, BENCH_LARGE, BENCH_CUDA_STYLE, BENCH_GROUPS } bench_group;

typedef struct {
    const char *name;
    const char *baseline; // NULL if the case has none on this space.
    double ferry_seconds, baseline_seconds, bytes;
    bool agrees;
    bench_group group;
} bench_result;

void bench_report_begin(const char *space, bool json);
void bench_report(const bench_result *result);
void bench_report_end(void);

#endif
