// Digests of an array's chunks, which tell what has changed without a second copy of the array.
//
// A chunk is 64 units of 4 or 8 bytes. Its digest is the exclusive or of one 128-bit term for each
// unit. So if each unit of a lost chunk is known to have had one of two values, the digest gives
// 128 linear equations for those 64 choices, and the chunk can be recovered.
#ifndef FERRY_LIB_COPY_DIGEST_H
#define FERRY_LIB_COPY_DIGEST_H

#include <ferry/impl/compiler.h>
#include <ferry/space.h>

enum { FERRY_IMPL_CHUNK_UNITS = 64 };

__extension__ typedef unsigned __int128 ferry_impl_digest;

// Different values at one position never give the same term.
FERRY_IMPL_INLINE ferry_impl_digest ferry_impl_digest_term(uint64_t value, uint64_t position) {
    uint64_t mixed = value * 0xD6E8FEB86659FD93;
    mixed ^= mixed >> 32;
    return (ferry_impl_digest)mixed * (0xA0761D6478BD642F + position * 0xE7037ED1A0B428DA);
}

// The last unit of an array may be short.
FERRY_IMPL_INLINE uint64_t ferry_impl_digest_unit(const char *chunk, size_t bytes, size_t unit,
                                                  size_t position) {
    uint64_t value = 0;
    for (size_t byte = 0; byte < unit && position * unit + byte < bytes; byte++)
        value |= (uint64_t)(uint8_t)chunk[position * unit + byte] << 8 * byte;
    return value;
}

// `chunk` is aligned to 8 bytes. `bytes` is what remains of the array, and may exceed a chunk.
FERRY_IMPL_INLINE ferry_impl_digest ferry_impl_digest_chunk(const char *chunk, size_t bytes,
                                                            size_t unit) {
    typedef uint64_t __attribute__((may_alias)) long_unit;
    typedef uint32_t __attribute__((may_alias)) short_unit;
    ferry_impl_digest sum = 0;
    if (bytes < FERRY_IMPL_CHUNK_UNITS * unit)
        for (size_t u = 0; u * unit < bytes; u++)
            sum ^= ferry_impl_digest_term(ferry_impl_digest_unit(chunk, bytes, unit, u), u);
    else if (unit == sizeof(long_unit))
        for (size_t u = 0; u < FERRY_IMPL_CHUNK_UNITS; u++)
            sum ^= ferry_impl_digest_term(((const long_unit *)chunk)[u], u);
    else
        for (size_t u = 0; u < FERRY_IMPL_CHUNK_UNITS; u++)
            sum ^= ferry_impl_digest_term(((const short_unit *)chunk)[u], u);
    return sum;
}

// Computes the digest of each chunk. `data` and `digests` are both in `space`.
FERRY_IMPL_API ferry_status ferry_impl_digest_array(ferry_space space, const char *data,
                                                    size_t bytes, size_t unit,
                                                    ferry_impl_digest *digests);

#endif
