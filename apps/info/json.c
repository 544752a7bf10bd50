#include "common/json.h"
#include "info/report.h"

static void write_machine(app_json *json, const ferry_machine *machine) {
    app_json_begin_object(json, "machine");
    app_json_string(json, "model", machine->model);
    app_json_string(json, "cpus", machine->cpus);
    app_json_integer(json, "packages", machine->packages);
    app_json_integer(json, "numa_nodes", machine->numa_nodes);
    app_json_integer(json, "cores", machine->cores);
    app_json_integer(json, "core_kinds", machine->core_kinds);
    app_json_integer(json, "total_memory", (int64_t)machine->total_memory);
    app_json_end_object(json);
}

static void write_gpu(app_json *json, const ferry_gpu *gpu, bool is_live) {
    app_json_begin_object(json, NULL);
    app_json_string(json, "vendor", gpu->vendor);
    app_json_string(json, "pci", gpu->pci);
    app_json_begin_array(json, "numa");
    for (int n = 0; n < gpu->numa_count; n++) app_json_integer(json, NULL, gpu->numa[n]);
    app_json_end_array(json);
    if (is_live) {
        app_json_string(json, "model", gpu->model);
        app_json_string(json, "space", gpu->space ? ferry_space_name(gpu->space) : NULL);
        app_json_string(json, "problem", gpu->problem);
    }
    app_json_end_object(json);
}

static void write_rank(app_json *json, int rank, const ferry_placement *placement) {
    app_json_begin_object(json, NULL);
    app_json_integer(json, "rank", rank);
    app_json_string(json, "gpu", placement->gpu ? placement->gpu->pci : NULL);
    app_json_string(json, "cpus", placement->cpus);
    app_json_end_object(json);
}

static void write_space(app_json *json, const report_space *space) {
    const ferry_space_info *info = &space->info;
    app_json_begin_object(json, NULL);
    app_json_string(json, "name", space->name);
    app_json_bool(json, "is_gpu", info->is_gpu);
    app_json_string(json, "vendor", info->vendor);
    app_json_string(json, "model", info->model);
    app_json_string(json, "architecture", info->architecture);
    app_json_string(json, "pci", info->is_gpu ? info->pci : NULL);
    app_json_string(json, "cpus", info->cpus);
    app_json_integer(json, "total_memory", (int64_t)info->total_memory);
    app_json_integer(json, "free_memory", (int64_t)info->free_memory);
    app_json_integer(json, "multiprocessors", info->multiprocessors);
    app_json_integer(json, "warp_width", info->warp_width);
    app_json_integer(json, "threads", info->threads);
    app_json_integer(json, "clock_mhz", info->clock_mhz);
    app_json_integer(json, "numa_node", info->numa_node);
    app_json_integer(json, "ordinal", info->ordinal);
    app_json_integer(json, "openmp_device", info->openmp_device);
    app_json_end_object(json);
}

void print_json_report(const report *findings) {
    const ferry_machine *machine = findings->machine;
    const bool is_live = !findings->topology;
    app_json json = app_json_begin(stdout);
    if (is_live) {
        app_json_string(&json, "space", findings->choice);
        app_json_string(&json, "reason", findings->reason);
        write_machine(&json, machine);
        app_json_begin_array(&json, "spaces");
        for (int s = 0; s < findings->space_count; s++) write_space(&json, &findings->spaces[s]);
        app_json_end_array(&json);
    }
    app_json_begin_array(&json, "gpus");
    for (int g = 0; g < machine->gpu_count; g++) write_gpu(&json, &machine->gpus[g], is_live);
    app_json_end_array(&json);
    app_json_begin_array(&json, "ranks");
    for (int r = 0; r < machine->rank_count; r++) write_rank(&json, r, &machine->ranks[r]);
    app_json_end_array(&json);
    app_json_end(&json);
}
