// The kernels of main.f90.
#include <ferry.h>

typedef FERRY_VIEW(double, 2) grid;

// The last range varies fastest, so it takes Fortran's first index.
static void sweep(ferry_space space, grid next, grid u) {
    FERRY_PARALLEL_FOR(space, FERRY_RANGE(j, FERRY_BEGIN(u, 1) + 1, FERRY_END(u, 1) - 1),
                       FERRY_RANGE(i, FERRY_BEGIN(u, 0) + 1, FERRY_END(u, 0) - 1)) {
        FERRY_AT(next, i, j) = 0.25 * (FERRY_AT(u, i - 1, j) + FERRY_AT(u, i + 1, j) +
                                       FERRY_AT(u, i, j - 1) + FERRY_AT(u, i, j + 1));
    }
}

ferry_status relax(ferry_space space, const ferry_array *array, int sweeps) {
    grid on_host, u[2] = {0};
    ferry_status status = FERRY_VIEW_FROM_FORTRAN(&on_host, array);
    for (int n = 0; n < 2 && status == FERRY_OK; n++) {
        status = FERRY_VIEW_CREATE_LIKE(&u[n], space, "u", on_host);
        if (status == FERRY_OK) status = FERRY_COPY(u[n], on_host);
    }
    if (status == FERRY_OK) {
        for (int n = 0; n < sweeps; n++) sweep(space, u[(n + 1) % 2], u[n % 2]);
        status = FERRY_COPY(on_host, u[sweeps % 2]);
    }
    FERRY_VIEW_DESTROY(&u[0]);
    FERRY_VIEW_DESTROY(&u[1]);
    return status;
}
