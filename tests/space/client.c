// A user's program, for tests that need a process of their own. It starts Ferry, prints its
// default space, and then does what each argument says.
#include <dlfcn.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include <ferry.h>

static void check(ferry_status status) {
    if (status == FERRY_OK) return;
    fprintf(stderr, "%s\n", ferry_last_error());
    exit(EXIT_FAILURE);
}

static void launch(ferry_space space) {
    FERRY_PARALLEL_TEAMS(space, FERRY_RANGE(i, 0, 7), FERRY_TEAM(team), FERRY_TEAM_SIZE(1024)) {
        ferry_team_barrier(team);
    }
}

static void launch_on_every_gpu(void) {
    ferry_space spaces[16];
    int count = 0;
    check(ferry_space_list(spaces, 16, &count));
    for (int s = 0; s < count; s++) {
        ferry_space_info info;
        check(ferry_space_query(spaces[s], &info));
        if (info.is_gpu) launch(spaces[s]);
    }
}

static void print_context(void) {
    int (*get)(void **context) = NULL;
    void *context = NULL;
    *(void **)&get = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent");
    if (get && get(&context) == 0) printf("%s context is current\n", context ? "a" : "no");
}

static void print_mask(const char *who) {
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    printf("%s may use", who);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &mask)) printf(" %d", cpu);
    printf(".\n");
}

static void print_masks(void) {
    print_mask("main");
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) print_mask("worker");
}

static FERRY_VIEW(double, 1) lasting;

static void clean_up_late(void) {
    FERRY_VIEW_DESTROY(&lasting);
    check(ferry_finalize());
    printf("cleaned up\n");
}

static void start(void) {
    check(ferry_init(NULL));
    ferry_space_info space;
    ferry_space_info host;
    check(ferry_space_query(ferry_default_space(), &space));
    check(ferry_space_query(ferry_host_space(), &host));
    printf("space %s at %s, CPUs %s, threads %d.\n", ferry_space_name(ferry_default_space()),
           space.pci, host.cpus, host.threads);
}

static void obey(const char *command) {
    if (!strcmp(command, "launch")) launch(ferry_default_space());
    if (!strcmp(command, "launch-everywhere")) launch_on_every_gpu();
    if (!strcmp(command, "launch-nowhere")) launch(NULL);
    if (!strcmp(command, "context")) print_context();
    if (!strcmp(command, "masks")) print_masks();
    if (!strcmp(command, "finalize")) check(ferry_finalize());
    if (!strcmp(command, "start")) start();
    if (!strcmp(command, "keep-view")) {
        check(FERRY_VIEW_CREATE(&lasting, ferry_default_space(), "lasting", 10));
    }
    if (strstr(command, ".so") && !dlopen(command, RTLD_NOW)) {
        fprintf(stderr, "%s\n", dlerror());
        exit(2);
    }
}

// Destructors run after libomptarget's own exit handlers.
__attribute__((destructor)) static void after_main(void) {
    if (lasting.data) clean_up_late();
}

int main(int argc, char **argv) {
    start();
    for (int a = 1; a < argc; a++) obey(argv[a]);
    return EXIT_SUCCESS;
}
