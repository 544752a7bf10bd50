// Stands for compute-sanitizer, which must have started before any kernels are registered.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static volatile bool has_started;

__attribute__((constructor)) static void start(void) { has_started = true; }

// NOLINTNEXTLINE(bugprone-reserved-identifier): it takes the place of libomptarget's.
__attribute__((visibility("default"))) void __tgt_register_lib(const void *descriptor) {
    (void)descriptor;
    fputs(has_started ? "the tool came first\n" : "the kernels came first\n", stderr);
    _Exit(EXIT_SUCCESS);
}
