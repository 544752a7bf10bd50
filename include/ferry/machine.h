/** @file
 *  The properties of each space, and how the processes of a job are placed on a machine. */
#ifndef FERRY_IMPL_PUBLIC_MACHINE_H
#define FERRY_IMPL_PUBLIC_MACHINE_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/space.h>

/** Facts about a space. An unknown number is 0, and an unknown string is "". The strings are valid
 *  until the last ferry_finalize(). */
typedef struct {
    bool is_gpu; /**< False for the host, serial and emulated spaces. */
    const char *vendor; /**< "nvidia", "amd", "host" or "emulated". */
    const char *model; /**< The product's name. */
    const char *architecture; /**< Such as "sm_90", "gfx90a" or "x86_64". */
    const char *pci; /**< A GPU's PCI id, such as "0000:18:00.0". */
    const char *cpus; /**< The host space's CPUs, or those next to a GPU, such as "0-11,48-59". */
    size_t total_memory; /**< In bytes. */
    size_t free_memory; /**< In bytes, at the time of the call. */
    int multiprocessors; /**< Compute units on AMD, and cores on the host. */
    int warp_width; /**< 1 on the host. */
    int threads; /**< The host threads that run a launch. */
    int clock_mhz; /**< The highest clock. */
    int numa_node; /**< The operating system's number; -1 unless there is exactly one. */
    int ordinal; /**< A GPU's number in its vendor's driver, as for cudaSetDevice(); else -1. */
    int openmp_device; /**< The number for your own `omp target device(...)`; -1 on the host. */
} ferry_space_info;

/** Describes @p space. */
FERRY_IMPL_API ferry_status ferry_space_query(ferry_space space, ferry_space_info *info);

/** Lists the spaces that can run this program: host, serial, the GPUs, and the emulated devices.
 *  At most @p capacity are stored, and @p count receives how many there are. */
FERRY_IMPL_API ferry_status ferry_space_list(ferry_space *spaces, int capacity, int *count);

/** The reason why ferry_init() chose the default space, or "" when Ferry is not running. */
FERRY_IMPL_API const char *ferry_default_space_reason(void);

/** A GPU in a machine, whether or not this program can use it. */
typedef struct {
    const char *vendor; /**< "nvidia" or "amd". */
    const char *model; /**< The product's name, or "". */
    const char *pci; /**< Its PCI id. */
    int numa_count; /**< The length of `numa`. */
    const int *numa; /**< The operating system's numbers of the NUMA nodes next to it. */
    ferry_space space; /**< NULL if it cannot be used, and in a recorded machine. */
    const char *problem; /**< Why it cannot be used, with the remedy; else NULL. */
} ferry_gpu;

/** The GPU and CPUs that are assigned to one local rank. */
typedef struct {
    const ferry_gpu *gpu; /**< NULL when there is none to use. */
    const char *cpus; /**< Such as "0-11,48-59". */
} ferry_placement;

/** A machine, and a plan for the ranks on it. */
typedef struct {
    const char *model; /**< The processor's name, or "". */
    const char *cpus; /**< The hardware threads that the cpuset allows. */
    int packages; /**< Sockets. This and the next three count only what `cpus` covers. */
    int numa_nodes; /**< Nodes without CPUs are not counted. */
    int cores; /**< A core has one or more hardware threads. */
    int core_kinds; /**< More than 1 on a hybrid processor. */
    size_t total_memory; /**< In bytes. */
    int gpu_count; /**< The length of `gpus`. */
    const ferry_gpu *gpus; /**< Sorted by PCI id. */
    int rank_count; /**< The length of `ranks`. */
    const ferry_placement *ranks; /**< What ferry_init() assigns to ranks that are not bound. */
} ferry_machine;

/** Describes a machine, and plans for @p ranks local ranks on it, which may be 0. @p topology names
 *  a file written by `lstopo FILE.xml`. NULL stands for this machine, whose GPUs are then probed,
 *  so Ferry must be running. Release the result with ferry_machine_destroy().
 *  @retval FERRY_ERR_IO The file cannot be read.
 *  @retval FERRY_ERR_FORMAT It is not a topology. */
FERRY_IMPL_API ferry_status ferry_machine_create(const ferry_machine **machine,
                                                 const char *topology, int ranks);

/** Releases `*machine`, which may be NULL, with all that it points to, and sets it to NULL. */
FERRY_IMPL_API ferry_status ferry_machine_destroy(const ferry_machine **machine);

#endif
