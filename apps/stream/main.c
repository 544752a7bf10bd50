// ferry-stream: memory bandwidth, with BabelStream's flags and output.
#include "common/app.h"
#include "common/json.h"
#include "stream/stream.h"

// What --only takes: a kernel, or one of the two groups.
static const char *const selections[] = {"Copy",    "Mul",     "Add", "Triad", "Dot",
                                         "Nstream", "Classic", "All", NULL};
enum { CLASSIC = KERNEL_COUNT, ALL };
static const int words_moved[KERNEL_COUNT] = {2, 2, 3, 3, 2, 4};
static const char *const orders[] = {"Classic", "Isolated", NULL};

enum { MB, GB, TB, MIB, GIB, TIB };
static const struct {
    const char *name;
    double bytes;
} units[] = {{"MB", 1e6},     {"GB", 1e9},     {"TB", 1e12},
             {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};

typedef struct {
    stream_plan plan;
    int selection, order, unit;
    int64_t device;
    bool single, csv, silence_errors, list_devices, list_kernels;
} settings;

static app_context parse(settings *run, int argc, char **argv) {
    const app_option options[] = {
        {"-s, --arraysize N", "elements in each array", .integer = &run->plan.elements, .min = 1},
        {"-n, --numtimes K", "repetitions", .integer = &run->plan.repetitions, .min = 2},
        {"--float", "single precision", .flag = &run->single},
        {"-o, --only X", "kernels", .choice = &run->selection, .choices = selections},
        {"--triad-only", "--only Triad", .choice = &run->selection, .constant = TRIAD},
        {"--nstream-only", "--only Nstream", .choice = &run->selection, .constant = NSTREAM},
        {"--order X", "their order", .choice = &run->order, .choices = orders},
        {"--print-names", "list the kernels", .flag = &run->list_kernels},
        {"--list", "list the devices", .flag = &run->list_devices},
        {"--device I", "use a device from that list", .integer = &run->device},
        {"--csv", "print CSV", .flag = &run->csv},
        {"--megabytes", "report in 10^6 bytes (the default)", .choice = &run->unit, .constant = MB},
        {"--gigabytes", "report in 10^9 bytes", .choice = &run->unit, .constant = GB},
        {"--terabytes", "report in 10^12 bytes", .choice = &run->unit, .constant = TB},
        {"--mibibytes", "report in 2^20 bytes", .choice = &run->unit, .constant = MIB},
        {"--gibibytes", "report in 2^30 bytes", .choice = &run->unit, .constant = GIB},
        {"--tebibytes", "report in 2^40 bytes", .choice = &run->unit, .constant = TIB},
        {"--silence-errors", "succeed even if the check fails", .flag = &run->silence_errors},
        {0},
    };
    const app_command command = {"ferry-stream",
                                 "Measures memory bandwidth with BabelStream's kernels.", options};
    app_context app = app_parse(&command, argc, argv);
    if (app.json && run->csv) app_fail("choose either --json or --csv");
    if (app.space_name && run->device >= 0) app_fail("choose either --space or --device");

    run->plan.isolated = run->order == 1;
    run->plan.first = run->plan.last = (stream_kernel)run->selection;
    if (run->selection >= CLASSIC) {
        run->plan.first = COPY;
        run->plan.last = run->selection == ALL ? NSTREAM : DOT;
    }
    return app;
}

// Device 0 is the default space, and the other spaces follow in Ferry's order. NULL past the end.
static ferry_space device_at(int64_t index) {
    enum { MOST_SPACES = 256 };
    ferry_space spaces[MOST_SPACES];
    int count = 0;
    if (index == 0) return ferry_default_space();
    app_check(ferry_space_list(spaces, MOST_SPACES, &count));
    for (int i = 0; i < count && i < MOST_SPACES; i++)
        if (spaces[i] != ferry_default_space() && --index == 0) return spaces[i];
    return NULL;
}

static int element_size(const settings *run) {
    return run->single ? sizeof(float) : sizeof(double);
}

static double array_size(const settings *run) {
    return (double)run->plan.elements * element_size(run) / units[run->unit].bytes;
}

static double bandwidth(const settings *run, stream_kernel k, const stream_times *times) {
    return words_moved[k] * array_size(run) / times[k].least;
}

static void print_preamble(const settings *run) {
    const char *unit = units[run->unit].name;
    printf("BabelStream\nVersion: %s\nImplementation: Ferry\n", STREAM_VERSION);
    printf("Running %s kernels %lld times in %s order\n", selections[run->selection],
           (long long)run->plan.repetitions, orders[run->order]);
    printf("Number of elements: %lld\n", (long long)run->plan.elements);
    printf("Precision: %s\n", run->single ? "float" : "double");
    printf("Array size: %.1f %s\n", array_size(run), unit);
    printf("Total size: %.1f %s\n", 3 * array_size(run), unit);
    printf("Space: %s\n", ferry_space_name(run->plan.space));
}

static void print_table(const settings *run, const stream_times *times) {
    char heading[16];
    snprintf(heading, sizeof heading, "%s/s", units[run->unit].name);
    printf("%-12s%-12s%-12s%-12s%-12s\n", "Function", heading, "Min (sec)", "Max", "Average");
    for (stream_kernel k = run->plan.first; k <= run->plan.last; k++)
        printf("%-12s%-11.3f %-12.5f%-12.5f%-12.5f\n", selections[k], bandwidth(run, k, times),
               times[k].least, times[k].greatest, times[k].mean);
}

// The format has no place for the space, so that goes to standard error.
static void print_csv(const settings *run, const stream_times *times) {
    fprintf(stderr, "Space: %s\n", ferry_space_name(run->plan.space));
    printf(
        "function,num_times,n_elements,sizeof,max_%s_per_sec,min_runtime,max_runtime,avg_runtime\n",
        units[run->unit].name);
    for (stream_kernel k = run->plan.first; k <= run->plan.last; k++)
        printf("%s,%lld,%lld,%d,%g,%g,%g,%g\n", selections[k], (long long)run->plan.repetitions,
               (long long)run->plan.elements, element_size(run), bandwidth(run, k, times),
               times[k].least, times[k].greatest, times[k].mean);
}

static void print_json(const settings *run, const stream_times *times, bool verified) {
    app_json json = app_json_begin(stdout);
    app_json_string(&json, "space", ferry_space_name(run->plan.space));
    app_json_bool(&json, "verified", verified);
    app_json_integer(&json, "num_times", run->plan.repetitions);
    app_json_integer(&json, "n_elements", run->plan.elements);
    app_json_integer(&json, "sizeof", element_size(run));
    app_json_string(&json, "unit", units[run->unit].name);
    app_json_begin_array(&json, "kernels");
    for (stream_kernel k = run->plan.first; k <= run->plan.last; k++) {
        app_json_begin_object(&json, NULL);
        app_json_string(&json, "function", selections[k]);
        app_json_real(&json, "bandwidth", bandwidth(run, k, times));
        app_json_real(&json, "min_runtime", times[k].least);
        app_json_real(&json, "max_runtime", times[k].greatest);
        app_json_real(&json, "avg_runtime", times[k].mean);
        app_json_end_object(&json);
    }
    app_json_end_array(&json);
    app_json_end(&json);
}

int main(int argc, char **argv) {
    settings run = {
        .plan = {.elements = 1 << 25, .repetitions = 100}, .selection = CLASSIC, .device = -1};
    app_context app = parse(&run, argc, argv);
    app_start(&app);
    for (int k = 0; run.list_kernels && k < KERNEL_COUNT; k++) puts(selections[k]);
    for (int i = 0; run.list_devices && device_at(i); i++)
        printf("%d: %s\n", i, ferry_space_name(device_at(i)));
    if (run.list_kernels || run.list_devices) return app_finish(true);

    run.plan.space = run.device < 0 ? app.space : device_at(run.device);
    if (!run.plan.space) app_fail("there is no device %lld; see --list", (long long)run.device);
    if (!app.json && !run.csv) print_preamble(&run);
    stream_times times[KERNEL_COUNT];
    bool verified = (run.single ? stream_run_float : stream_run_double)(run.plan, times);
    if (!verified && !run.silence_errors) return app_finish(false);
    if (app.json)
        print_json(&run, times, verified);
    else
        (run.csv ? print_csv : print_table)(&run, times);
    return app_finish(true);
}
