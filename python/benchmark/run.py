"""Times Python kernels against the same kernels in C, Numba and CuPy, and times fusion."""

import argparse
import ctypes
import importlib
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import ferry
from ferry import _native
from ferry._arrays import take_array

BASELINES = Path(__file__).with_name("baselines.c").read_text()
BURSTS = 7
WARM_UP_SECONDS = 0.05
CHAIN_STEPS = 300
RAW_KERNELS = """
#define EACH(i) long i = blockIdx.x * (long)blockDim.x + threadIdx.x; if (i < n)
extern "C" {
__global__ void axpy(long n, double a, const double *x, double *y) { EACH(i) y[i] += a * x[i]; }
__global__ void scale(long n, double a, double *y) { EACH(i) y[i] *= a; }
__global__ void multiply(long n, const double *x, double *y) { EACH(i) y[i] *= x[i]; }
}
"""


@ferry.kernel
def axpy(i, a, x, y):
    y[i] += a * x[i]


@ferry.kernel
def product(i, x, y):
    return x[i] * y[i]


@ferry.kernel
def stencil(i, j, k, u, v):
    across = u[i - 1, j, k] + u[i + 1, j, k]
    down = u[i, j - 1, k] + u[i, j + 1, k]
    along = u[i, j, k - 1] + u[i, j, k + 1]
    v[i, j, k] = 0.4 * u[i, j, k] + 0.1 * (across + down + along)


@ferry.kernel
def scale(i, a, y):
    y[i] *= a


@ferry.kernel
def multiply(i, x, y):
    y[i] *= x[i]


@ferry.kernel
def clamp(i, limit, y):
    y[i] = min(y[i], limit)


@ferry.kernel
def ramp(i, y):
    y[i] = i % 97 / 97


def check_agreement(calls: list[Callable[[], object]], x: Any, y: Any) -> None:
    """Exits unless each call returns the same, and leaves the same in y."""
    outcomes = []
    for call in calls:
        ferry.parallel_for(len(y), ramp, y)
        outcomes.append(call() or ferry.parallel_reduce(len(y), product, x, y))
    if not np.allclose(outcomes, outcomes[0], rtol=1e-9):
        raise SystemExit(f"the results disagree: {outcomes}")


def finished(call: Callable[[], object], array: Any) -> Callable[[], object]:
    """The call, followed on a GPU by a wait for its work."""
    space = take_array(array).space
    return call if space.is_host else lambda: call() or space.fence()


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def median_seconds(calls: list[Callable[[], object]], repeats: int) -> list[float]:
    """Times the calls in turn, so that a drifting machine treats them alike."""
    warm = time.perf_counter() + WARM_UP_SECONDS
    while time.perf_counter() < warm:
        for call in calls:
            call()
    turns = [list(map(seconds_of, calls)) for _ in range(repeats)]
    return [statistics.median(own) for own in zip(*turns, strict=True)]


def speed_against_numba(
    ours: Callable[[], object], numba: Callable[[], object], repeats: int
) -> float:
    """Each has threads of its own, which must fall asleep before the other is timed."""

    def burst(call: Callable[[], object]) -> float:
        time.sleep(0.25)
        return median_seconds([call], repeats // 4 + 1)[0]

    return statistics.median(burst(numba) / burst(ours) for _ in range(BURSTS))


def in_c(name: str, n: int, *arguments: Any) -> Callable[[], object]:
    """A call of a function of baselines.c, with nothing left to convert."""
    space = take_array(arguments[-1]).space
    values = [ctypes.c_void_p(space.handle), ctypes.c_int64(n)]
    for x in arguments:
        is_number = isinstance(x, float)
        values.append(ctypes.c_double(x) if is_number else ctypes.c_void_p(take_array(x).layout[0]))
    function = ctypes.CFUNCTYPE(ctypes.c_double if name == "dot" else None, *map(type, values))
    address = _native.load_entry(BASELINES, name, space.handle, space.is_host)
    return partial(function(address), *values)


def compare_kernels(x: Any, y: Any, edge: int, numba: ModuleType | None, repeats: int) -> None:
    n, u, v = len(x), x.reshape(edge, edge, edge), y.reshape(edge, edge, edge)
    inside = (range(1, edge - 1),) * 3
    cases = [
        ("axpy", n, partial(ferry.parallel_for, n, axpy), (0.5, x, y)),
        ("dot", n, partial(ferry.parallel_reduce, n, product), (x, y)),
        ("stencil", edge, partial(ferry.parallel_for, inside, stencil), (u, v)),
    ]
    for name, size, launch, arguments in cases:
        calls = [finished(partial(launch, *arguments), x), in_c(name, size, *arguments)]
        rivals = [partial(getattr(numba, name), *arguments)] if numba else []
        check_agreement(calls + rivals, x, y)
        ours, c = median_seconds(calls, repeats)
        line = f"{name:10} {1e3 * ours:8.3f} ms: {c / ours:.3f} of C's speed"
        for rival in rivals:
            line += f", {speed_against_numba(calls[0], rival, repeats):.3f} of Numba's"
        print(line)


def compare_fusion(x: Any, y: Any, repeats: int) -> None:
    def chain() -> None:
        for step in [(axpy, 0.5, x), (scale, 0.9), (multiply, x), (axpy, -0.1, x), (clamp, 3.0)]:
            ferry.parallel_for(len(y), *step, y)

    calls = [finished(chain, x), finished(ferry.fuse()(chain), x)]
    check_agreement(calls, x, y)
    apart, fused = median_seconds(calls, repeats // 4 + 1)
    print(f"five fused {1e3 * fused:8.3f} ms: {apart / fused:.2f} times as fast as unfused")


def compare_calls(x: Any, y: Any) -> None:
    calls = [
        finished(partial(ferry.parallel_for, 1, axpy, 0.5, x, y), x),
        in_c("axpy", 1, 0.5, x, y),
    ]
    ours, c = median_seconds(calls, 2000)
    print(f"warm call  {1e6 * ours:8.1f} us: {1e6 * (ours - c):.1f} us more than C")


def compare_chains(cupy: ModuleType, x: Any, y: Any, repeats: int) -> None:
    """Small kernels one after another, with one wait at the end."""
    n, stream = len(x), cupy.cuda.get_current_stream()
    grid, block = ((n + 255) // 256,), (256,)
    raw_axpy, raw_scale, raw_multiply = (
        cupy.RawKernel(RAW_KERNELS, name) for name in ("axpy", "scale", "multiply")
    )

    def ours() -> None:
        for _ in range(CHAIN_STEPS):
            ferry.parallel_for(n, axpy, 0.5, x, y)
            ferry.parallel_for(n, scale, 0.9, y)
            ferry.parallel_for(n, multiply, x, y)
        stream.synchronize()

    def raw() -> None:
        for _ in range(CHAIN_STEPS):
            raw_axpy(grid, block, (n, 0.5, x, y))
            raw_scale(grid, block, (n, 0.9, y))
            raw_multiply(grid, block, (n, x, y))
        stream.synchronize()

    check_agreement([ours, raw], x, y)
    own, cupys = (s / (3 * CHAIN_STEPS) for s in median_seconds([ours, raw], repeats))
    print(
        f"chain of {n} elements, on {'a' if stream.ptr else 'the default'} stream: "
        f"{1e6 * own:.2f} us a launch, {cupys / own:.2f} of RawKernel's speed"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arrays", choices=["numpy", "cupy", "torch"], default="numpy")
    parser.add_argument("--edge", type=int, default=256, help="arrays have edge^3 elements")
    parser.add_argument("--repeats", type=int, default=60)
    parser.add_argument("--numba", action="store_true", help="also compare with Numba")
    options = parser.parse_args()
    for architecture in os.environ.get("FERRY_PYTHON_COMPILE_FOR", "").split():
        _native.precompile(BASELINES, architecture)

    library = importlib.import_module(options.arrays)
    where = {"device": "cuda"} if options.arrays == "torch" else {}
    x, y = (library.ones(options.edge**3, dtype=library.float64, **where) for _ in range(2))
    print(f"{options.arrays} arrays in '{take_array(x).space.name}'")
    start = time.perf_counter()
    ferry.parallel_for(1, axpy, 0.5, x, y)
    print(f"first call {time.perf_counter() - start:8.3f} s, with or without a compilation")
    numba = importlib.import_module("numba_baselines") if options.numba else None
    ferry.parallel_for(len(x), ramp, x)
    compare_calls(x, y)
    if options.arrays == "cupy":
        for stream in (library.cuda.Stream.null, library.cuda.Stream()):
            for n in (1000, 100000):
                with stream:
                    compare_chains(library, x[:n], y[:n], options.repeats)
    compare_fusion(x, y, options.repeats)
    compare_kernels(x, y, options.edge, numba, options.repeats)


if __name__ == "__main__":
    main()
