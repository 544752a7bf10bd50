// What tracking adds to malloc and free, beside the same loops on glibc's own functions.
#include <dlfcn.h>
#include <stdlib.h>

#include "bench/bench.h"

typedef struct {
    void *(*allocate)(size_t);
    void (*release)(void *);
} allocator;

typedef struct link {
    struct link *next;
    int64_t value;
} link;

typedef struct {
    allocator tracked, untracked;
    int64_t length, lists, sum;
} churn;

// Builds lists of nodes of 16 to 128 bytes, and frees them. It does next to nothing else.
static void run_churn(churn *loop, const allocator *heap) {
    int64_t sum = 0;
    for (int64_t round = 0; round < loop->lists; round++) {
        link *list = NULL;
        for (int64_t n = 0; n < loop->length; n++) {
            link *added = heap->allocate(sizeof *added * (size_t)(1 + n % 8));
            if (!added) app_fail("out of memory");
            *added = (link){list, n};
            list = added;
        }
        for (link *next; list; list = next) {
            sum += list->value;
            next = list->next;
            heap->release(list);
        }
    }
    loop->sum = sum;
}

static void with_tracking(void *loop) { run_churn(loop, &((churn *)loop)->tracked); }
static void without_tracking(void *loop) { run_churn(loop, &((churn *)loop)->untracked); }
static double digest(void *loop) { return (double)((churn *)loop)->sum; }

static allocator glibc_allocator(void) {
    void *glibc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
    if (!glibc) app_fail("%s", dlerror());
    allocator found;
    *(void **)&found.allocate = dlsym(glibc, "malloc");
    *(void **)&found.release = dlsym(glibc, "free");
    return found;
}

BENCH_TOPIC(tracking, bench) {
    const int64_t blocks = bench->quick ? 1 << 10 : 1 << 20;
    const bench_baseline untracked = {"untracked", without_tracking};
    const char *const names[] = {"short-lists", "long-list"};
    const int64_t lengths[] = {32, blocks};
    for (int c = 0; c < 2; c++) {
        churn loop = {{malloc, free}, glibc_allocator(), lengths[c], blocks / lengths[c], 0};
        bench_compare(&(bench_case){names[c], &loop, with_tracking, .host = untracked,
                                    .nvidia = untracked, .digest = digest});
    }
}
