// usage: loader FILE. Loads a plug-in, or a .c file as a module, and runs its `sum`.
#include <dlfcn.h>
#include <string.h>

#include <ferry.h>

int main(int argc, char **argv) {
    if (argc != 2 || ferry_init(NULL) != FERRY_OK) return 2;
    ferry_function *sum = NULL;
    if (strcmp(strrchr(argv[1], '.'), ".c") == 0) {
        ferry_module module;
        if (ferry_module_load(&module, ferry_host_space(), &(ferry_source){.path = argv[1]}) ||
            ferry_module_find(module, "sum", &sum))
            return fprintf(stderr, "%s\n", ferry_last_error()), 1;
    } else {
        void *plugin = dlopen(argv[1], RTLD_LAZY);
        if (!plugin) return fprintf(stderr, "%s\n", dlerror()), 1;
        *(void **)&sum = dlsym(plugin, "sum");
    }
    return ((int (*)(void))sum)() == 45 ? 0 : 3;
}
