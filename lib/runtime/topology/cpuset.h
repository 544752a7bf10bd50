// Sets of CPUs or NUMA nodes, by operating-system number. The layout is the kernel's affinity mask.
#ifndef FERRY_LIB_CPUSET_H
#define FERRY_LIB_CPUSET_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { FERRY_IMPL_MAX_CPUS = 8192, FERRY_IMPL_CPUSET_WORDS = FERRY_IMPL_MAX_CPUS / 64 };

typedef struct {
    uint64_t words[FERRY_IMPL_CPUSET_WORDS];
} ferry_impl_cpuset;

static inline void ferry_impl_cpuset_add(ferry_impl_cpuset *set, int number) {
    if (number >= 0 && number < FERRY_IMPL_MAX_CPUS)
        set->words[number / 64] |= UINT64_C(1) << number % 64;
}

static inline bool ferry_impl_cpuset_has(const ferry_impl_cpuset *set, int number) {
    return number >= 0 && number < FERRY_IMPL_MAX_CPUS &&
           (set->words[number / 64] >> number % 64 & 1);
}

void ferry_impl_cpuset_unite(ferry_impl_cpuset *set, const ferry_impl_cpuset *other);
void ferry_impl_cpuset_intersect(ferry_impl_cpuset *set, const ferry_impl_cpuset *other);
bool ferry_impl_cpuset_equal(const ferry_impl_cpuset *a, const ferry_impl_cpuset *b);
int ferry_impl_cpuset_count(const ferry_impl_cpuset *set);

// How many numbers both sets hold.
int ferry_impl_cpuset_overlap(const ferry_impl_cpuset *a, const ferry_impl_cpuset *b);

// The least number above `after`, or -1.
int ferry_impl_cpuset_next(const ferry_impl_cpuset *set, int after);

// Text such as "0-11,48-59", for free(); NULL when memory has run out.
char *ferry_impl_cpuset_format(const ferry_impl_cpuset *set);

// The affinity of a thread or process; 0 is the calling thread. Both return false on failure.
bool ferry_impl_get_affinity(pid_t thread, ferry_impl_cpuset *set);
bool ferry_impl_set_affinity(pid_t thread, const ferry_impl_cpuset *set);

#endif
