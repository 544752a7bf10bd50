// A machine's CPUs and GPUs as plain data. hwloc.c reads them, or flat.c in a build without hwloc.
#ifndef FERRY_LIB_TOPOLOGY_H
#define FERRY_LIB_TOPOLOGY_H

#include "backend/backend.h"
#include "runtime/topology/cpuset.h"

enum { FERRY_IMPL_MAX_GPUS = 128 };

// One hardware thread.
typedef struct {
    int number; // The operating system's.
    int core;
    int numa; // The operating system's number.
    int package;
    int kind; // On a hybrid processor; the most efficient kind is 0.
    int mhz; // The highest clock, or 0.
} ferry_impl_cpu;

typedef struct {
    const ferry_impl_backend *backend;
    char pci[FERRY_IMPL_PCI_CAPACITY];
    char model[96];
    ferry_impl_cpuset cpus; // Those next to it, allowed or not.
    ferry_impl_cpuset numa;
} ferry_impl_pci_gpu;

typedef struct {
    bool is_this_machine; // False for a recording, whose CPU numbers must not be bound to.
    char model[96];
    size_t memory;
    int core_kinds;
    ferry_impl_cpuset allowed; // What the cpuset leaves.
    int cpu_count;
    ferry_impl_cpu cpus[FERRY_IMPL_MAX_CPUS]; // The allowed ones, neighbours side by side.
    int gpu_count;
    ferry_impl_pci_gpu gpus[FERRY_IMPL_MAX_GPUS]; // By PCI id.
} ferry_impl_topology;

// Fills a zeroed `topology` from an XML recording, or from this machine when `path` is NULL.
ferry_status ferry_impl_topology_read(const char *path, ferry_impl_topology *topology);

// This machine as one NUMA node without GPUs: all that is known without hwloc.
void ferry_impl_topology_read_flat(ferry_impl_topology *topology);

// This machine, read once.
const ferry_impl_topology *ferry_impl_this_machine(void);

typedef enum { FERRY_IMPL_CORE, FERRY_IMPL_NUMA, FERRY_IMPL_PACKAGE } ferry_impl_level;

// The number of the core, NUMA node or package that holds `cpu`.
static inline int ferry_impl_domain_of(const ferry_impl_cpu *cpu, ferry_impl_level level) {
    if (level == FERRY_IMPL_CORE) return cpu->core;
    return level == FERRY_IMPL_NUMA ? cpu->numa : cpu->package;
}

// The numbers of the cores, NUMA nodes or packages that `cpus` touches.
ferry_impl_cpuset ferry_impl_domains_of(const ferry_impl_topology *topology,
                                        const ferry_impl_cpuset *cpus, ferry_impl_level level);

int ferry_impl_count_domains(const ferry_impl_topology *topology, const ferry_impl_cpuset *cpus,
                             ferry_impl_level level);

// The CPUs of every core, NUMA node or package that `cpus` touches.
ferry_impl_cpuset ferry_impl_widen(const ferry_impl_topology *topology,
                                   const ferry_impl_cpuset *cpus, ferry_impl_level level);

// The part of `cpus` in the domains that it touches from its `begin`th to before its `end`th.
ferry_impl_cpuset ferry_impl_take_domains(const ferry_impl_topology *topology,
                                          const ferry_impl_cpuset *cpus, ferry_impl_level level,
                                          int begin, int end);

#endif
