// Stands for compute-sanitizer, which must have started before any kernels are registered.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static volatile bool has_started;

__attribute__((constructor)) static void start(void) { has_started = true; }

// Registering kernels begins with a search of the loaded libraries.
__attribute__((visibility("default"))) int dl_iterate_phdr(void *visit, void *context) {
    (void)visit, (void)context;
    fputs(has_started ? "the tool came first\n" : "the kernels came first\n", stderr);
    _Exit(EXIT_SUCCESS);
}
