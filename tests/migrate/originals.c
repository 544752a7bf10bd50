#include "originals.h"

#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

// AddressSanitizer's heap mixes the threads' blocks, but it can poison each of them.
__attribute__((weak, visibility("default"))) void __asan_poison_memory_region(void *, size_t);
__attribute__((weak, visibility("default"))) void __asan_unpoison_memory_region(void *, size_t);

enum { MAX_ORIGINALS = 4096 };

static struct {
    void *start;
    size_t size;
} blocks[MAX_ORIGINALS];
static int block_count;

static sem_t requested, finished;
static void *(*job)(void);
static void *job_result;

static void *serve_jobs(void *unused) {
    for (;;) {
        sem_wait(&requested);
        job_result = job();
        sem_post(&finished);
    }
    return unused;
}

// glibc gives a thread an arena of its own, until there are this many.
__attribute__((constructor)) static void allow_many_arenas(void) { mallopt(M_ARENA_MAX, 1024); }

void *build_originals(void *(*build)(void)) {
    pthread_t builder;
    if (!job && (sem_init(&requested, 0, 0) || sem_init(&finished, 0, 0) ||
                 pthread_create(&builder, NULL, serve_jobs, NULL)))
        abort();
    job = build;
    sem_post(&requested);
    sem_wait(&finished);
    return job_result;
}

void *original(void *block) {
    if (!block || block_count == MAX_ORIGINALS) abort();
    blocks[block_count].start = block;
    blocks[block_count++].size = malloc_usable_size(block);
    return block;
}

void discard_original(void *block) {
    for (int b = 0; b < block_count; b++)
        if (blocks[b].start == block) blocks[b] = blocks[--block_count];
    free(block);
}

static void set_readable(bool readable) {
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    for (int b = 0; b < block_count; b++) {
        char *start = blocks[b].start;
        const size_t before = (uintptr_t)start % page;
        if (__asan_poison_memory_region)
            (readable ? __asan_unpoison_memory_region
                      : __asan_poison_memory_region)(start, blocks[b].size);
        else if (mprotect(start - before, before + blocks[b].size,
                          readable ? PROT_READ | PROT_WRITE : PROT_NONE) != 0)
            abort();
    }
}

void hide_originals(void) { set_readable(false); }
void show_originals(void) { set_readable(true); }

// On the builder's thread: glibc would hand a block to the thread that freed it.
static void *free_blocks(void) {
    while (block_count) free(blocks[--block_count].start);
    return NULL;
}

void free_originals(void) { build_originals(free_blocks); }
