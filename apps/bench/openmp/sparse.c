#include "bench/app_baselines.h"

void openmp_csr_product(void *arrays) {
    const csr_arrays a = *(const csr_arrays *)arrays;
#pragma omp parallel for firstprivate(a)
    for (int64_t row = 0; row < a.rows; row++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int32_t k = a.start[row]; k < a.start[row + 1]; k++)
            sum += a.value[k] * a.x[a.column[k]];
        a.y[row] = sum;
    }
}
