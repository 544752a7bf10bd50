#include "runtime/settings.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/environment.h"
#include "base/error.h"
#include "runtime/topology/launcher.h"
#include "runtime/topology/threads.h"

static ferry_status check_config(const ferry_config *config) {
    if (config->threads < 0 || config->threads > FERRY_IMPL_MAX_CPUS)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "ferry_config.threads is %d; give 0 to %d",
                          config->threads, FERRY_IMPL_MAX_CPUS);
    const int rank = config->local_rank;
    const int ranks = config->local_ranks;
    if ((rank || ranks) && (rank < 0 || rank >= ranks || ranks > FERRY_IMPL_MAX_RANKS))
        return FERRY_FAIL(FERRY_ERR_ARGUMENT,
                          "ferry_config has local rank %d of %d; give a rank from 0 to below "
                          "local_ranks, which is at most %d",
                          rank, ranks, FERRY_IMPL_MAX_RANKS);
    return FERRY_OK;
}

static ferry_status read_emulated_warp_width(int *width) {
    const char *text = ferry_impl_setting("FERRY_EMULATED_WARP");
    if (text && strcmp(text, "32") != 0 && strcmp(text, "64") != 0)
        return FERRY_FAIL(FERRY_ERR_ARGUMENT, "FERRY_EMULATED_WARP is '%s'; set it to 32 or 64",
                          text);
    *width = text && text[0] == '6' ? 64 : 32;
    return FERRY_OK;
}

static ferry_status copy_peer_affinities(const ferry_config *config, ferry_impl_process *process) {
    ferry_impl_cpuset *peers = calloc((size_t)process->ranks, sizeof *peers);
    if (!peers) return FERRY_FAIL(FERRY_ERR_NOMEM, "the host has no memory left to start Ferry");
    const char *masks = config->local_affinities;
    process->is_bound = false;
    for (int rank = 0; rank < process->ranks; rank++) {
        memcpy(&peers[rank], masks + (size_t)rank * sizeof(cpu_set_t), sizeof(cpu_set_t));
        process->is_bound |= !ferry_impl_cpuset_equal(&peers[rank], &peers[0]);
    }
    if (!process->is_bound) process->pool = process->own;
    process->peers = peers;
    return FERRY_OK;
}

// A mask that was merely inherited from the launcher is common to all ranks, and theirs to divide.
static void read_binding(const ferry_impl_launcher *launcher, ferry_impl_process *process) {
    const ferry_impl_topology *topology = ferry_impl_this_machine();
    process->own = process->pool = ferry_impl_process_cpus(topology);
    ferry_impl_cpuset offered = {0};
    if (process->rank < 0 || !topology->is_this_machine ||
        !ferry_impl_launcher_affinity(launcher, &offered))
        return;
    process->is_bound = !ferry_impl_cpuset_equal(&offered, &process->own);
    if (ferry_impl_cpuset_overlap(&offered, &process->own) < ferry_impl_cpuset_count(&process->own))
        offered = topology->allowed;
    ferry_impl_cpuset_intersect(&offered, &topology->allowed);
    process->pool = offered;
}

ferry_status ferry_impl_read_settings(const ferry_config *config, ferry_impl_session *session) {
    FERRY_TRY(check_config(config));
    FERRY_TRY(read_emulated_warp_width(&session->emulated_warp_width));
    session->spins = true;
    FERRY_TRY(ferry_impl_switch_setting("FERRY_SPIN", &session->spins));
    if (config->no_spin) session->spins = false;

    ferry_impl_launcher launcher;
    const ferry_status status = ferry_impl_read_launcher(&launcher);
    if (config->local_ranks) {
        launcher.name = "the application";
        launcher.rank = config->local_rank;
        launcher.ranks = config->local_ranks;
    } else if (status != FERRY_OK) {
        return status;
    }
    session->launcher = launcher.name;
    session->process = (ferry_impl_process){.rank = launcher.rank, .ranks = launcher.ranks};
    read_binding(&launcher, &session->process);
    if (!config->local_ranks || !config->local_affinities) return FERRY_OK;
    return copy_peer_affinities(config, &session->process);
}
