// Makes Ferry's allocations fail. The linker sends the library's calls of malloc and its kin here,
// as it does those that allocate inside the C library, and those for a device's memory.
#ifndef FERRY_TESTS_FAILING_H
#define FERRY_TESTS_FAILING_H

#include <stdbool.h>
#include <stdint.h>

// Lets `granted` allocations succeed and fails the next, and with `stays_full` all later ones.
void fail_allocations(int64_t granted, bool stays_full);

// Returns whether any has failed.
bool stop_failing(void);

// Fails every mapping after the first `granted`, or none if that is negative.
void fail_mappings(int64_t granted);

// The blocks that the library holds, in any space, and the files that the process has open.
int64_t resources_held(void);

#endif
