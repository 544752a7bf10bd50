"""Measures memory bandwidth with the stream kernels, one by one and fused."""

from collections.abc import Callable

import numpy as np
from common import best_seconds, parse_options, report, upload

import ferry

SCALAR = 0.4


@ferry.kernel
def copy(i, c, a):
    c[i] = a[i]


@ferry.kernel
def scale(i, b, c):
    b[i] = SCALAR * c[i]


@ferry.kernel
def add(i, c, a, b):
    c[i] = a[i] + b[i]


@ferry.kernel
def triad(i, a, b, c):
    a[i] = b[i] + SCALAR * c[i]


@ferry.kernel
def product(i, a, b):
    return a[i] * b[i]


def main() -> None:
    options = parse_options(__doc__, 2**24, "elements in each array")
    n, space = options.size, options.space
    start = np.linspace(1, 2, n)
    a, b, c = (upload(start, space) for _ in range(3))
    steps = [(copy, c, a), (scale, b, c), (add, c, a, b), (triad, a, b, c)]

    def cycle() -> float:
        for step in steps:
            ferry.parallel_for(n, *step, space=space)
        return ferry.parallel_reduce(n, product, a, b, space=space)

    def fused_cycle() -> float:
        with ferry.fuse():
            return cycle()

    def is_right(run: Callable[[], float]) -> bool:
        ferry.copy(a, start)
        dot = run()
        expected = SCALAR * (2 + SCALAR) * start
        return np.allclose(a.to_numpy(), expected) and np.isclose(dot, SCALAR * expected @ start)

    figures = {}
    for kernel, *arrays in steps:
        seconds = best_seconds(
            lambda k=kernel, x=arrays: ferry.parallel_for(n, k, *x, space=space), options.repeats
        )
        figures[f"{kernel.__name__} GB/s"] = 8e-9 * n * len(arrays) / seconds
    figures["cycle ms"] = 1e3 * best_seconds(cycle, options.repeats)
    figures["fused cycle ms"] = 1e3 * best_seconds(fused_cycle, options.repeats)
    report(options, figures, is_right(cycle) and is_right(fused_cycle))


if __name__ == "__main__":
    main()
