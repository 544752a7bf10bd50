// What the launcher and the operating system have settled about this process.
#ifndef FERRY_LIB_LAUNCHER_H
#define FERRY_LIB_LAUNCHER_H

#include "runtime/topology/placement.h"

typedef struct {
    const char *name; // NULL when no launcher started the process.
    const char *rank_variable;
    int rank; // -1 without a launcher.
    int ranks; // 0 when unknown.
} ferry_impl_launcher;

// Reads the local rank and the number of local ranks from the environment.
ferry_status ferry_impl_read_launcher(ferry_impl_launcher *launcher);

// The CPUs on which the launcher itself may run.
bool ferry_impl_launcher_affinity(const ferry_impl_launcher *launcher, ferry_impl_cpuset *cpus);

// How many CPUs the cgroups' quotas keep busy, at least 1; 0 when there is no quota. Paths are
// taken below `root`, which is "" for this machine.
int ferry_impl_cpu_quota(const char *root);

#endif
