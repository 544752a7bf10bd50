"""A launch that is repeated skips its checks, and must not take another launch's code."""

import sys

import numpy as np
import pytest

import ferry


@ferry.kernel
def scaled(i, a, x):
    return a * x[i]


def test_each_kind_of_argument_gets_its_own_code():
    x = np.arange(6)
    view = ferry.View(3, np.int32, space="host")
    ferry.copy(view, x[3:])
    cases = [
        (2, x, 6),
        (2**63, x, 2**63),
        (0.5, x, 1.5),
        (np.float32(0.1), x, float(np.float32(0.1) * 3)),
        (2, x[::2], 12),
        (2, x.astype(np.int32), 6),
        (2, view, 24),
    ]
    for a, array, expected in cases * 3:
        result = ferry.parallel_reduce(3, scaled, a, array)
        assert (result, type(result)) == (expected, type(expected))


def test_results_and_failures_are_the_same_each_time(put):
    x = put([4, 9, 1])
    for n in (3, 1, 2):
        assert ferry.parallel_reduce(n, scaled, 1, x, reducer="min_loc") == (
            (1, 2) if n == 3 else (4, 0)
        )
        with pytest.raises(ValueError, match="2.63"):
            ferry.parallel_reduce(range(-(2**63), 2**63 - 1), scaled, 1, x, reducer="min_loc")


def test_switches_apply_to_a_kernel_that_has_run():
    x = np.arange(3)
    assert ferry.parallel_reduce(3, scaled, 2, x) == 6
    with ferry.record_sources() as sources:
        ferry.parallel_reduce(3, scaled, 2, x)
    assert len(sources) == 1
    with ferry.debug(), pytest.raises(IndexError):
        ferry.parallel_reduce(4, scaled, 2, x)
    with pytest.raises(ferry.SpaceError):
        ferry.parallel_reduce(3, scaled, 2, x, space="nvidia:99")


def test_arrays_are_let_go():
    x = np.arange(3)
    references = sys.getrefcount(x)
    for _ in range(3):
        ferry.parallel_reduce(3, scaled, 2, x)
        with pytest.raises(ValueError, match="axes"):
            ferry.parallel_reduce(3, scaled, x, np.zeros(()))
    assert sys.getrefcount(x) == references
