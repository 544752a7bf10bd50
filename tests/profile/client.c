// The program that test_observers.c profiles. Its argument chooses what it does.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <ferry.h>

typedef FERRY_VIEW(double, 1) vector;

static void require(ferry_status status) {
    if (status == FERRY_OK) return;
    fprintf(stderr, "%s\n", ferry_last_error());
    exit(EXIT_FAILURE);
}

static void touch(ferry_space space, const char *label, int64_t per_thread) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 1), FERRY_LABEL(label),
                       FERRY_GRAIN_SIZE(per_thread)) {
    }
}

static void each_event(ferry_space space, int copies) {
    vector field, mirror;
    require(FERRY_VIEW_CREATE(&field, space, "field", 1024, FERRY_UNINITIALIZED));
    require(FERRY_VIEW_CREATE(&mirror, ferry_host_space(), "mirror", 1024));
    ferry_profile_push("solve");
    for (int step = 0; step < 3; step++) touch(space, "step", 0);
    double sum = 0;
    FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, 4), FERRY_SUM(sum), FERRY_LABEL("norm")) {
        sum += 1;
    }
    FERRY_PARALLEL_SCAN(space, FERRY_RANGE(i, 0, 4), FERRY_SUM(sum), FERRY_FINAL(final)) {
        sum += 1;
    }
    for (int copy = 0; copy < copies; copy++) require(FERRY_COPY(field, mirror));
    require(ferry_profile_pop());
    require(FERRY_VIEW_DESTROY(&field));
    require(FERRY_VIEW_DESTROY(&mirror));
}

static void use_queue(ferry_space space) {
    ferry_queue queue = NULL;
    require(ferry_queue_create(&queue));
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, 1), FERRY_LABEL("queued"), FERRY_QUEUE(queue)) {
    }
    require(ferry_queue_wait(queue));
    require(ferry_queue_destroy(&queue));
}

static void *launch_in_regions(void *unused) {
    for (int step = 0; step < 25; step++) {
        ferry_profile_push("worker");
        touch(ferry_default_space(), "concurrent", 0);
        require(ferry_profile_pop());
    }
    return unused;
}

static void use_threads(void) {
    pthread_t threads[4];
    for (int n = 0; n < 4; n++) pthread_create(&threads[n], NULL, launch_in_regions, NULL);
    for (int n = 0; n < 4; n++) pthread_join(threads[n], NULL);
}

int main(int argc, char **argv) {
    const char *scene = argc > 1 ? argv[1] : "";
    require(ferry_init(NULL));
    const ferry_space space = ferry_default_space();
    if (strcmp(scene, "events") == 0) each_event(space, 2);
    if (strcmp(scene, "copies") == 0) each_event(space, 60);
    if (strcmp(scene, "threads") == 0) use_threads();
    if (strcmp(scene, "queue") == 0) use_queue(space);
    if (strcmp(scene, "labels") == 0) {
        touch(space, "a\"b\\c\nd\x1b \xc3\xa9 \xff \xed\xa0\x80 %s \xe2\x82", 0);
        touch(space, "", 0);
        ferry_profile_push(NULL);
    }
    if (strcmp(scene, "failure") == 0) {
        ferry_profile_push("unfinished");
        touch(space, "step", 0);
        if (chdir("/") == 0) touch(space, "wrong", -1);
    }
    require(ferry_finalize());
}
