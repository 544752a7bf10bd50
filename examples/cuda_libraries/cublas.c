// Ferry's loops before and after a product of matrices by cuBLAS, as docs/async.md describes. Both
// use CUDA's default stream, so neither needs to wait for the other.
#include <cublas_v2.h>

#include "../check.h"
#include "gpu.h"

enum { N = 1024 };

int main(void) {
    const ferry_space space = start_on_nvidia();
    FERRY_VIEW(double, 2) a, b, c;
    check(FERRY_VIEW_CREATE(&a, space, "a", N, N, FERRY_COLUMN_MAJOR));
    check(FERRY_VIEW_CREATE_LIKE(&b, space, "b", a));
    check(FERRY_VIEW_CREATE_LIKE(&c, space, "c", a));
    cublasHandle_t blas;
    EXPECT(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS);

    const double one = 1, zero = 0;
    int64_t wrong = -1;
    FERRY_ASYNC(space) {
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(j, 0, N), FERRY_RANGE(i, 0, N)) {
            FERRY_AT(a, i, j) = (double)i;
            FERRY_AT(b, i, j) = (double)j;
        }
        EXPECT(cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, a.data, N, b.data, N,
                           &zero, c.data, N) == CUBLAS_STATUS_SUCCESS);
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(j, 0, N), FERRY_RANGE(i, 0, N), FERRY_SUM(wrong)) {
            wrong += FERRY_AT(c, i, j) != (double)(N * i * j);
        }
    }
    EXPECT(wrong == 0);
    printf("multiplied on %s\n", ferry_space_name(space));

    cublasDestroy(blas);
    check(FERRY_VIEW_DESTROY(&a));
    check(FERRY_VIEW_DESTROY(&b));
    check(FERRY_VIEW_DESTROY(&c));
    check(ferry_finalize());
}
