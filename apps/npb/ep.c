// EP: pairs of Gaussian deviates by Marsaglia's polar method. One reduction.
#include <math.h>

#include "common/app.h"
#include "common/progress.h"
#include "npb/npb.h"
#include "npb/random.h"

static const struct {
    int log2_trials;
    double sx, sy;
} classes[] = {
    {24, -3.247834652034740e+3, -6.958407078382297e+3},
    {25, -2.863319731645753e+3, -6.320053679109499e+3},
    {28, -4.295875165629892e+3, -1.580732573678431e+4},
    {30, 4.033815542441498e+4, -2.660669192809235e+4},
    {32, 4.764367927995374e+4, -8.084072988043731e+4},
};

enum {
    SEED = 271828183,
    RINGS = NPB_MOST_COUNTS,
    BATCH = 256, // Trials for each jump in the stream.
    BATCHES_PER_LAUNCH = 1 << 20, // Fills a GPU, and lets a host show progress.
};

typedef struct {
    double sx, sy;
    int64_t counts[RINGS];
} tally;

static void add_tally(tally *into, const tally *from) {
    into->sx += from->sx;
    into->sy += from->sy;
    for (int ring = 0; ring < RINGS; ring++) into->counts[ring] += from->counts[ring];
}

static tally run_batch(int64_t batch) {
    tally sums = {0};
    npb_stream stream = npb_stream_at(SEED, 2 * BATCH * batch);
    for (int trial = 0; trial < BATCH; trial++) {
        double p = 2 * npb_draw(&stream) - 1;
        double q = 2 * npb_draw(&stream) - 1;
        double t = p * p + q * q;
        if (t > 1) continue;
        double factor = sqrt(-2 * log(t) / t);
        sums.sx += p * factor;
        sums.sy += q * factor;
        sums.counts[(int)(factor * (fabs(p) > fabs(q) ? fabs(p) : fabs(q)))]++;
    }
    return sums;
}

static tally run_batches(ferry_space space, int64_t begin, int64_t end) {
    tally sums;
    FERRY_PARALLEL_REDUCE(space, FERRY_LABEL("ep"), FERRY_RANGE(batch, begin, end),
                          FERRY_REDUCER(sums, add_tally, {0})) {
        tally part = run_batch(batch);
        add_tally(&sums, &part);
    }
    return sums;
}

npb_result npb_ep(ferry_space space, npb_class size) {
    int64_t trials = INT64_C(1) << classes[size].log2_trials;
    int64_t batches = trials / BATCH;
    int64_t stride = batches < BATCHES_PER_LAUNCH ? batches : BATCHES_PER_LAUNCH;
    run_batches(space, 0, 1); // Loads the kernel.

    double start = app_seconds();
    tally total = {0};
    for (int64_t done = 0; done < batches; done += stride) {
        app_progress("ep: %.0f%%", 100.0 * done / batches);
        tally part = run_batches(space, done, done + stride);
        add_tally(&total, &part);
    }
    npb_result result = {
        .seconds = app_seconds() - start,
        .operations = 2.0 * trials,
        .checks = {{"sx", total.sx, classes[size].sx, 1e-8},
                   {"sy", total.sy, classes[size].sy, 1e-8}},
    };
    for (int ring = 0; ring < RINGS; ring++) result.counts[ring] = total.counts[ring];
    return result;
}
