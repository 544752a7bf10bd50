#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "bench/report.h"

enum {
    MOST_TOPICS = 64,
    FEWEST_SAMPLES = 5,
    MOST_SAMPLES = 401,
    WARM_UP_RUNS = 4,
    NAME_SIZE = 128
};

// Short runs are timed in batches of about this long, so that the clock does not count.
static const double batch_seconds = 100e-6;

typedef struct {
    const char *name;
    void (*run)(const bench_setting *);
} topic;

static topic topics[MOST_TOPICS];
static int topic_count;

static bench_setting setting;
static const char *selection; // Comma-separated starts of names, or NULL for all.
static double seconds_per_case = 0.3;
static const char *current_topic;
static int cases_run, cases_wrong;

void bench_register(const char *name, void (*run)(const bench_setting *)) {
    if (topic_count == MOST_TOPICS)
        app_fail("there are more than %d topics; raise MOST_TOPICS", MOST_TOPICS);
    topics[topic_count++] = (topic){name, run};
}

// Whether `name` starts with an item of the list. With `is_prefix`, whether a longer name could.
static bool is_listed(const char *list, const char *name, bool is_prefix) {
    for (const char *item = list; *item; item += strspn(item, ",")) {
        const size_t length = strcspn(item, ",");
        if (length > 0 &&
            strncmp(item, name, is_prefix && strlen(name) < length ? strlen(name) : length) == 0)
            return true;
        item += length;
    }
    return false;
}

static bool is_selected(const char *name, bool is_prefix) {
    return !selection || is_listed(selection, name, is_prefix);
}

// Work that memory or arithmetic bounds, against the same work in CUDA or OpenMP. A kernel that has
// a second baseline, tuned by hand, counts once.
static bool is_large_kernel(const char *name, bench_baseline baseline) {
    static const char large[] =
        "algorithms/scan,algorithms/select,algorithms/histogram,bodies/,copies/transpose,"
        "copies/to-float,copies/fill,csr/,heat/1264,heat/4000,kernels/,md/forces,scan/,sort/keys,"
        "sort/pairs,stencil/,stream/";
    if (!baseline.run || (setting.on_host && strcmp(baseline.name, "OpenMP") != 0)) return false;
    return is_listed(large, name, false) && !strstr(name, "-hand-") && !strstr(name, "-cached");
}

static double time_runs(const bench_case *comparison, void (*run)(void *), int runs) {
    if (comparison->resets_every_run && comparison->reset) comparison->reset(comparison->data);
    const double start = app_seconds();
    for (int n = 0; n < runs; n++) run(comparison->data);
    return (app_seconds() - start) / runs;
}

static double digest_of_run(const bench_case *comparison, void (*run)(void *), double *seconds) {
    if (comparison->reset) comparison->reset(comparison->data);
    const double start = app_seconds();
    run(comparison->data);
    *seconds = app_seconds() - start;
    return comparison->digest(comparison->data);
}

static bool sides_agree(const bench_case *comparison, bench_baseline baseline, const char *name,
                        double seconds[2]) {
    const double ours = digest_of_run(comparison, comparison->ferry, &seconds[0]),
                 theirs = digest_of_run(comparison, baseline.run, &seconds[1]);
    if (isfinite(ours) && fabs(ours - theirs) <= comparison->tolerance * fabs(theirs)) return true;
    app_warn("%s: Ferry's result sums up to %.17g, and %s's to %.17g", name, ours, baseline.name,
             theirs);
    return false;
}

static int by_value(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// The sides take turns, and swap places each round, so that drift and cache state favour neither.
static void time_sides(const bench_case *comparison, void (*const run[2])(void *),
                       double median[2]) {
    const int sides = run[1] ? 2 : 1;
    int batch[2] = {1, 1};
    for (int side = 0; side < sides && !setting.quick; side++) {
        double seconds = 0;
        for (int n = 0; n < WARM_UP_RUNS && seconds < seconds_per_case / WARM_UP_RUNS; n++)
            seconds = time_runs(comparison, run[side], 1);
        if (!comparison->resets_every_run)
            batch[side] = 1 + (int)fmin(batch_seconds / seconds, 1000);
    }
    double samples[2][MOST_SAMPLES];
    const double deadline = app_seconds() + seconds_per_case;
    int count = 0;
    do {
        for (int turn = 0; turn < sides; turn++) {
            const int side = (turn + count) % sides;
            samples[side][count] = time_runs(comparison, run[side], batch[side]);
        }
        count++;
    } while (!setting.quick && count < MOST_SAMPLES &&
             (count < FEWEST_SAMPLES || app_seconds() < deadline));
    for (int side = 0; side < sides; side++) {
        qsort(samples[side], (size_t)count, sizeof(double), by_value);
        median[side] = samples[side][count / 2];
    }
}

void bench_compare(const bench_case *comparison) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s/%s", current_topic, comparison->name);
    if (!is_selected(name, false)) return;
    const bench_baseline baseline = setting.on_host     ? comparison->host
                                    : setting.on_nvidia ? comparison->nvidia
                                                        : (bench_baseline){0};

    double median[2] = {0};
    const bool agrees = !baseline.run || sides_agree(comparison, baseline, name, median);
    if (!baseline.run && comparison->reset) comparison->reset(comparison->data);
    void (*const timed[2])(void *) = {comparison->ferry,
                                      comparison->baseline_runs_once ? NULL : baseline.run};
    time_sides(comparison, timed, median);
    bench_report(&(bench_result){name, baseline.run ? baseline.name : NULL, median[0], median[1],
                                 comparison->bytes, agrees, is_large_kernel(name, baseline)});
    cases_run++;
    cases_wrong += !agrees;
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const topic *)left)->name, ((const topic *)right)->name);
}

static bool space_is(const char *kind) {
    return strncmp(ferry_space_name(setting.space), kind, strlen(kind)) == 0;
}

int main(int argc, char **argv) {
    bool lists = false;
    const app_option options[] = {
        {"--only NAMES",
         "run the cases whose names start with one of these, such as stream,scan/inclusive",
         .text = &selection},
        {"--list", "list the topics", .flag = &lists},
        {"--seconds S", "time to spend on each case", .real = &seconds_per_case, .min = 0,
         .max = 3600},
        {"--quick", "check the results at small sizes; the times then mean nothing",
         .flag = &setting.quick},
        {0},
    };
    app_context app = app_parse(
        &(app_command){
            "ferry-bench",
            "Times Ferry beside hand-written CUDA or plain OpenMP, and checks that they agree.",
            options},
        argc, argv);
    qsort(topics, (size_t)topic_count, sizeof *topics, by_name);
    if (lists) {
        for (int n = 0; n < topic_count; n++) puts(topics[n].name);
        return EXIT_SUCCESS;
    }

    app_start(&app);
    setting.space = app.space;
    setting.on_host = space_is("host") || space_is("serial");
    setting.on_nvidia = space_is("nvidia");
    bench_report_begin(ferry_space_name(app.space), app.json);
    for (int n = 0; n < topic_count; n++) {
        current_topic = topics[n].name;
        if (is_selected(current_topic, true)) topics[n].run(&setting);
    }
    bench_report_end();
    if (cases_run == 0) app_warn("no case on this space matches --only; --list shows the topics");
    return app_finish(cases_run > 0 && cases_wrong == 0);
}
