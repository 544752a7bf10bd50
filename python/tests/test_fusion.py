"""Fusion merges what it safely can, and changes no result."""

import contextlib
import random

import numpy as np
import pytest

import ferry

N = 64


@ferry.kernel
def mix(a, b):
    return (3 * a + b) % 1009


@ferry.kernel
def bump(x, k, value):
    x[k] = mix(x[k], value)


@ferry.kernel
def combine(i, y, x):
    bump(y, i, x[i])


@ferry.kernel
def shifted(i, y, x):
    i = (i + 1) % N
    y[i] = mix(y[i], x[(i + 1) % N])


@ferry.kernel
def weighted(i, x):
    return x[i] * i


def run(program, fused):
    """Runs (count, kernel, *arrays) steps, and returns the sums and the number of loops."""
    sums = []
    with ferry.record_sources() as loops, ferry.fuse() if fused else contextlib.nullcontext():
        for count, kernel, *arrays in program:
            if kernel is weighted:
                sums.append(ferry.parallel_reduce(count, kernel, *arrays))
            else:
                ferry.parallel_for(count, kernel, *arrays)
    return sums, len(loops)


def test_a_chain_and_its_reduction_are_one_loop(put):
    a, b = put(np.arange(N)), put(np.ones(N, int))
    sums, loops = run([(N, combine, a, b), (N, combine, b, a), (N, weighted, b)], fused=True)
    assert (sums, loops) == ([sum(mix(1, mix(i, 1)) * i for i in range(N))], 1)


def test_unsafe_neighbours_stay_apart():
    a, b, c = np.zeros((3, N + 1), int)
    repeated = np.lib.stride_tricks.as_strided(a, (N,), (0,))
    for second in [
        (N, shifted, c, a),
        (N, combine, c, a[1:]),
        (N, combine, c, a[::-1]),
        (N, combine, b[1:], c),
        (N - 1, combine, c, a),
        (N, weighted, a[1:]),
    ]:
        assert run([(N, combine, a, b), second], fused=True)[1] == 2
    assert run([(N, combine, repeated, b), (N, combine, c, repeated)], fused=True)[1] == 2


def test_nested_ranges_need_every_index_on_the_same_axis():
    @ferry.kernel
    def straight(i, j, y, x):
        y[i, j] = x[i, j] + 1

    @ferry.kernel
    def crossed(i, j, y, x):
        y[i, j] = x[j, i]

    a, b, c = np.arange(27).reshape(3, 3, 3)
    assert run([((3, 3), straight, b, a), ((3, 3), crossed, c, b)], fused=True)[1] == 2
    assert np.array_equal(c, a.T + 1)


def test_held_launches_run_before_a_copy_and_after_an_exception(put):
    a, b = put(np.zeros(N, int)), put(np.ones(N, int))
    with pytest.raises(KeyError), ferry.fuse():
        ferry.parallel_for(N, combine, a, b)
        assert (a.to_numpy() == 1).all()
        ferry.parallel_for(N, combine, a, b)
        raise KeyError
    assert (a.to_numpy() == 4).all()


def random_program(seed, memory):
    """Each step's two arrays come from different rows, so that no single launch races."""
    rng = random.Random(seed)
    windows = [slice(0, N)] * 5 + [slice(1, N + 1), slice(N, 0, -1)]
    program = []
    for _ in range(8):
        y, x = (memory[row, rng.choice(windows)] for row in rng.sample(range(3), 2))
        kernel = rng.choice([combine, combine, combine, shifted, weighted])
        count = rng.choice([N] * 7 + [N - 1])
        program.append((count, kernel, x) if kernel is weighted else (count, kernel, y, x))
    return program


@pytest.mark.skipif(ferry.default_space() != "host", reason="runs on NumPy's arrays")
def test_random_programs_agree_with_unfused_runs():
    saved = 0
    for seed in range(12):
        plain, fused = (np.random.default_rng(seed).integers(0, 999, (3, N + 1)) for _ in range(2))
        expected, all_loops = run(random_program(seed, plain), fused=False)
        sums, loops = run(random_program(seed, fused), fused=True)
        assert sums == expected and np.array_equal(plain, fused), f"seed {seed}"
        saved += all_loops - loops
    assert saved >= 12
