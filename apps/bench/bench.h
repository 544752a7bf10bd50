// The benchmark harness. A topic sets up its data and describes its cases; the harness checks that
// Ferry and the baseline agree, times them in turn, and prints the ratio.
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "common/app.h"

typedef struct {
    ferry_space space;
    bool on_host; // The space is host or serial.
    bool on_nvidia;
    bool quick; // Use sizes that take no time, because only the checks matter.
} bench_setting;

// One side of a comparison. `run` returns when its work has finished.
typedef struct {
    const char *name;
    void (*run)(void *data);
} bench_baseline;

typedef struct {
    const char *name;
    void *data;
    void (*ferry)(void *data);
    bench_baseline host, nvidia; // The one for the space is used. Either may be left out.
    void (*reset)(void *data); // Optional: restores the inputs and spoils the outputs.
    bool resets_every_run; // Otherwise only before the checked runs. Resets are never timed.
    bool baseline_runs_once; // It is so slow that its checked run is its only sample.
    double (*digest)(void *data); // A summary of the outputs, on which both sides must agree.
    double tolerance; // Relative, for the digests.
    double bytes; // Moved by one run, or 0 if the time says more.
    bench_baseline tuned; // A second baseline for NVIDIA. The faster of the two is reported.
} bench_case;

// Runs the case, if the command line selects it. It is listed as "topic/name".
void bench_compare(const bench_case *comparison);

// Whether the command line selects this case of the running topic, to spare its set-up.
bool bench_is_selected(const char *name);

// Defines a topic, which runs unless the command line rules out all its cases:
//
//     BENCH_TOPIC(stream, bench) { ... bench->space ... }
#define BENCH_TOPIC(name, setting)                                         \
    static void bench_topic_##name(const bench_setting *);                 \
    __attribute__((constructor)) static void bench_register_##name(void) { \
        bench_register(#name, bench_topic_##name);                         \
    }                                                                      \
    static void bench_topic_##name(                                        \
        const bench_setting *setting) // NOLINT(bugprone-macro-parentheses)

void bench_register(const char *name, void (*run)(const bench_setting *));

// The initialiser of a CUDA baseline, whose `run` exists only where BENCH_HAS_CUDA is defined.
#ifdef BENCH_HAS_CUDA
#define BENCH_CUDA(name, run) {name, run}
#else
#define BENCH_CUDA(name, run) {0}
#endif

// A weight for element `i` in a digest, so that an element in the wrong place changes it.
static inline double bench_weight(int64_t i) {
    return (double)(1 + ((uint64_t)i * 2654435761U >> 13) % 1021);
}

// A value in [0, 1) that looks random.
static inline double bench_noise(int64_t i) {
    uint64_t bits = ((uint64_t)i + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return (double)((bits ^ bits >> 32) >> 11) * 0x1p-53;
}

#endif
