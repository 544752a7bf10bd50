// The kernels' random stream, x' = 5^13 x mod 2^46. Any thread can start anywhere in it.
#ifndef NPB_RANDOM_H
#define NPB_RANDOM_H

#include <stdint.h>

#define NPB_SEED 314159265
#define NPB_MULTIPLIER 1220703125

typedef struct {
    uint64_t state; ///< Only the low 46 bits count, so products may wrap.
} npb_stream;

/// The stream from @p seed, after @p skipped numbers.
static inline npb_stream npb_stream_at(uint64_t seed, int64_t skipped) {
    for (uint64_t power = NPB_MULTIPLIER; skipped > 0; skipped /= 2, power *= power)
        if (skipped % 2) seed *= power;
    return (npb_stream){seed};
}

/// The next number, in (0, 1).
static inline double npb_draw(npb_stream *stream) {
    stream->state *= NPB_MULTIPLIER;
    return (double)(int64_t)(stream->state % (UINT64_C(1) << 46)) * 0x1p-46;
}

#endif
