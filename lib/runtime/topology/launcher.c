#include "runtime/topology/launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/error.h"

// Slurm lists the tasks of each node, with repeats folded: "2(x3),1".
static int slurm_local_ranks(void) {
    int node = 0;
    const char *list = getenv("SLURM_STEP_TASKS_PER_NODE");
    if (!list) list = getenv("SLURM_TASKS_PER_NODE");
    if (!list) list = getenv("SLURM_NTASKS_PER_NODE");
    if (!list || ferry_impl_integer_setting("SLURM_NODEID", 0, INT32_MAX, &node) != FERRY_OK)
        return 0;
    for (;;) {
        char *end = NULL;
        const long tasks = strtol(list, &end, 10);
        const long nodes = strncmp(end, "(x", 2) == 0 ? strtol(end + 2, &end, 10) : 1;
        list = strchr(end, ',');
        if (tasks < 1 || tasks > FERRY_IMPL_MAX_RANKS || nodes < 1) return 0;
        if (node < nodes || !list++) return (int)tasks;
        node -= (int)nodes;
    }
}

// Flux tells only the job's totals, which give the local number when they divide evenly.
static int flux_local_ranks(void) {
    int tasks = 0;
    int nodes = 0;
    if (ferry_impl_integer_setting("FLUX_JOB_SIZE", 1, INT32_MAX, &tasks) != FERRY_OK ||
        ferry_impl_integer_setting("FLUX_JOB_NNODES", 1, INT32_MAX, &nodes) != FERRY_OK)
        return 0;
    return nodes > 0 && tasks % nodes == 0 ? tasks / nodes : 0;
}

// An MPI launcher comes before the batch system inside whose job it may run.
static const struct {
    const char *name;
    const char *rank_variable;
    const char *ranks_variable;
    int (*count_ranks)(void);
} known_launchers[] = {
    {"Open MPI", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", NULL},
    {"MVAPICH", "MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE", NULL},
    {"MVAPICH", "MVP_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_SIZE", NULL},
    {"MPICH", "MPI_LOCALRANKID", "MPI_LOCALNRANKS", NULL},
    {"Cray PALS", "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", NULL},
    {"Flux", "FLUX_TASK_LOCAL_ID", NULL, flux_local_ranks},
    {"Slurm", "SLURM_LOCALID", NULL, slurm_local_ranks},
};

// A batch script is told that it is task 0 of the whole job, but it runs alone.
static bool is_slurm_batch_script(const char *rank_variable, int rank) {
    return strcmp(rank_variable, "SLURM_LOCALID") == 0 && rank == 0 && getenv("SLURM_JOB_ID") &&
           !getenv("SLURM_STEP_TASKS_PER_NODE");
}

ferry_status ferry_impl_read_launcher(ferry_impl_launcher *launcher) {
    *launcher = (ferry_impl_launcher){.rank = -1};
    for (size_t l = 0; l < sizeof known_launchers / sizeof known_launchers[0]; l++) {
        const char *variable = known_launchers[l].rank_variable;
        int rank = -1;
        int ranks = 0;
        FERRY_TRY(ferry_impl_integer_setting(variable, 0, FERRY_IMPL_MAX_RANKS - 1, &rank));
        if (rank < 0 || is_slurm_batch_script(variable, rank)) continue;
        if (known_launchers[l].count_ranks)
            ranks = known_launchers[l].count_ranks();
        else
            FERRY_TRY(ferry_impl_integer_setting(known_launchers[l].ranks_variable, 1,
                                                 FERRY_IMPL_MAX_RANKS, &ranks));
        if (ranks <= rank || ranks > FERRY_IMPL_MAX_RANKS) ranks = 0;
        *launcher = (ferry_impl_launcher){known_launchers[l].name, variable, rank, ranks};
        break;
    }
    return FERRY_OK;
}

// Finds the record of /proc/<process>/<file> that starts with `prefix`, and reads a number after
// it.
static bool find_process_record(pid_t process, const char *file_name, int delimiter,
                                const char *prefix, long *number) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", (long)process, file_name);
    FILE *file = fopen(path, "re");
    if (!file) return false;
    char *record = NULL;
    size_t capacity = 0;
    bool found = false;
    while (!found && getdelim(&record, &capacity, delimiter, file) > 0)
        found = strncmp(record, prefix, strlen(prefix)) == 0;
    if (found) *number = strtol(record + strlen(prefix), NULL, 10);
    free(record);
    fclose(file);
    return found;
}

// Wrapper scripts and profilers between the launcher and this process carry the same rank.
bool ferry_impl_launcher_affinity(const ferry_impl_launcher *launcher, ferry_impl_cpuset *cpus) {
    long ancestor = getppid();
    if (launcher->rank_variable) {
        char prefix[64];
        snprintf(prefix, sizeof prefix, "%s=", launcher->rank_variable);
        long rank = 0;
        while (find_process_record((pid_t)ancestor, "environ", '\0', prefix, &rank))
            if (!find_process_record((pid_t)ancestor, "status", '\n', "PPid:", &ancestor)) break;
    }
    return ancestor > 0 && ferry_impl_get_affinity((pid_t)ancestor, cpus);
}
