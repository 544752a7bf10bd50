// Placement on made-up machines.
#include <stdlib.h>
#include <string.h>

#include "runtime/topology/launcher.h"
#include "runtime/topology/threads.h"

#include "space/scene.h"

static ferry_impl_topology machine;
static ferry_impl_cpuset gpu_cpus[16];
static ferry_impl_gpu_choices gpus;

// Each core has two hardware threads, numbered as Linux does: first threads, then second ones.
static void make_machine(int packages, int nodes_each, int cores_each) {
    memset(&machine, 0, sizeof machine);
    machine.core_kinds = 1;
    gpus.count = 0;
    const int cores = packages * nodes_each * cores_each;
    for (int c = 0; c < 2 * cores; c++) {
        const int core = c / 2;
        const int number = core + c % 2 * cores;
        machine.cpus[machine.cpu_count++] =
            (ferry_impl_cpu){number, core, core / cores_each, core / cores_each / nodes_each, 0, 0};
        ferry_impl_cpuset_add(&machine.allowed, number);
    }
}

static ferry_impl_cpuset part(ferry_impl_level level, int begin, int end) {
    return ferry_impl_take_domains(&machine, &machine.allowed, level, begin, end);
}

// One GPU for each digit, which is its NUMA node; '*' is a GPU whose place is unknown.
static void add_gpus(const char *nodes) {
    for (; *nodes; nodes++, gpus.count++) {
        const int node = *nodes - '0';
        gpu_cpus[gpus.count] =
            *nodes == '*' ? machine.allowed : part(FERRY_IMPL_NUMA, node, node + 1);
        gpus.cpus[gpus.count] = &gpu_cpus[gpus.count];
    }
}

static ferry_impl_process unbound(int rank, int ranks) {
    return (ferry_impl_process){rank, ranks, false, machine.allowed, machine.allowed, NULL};
}

static ferry_impl_process bound(int rank, int ranks, ferry_impl_cpuset own) {
    return (ferry_impl_process){rank, ranks, true, own, machine.allowed, NULL};
}

static void assert_cpus(ferry_impl_cpuset cpus, const char *expected) {
    char *text = ferry_impl_cpuset_format(&cpus);
    assert_string_equal(text, expected);
    free(text);
}

static void assert_even(const int *load, int ranks) {
    for (int g = 0; g < gpus.count; g++)
        assert_in_range(load[g], ranks / gpus.count, (ranks + gpus.count - 1) / gpus.count);
}

static const struct {
    int packages, nodes_each;
    const char *gpus;
    bool is_symmetric;
} machines[] = {
    {2, 1, "1100", true}, {2, 1, "00001111", true}, {1, 4, "33110022", true},
    {2, 2, "3210", true}, {2, 4, "1357", false},    {2, 1, "011", false},
    {2, 1, "11", false},  {2, 1, "0*1", false},     {2, 1, "1", false},
};
enum { MACHINES = sizeof machines / sizeof machines[0], CORES_EACH = 16 };

static void unbound_ranks_get_even_gpus_and_near_cores_of_their_own(void **state) {
    (void)state;
    for (int m = 0; m < MACHINES; m++) {
        make_machine(machines[m].packages, machines[m].nodes_each, CORES_EACH);
        add_gpus(machines[m].gpus);
        for (int ranks = 1; ranks <= 16; ranks++) {
            int load[16] = {0};
            ferry_impl_cpuset taken = {0};
            for (int rank = 0; rank < ranks; rank++) {
                const ferry_impl_process process = unbound(rank, ranks);
                const ferry_impl_placement got = ferry_impl_place(&machine, &gpus, &process);
                const int count = ferry_impl_cpuset_count(&got.cpus);
                load[got.gpu]++;
                assert_true(count > 0 && count % 2 == 0);
                assert_int_equal(ferry_impl_cpuset_overlap(&got.cpus, &taken), 0);
                ferry_impl_cpuset_unite(&taken, &got.cpus);
                if (!strchr(machines[m].gpus, '*'))
                    assert_int_equal(ferry_impl_cpuset_overlap(&got.cpus, gpus.cpus[got.gpu]),
                                     count);
            }
            assert_even(load, ranks);
        }
    }
}

enum {
    PACKED,
    BLOCKS,
    ROUND_PACKAGES,
    ROUND_NODES,
    ROUND_PACKAGE_CORES,
    ROUND_NODE_CORES,
    LAYOUTS
};

static ferry_impl_cpuset launcher_binding(int layout, int rank, int ranks) {
    const int packages = ferry_impl_count_domains(&machine, &machine.allowed, FERRY_IMPL_PACKAGE);
    const int nodes = ferry_impl_count_domains(&machine, &machine.allowed, FERRY_IMPL_NUMA);
    const int cores = nodes * CORES_EACH;
    int core = rank;
    if (layout == BLOCKS)
        return part(FERRY_IMPL_CORE, rank * (cores / ranks), (rank + 1) * (cores / ranks));
    if (layout == ROUND_PACKAGES)
        return part(FERRY_IMPL_PACKAGE, rank % packages, rank % packages + 1);
    if (layout == ROUND_NODES) return part(FERRY_IMPL_NUMA, rank % nodes, rank % nodes + 1);
    if (layout == ROUND_PACKAGE_CORES)
        core = rank % packages * (cores / packages) + rank / packages;
    if (layout == ROUND_NODE_CORES) core = rank % nodes * CORES_EACH + rank / nodes;
    return part(FERRY_IMPL_CORE, core, core + 1);
}

static void check_bound_ranks(int layout, int ranks, bool must_be_near) {
    int load[16] = {0};
    for (int rank = 0; rank < ranks; rank++) {
        const ferry_impl_process process =
            bound(rank, ranks, launcher_binding(layout, rank, ranks));
        const ferry_impl_placement got = ferry_impl_place(&machine, &gpus, &process);
        load[got.gpu]++;
        assert_true(ferry_impl_cpuset_equal(&got.cpus, &process.own));
        if (must_be_near) assert_true(ferry_impl_cpuset_overlap(&got.cpus, gpus.cpus[got.gpu]));
    }
    assert_even(load, ranks);
}

static void bound_ranks_agree_without_talking(void **state) {
    (void)state;
    for (int m = 0; m < MACHINES; m++) {
        make_machine(machines[m].packages, machines[m].nodes_each, CORES_EACH);
        add_gpus(machines[m].gpus);
        for (int layout = 0; layout < LAYOUTS; layout++) {
            const bool is_balanced = layout != PACKED && layout != ROUND_PACKAGE_CORES;
            for (int ranks = 1; ranks <= 16; ranks++)
                check_bound_ranks(layout, ranks,
                                  machines[m].is_symmetric && is_balanced && ranks == gpus.count);
        }
    }
}

static void two_ranks_on_one_package_take_its_two_gpus(void **state) {
    (void)state;
    make_machine(2, 1, CORES_EACH);
    add_gpus("1100");
    check_bound_ranks(PACKED, 2, true);
}

static void known_bindings_give_near_gpus_in_any_layout(void **state) {
    (void)state;
    make_machine(2, 2, 4);
    add_gpus("0123");
    const int nodes[] = {2, 0, 3, 1};
    ferry_impl_cpuset peers[4];
    for (int rank = 0; rank < 4; rank++)
        peers[rank] = part(FERRY_IMPL_NUMA, nodes[rank], nodes[rank] + 1);
    for (int rank = 0; rank < 4; rank++) {
        ferry_impl_process process = bound(rank, 4, peers[rank]);
        process.peers = peers;
        assert_int_equal(ferry_impl_place(&machine, &gpus, &process).gpu, nodes[rank]);
    }
}

static void a_lone_process_takes_the_nearest_gpu(void **state) {
    (void)state;
    make_machine(2, 2, 4);
    add_gpus("30");
    const int nearest[] = {1, 1, 0, 0};
    ferry_impl_process process = unbound(-1, 0);
    assert_int_equal(ferry_impl_place(&machine, &gpus, &process).gpu, 0);
    assert_cpus(ferry_impl_place(&machine, &gpus, &process).cpus, "0-31");
    for (int node = 0; node < 4; node++) {
        process.own = part(FERRY_IMPL_NUMA, node, node + 1);
        assert_int_equal(ferry_impl_place(&machine, &gpus, &process).gpu, nearest[node]);
    }
}

static void ranks_that_outnumber_the_cpus_still_get_one(void **state) {
    (void)state;
    make_machine(1, 1, 1);
    const char *const expected[] = {"0", "0", "1"};
    for (int rank = 0; rank < 3; rank++) {
        const ferry_impl_process process = unbound(rank, 3);
        assert_cpus(ferry_impl_place(&machine, &gpus, &process).cpus, expected[rank]);
    }
}

static void hybrid_cores_are_shared_by_kind_and_dropped_when_too_slow(void **state) {
    (void)state;
    make_machine(1, 1, 8);
    machine.core_kinds = 2;
    for (int c = 0; c < 16; c++) machine.cpus[c].kind = c < 12;
    const ferry_impl_process process = unbound(1, 2);
    assert_cpus(ferry_impl_place(&machine, &gpus, &process).cpus, "3-5,7,11-13,15");

    for (int c = 0; c < 16; c++) machine.cpus[c].mhz = c < 12 ? 4000 : 3500;
    assert_cpus(ferry_impl_worthwhile_cpus(&machine, &machine.allowed), "0-15");
    for (int c = 12; c < 16; c++) machine.cpus[c].mhz = 2000;
    assert_cpus(ferry_impl_worthwhile_cpus(&machine, &machine.allowed), "0-5,8-13");
}

static void threads_fit_the_quota_and_the_neighbours(void **state) {
    (void)state;
    make_machine(2, 1, 4);
    ferry_impl_process process = unbound(-1, 0);
    assert_int_equal(ferry_impl_count_threads(&machine, &process, &process.own, 0), 16);
    assert_int_equal(ferry_impl_count_threads(&machine, &process, &process.own, 3), 3);
    process = bound(0, 4, part(FERRY_IMPL_PACKAGE, 0, 1));
    assert_int_equal(ferry_impl_count_threads(&machine, &process, &process.own, 0), 4);
    assert_int_equal(ferry_impl_count_threads(&machine, &process, &process.own, 8), 2);
    process = bound(0, 4, part(FERRY_IMPL_CORE, 0, 3));
    assert_int_equal(ferry_impl_count_threads(&machine, &process, &process.own, 0), 6);
}

static void workers_are_bound_only_when_they_load_the_nodes_equally(void **state) {
    (void)state;
    make_machine(2, 1, 4);
    assert_cpus(ferry_impl_worker_cpus(&machine, &machine.allowed, 1, 4), "0-3,8-11");
    assert_cpus(ferry_impl_worker_cpus(&machine, &machine.allowed, 2, 4), "4-7,12-15");
    assert_cpus(ferry_impl_worker_cpus(&machine, &machine.allowed, 2, 3), "0-15");
}

static void assert_launcher(void **state, const char *variables, int rank, int ranks) {
    ferry_impl_launcher launcher;
    clear_scene(state);
    set_variables(variables);
    assert_ok(ferry_impl_read_launcher(&launcher));
    assert_int_equal(launcher.rank, rank);
    assert_int_equal(launcher.ranks, ranks);
}

static void launchers_are_recognised(void **state) {
    assert_launcher(state, "", -1, 0);
    assert_launcher(state, "OMPI_COMM_WORLD_LOCAL_RANK=3", 3, 0);
    assert_launcher(state, "MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2 SLURM_LOCALID=0", 1, 2);
    assert_launcher(state, "MV2_COMM_WORLD_LOCAL_RANK=2 MV2_COMM_WORLD_LOCAL_SIZE=8", 2, 8);
    assert_launcher(state, "SLURM_LOCALID=1 SLURM_NODEID=3 SLURM_STEP_TASKS_PER_NODE=4(x3),2", 1,
                    2);
    assert_launcher(state, "SLURM_LOCALID=1 SLURM_NODEID=2 SLURM_STEP_TASKS_PER_NODE=4(x3),2", 1,
                    4);
    assert_launcher(state, "SLURM_LOCALID=1 SLURM_STEP_TASKS_PER_NODE=(x", 1, 0);
    assert_launcher(state, "SLURM_LOCALID=0 SLURM_JOB_ID=9 SLURM_TASKS_PER_NODE=4", -1, 0);
    assert_launcher(state, "FLUX_TASK_LOCAL_ID=1 FLUX_JOB_SIZE=8 FLUX_JOB_NNODES=2", 1, 4);
    assert_launcher(state, "FLUX_TASK_LOCAL_ID=1 FLUX_JOB_SIZE=7 FLUX_JOB_NNODES=2", 1, 0);
}

static void cgroup_quotas_are_read(void **state) {
    (void)state;
    assert_int_equal(ferry_impl_cpu_quota(source_path("tests/space/data/cgroup1")), 1);
    assert_int_equal(ferry_impl_cpu_quota(source_path("tests/space/data/cgroup2")), 2);
    assert_int_equal(ferry_impl_cpu_quota(source_path("tests/space/data")), 0);
}

SUITE_MAIN(cmocka_unit_test(unbound_ranks_get_even_gpus_and_near_cores_of_their_own),
           cmocka_unit_test(bound_ranks_agree_without_talking),
           cmocka_unit_test(two_ranks_on_one_package_take_its_two_gpus),
           cmocka_unit_test(known_bindings_give_near_gpus_in_any_layout),
           cmocka_unit_test(a_lone_process_takes_the_nearest_gpu),
           cmocka_unit_test(ranks_that_outnumber_the_cpus_still_get_one),
           cmocka_unit_test(hybrid_cores_are_shared_by_kind_and_dropped_when_too_slow),
           cmocka_unit_test(threads_fit_the_quota_and_the_neighbours),
           cmocka_unit_test(workers_are_bound_only_when_they_load_the_nodes_equally),
           cmocka_unit_test(launchers_are_recognised), cmocka_unit_test(cgroup_quotas_are_read))
