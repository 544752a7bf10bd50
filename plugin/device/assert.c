// What a failed assert() calls, where OpenMP's device runtime does not provide it.
#include "device.h"

#if IS_GPU
void __assertfail(const char *text, const char *file, unsigned line, const char *function,
                  size_t character_size);

void __assert_fail(const char *text, const char *file, unsigned line, const char *function) {
#if defined(__NVPTX__)
    __assertfail(text, file, line, function, 1);
#endif
    (void)text, (void)file, (void)line, (void)function;
    __builtin_trap();
}
#endif
