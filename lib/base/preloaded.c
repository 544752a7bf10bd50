// The loader runs the constructors of preloaded libraries last. One of this library's registers its
// kernels, which starts CUDA, and compute-sanitizer disables itself if it comes after that. Opening
// a library that is loaded but not yet started runs its constructors at once.
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
// Clang 19 registers kernels at priority 101.
__attribute__((constructor(100))) static void start_preloaded_libraries(void) {
    const char *list = secure_getenv("LD_PRELOAD");
    char names[4 * PATH_MAX]; // A tool may change the variable as it starts.
    if (!list || snprintf(names, sizeof names, "%s", list) >= (int)sizeof names) return;
    // From the last, as the loader would.
    for (size_t end = strlen(names); end > 0;) {
        size_t begin = end;
        while (begin > 0 && !strchr(": ", names[begin - 1])) begin--;
        names[end] = '\0';
        if (begin < end && !dlopen(names + begin, RTLD_LAZY | RTLD_NOLOAD)) (void)dlerror();
        end = begin > 0 ? begin - 1 : 0;
    }
}
#endif
