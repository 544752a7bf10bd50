// Reads a machine's layout with hwloc.
#include "runtime/topology/topology.h"

#ifdef FERRY_IMPL_HAVE_HWLOC

#include <errno.h>
#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum {
    PCI_CLASS_DISPLAY = 0x03,
    PCI_CLASS_ACCELERATOR = 0x12,
};

// NULL for other devices, among them a GPU's sound function and a server's management display.
static const ferry_impl_backend *backend_for_pci_device(const struct hwloc_pcidev_attr_s *device) {
    const int base_class = device->class_id >> 8;
    if (base_class != PCI_CLASS_DISPLAY && base_class != PCI_CLASS_ACCELERATOR) return NULL;
    for (const ferry_impl_backend *const *backend = ferry_impl_device_backends; *backend; backend++)
        if ((*backend)->is_gpu &&
            (*backend)->claims_pci_device(device->vendor_id, device->device_id))
            return *backend;
    return NULL;
}

static ferry_impl_cpuset cpuset_from_bitmap(hwloc_const_bitmap_t bitmap) {
    ferry_impl_cpuset set = {0};
    for (int number = hwloc_bitmap_first(bitmap); number >= 0 && number < FERRY_IMPL_MAX_CPUS;
         number = hwloc_bitmap_next(bitmap, number))
        ferry_impl_cpuset_add(&set, number);
    return set;
}

static void copy_object_info(hwloc_obj_t object, const char *name, char *text, size_t capacity) {
    const char *value = object ? hwloc_obj_get_info_by_name(object, name) : NULL;
    if (!value) return;
    int length = (int)strlen(value);
    while (length > 0 && value[length - 1] == ' ') length--;
    snprintf(text, capacity, "%.*s", length, value);
}

static int compare_pci_gpus(const void *left, const void *right) {
    const ferry_impl_pci_gpu *a = left;
    const ferry_impl_pci_gpu *b = right;
    return strcmp(a->pci, b->pci);
}

static void read_pci_gpus(hwloc_topology_t source, ferry_impl_topology *topology) {
    hwloc_obj_t object = NULL;
    while ((object = hwloc_get_next_pcidev(source, object)) &&
           topology->gpu_count < FERRY_IMPL_MAX_GPUS) {
        const struct hwloc_pcidev_attr_s *device = &object->attr->pcidev;
        const ferry_impl_backend *backend = backend_for_pci_device(device);
        if (!backend) continue;
        ferry_impl_pci_gpu *gpu = &topology->gpus[topology->gpu_count++];
        gpu->backend = backend;
        snprintf(gpu->pci, sizeof gpu->pci, "%04x:%02x:%02x.%x", (unsigned)device->domain,
                 device->bus, device->dev, device->func);
        copy_object_info(object, "PCIDevice", gpu->model, sizeof gpu->model);
        hwloc_obj_t home = hwloc_get_non_io_ancestor_obj(source, object);
        gpu->cpus = cpuset_from_bitmap(home->cpuset);
        gpu->numa = cpuset_from_bitmap(home->nodeset);
    }
    qsort(topology->gpus, (size_t)topology->gpu_count, sizeof topology->gpus[0], compare_pci_gpus);
}

static int ancestor_index(hwloc_topology_t source, hwloc_obj_t object, hwloc_obj_type_t type,
                          int otherwise) {
    hwloc_obj_t ancestor = hwloc_get_ancestor_obj_by_type(source, type, object);
    return ancestor ? (int)ancestor->logical_index : otherwise;
}

// A thread's node set also holds memory that the whole package or machine shares.
static int nearest_numa_node(hwloc_obj_t object) {
    while (object && !object->memory_arity) object = object->parent;
    while (object && object->type != HWLOC_OBJ_NUMANODE) object = object->memory_first_child;
    return object ? (int)object->os_index : 0;
}

static void read_core_kind(hwloc_topology_t source, hwloc_obj_t thread, ferry_impl_cpu *cpu) {
#if HWLOC_API_VERSION >= 0x20400
    const int kind = hwloc_cpukinds_get_by_cpuset(source, thread->cpuset, 0);
    unsigned count = 0;
    struct hwloc_info_s *infos = NULL;
    if (kind < 0 || hwloc_cpukinds_get_info(source, (unsigned)kind, NULL, NULL, &count, &infos, 0))
        return;
    cpu->kind = kind;
    for (unsigned i = 0; i < count; i++)
        if (strcmp(infos[i].name, "FrequencyMaxMHz") == 0)
            cpu->mhz = (int)strtol(infos[i].value, NULL, 10);
#else
    (void)source, (void)thread, (void)cpu;
#endif
}

static void read_allowed_cpus(hwloc_topology_t source, ferry_impl_topology *topology) {
    const ferry_impl_cpuset allowed = cpuset_from_bitmap(hwloc_topology_get_allowed_cpuset(source));
    hwloc_obj_t thread = NULL;
    while ((thread = hwloc_get_next_obj_by_type(source, HWLOC_OBJ_PU, thread))) {
        const int number = (int)thread->os_index;
        if (!ferry_impl_cpuset_has(&allowed, number) ||
            ferry_impl_cpuset_has(&topology->allowed, number))
            continue;
        ferry_impl_cpu *cpu = &topology->cpus[topology->cpu_count++];
        cpu->number = number;
        cpu->core = ancestor_index(source, thread, HWLOC_OBJ_CORE, (int)thread->logical_index);
        cpu->package = ancestor_index(source, thread, HWLOC_OBJ_PACKAGE, 0);
        cpu->numa = nearest_numa_node(thread);
        read_core_kind(source, thread, cpu);
        if (cpu->kind >= topology->core_kinds) topology->core_kinds = cpu->kind + 1;
        ferry_impl_cpuset_add(&topology->allowed, number);
    }
}

static void configure_discovery(hwloc_topology_t source) {
    unsigned long flags = HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;
#if HWLOC_API_VERSION >= 0x20500
    flags |= HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;
#endif
    hwloc_topology_set_flags(source, flags);
    hwloc_topology_set_cache_types_filter(source, HWLOC_TYPE_FILTER_KEEP_STRUCTURE);
    hwloc_topology_set_type_filter(source, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
    // These would start backends and call X servers, for nothing that PCI does not tell.
    const char *const slow[] = {"gl", "opencl", "cuda", "nvml", "rsmi", "levelzero"};
    for (size_t s = 0; s < sizeof slow / sizeof slow[0]; s++)
        hwloc_topology_set_components(source, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, slow[s]);
}

static ferry_status explain_bad_recording(const char *path) {
    char start[512] = "";
    FILE *file = fopen(path, "re");
    const bool readable = file && (fread(start, 1, sizeof start - 1, file) > 0 || !ferror(file));
    const int error = errno;
    if (file) fclose(file);
    if (!readable)
        return FERRY_FAIL_UNLESS_NOMEM(error, FERRY_ERR_IO, "cannot read '%s': %s", path,
                                       strerror(error));
    if (strstr(start, "<topology version=\"3"))
        return FERRY_FAIL(FERRY_ERR_FORMAT,
                          "'%s' is in hwloc 3's format; record it with `lstopo --export-xml-flags "
                          "v2 FILE.xml`",
                          path);
    return FERRY_FAIL(FERRY_ERR_FORMAT,
                      "'%s' is not a whole hwloc topology; record one with `lstopo FILE.xml`",
                      path);
}

static ferry_status read_with_hwloc(hwloc_topology_t source, const char *path,
                                    ferry_impl_topology *topology) {
    configure_discovery(source);
    if ((path && hwloc_topology_set_xml(source, path) != 0) || hwloc_topology_load(source) != 0)
        return path ? explain_bad_recording(path)
                    : FERRY_FAIL(FERRY_ERR_IO, "hwloc cannot read this machine");
    read_allowed_cpus(source, topology);
    if (topology->cpu_count == 0)
        return FERRY_FAIL(FERRY_ERR_FORMAT, "hwloc finds no allowed CPU in %s",
                          path ? path : "this machine");
    read_pci_gpus(source, topology);
    hwloc_obj_t root = hwloc_get_root_obj(source);
    topology->is_this_machine = !path && hwloc_topology_is_thissystem(source);
    topology->memory = root->total_memory;
    copy_object_info(root, "CPUModel", topology->model, sizeof topology->model);
    copy_object_info(hwloc_get_obj_by_type(source, HWLOC_OBJ_PACKAGE, 0), "CPUModel",
                     topology->model, sizeof topology->model);
    return FERRY_OK;
}

ferry_status ferry_impl_topology_read(const char *path, ferry_impl_topology *topology) {
    hwloc_topology_t source = NULL;
    if (hwloc_topology_init(&source) != 0)
        return FERRY_FAIL(FERRY_ERR_NOMEM, "hwloc cannot start: %s", strerror(errno));
    const ferry_status status = read_with_hwloc(source, path, topology);
    // Destroying the last topology unloads libpciaccess, which leak checkers then blame on the
    // user.
    static hwloc_topology_t volatile kept FERRY_IMPL_UNUSED;
    if (path)
        hwloc_topology_destroy(source);
    else
        kept = source;
    return status;
}

#endif
