#include "runtime/topology/cpuset.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

void ferry_impl_cpuset_unite(ferry_impl_cpuset *set, const ferry_impl_cpuset *other) {
    for (int w = 0; w < FERRY_IMPL_CPUSET_WORDS; w++) set->words[w] |= other->words[w];
}

void ferry_impl_cpuset_intersect(ferry_impl_cpuset *set, const ferry_impl_cpuset *other) {
    for (int w = 0; w < FERRY_IMPL_CPUSET_WORDS; w++) set->words[w] &= other->words[w];
}

bool ferry_impl_cpuset_equal(const ferry_impl_cpuset *a, const ferry_impl_cpuset *b) {
    return memcmp(a->words, b->words, sizeof a->words) == 0;
}

int ferry_impl_cpuset_count(const ferry_impl_cpuset *set) {
    return ferry_impl_cpuset_overlap(set, set);
}

int ferry_impl_cpuset_overlap(const ferry_impl_cpuset *a, const ferry_impl_cpuset *b) {
    int count = 0;
    for (int w = 0; w < FERRY_IMPL_CPUSET_WORDS; w++) {
        const uint64_t shared = a->words[w] & b->words[w];
        if (shared) count += __builtin_popcountll(shared);
    }
    return count;
}

int ferry_impl_cpuset_next(const ferry_impl_cpuset *set, int after) {
    for (int number = after + 1; number < FERRY_IMPL_MAX_CPUS; number++)
        if (ferry_impl_cpuset_has(set, number)) return number;
    return -1;
}

char *ferry_impl_cpuset_format(const ferry_impl_cpuset *set) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream) return NULL;
    const char *separator = "";
    for (int first = ferry_impl_cpuset_next(set, -1); first >= 0; separator = ",") {
        int last = first;
        while (ferry_impl_cpuset_has(set, last + 1)) last++;
        fprintf(stream, "%s%d", separator, first);
        if (last > first) fprintf(stream, "-%d", last);
        first = ferry_impl_cpuset_next(set, last);
    }
    fclose(stream);
    return text;
}

bool ferry_impl_get_affinity(pid_t thread, ferry_impl_cpuset *set) {
    return sched_getaffinity(thread, sizeof *set, (cpu_set_t *)set) == 0;
}

bool ferry_impl_set_affinity(pid_t thread, const ferry_impl_cpuset *set) {
    return sched_setaffinity(thread, sizeof *set, (const cpu_set_t *)set) == 0;
}
