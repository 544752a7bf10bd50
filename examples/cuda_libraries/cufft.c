// A spectral derivative, as docs/async.md describes: cuFFT transforms, and Ferry's loops do the
// rest.
#include <complex.h>
#include <cufft.h>
#include <math.h>

#include "../check.h"
#include "gpu.h"

enum { N = 4096, MODES = N / 2 + 1 };

static void check_cufft(cufftResult result) {
    if (result == CUFFT_SUCCESS) return;
    fprintf(stderr, "cuFFT failed with status %d\n", result);
    exit(EXIT_FAILURE);
}

int main(void) {
    const ferry_space space = start_on_nvidia();
    FERRY_VIEW(double, 1) u;
    FERRY_VIEW(double _Complex, 1) modes;
    check(FERRY_VIEW_CREATE(&u, space, "u", N));
    check(FERRY_VIEW_CREATE(&modes, space, "modes", MODES));
    cufftHandle forward, backward;
    check_cufft(cufftPlan1d(&forward, N, CUFFT_D2Z, 1));
    check_cufft(cufftPlan1d(&backward, N, CUFFT_Z2D, 1));

    const double spacing = 2 * acos(-1) / N;
    double error = 1;
    FERRY_ASYNC(space) {
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(i, 0, N)) {
            FERRY_AT(u, i) = sin(3 * spacing * (double)i);
        }
        check_cufft(cufftExecD2Z(forward, u.data, (cufftDoubleComplex *)modes.data));
        FERRY_PARALLEL_FOR(space, FERRY_RANGE(k, 0, MODES)) {
            FERRY_AT(modes, k) *= I * (double)k / N;
        }
        check_cufft(cufftExecZ2D(backward, (cufftDoubleComplex *)modes.data, u.data));
        FERRY_PARALLEL_REDUCE(space, FERRY_RANGE(i, 0, N), FERRY_MAX(error)) {
            error = fmax(error, fabs(FERRY_AT(u, i) - 3 * cos(3 * spacing * (double)i)));
        }
    }
    EXPECT(error < 1e-10);
    printf("differentiated on %s, to within %.1e\n", ferry_space_name(space), error);

    cufftDestroy(forward);
    cufftDestroy(backward);
    check(FERRY_VIEW_DESTROY(&u));
    check(FERRY_VIEW_DESTROY(&modes));
    check(ferry_finalize());
}
