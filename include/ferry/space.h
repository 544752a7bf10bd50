/** @file
 *  Starting Ferry, and the spaces in which views live and loops run. */
#ifndef FERRY_IMPL_PUBLIC_SPACE_H
#define FERRY_IMPL_PUBLIC_SPACE_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/status.h>

/** The host's cores, one host thread, or one GPU. Handles compare with `==`, and stay valid for
 *  the life of the process. */
typedef const struct ferry_impl_space *ferry_space;

/** Options for ferry_init(). Zero every field that you do not set. */
typedef struct {
    const char *space; /**< The default space. If NULL, FERRY_SPACE is used, or else "auto". */
    int threads; /**< The host space's threads. If 0, OpenMP's setting is used, or Ferry chooses. */
    int local_rank; /**< This process's rank among the job's processes on this machine. */
    int local_ranks; /**< The number of those processes. If 0, both come from the launcher. */
    /** Each local rank's affinity, as `local_ranks` values of type `cpu_set_t`, or NULL. With it,
     *  bound ranks get nearby GPUs however the launcher has laid them out. */
    const void *local_affinities;
    bool no_bind; /**< Leave every thread's affinity alone, as FERRY_BIND=0 does. */
    bool no_spin; /**< Sleep while waiting for an NVIDIA GPU, as FERRY_SPIN=0 does. */
} ferry_config;

/** Starts Ferry. Calls are reference-counted; @p config, which may be NULL, matters only to the
 *  first.
 *  @retval FERRY_ERR_SPACE The space that was asked for cannot be used.
 *  @retval FERRY_ERR_NOMEM The host, or that space, has no memory left; a later call may succeed.
 *  @retval FERRY_ERR_ARGUMENT An option or an environment variable is invalid. */
FERRY_IMPL_API ferry_status ferry_init(const ferry_config *config);

/** Undoes one ferry_init(). The last call releases Ferry's own memory, and restores the threads'
 *  affinity and the GPU context's spin setting. A program may also exit without it. */
FERRY_IMPL_API ferry_status ferry_finalize(void);

/** The space that ferry_init() chose, or NULL when Ferry is not running. */
FERRY_IMPL_API ferry_space ferry_default_space(void);

/** The host's cores. */
FERRY_IMPL_API ferry_space ferry_host_space(void);

/** Looks up "auto", "host", "serial", "nvidia", "amd" or "emulated"; the last three may end in
 *  ":N". N counts the visible GPUs from 0, in the driver's order. Without it, a vendor's name gives
 *  the GPU that placement picks for this process. Ferry must be running.
 *  @retval FERRY_ERR_SPACE There is no such space, or it cannot run this program. */
FERRY_IMPL_API ferry_status ferry_space_find(const char *name, ferry_space *space);

/** A name that ferry_space_find() accepts for @p space, or "none" for NULL. */
FERRY_IMPL_API const char *ferry_space_name(ferry_space space);

#endif
