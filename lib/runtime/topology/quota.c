// The CPU time that cgroups allow. A container given two CPUs' worth still sees every core, and
// threads beyond its quota stall the others at each barrier.
#include "runtime/topology/launcher.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Reads up to two numbers; words such as "max" give 0.
static void read_cgroup_numbers(const char *folder, const char *name, long numbers[2]) {
    char text[64] = "";
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file && !fgets(text, sizeof text, file)) text[0] = '\0';
    if (file) fclose(file);
    char *rest = NULL;
    numbers[0] = strtol(text, &rest, 10);
    numbers[1] = strtol(rest, NULL, 10);
}

static int quota_of_cgroup(const char *folder) {
    long quota[2];
    read_cgroup_numbers(folder, "cpu.max", quota);
    if (quota[0] <= 0) {
        long period[2];
        read_cgroup_numbers(folder, "cpu.cfs_quota_us", quota);
        read_cgroup_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    if (quota[0] <= 0 || quota[1] <= 0 || quota[0] / quota[1] > FERRY_IMPL_MAX_CPUS) return 0;
    return quota[0] < quota[1] ? 1 : (int)(quota[0] / quota[1]);
}

static int tighter_quota(int a, int b) { return a == 0 || (b != 0 && b < a) ? b : a; }

// A container may see only the top of its own path, so missing folders are passed over.
static int quota_along_path(const char *root, const char *mount, char *group) {
    int quota = 0;
    for (char *cut = group + strlen(group); cut; cut = strrchr(group, '/')) {
        *cut = '\0';
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s%s", root, mount, group);
        quota = tighter_quota(quota, quota_of_cgroup(folder));
    }
    return quota;
}

static bool lists_cpu_controller(char *controllers) {
    for (char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0) return true;
    return false;
}

int ferry_impl_cpu_quota(const char *root) {
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file) return 0;
    int quota = 0;
    while (fgets(line, sizeof line, file)) { // "4:cpu,cpuacct:/path", or "0::/path" in version 2.
        char *group = line;
        group[strcspn(group, "\n")] = '\0';
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group) continue;
        if (controllers[0] == '\0')
            quota = tighter_quota(quota, quota_along_path(root, "/sys/fs/cgroup", group));
        else if (lists_cpu_controller(controllers))
            quota = tighter_quota(quota, quota_along_path(root, "/sys/fs/cgroup/cpu", group));
    }
    fclose(file);
    return quota;
}
