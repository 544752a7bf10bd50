#include "runtime/topology/topology.h"

#include <pthread.h>

#include "base/error.h"

static ferry_impl_topology live_topology;

static void read_live_topology(void) {
    if (ferry_impl_topology_read(NULL, &live_topology) == FERRY_OK) return;
    ferry_impl_warn("%s; going on without knowing the machine's layout", ferry_last_error());
    ferry_impl_topology_read_flat(&live_topology);
}

const ferry_impl_topology *ferry_impl_this_machine(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_live_topology);
    return &live_topology;
}

ferry_impl_cpuset ferry_impl_domains_of(const ferry_impl_topology *topology,
                                        const ferry_impl_cpuset *cpus, ferry_impl_level level) {
    ferry_impl_cpuset domains = {0};
    for (int c = 0; c < topology->cpu_count; c++)
        if (ferry_impl_cpuset_has(cpus, topology->cpus[c].number))
            ferry_impl_cpuset_add(&domains, ferry_impl_domain_of(&topology->cpus[c], level));
    return domains;
}

int ferry_impl_count_domains(const ferry_impl_topology *topology, const ferry_impl_cpuset *cpus,
                             ferry_impl_level level) {
    const ferry_impl_cpuset domains = ferry_impl_domains_of(topology, cpus, level);
    return ferry_impl_cpuset_count(&domains);
}

ferry_impl_cpuset ferry_impl_widen(const ferry_impl_topology *topology,
                                   const ferry_impl_cpuset *cpus, ferry_impl_level level) {
    const ferry_impl_cpuset domains = ferry_impl_domains_of(topology, cpus, level);
    ferry_impl_cpuset wide = {0};
    for (int c = 0; c < topology->cpu_count; c++)
        if (ferry_impl_cpuset_has(&domains, ferry_impl_domain_of(&topology->cpus[c], level)))
            ferry_impl_cpuset_add(&wide, topology->cpus[c].number);
    return wide;
}

ferry_impl_cpuset ferry_impl_take_domains(const ferry_impl_topology *topology,
                                          const ferry_impl_cpuset *cpus, ferry_impl_level level,
                                          int begin, int end) {
    ferry_impl_cpuset slice = {0};
    int position = -1;
    int domain = -1;
    for (int c = 0; c < topology->cpu_count; c++) {
        const ferry_impl_cpu *cpu = &topology->cpus[c];
        if (!ferry_impl_cpuset_has(cpus, cpu->number)) continue;
        if (ferry_impl_domain_of(cpu, level) != domain) position++;
        domain = ferry_impl_domain_of(cpu, level);
        if (position >= begin && position < end) ferry_impl_cpuset_add(&slice, cpu->number);
    }
    return slice;
}
