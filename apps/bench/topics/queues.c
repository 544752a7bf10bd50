// A pinned upload beside a kernel that takes as long, on two queues and then one after the other.
#include "bench/bench.h"

typedef FERRY_VIEW(double, 1) vector;

typedef struct {
    ferry_space space;
    ferry_queue copies, kernels;
    vector pinned, uploaded, computed;
    int64_t rounds;
} overlap;

static void compute(const overlap *s, ferry_queue queue) {
    const vector computed = s->computed;
    const int64_t rounds = s->rounds;
    FERRY_PARALLEL_FOR(s->space, FERRY_RANGE(i, 0, FERRY_EXTENT(computed, 0)), FERRY_QUEUE(queue)) {
        double x = bench_noise(i);
        for (int64_t round = 0; round < rounds; round++) x = 0.999 * x + 0.5;
        FERRY_AT(computed, i) = x;
    }
}

static void upload(const overlap *s, ferry_queue queue) {
    app_check(FERRY_COPY(s->uploaded, s->pinned, FERRY_QUEUE(queue)));
}

static void together(void *data) {
    const overlap *s = data;
    upload(s, s->copies);
    compute(s, s->kernels);
    app_check(ferry_queue_wait(s->copies));
    app_check(ferry_queue_wait(s->kernels));
}

static void in_sequence(void *data) {
    upload(data, NULL);
    compute(data, NULL);
}

static double seconds_of(void (*step)(const overlap *, ferry_queue), const overlap *s) {
    step(s, NULL);
    const double start = app_seconds();
    step(s, NULL);
    return app_seconds() - start;
}

static void reset(void *data) {
    const overlap *s = data;
    app_check(FERRY_FILL(s->uploaded, 0));
    app_check(FERRY_FILL(s->computed, 0));
}

static double digest(void *data) {
    const overlap *s = data;
    const vector uploaded = s->uploaded, computed = s->computed;
    double sum = 0;
    FERRY_PARALLEL_REDUCE(s->space, FERRY_RANGE(i, 0, FERRY_EXTENT(computed, 0)), FERRY_SUM(sum)) {
        sum += FERRY_AT(uploaded, i) * FERRY_AT(computed, i);
    }
    return sum;
}

BENCH_TOPIC(queues, bench) {
    if (bench->on_host) return;
    const int64_t n = bench->quick ? 1000 : 1 << 25;
    overlap s = {.space = bench->space, .rounds = 1000};
    app_check(FERRY_VIEW_CREATE(&s.pinned, s.space, "pinned", n, FERRY_PINNED));
    app_check(FERRY_VIEW_CREATE(&s.uploaded, s.space, "uploaded", n));
    app_check(FERRY_VIEW_CREATE(&s.computed, s.space, "computed", n));
    app_check(FERRY_FILL(s.pinned, 3));
    app_check(ferry_queue_create(&s.copies));
    app_check(ferry_queue_create(&s.kernels));
    if (!bench->quick)
        s.rounds = (int64_t)((double)s.rounds * seconds_of(upload, &s) / seconds_of(compute, &s));

    bench_compare(&(bench_case){"copy-beside-kernel", &s, together,
                                .nvidia = {"in sequence", in_sequence}, .reset = reset,
                                .digest = digest});
    app_check(ferry_queue_destroy(&s.copies));
    app_check(ferry_queue_destroy(&s.kernels));
    app_check(FERRY_VIEW_DESTROY(&s.pinned));
    app_check(FERRY_VIEW_DESTROY(&s.uploaded));
    app_check(FERRY_VIEW_DESTROY(&s.computed));
}
