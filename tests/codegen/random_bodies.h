// What the bodies that generate.py writes have in common.
#ifndef FERRY_TESTS_RANDOM_BODIES_H
#define FERRY_TESTS_RANDOM_BODIES_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef int8_t i8;
typedef uint8_t u8;
typedef int16_t i16;
typedef uint16_t u16;
typedef int32_t i32;
typedef uint32_t u32;
typedef int64_t i64;
typedef uint64_t u64;
__extension__ typedef __int128 i128;
__extension__ typedef unsigned __int128 u128;
typedef float f32;
typedef double f64;

enum { LANES = 4 };

// A body reads one of these, and writes another. It has no padding.
typedef struct {
    _Alignas(16) f64 f64[LANES];
    i64 i64[LANES];
    u64 u64[LANES];
    f32 f32[LANES];
    i32 i32[LANES];
    u32 u32[LANES];
    i16 i16[LANES];
    u16 u16[LANES];
    i8 i8[LANES];
    u8 u8[LANES];
    u64 digest; // Of the body's variables at its end.
} row;

// A NaN's sign and payload may differ between spaces.
static inline u64 bits_of(f64 value) {
    const union {
        f64 value;
        u64 bits;
    } both = {value};
    return isnan(value) ? 1 : both.bits;
}

// Runs a body as the host compiles it without optimisation.
void run_reference(int body, const row *in, row *out);

#endif
