"""The code of docs/python.md, with checks."""

import numpy as np

import ferry


@ferry.kernel
def axpy(i, a, x, y):
    y[i] += a * x[i]


@ferry.kernel
def product(i, x, y):
    return x[i] * y[i]


x, y = np.ones(1000), np.ones(1000)  # or CuPy's arrays, or PyTorch's
ferry.parallel_for(len(x), axpy, 2.0, x, y)
assert ferry.parallel_reduce(len(x), product, x, y) == 3000


@ferry.kernel
def add_powers(i, x, moments):
    for k in range(len(moments)):
        moments[k] += x[i] ** k


moments = np.empty(3)
ferry.parallel_for(len(y), add_powers, y, ferry.ArrayReducer(moments))
assert moments.tolist() == [1000, 3000, 9000]


@ferry.kernel
def normalise(row, team, a, tile):
    for k in team.range(a.shape[1]):
        tile[k] = a[row, k]
    team.barrier()
    total = team.reduce(tile[k] for k in range(a.shape[1]))
    for k in team.range(a.shape[1]):
        a[row, k] = tile[k] / total


a = np.ones((100, 64))
ferry.parallel_teams(len(a), normalise, a, ferry.Scratch(64))
assert (a == 1 / 64).all()

with ferry.fuse():
    ferry.parallel_for(len(x), axpy, 2.0, x, y)
    ferry.parallel_for(len(x), axpy, 0.5, y, x)
    dot = ferry.parallel_reduce(len(x), product, x, y)
assert dot == 1000 * 3.5 * 5
