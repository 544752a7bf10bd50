#include <string.h>

#include "info/report.h"

static const char *plural(int count) { return count == 1 ? "" : "s"; }

static double gibibytes(size_t bytes) { return (double)bytes / (1 << 30); }

static void print_machine(const ferry_machine *machine) {
    printf("Machine\n");
    if (machine->model[0]) printf("  %s\n", machine->model);
    printf("  %d package%s, %d NUMA node%s, %d core%s", machine->packages,
           plural(machine->packages), machine->numa_nodes, plural(machine->numa_nodes),
           machine->cores, plural(machine->cores));
    if (machine->core_kinds > 1) printf(" of %d kinds", machine->core_kinds);
    printf(", CPUs %s", machine->cpus);
    if (machine->total_memory) printf(", %.1f GiB", gibibytes(machine->total_memory));
    printf("\n");
}

static void print_gpu(const ferry_gpu *gpu) {
    printf("  %s  %-6s  NUMA node%s ", gpu->pci, gpu->vendor, plural(gpu->numa_count));
    for (int n = 0; n < gpu->numa_count; n++) printf("%s%d", n ? "," : "", gpu->numa[n]);
    if (gpu->model[0]) printf("  %s", gpu->model);
    printf("\n");
    if (gpu->problem) printf("    cannot be used: %s\n", gpu->problem);
}

static void print_space(const report_space *space) {
    const ferry_space_info *info = &space->info;
    printf("  %-11s ", space->name);
    if (info->is_gpu) {
        printf("%s, %s, at %s\n", info->model, info->architecture, info->pci);
        printf("  %-11s %d multiprocessors, warps of %d, %d MHz, %.1f of %.1f GiB free\n", "",
               info->multiprocessors, info->warp_width, info->clock_mhz,
               gibibytes(info->free_memory), gibibytes(info->total_memory));
    } else if (strcmp(info->vendor, "emulated") == 0) {
        printf("GPU code on the CPU, for tests; warps of %d\n", info->warp_width);
    } else if (strcmp(space->name, "serial") == 0) {
        printf("the calling thread\n");
    } else {
        printf("%d thread%s on CPUs %s, %s, %.1f of %.1f GiB free\n", info->threads,
               plural(info->threads), info->cpus, info->architecture, gibibytes(info->free_memory),
               gibibytes(info->total_memory));
    }
}

void print_text_report(const report *findings) {
    const ferry_machine *machine = findings->machine;
    print_machine(machine);
    printf("\nGPUs\n%s", machine->gpu_count ? "" : "  none\n");
    for (int g = 0; g < machine->gpu_count; g++) print_gpu(&machine->gpus[g]);
    if (!findings->topology) {
        printf("\nSpaces\n");
        for (int s = 0; s < findings->space_count; s++) print_space(&findings->spaces[s]);
        printf("\nChoice\n  %s: %s\n", findings->choice ? findings->choice : "none",
               findings->reason);
    }
    if (machine->rank_count) printf("\nRank  GPU           CPUs\n");
    for (int r = 0; r < machine->rank_count; r++) {
        const ferry_placement *placement = &machine->ranks[r];
        printf("%4d  %-12s  %s\n", r, placement->gpu ? placement->gpu->pci : "none",
               placement->cpus);
    }
}
