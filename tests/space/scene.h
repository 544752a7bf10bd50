// The environment of the programs that a test runs. Each test starts from a clean one.
#ifndef FERRY_TESTS_SCENE_H
#define FERRY_TESTS_SCENE_H

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/support.h"

// Sets each NAME=value of a list that is separated by spaces.
static inline void set_variables(const char *list) {
    char copy[512];
    snprintf(copy, sizeof copy, "%s", list);
    for (char *rest = copy, *value; (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        if (value) setenv(name, value, 1);
    }
}

static inline int clear_scene(void **state) {
    (void)state;
    static const char *const prefixes[] = {
        "FAKE_", "HWLOC_", "OMP",  "KMP_",  "CUDA_",   "ROCR_",      "SLURM_",     "FLUX_",
        "MV2_",  "MVP_",   "MPI_", "PALS_", "FERRY_S", "FERRY_BIND", "FERRY_CACHE"};
    for (size_t p = 0; p < sizeof prefixes / sizeof prefixes[0]; p++) {
        for (char **variable = environ; *variable;) {
            char name[256];
            snprintf(name, sizeof name, "%.*s", (int)strcspn(*variable, "="), *variable);
            const bool matches = strncmp(name, prefixes[p], strlen(prefixes[p])) == 0;
            variable = matches && unsetenv(name) == 0 ? environ : variable + 1;
        }
    }
    return 0;
}

#define scene_test(test) cmocka_unit_test_setup(test, clear_scene)

#endif
