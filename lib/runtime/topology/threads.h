// The host space's threads: how many there are, and where they run.
#ifndef FERRY_LIB_THREADS_H
#define FERRY_LIB_THREADS_H

#include "runtime/topology/placement.h"

// The CPUs that this process may use. When OpenMP binds threads, the caller's own mask says less.
ferry_impl_cpuset ferry_impl_process_cpus(const ferry_impl_topology *topology);

// The number of threads that the user asked OpenMP for, or 0.
int ferry_impl_threads_asked_of_openmp(void);

// `cpus` without cores so slow that an evenly divided loop finishes sooner without them.
ferry_impl_cpuset ferry_impl_worthwhile_cpus(const ferry_impl_topology *topology,
                                             const ferry_impl_cpuset *cpus);

// How many threads a process runs on `cpus`. `quota` is the job's on this machine, or 0.
int ferry_impl_count_threads(const ferry_impl_topology *topology, const ferry_impl_process *process,
                             const ferry_impl_cpuset *cpus, int quota);

// Where a worker may run: all of `cpus` that lie in one NUMA node, or else all of `cpus`.
ferry_impl_cpuset ferry_impl_worker_cpus(const ferry_impl_topology *topology,
                                         const ferry_impl_cpuset *cpus, int thread, int threads);

// Binds the calling thread's OpenMP workers, unless the user has told OpenMP how to.
void ferry_impl_bind_threads(const ferry_impl_topology *topology, const ferry_impl_process *process,
                             const ferry_impl_cpuset *cpus, int threads);

// Undoes ferry_impl_bind_threads(), from any thread.
void ferry_impl_unbind_threads(void);

#endif
