// <string.h>. Clang knows none of these as built-ins when it compiles for AMD.
#include "device.h"

#if IS_GPU
#define INLINE __attribute__((always_inline))

INLINE void *memcpy(void *to, const void *from, size_t size) {
    return __builtin_memcpy(to, from, size);
}

INLINE void *memmove(void *to, const void *from, size_t size) {
    return __builtin_memmove(to, from, size);
}

INLINE void *memset(void *to, int byte, size_t size) { return __builtin_memset(to, byte, size); }

INLINE void *__memcpy_chk(void *to, const void *from, size_t size, size_t room) {
    if (size > room) __builtin_trap();
    return memcpy(to, from, size);
}

INLINE void *__memmove_chk(void *to, const void *from, size_t size, size_t room) {
    if (size > room) __builtin_trap();
    return memmove(to, from, size);
}

INLINE void *__memset_chk(void *to, int byte, size_t size, size_t room) {
    if (size > room) __builtin_trap();
    return memset(to, byte, size);
}

int memcmp(const void *left, const void *right, size_t size) {
    const unsigned char *a = left, *b = right;
    for (size_t n = 0; n < size; n++)
        if (a[n] != b[n]) return a[n] - b[n];
    return 0;
}

void *memchr(const void *memory, int byte, size_t size) {
    const unsigned char *bytes = memory;
    for (size_t n = 0; n < size; n++)
        if (bytes[n] == (unsigned char)byte) return (void *)(bytes + n);
    return NULL;
}

size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

int strncmp(const char *left, const char *right, size_t most) {
    const unsigned char *a = (const unsigned char *)left, *b = (const unsigned char *)right;
    for (size_t n = 0; n < most; n++)
        if (a[n] != b[n] || !a[n]) return a[n] - b[n];
    return 0;
}

int strcmp(const char *left, const char *right) { return strncmp(left, right, SIZE_MAX); }
#endif
