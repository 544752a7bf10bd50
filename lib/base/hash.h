// 128-bit FNV-1a, to tell inputs apart. It need not withstand an attacker: the cache is private.
#ifndef FERRY_LIB_HASH_H
#define FERRY_LIB_HASH_H

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { FERRY_IMPL_HASH_DIGITS = 32 };

__extension__ typedef unsigned __int128 ferry_impl_hash;

typedef struct {
    char digits[FERRY_IMPL_HASH_DIGITS + 1];
} ferry_impl_hash_text;

static inline ferry_impl_hash ferry_impl_hash_begin(void) {
    return (ferry_impl_hash)UINT64_C(0x6c62272e07bb0142) << 64 | UINT64_C(0x62b821756295c58d);
}

static inline ferry_impl_hash ferry_impl_hash_step(ferry_impl_hash hash, size_t number) {
    return (hash ^ number) * ((ferry_impl_hash)1 << 88 | 0x13b);
}

static inline void ferry_impl_hash_more(ferry_impl_hash *hash, const void *data, size_t size) {
    ferry_impl_hash sum = *hash;
    for (size_t b = 0; b < size; b++)
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a set integer has set bytes.
        sum = ferry_impl_hash_step(sum, ((const unsigned char *)data)[b]);
    *hash = sum;
}

// The size takes part, so that where one piece ends and the next begins matters.
static inline void ferry_impl_hash_bytes(ferry_impl_hash *hash, const void *data, size_t size) {
    *hash = ferry_impl_hash_step(*hash, size);
    ferry_impl_hash_more(hash, data, size);
}

static inline void ferry_impl_hash_string(ferry_impl_hash *hash, const char *string) {
    ferry_impl_hash_bytes(hash, string, string ? strlen(string) : 0);
}

static inline ferry_impl_hash_text ferry_impl_hash_end(ferry_impl_hash hash) {
    ferry_impl_hash_text text;
    snprintf(text.digits, sizeof text.digits, "%016" PRIx64 "%016" PRIx64, (uint64_t)(hash >> 64),
             (uint64_t)hash);
    return text;
}

#endif
