// Every allocation of the library fails in turn: the host's and the space's.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <sched.h>

#include <ferry/cuda.h>
#include <ferry/module.h>
#if HAS_MIGRATION
#include <ferry/migrate.h>
#endif

#include "module/workshop.h"
#include "stress/failing.h"
#include "stress/tasks.h"

// Some tables last as long as the process, but each is allocated once.
enum { MOST_GROWING_TRIALS = 200 };

typedef struct {
    int64_t granted;
    bool stays_full;
    bool tries_again; // That fills the lasting tables, so it comes last.
    bool has_failed, was_refused;
} trial;

typedef void trial_function(trial *now, const void *subject);

// A call may do without an allocation. Otherwise it must say that memory ran out.
static void end_failures(trial *now, ferry_status status, const char *name) {
    now->has_failed = stop_failing();
    now->was_refused = status != FERRY_OK;
    if (status == FERRY_OK) return;
    const char *message = ferry_last_error();
    const bool names_cause =
        strstr(message, "memory") || strstr(message, "no room") || strstr(message, "thread");
    if (!now->has_failed || status != FERRY_ERR_NOMEM || !names_cause)
        fail_msg("%s, at allocation %d: status %d: %s", name, (int)now->granted, status, message);
}

// Returns the number of refusals.
static int sweep(trial_function *run, const void *subject, const char *name, trial now) {
    int refusals = 0;
    for (int growing = 0;;) {
        const int64_t held = resources_held();
        run(&now, subject);
        refusals += now.was_refused;
        if (resources_held() > held) { // Later allocations may have moved up: try this one again.
            if (++growing == MOST_GROWING_TRIALS)
                fail_msg("%s leaks when allocation %d fails", name, (int)now.granted);
            continue;
        }
        if (!now.has_failed) return refusals;
        growing = 0;
        now.granted++;
    }
}

static int fail_each_allocation(trial_function *run, const void *subject, const char *name) {
    int refusals = sweep(run, subject, name, (trial){.stays_full = true});
    const bool is_slow = space && space_is("emulated") && is_sanitized();
    if (!is_slow) refusals += sweep(run, subject, name, (trial){.tries_again = true});
    print_message("%s: %d refusals\n", name, refusals);
    return refusals;
}

static void try_init(trial *now, const void *subject) {
    (void)subject;
    cpu_set_t affinity;
    assert_int_equal(sched_getaffinity(0, sizeof affinity, &affinity), 0);
    const ferry_config config = {.local_ranks = 1, .local_affinities = &affinity};
    fail_allocations(now->granted, now->stays_full);
    const ferry_status status = ferry_init(&config);
    end_failures(now, status, "ferry_init");
    if (status != FERRY_OK) assert_null(ferry_default_space());
    if (status == FERRY_OK) assert_ok(ferry_finalize());
}

static void starting_fails_cleanly(void **state) {
    assert_true(fail_each_allocation(try_init, NULL, "ferry_init") > 0);
    assert_int_equal(suite_start(state), 0);
    assert_ok(ferry_finalize());
}

typedef struct {
    const task *which;
    uint64_t outcome;
} task_subject;

// Each trial has a session of its own, so that it finds no workspace, pool or scratch.
static void try_task(trial *now, const void *subject) {
    const task_subject *given = subject;
    const char *name = given->which->name;
    task_data data;
    assert_ok(ferry_init(NULL));
    assert_ok(task_data_create(&data, space, 1));
    const uint64_t untouched = task_data_digest(&data);
    fail_allocations(now->granted, now->stays_full);
    ferry_status status = given->which->run(&data);
    end_failures(now, status, name);
    if (status != FERRY_OK && task_data_digest(&data) != untouched)
        fail_msg("%s changed its data, and failed at allocation %d: %s", name, (int)now->granted,
                 ferry_last_error());
    if (status != FERRY_OK && now->tries_again) assert_ok(status = given->which->run(&data));
    if (status == FERRY_OK && task_data_digest(&data) != given->outcome)
        fail_msg("%s is wrong once allocation %d has failed", name, (int)now->granted);
    task_data_destroy(&data);
    assert_ok(ferry_finalize());
}

static int fail_task(const task *which) {
    assert_ok(ferry_init(NULL));
    const task_subject subject = {which, expected_outcome(which, 1)};
    assert_ok(ferry_finalize());
    return fail_each_allocation(try_task, &subject, which->name);
}

static void every_task_fails_cleanly(void **state) {
    (void)state;
    int refusals = 0;
    for (int t = 0; t < TASK_COUNT; t++) refusals += fail_task(&tasks[t]);
    assert_true(refusals >= TASK_COUNT);
}

static __global__ void double_each(int64_t *elements) {
    elements[blockIdx.x * blockDim.x + threadIdx.x] *= 2;
}

static void try_cuda(trial *now, const void *subject) {
    (void)subject;
    int64_t values[1024] = {[1000] = 21}, *elements = NULL;
    cudaEvent_t event = NULL;
    fail_allocations(now->granted, now->stays_full);
    cudaError_t error = cudaMalloc(&elements, sizeof values);
    if (!error) error = cudaEventCreate(&event);
    if (!error) error = cudaMemcpy(elements, values, sizeof values, cudaMemcpyHostToDevice);
    if (!error) FERRY_CUDA_LAUNCH(double_each, 2, 512, 0, 0, elements);
    if (!error) error = cudaGetLastError();
    if (!error) error = cudaMemcpy(values, elements, sizeof values, cudaMemcpyDeviceToHost);
    end_failures(now, error ? FERRY_ERR_NOMEM : FERRY_OK, "CUDA");
    assert_int_equal(error, error ? cudaErrorMemoryAllocation : cudaSuccess);
    assert_int_equal(values[1000], error ? 21 : 42);
    (void)cudaGetLastError();
    assert_int_equal(cudaDeviceReset(), cudaSuccess);
}

static void cuda_calls_fail_cleanly(void **state) {
    (void)state;
    assert_true(fail_each_allocation(try_cuda, NULL, "CUDA") > 0);
}

#if HAS_MIGRATION
typedef struct link {
    struct link *next;
    const char *name;
    int *shared;
    int value, spare[2][2];
} link_node;

static int shared_number = 5;

static ferry_status add_along_list(link_node *list) {
    FERRY_MIGRATE(space, list) {
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 1)) {
            for (link_node *node = list; node; node = node->next)
                node->value += *node->shared + node->name[1];
        }
    }
    return launch_status();
}

static void try_migration(trial *now, const void *subject) {
    enum { LINKS = 3 };
    (void)subject;
    link_node *list = NULL;
    for (int n = 0; n < LINKS; n++) {
        link_node *node = malloc(sizeof *node);
        if (!node) abort();
        *node = (link_node){list, "link", &shared_number, 1, {{0}}};
        list = node;
    }
    assert_ok(ferry_init(NULL));
    fail_allocations(now->granted, now->stays_full);
    const ferry_status status = add_along_list(list);
    end_failures(now, status, "migration");
    assert_ok(ferry_finalize());
    for (link_node *next; list; list = next) {
        assert_int_equal(list->value, status == FERRY_OK ? 1 + 5 + 'i' : 1);
        next = list->next;
        free(list);
    }
}
#endif

static void migration_fails_cleanly(void **state) {
    (void)state;
#if HAS_MIGRATION
    assert_true(fail_each_allocation(try_migration, NULL, "migration") > 0);
#else
    skip_because("this build has no migration");
#endif
}

// An emulated GPU has a stack for each thread that waits, and its blocks may wait for each other.
static void the_emulator_gives_up_without_stacks(void **state) {
    (void)state;
    if (!space_is("emulated")) skip_because("only the emulator maps stacks");
    const task *fused = &tasks[0];
    while (strcmp(fused->name, "fused") != 0) fused++;
    task_data data;
    assert_ok(ferry_init(NULL));
    assert_ok(task_data_create(&data, space, 1));
    fail_mappings(1000); // A few of the second block's threads get none.
    const ferry_status status = fused->run(&data);
    fail_mappings(-1);
    assert_fails(status, FERRY_ERR_NOMEM, "stacks of emulated threads");
    task_data_destroy(&data);
    assert_int_equal(task_outcome(fused, space, 1), expected_outcome(fused, 1));
    assert_ok(ferry_finalize());
}

static void use_scratch(int64_t bytes) {
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, 1), FERRY_TEAM(team),
                         FERRY_GLOBAL_SCRATCH(char, scratch, bytes)) {
        FERRY_TEAM_ONCE(team) FERRY_AT(scratch, bytes - 1) = 1;
    }
    assert_ok(launch_status());
}

static void a_full_space_takes_back_the_scratch_of_launches(void **state) {
    (void)state;
    integers view;
    assert_ok(ferry_init(NULL));
    use_scratch(4 << 20);
    fail_allocations(0, false);
    const ferry_status status = FERRY_VIEW_CREATE(&view, space, "view", 10, FERRY_UNINITIALIZED);
    assert_true(stop_failing());
    assert_ok(status);
    use_scratch(4 << 20);
    const int64_t held = resources_held();
    assert_ok(ferry_pool_trim(space));
    assert_int_equal(resources_held(), held - 1);
    assert_ok(FERRY_VIEW_DESTROY(&view));
    assert_ok(ferry_finalize());
}

static void a_queue_keeps_an_error_that_it_has_no_memory_for(void **state) {
    (void)state;
    ferry_queue queue = NULL;
    assert_ok(ferry_init(NULL));
    assert_ok(ferry_queue_create(&queue));
    const ferry_event earlier = ferry_queue_event(queue);
    int64_t sum = 0;
    fail_allocations(0, true);
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 1), FERRY_SUM(sum), FERRY_QUEUE(queue)) {
    }
    assert_true(stop_failing());
    assert_ok(launch_status());
    assert_ok(ferry_event_wait(earlier));
    assert_fails(ferry_queue_wait(queue), FERRY_ERR_ARGUMENT, "needs a FERRY_INTO");
    assert_ok(ferry_finalize());
}

// A compiler's run takes too long to repeat for each allocation, so a script stands in for it.
static void try_module(trial *now, const void *subject) {
    static int loads;
    const bool is_new = *(const bool *)subject;
    char option[32];
    snprintf(option, sizeof option, "-DLOAD=%d", is_new ? ++loads : 0);
    const ferry_source source = {.path = source_path("tests/stress/preloaded_tool.c"),
                                 .options = (const char *const[]){option, NULL}};
    ferry_module module = NULL;
    fail_allocations(now->granted, now->stays_full);
    const ferry_status status = is_new ? ferry_module_precompile("host", &source)
                                       : ferry_module_load(&module, ferry_host_space(), &source);
    end_failures(now, status, "module");
    assert_int_equal(module != NULL, status == FERRY_OK && !is_new);
    assert_ok(ferry_module_precompile("host", &source));
}

static void modules_fail_cleanly(void **state) {
    (void)state;
    if (!space_is("host")) skip_because("modules are prepared in the same way for every space");
    setenv("FERRY_CC", source_path("tests/stress/instant-compiler"), 1);
    setenv("FERRY_TEST_LIBRARY", build_path("test/stress/preloaded_tool"), 1);
    assert_ok(ferry_init(NULL));
    assert_true(fail_each_allocation(try_module, &(bool){true}, "compiling") > 0);
    assert_true(fail_each_allocation(try_module, &(bool){false}, "loading") > 0);
    assert_ok(ferry_finalize());
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starting_fails_cleanly), // First, to find the process cold.
        cmocka_unit_test(every_task_fails_cleanly),
        cmocka_unit_test(cuda_calls_fail_cleanly),
        cmocka_unit_test(migration_fails_cleanly),
        cmocka_unit_test(the_emulator_gives_up_without_stacks),
        cmocka_unit_test(a_full_space_takes_back_the_scratch_of_launches),
        cmocka_unit_test(a_queue_keeps_an_error_that_it_has_no_memory_for),
        workshop_test(modules_fail_cleanly),
    };
    (void)argc;
    setenv("FERRY_PROFILE", "1", 1); // The profile allocates as well.
    keep_launch_errors();
    return RUN_SUITE(argv, tests, NULL, NULL);
}
