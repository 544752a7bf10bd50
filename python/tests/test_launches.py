"""Loops, reducers, scans, teams and atomics."""

import math

import numpy as np
import pytest

import ferry

pytestmark = pytest.mark.usefixtures("either_mode")


def test_nested_ranges_and_locations():
    @ferry.kernel
    def cell(i, j):
        return i + j, (i - 3) * j

    reducers = ("sum", "max_loc")
    assert ferry.parallel_reduce((range(2, 4), range(3, 5)), cell, reducer=reducers) == (
        24,
        (0, (3, 3)),
    )
    total, (_, where) = ferry.parallel_reduce((range(100, 95), 5), cell, reducer=reducers)
    assert (total, where) == (0, None)


def test_every_reducer(put):
    @ferry.kernel
    def terms(i, x, y):
        n, v = x[i], y[i]
        return n, n, v, v, n, n, n > 0, n > 7, n, n, n, v

    names = "sum product min max min_loc max_loc logical_and logical_or"
    names += " bit_and bit_or bit_xor exact_sum"
    x, y = put([7, 3, 7, 3, 6], np.int16), put([1e100, 1.0, -1e100, 2.0, 0.5])
    results = ferry.parallel_reduce(5, terms, x, y, reducer=tuple(names.split()))
    assert results == (26, 2646, -1e100, 1e100, (3, 1), (7, 0), True, False, 2, 7, 6, 3.5)
    empty = ferry.parallel_reduce(0, terms, x, y, reducer=tuple(names.split()))
    assert empty[:4] + empty[6:] == (0, 1, math.inf, -math.inf, True, False, -1, 0, 0, 0.0)


def test_exact_sums_at_the_limits(put):
    @ferry.kernel
    def term(i, x):
        return x[i]

    x = put([1e308, 1e308, -1e308, math.inf, -math.inf])
    sums = [ferry.parallel_reduce(n, term, x, reducer="exact_sum") for n in (2, 3, 4, 5)]
    np.testing.assert_equal(sums, [math.inf, 1e308, math.inf, math.nan])


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_complex_sums_and_products(put, dtype):
    @ferry.kernel
    def terms(i, z, shift):
        return z[i] + shift, z[i]

    turns = np.resize(np.array([1j, -1, 1j, 1j, 1], dtype), 1001)
    turns[[3, 900]] = 1 + 2j, 0.5 - 1j
    results = ferry.parallel_reduce(1001, terms, put(turns), 2 - 1j, reducer=("sum", "product"))
    assert results == (turns.sum() + 1001 * (2 - 1j), turns.prod())


@ferry.kernel
def classify(i, x, counts, least):
    counts[x[i] % len(counts)] += 1
    least[x[i] % 2] = min(least[x[i] % 2], x[i])


@pytest.mark.parametrize("bins", [5, 300])
def test_array_reducers(put, bins):
    x = np.random.default_rng(3).integers(0, 999, 3000)
    counts, least = put(np.ones(bins)), put([-1] * 3, np.int32)
    reducers = ferry.ArrayReducer(counts), ferry.ArrayReducer(least, reducer="min")
    ferry.parallel_for(len(x), classify, put(x), *reducers)
    assert np.array_equal(counts.to_numpy(), np.bincount(x % bins, minlength=bins))
    assert least.to_numpy().tolist() == [x[x % 2 == 0].min(), x[x % 2 == 1].min(), 2**31 - 1]
    ferry.parallel_for(0, classify, put(x), *reducers)
    assert not counts.to_numpy().any()


def test_teams_reduce_an_array_beside_a_number(put):
    @ferry.kernel
    def columns(row, team, sums):
        for k in team.range(len(sums)):
            sums[k] += complex(row, k)
        return row

    sums = ferry.View(4, complex)
    assert ferry.parallel_teams(10, columns, ferry.ArrayReducer(sums), reducer="max") == 9
    assert sums.to_numpy().tolist() == [45 + 10j * k for k in range(4)]


@pytest.mark.parametrize("inclusive", [True, False])
def test_scan(put, inclusive):
    @ferry.kernel
    def odd(i, x):
        return x[i] % 2

    x, out = np.random.default_rng(1).integers(-9, 9, 5000), ferry.View(5000, np.int32)
    assert ferry.parallel_scan(5000, odd, put(x), out=out, inclusive=inclusive) == sum(x % 2)
    assert np.array_equal(out.to_numpy(), np.cumsum(x % 2) - (0 if inclusive else x % 2))


@ferry.kernel
def normalise(row, team, out, a, tile, far):
    n = a.shape[1]
    for k in team.range(n):
        tile[k] = a[row, k]
        far[k, 0] = k
    team.barrier()
    total = team.reduce(tile[k] for k in range(n))
    peak = team.reduce((tile[k] for k in range(n) if k % 2), reducer="max")
    first = team.broadcast(team.rank + row, 0)
    for k in team.range(0, n):
        out[row, k] = tile[n - 1 - k] / total + peak + first + far[n - 1 - k, 0]
    return total


def test_teams_and_scratch(put):
    a, out = np.random.default_rng(2).random((6, 100)), ferry.View((6, 100))
    arguments = out, put(a), ferry.Scratch(100), ferry.Scratch((100, 2), np.int32, large=True)
    total = ferry.parallel_teams(6, normalise, *arguments, team_size=64, reducer="sum")
    shifts = (a[:, 1::2].max(1) + np.arange(6))[:, None] + np.arange(100)[::-1]
    np.testing.assert_allclose(out.to_numpy(), a[:, ::-1] / a.sum(1)[:, None] + shifts)
    assert total == pytest.approx(a.sum())


def test_teams_scan_and_locate(put):
    @ferry.kernel
    def survey(row, team, x, sums, peaks):
        begin, end = 100 * row, 100 * row + 100
        team.scan((x[k] for k in range(begin, end)), out=peaks, reducer="max")
        total = team.scan((x[k] for k in range(begin, end) if x[k] > 0), out=sums, inclusive=False)
        _, where = team.reduce((x[k] for k in range(begin, end)), reducer="min_loc")
        exact = team.reduce((1e100 * (k - 1) + k % 2 for k in range(3)), reducer="exact_sum")
        return total, where, exact

    x = np.random.default_rng(4).integers(-50, 50, (3, 100))
    sums, peaks, kept = put([0] * 300), put([0] * 300), np.maximum(x, 0)
    results = ferry.parallel_teams(3, survey, put(x.ravel()), sums, peaks, reducer=("sum",) * 3)
    assert results == (kept.sum(), x.argmin(1).sum() + 300, 3)
    assert np.array_equal(peaks.to_numpy(), np.maximum.accumulate(x, 1).ravel())
    assert np.array_equal(sums.to_numpy(), ((kept.cumsum(1) - kept) * (x > 0)).ravel())


def test_an_exclusive_scan_of_integers_starts_from_their_limit(put):
    @ferry.kernel
    def down(i):
        return 5 - i

    out = put([0] * 3)
    assert ferry.parallel_scan(3, down, out=out, inclusive=False, reducer="min") == 3
    assert out.to_numpy().tolist() == [2**63 - 1, 5, 4]


def test_atomics(put):
    @ferry.kernel
    def tally(i, n, x, seen):
        seen[ferry.atomic_add(n, 0, 1)] = True
        ferry.atomic_sub(x, (0, 1), 0.5)
        ferry.atomic_min(n, 1, -i)
        ferry.atomic_max(x, (0, 0), i)
        ferry.atomic_and(n, 2, ~(i % 4))
        ferry.atomic_or(n, 3, i)
        ferry.atomic_xor(n, 4, i + 1)
        return ferry.atomic_exchange(n, 5, 0) + (ferry.atomic_compare_exchange(n, 6, 0, 9) == 0)

    n, x, seen = put([0, 0, 15, 0, 0, 10, 0], np.int32), ferry.View((1, 2)), ferry.View(1000, bool)
    assert ferry.parallel_reduce(1000, tally, n, x, seen) == 11
    assert n.to_numpy().tolist() == [1000, -999, 12, 1023, 1000, 0, 9]
    assert x.to_numpy().tolist() == [[999, -500]]
    assert seen.to_numpy().all()
