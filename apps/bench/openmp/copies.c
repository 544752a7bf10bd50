#include "bench/copies.h"

#include <string.h>

enum { TILE = 32 };

void openmp_copy_rows(void *arrays) {
    const copy_arrays a = *(copy_arrays *)arrays;
#pragma omp parallel for
    for (int64_t row = 0; row < a.n; row++)
        memcpy(a.to + row * a.n, a.from + row * a.pitch, (size_t)a.n * sizeof(double));
}

void openmp_fill(void *arrays) {
    const copy_arrays a = *(copy_arrays *)arrays;
#pragma omp parallel for simd
    for (int64_t i = 0; i < a.n * a.n; i++) a.to[i] = COPY_FILL_VALUE;
}

// The edge is a multiple of the tile.
void openmp_transpose(void *arrays) {
    const copy_arrays a = *(copy_arrays *)arrays;
#pragma omp parallel for
    for (int64_t top = 0; top < a.n; top += TILE)
        for (int64_t left = 0; left < a.n; left += TILE)
            for (int64_t i = top; i < top + TILE; i++)
                for (int64_t j = left; j < left + TILE; j++)
                    a.to[i * a.n + j] = a.from[j * a.n + i];
}

void openmp_narrow(void *arrays) {
    const copy_arrays a = *(copy_arrays *)arrays;
#pragma omp parallel for simd
    for (int64_t i = 0; i < a.n * a.n; i++) a.narrow[i] = (float)a.from[i];
}
