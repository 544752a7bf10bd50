// A user's program, for the tests that end a process or ruin its GPU. Its argument names the case.
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ferry.h>

typedef FERRY_VIEW(int64_t, 1) numbers;

static void check(ferry_status status) {
    if (status == FERRY_OK) return;
    fprintf(stderr, "%s\n", ferry_last_error());
    exit(EXIT_FAILURE);
}

static void store(ferry_queue queue, numbers data, int64_t index, const char *label) {
    FERRY_PARALLEL_FOR(ferry_default_space(), FERRY_RANGE(i, 0, 1), FERRY_LABEL(label),
                       FERRY_QUEUE(queue)) {
        FERRY_AT(data, index) += 1;
    }
}

static void store_with_a_fault(ferry_queue queue, numbers data, bool is_wrong) {
    for (int n = 0; n < 3; n++) store(queue, data, 0, "before");
    store(queue, data, is_wrong ? INT64_C(1) << 42 : 0, "culprit");
    for (int n = 0; n < 3; n++) store(queue, data, 0, "after");
}

static int64_t depth_of(int64_t levels) { // NOLINT(misc-no-recursion)
    volatile int64_t frame[4] = {levels};
    return levels == 0 ? 0 : depth_of(levels - 1) + (frame[0] == levels);
}

static void recurse(int64_t levels) {
    int64_t sum = 0;
    FERRY_PARALLEL_REDUCE(ferry_default_space(), FERRY_RANGE(i, 0, 1000), FERRY_SUM(sum),
                          FERRY_LABEL("recursion")) {
        sum += depth_of(levels);
    }
    printf("%lld\n", (long long)sum / 1000);
}

static numbers mark;

// It is registered first, and so runs last.
static void print_mark(void) {
    if (mark.data) printf("mark %lld\n", (long long)FERRY_AT(mark, 0));
}

static void exit_with_work_queued(numbers data) {
    ferry_queue queue = NULL;
    check(FERRY_VIEW_CREATE(&mark, ferry_default_space(), "mark", 1, FERRY_PINNED));
    check(ferry_queue_create(&queue));
    for (int n = 0; n < 300; n++) store(queue, data, 0, "queued");
    check(FERRY_COPY(mark, data, FERRY_QUEUE(queue)));
}

static int launch_in_child(numbers data) {
    int status = 0;
    store(NULL, data, 0, "parent");
    fflush(stdout);
    if (fork() == 0) {
        alarm(20);
        store(NULL, data, 0, "child");
        exit(EXIT_SUCCESS);
    }
    wait(&status);
    store(NULL, data, 0, "parent");
    return WIFEXITED(status) ? WEXITSTATUS(status) : 2;
}

static void print_in_order(void) {
    FERRY_BATCH(ferry_default_space()) {
        for (int n = 0; n < 2; n++) {
            FERRY_PARALLEL_FOR(ferry_default_space(), FERRY_RANGE(i, 0, 1)) {
                FERRY_PRINTF("kernel %d\n", n);
            }
            printf("host %d\n", n);
        }
    }
}

int main(int argc, char **argv) {
    if (argc < 2 || ferry_init(NULL) != FERRY_OK || atexit(print_mark) != 0) return 2;
    const ferry_space space = ferry_default_space();
    numbers data = {0};
    ferry_queue queue = NULL;
    check(FERRY_VIEW_CREATE(&data, space, "data", 1));
    if (!strcmp(argv[1], "exit")) return exit_with_work_queued(data), 0;
    if (!strcmp(argv[1], "fork")) return launch_in_child(data);
    if (!strcmp(argv[1], "print")) print_in_order();
    if (!strcmp(argv[1], "recurse")) recurse(strtol(argv[2], NULL, 10));
    if (!strcmp(argv[1], "fault")) store_with_a_fault(NULL, data, true);
    if (!strcmp(argv[1], "fault-async")) FERRY_ASYNC(space) {
            store_with_a_fault(NULL, data, true);
        }
    for (int n = 0; n < 4 && strstr(argv[1], "batch"); n++) FERRY_BATCH(space) {
            store_with_a_fault(NULL, data, n == 3 && strstr(argv[1], "fault"));
        }
    if (!strcmp(argv[1], "fault-queue")) {
        check(ferry_queue_create(&queue));
        store_with_a_fault(queue, data, true);
        check(ferry_queue_destroy(&queue));
    }
    check(FERRY_VIEW_DESTROY(&data));
    check(ferry_finalize());
    return 0;
}
