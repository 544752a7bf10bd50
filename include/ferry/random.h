/** @file
 *  Counter-based random numbers, with the same bits on every space. All of these work in kernels.
 *
 *  A seed has 2^64 independent streams, each of 2^64 draws of 64 bits. Starting a stream costs
 *  nothing, so give each index of a loop its own. The generator is Philox4x32-10, which is not
 *  meant for cryptography. */
#ifndef FERRY_IMPL_PUBLIC_RANDOM_H
#define FERRY_IMPL_PUBLIC_RANDOM_H

#ifdef __cplusplus
#pragma GCC system_header // C++ compilers warn about the idioms of C.
#endif

#include <ferry/impl/random.h>

/** A generator: a position in a stream. A copy repeats the same numbers. Its members are
 *  private. */
typedef struct {
    /** @cond */
    uint64_t ferry_impl_seed, ferry_impl_stream, ferry_impl_position;
    uint64_t ferry_impl_spare; // The draw at an odd position.
    /** @endcond */
} ferry_random;

/** A generator at the start of stream number @p stream of @p seed. */
FERRY_IMPL_INLINE ferry_random ferry_random_stream(uint64_t seed, uint64_t stream) {
    return (ferry_random){seed, stream, 0, 0};
}

/** 64 random bits, which are one draw. Draws 2n and 2n + 1 are Philox's output, low words first,
 *  for the key `seed` and the counter `n + 2^64 stream`. */
FERRY_IMPL_INLINE uint64_t ferry_random_bits(ferry_random *generator) {
    const uint64_t position = generator->ferry_impl_position++;
    if (position % 2 == 1) return generator->ferry_impl_spare;
    const ferry_impl_philox_block block =
        ferry_impl_philox((ferry_impl_philox_block){position / 2, generator->ferry_impl_stream},
                          generator->ferry_impl_seed);
    generator->ferry_impl_spare = block.high;
    return block.low;
}

/** Skips ahead by @p draws draws, in constant time. */
FERRY_IMPL_INLINE void ferry_random_skip(ferry_random *generator, uint64_t draws) {
    generator->ferry_impl_position += draws;
    if (generator->ferry_impl_position % 2 == 0) return;
    generator->ferry_impl_position--;
    ferry_random_bits(generator);
}

/** A multiple of 2^-53 in [0, 1), from one draw. */
FERRY_IMPL_INLINE double ferry_random_uniform(ferry_random *generator) {
    return (double)(int64_t)(ferry_random_bits(generator) >> 11) * 0x1p-53;
}

/** An integer below @p bound, without bias; a bound of 0 gives 0. It takes one draw, and another
 *  with a probability below `bound / 2^64`. */
FERRY_IMPL_INLINE uint64_t ferry_random_below(ferry_random *generator, uint64_t bound) {
    for (;;) {
        // Lemire's method: refuse the few draws that would make some results more likely.
        const uint64_t bits = ferry_random_bits(generator), low = bits * bound;
        if (low >= bound || low >= (0 - bound) % bound) return ferry_impl_high_product(bits, bound);
    }
}

/** A normal deviate of mean 0 and variance 1, from two draws. */
FERRY_IMPL_INLINE double ferry_random_normal(ferry_random *generator) {
    const uint64_t radial = ferry_random_bits(generator);
    return ferry_impl_normal_of(radial, ferry_random_bits(generator));
}

#endif
