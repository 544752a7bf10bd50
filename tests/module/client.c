// A program without kernels of its own, like an interpreter. It loads the file that its argument
// names for the host and then for its default space, and calls `run` on every space.
#include <stdlib.h>

#include <ferry.h>

static void check(ferry_status status) {
    if (status == FERRY_OK) return;
    fprintf(stderr, "%s\n", ferry_last_error());
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    const ferry_source source = {.path = argv[argc - 1]};
    ferry_module module = NULL;
    ferry_space automatic = NULL;
    check(ferry_init(NULL));
    check(ferry_module_load(&module, ferry_host_space(), &source));
    check(ferry_space_find("auto", &automatic));
    printf("auto is %s\n", ferry_space_name(automatic));
    check(ferry_module_load(&module, ferry_default_space(), &source));

    ferry_function *run = NULL;
    ferry_space spaces[16];
    int count = 0;
    check(ferry_module_find(module, "run", &run));
    check(ferry_space_list(spaces, 16, &count));
    for (int s = 0; s < count; s++) ((void (*)(ferry_space))run)(spaces[s]);
    check(ferry_finalize());
    return EXIT_SUCCESS;
}
