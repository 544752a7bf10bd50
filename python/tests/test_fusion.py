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


def test_an_array_reduction_closes_a_chain_unless_it_overwrites_it(put):
    @ferry.kernel
    def parities(i, counts, x):
        counts[x[i] % 2] += 1

    a, b, counts = put(np.arange(N)), put(np.ones(N, int)), put([0, 0])
    for out, loops in [(counts, 1), (b, 2)]:
        program = [(N, combine, a, b), (N, parities, ferry.ArrayReducer(out), a)]
        assert run(program, fused=True)[1] == loops
        assert out.to_numpy()[:2].tolist() == np.bincount(a.to_numpy() % 2).tolist()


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


def test_a_merged_launch_still_sees_its_own_arrays_overlap():
    @ferry.kernel
    def through(i, a, b, c):
        a[i] = 1
        b[i, 0] = 2
        c[i] = a[i]

    a, c, d, e = np.zeros((4, N), int)
    assert run([(N, combine, d, e), (N, through, a, a[:, None], c)], fused=True)[1] == 1
    assert (c == 2).all()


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


def test_random_programs_agree_with_unfused_runs():
    if ferry.default_space() == "emulated":
        pytest.skip("no library slices arrays in this space")
    xp = np if ferry.default_space() in ("host", "serial") else pytest.importorskip("cupy")
    saved = 0
    for seed in range(12):
        start = np.random.default_rng(seed).integers(0, 999, (3, N + 1))
        plain, fused = xp.array(start), xp.array(start)
        expected, all_loops = run(random_program(seed, plain), fused=False)
        sums, loops = run(random_program(seed, fused), fused=True)
        assert sums == expected and plain.tolist() == fused.tolist(), f"seed {seed}"
        saved += all_loops - loops
    assert saved >= 12
