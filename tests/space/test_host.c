// The host space's threads, and the end of a program, in processes of their own. hwloc is told that
// this machine's first two CPUs are two NUMA nodes.
#include <sched.h>

#include "apps/programs.h"
#include "space/scene.h"

static cpu_set_t whole_mask;

static void pretend_two_nodes(void) {
    if (!CPU_COUNT(&whole_mask)) sched_getaffinity(0, sizeof whole_mask, &whole_mask);
    if (!CPU_ISSET(0, &whole_mask) || !CPU_ISSET(1, &whole_mask))
        skip_because("it needs CPUs 0 and 1");
    cpu_set_t two;
    CPU_ZERO(&two);
    CPU_SET(0, &two);
    CPU_SET(1, &two);
    assert_int_equal(sched_setaffinity(0, sizeof two, &two), 0);
    setenv("HWLOC_SYNTHETIC", "numa:2 core:1 pu:1", 1);
    set_variables("HWLOC_THISSYSTEM=1 FERRY_SPACE=host");
}

// A quota below two CPUs would leave a single thread.
static void pretend_two_nodes_and_threads(void) {
    pretend_two_nodes();
    set_variables("OMP_NUM_THREADS=2");
}

static void assert_client_prints(const char *commands, const char *text) {
    const program_result *result = run_program("../test/space/client %s", commands);
    assert_succeeded(result);
    assert_contains(result->out, text);
}

static void workers_are_bound_to_nodes_and_main_is_not(void **state) {
    (void)state;
    pretend_two_nodes_and_threads();
    assert_client_prints("masks", "main may use 0 1.\nworker may use 1.");
    assert_client_prints("finalize masks", "main may use 0 1.\nworker may use 0 1.");
}

static void the_users_settings_win(void **state) {
    (void)state;
    pretend_two_nodes_and_threads();
    set_variables("FERRY_BIND=0");
    assert_client_prints("masks", "worker may use 0 1.");
    set_variables("FERRY_BIND=1 OMP_PLACES={1},{0} OMP_PROC_BIND=close");
    assert_client_prints("masks", "CPUs 0-1, threads 2.\nmain may use 1.\nworker may use 0.");
    set_variables("OMP_NUM_THREADS=5");
    assert_client_prints("", "threads 5.");
    set_variables("OMP_THREAD_LIMIT=3");
    assert_client_prints("", "threads 3.");
}

static void unbound_ranks_divide_the_cores(void **state) {
    (void)state;
    pretend_two_nodes();
    set_variables("MPI_LOCALNRANKS=2 MPI_LOCALRANKID=1");
    assert_client_prints("masks", "CPUs 1, threads 1.\nmain may use 1.");
    assert_client_prints("finalize masks", "main may use 0 1.");
}

// By its number, this rank would have had CPU 1.
static void a_launchers_binding_stands(void **state) {
    (void)state;
    pretend_two_nodes();
    set_variables("MPI_LOCALNRANKS=2 MPI_LOCALRANKID=1");
    char command[4096];
    snprintf(command, sizeof command, "taskset -c 0 '%s' masks", build_path("test/space/client"));
    FILE *output = popen(command, "r");
    if (!output) abort();
    char text[256] = "";
    assert_true(fread(text, 1, sizeof text - 1, output) > 0);
    assert_int_equal(pclose(output), 0);
    assert_contains(text, "CPUs 0, threads 1.\nmain may use 0.");
}

static void a_program_may_end_while_ferry_runs(void **state) {
    (void)state;
    ferry_space spaces[64];
    int count = 0;
    assert_ok(ferry_space_list(spaces, 64, &count));
    for (int s = 0; s < count && s < 3; s++) {
        setenv("FERRY_SPACE", ferry_space_name(spaces[s]), 1);
        const program_result *result = run_program("../test/space/client launch launch-nowhere");
        assert_refused(result, "the space is NULL");
        assert_ptr_equal(strchr(result->err, '\n'), strrchr(result->err, '\n'));
        assert_client_prints("keep-view", "cleaned up");
    }
}

static void settings_are_read_as_people_type_them(void **state) {
    (void)state;
    static const char *const spaces[] = {"HOST", "\"host\"", "Host\r", " host "};
    static const char *const counts[] = {"\"5\"", "5\r", "'5,2'", " 5 "};
    for (int n = 0; n < 4; n++) {
        setenv("FERRY_SPACE", spaces[n], 1);
        setenv("OMP_NUM_THREADS", counts[n], 1);
        assert_client_prints("", "threads 5.");
    }
    setenv("OMP_NUM_THREADS", "-1", 1);
    const program_result *result = run_program("../test/space/client");
    assert_succeeded(result);
    assert_contains(result->err, "ignoring OMP_NUM_THREADS, which is '-1'");
    assert_null(strstr(result->out, "threads -"));
}

SUITE_MAIN(scene_test(a_program_may_end_while_ferry_runs),
           scene_test(workers_are_bound_to_nodes_and_main_is_not),
           scene_test(the_users_settings_win), scene_test(unbound_ranks_divide_the_cores),
           scene_test(a_launchers_binding_stands),
           scene_test(settings_are_read_as_people_type_them))
