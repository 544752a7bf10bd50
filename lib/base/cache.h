// The user's disk cache of compiled code: FERRY_CACHE_DIR, or else `ferry` in XDG_CACHE_HOME or
// ~/.cache. Entries are checksummed and appear whole, so processes may race on one. When they
// outgrow FERRY_CACHE_MB, those unused for longest go.
#ifndef FERRY_LIB_CACHE_H
#define FERRY_LIB_CACHE_H

#include "base/process.h"

typedef struct {
    int folder; // A file descriptor.
    size_t capacity;
} ferry_impl_cache;

// Creates the folder if need be. Refuses one in which somebody else could plant code.
ferry_status ferry_impl_cache_open(ferry_impl_cache *cache);
void ferry_impl_cache_close(ferry_impl_cache *cache);

// `key` is part of a file name. Returns false when the entry is missing or damaged.
// After a miss, errno is ENOMEM only if memory was lacking to read the entry.
bool ferry_impl_cache_load(const ferry_impl_cache *cache, const char *key, ferry_impl_bytes *bytes);

ferry_status ferry_impl_cache_store(const ferry_impl_cache *cache, const char *key,
                                    ferry_impl_bytes bytes);

#endif
