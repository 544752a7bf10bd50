// Functions from libraries that are opened at run time.
#ifndef FERRY_LIB_SYMBOLS_H
#define FERRY_LIB_SYMBOLS_H

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

// Stores the symbol's address in the function pointer at `function`. ISO C has no conversion from
// dlsym's result to a function pointer.
static inline bool ferry_impl_bind_symbol(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, (const void *)&address, sizeof address);
    return address != NULL;
}

// A handle on the loaded library that defines `symbol`, or NULL.
static inline void *ferry_impl_open_owner_of(const char *symbol) {
    Dl_info owner;
    void *address = dlsym(RTLD_DEFAULT, symbol);
    return address && dladdr(address, &owner) ? dlopen(owner.dli_fname, RTLD_NOW | RTLD_NOLOAD)
                                              : NULL;
}

#define FERRY_BIND(library, name, pointer) ferry_impl_bind_symbol(library, name, (void *)&(pointer))

#endif
