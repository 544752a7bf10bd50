"""The benchmark's kernels as Numba's parallel loops."""

from numba import njit, prange


@njit(parallel=True)
def axpy(a, x, y):
    for i in prange(len(x)):
        y[i] += a * x[i]


@njit(parallel=True)
def dot(x, y):
    total = 0.0
    for i in prange(len(x)):
        total += x[i] * y[i]
    return total


@njit(parallel=True)
def stencil(u, v):
    n = len(u)
    for i in prange(1, n - 1):
        for j in range(1, n - 1):
            for k in range(1, n - 1):
                across = u[i - 1, j, k] + u[i + 1, j, k]
                down = u[i, j - 1, k] + u[i, j + 1, k]
                along = u[i, j, k - 1] + u[i, j, k + 1]
                v[i, j, k] = 0.4 * u[i, j, k] + 0.1 * (across + down + along)
