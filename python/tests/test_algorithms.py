"""Each ready-made pattern reaches its macro with its arguments in order."""

import numpy as np
import pytest

import ferry

VALUES = [3, 3, 0, 2, 2, 1]
FLAGS = [0, 1, 0, 1, 0, 1]

# The function, its inputs, its options, what its outputs become, and what it returns.
CASES = [
    (ferry.bin_sort, [VALUES], {}, [[2, 5, 3, 4, 0, 1], [0, 1, 2, 4, 6]], None),
    (ferry.scan, [VALUES], {"inclusive": False}, [[0, 3, 6, 6, 8, 10]], None),
    (ferry.reduce_by_key, [VALUES, FLAGS], {"reducer": "max"}, [[3, 0, 2, 1], [1, 0, 1, 1]], 4),
    (ferry.select, [VALUES, FLAGS], {}, [[3, 2, 1]], 3),
    (ferry.partition, [VALUES, FLAGS], {}, [[3, 2, 1, 3, 0, 2]], 3),
    (ferry.unique, [VALUES], {}, [[3, 0, 2, 1]], 4),
    (ferry.histogram, [VALUES], {"lower": 1, "upper": 3}, [[1, 2]], None),
    (ferry.lower_bound, [[1, 2, 2, 5], [2, 6]], {}, [[1, 4]], None),
    (ferry.upper_bound, [[1, 2, 2, 5], [2, 0]], {}, [[3, 0]], None),
    (ferry.gather, [VALUES, [5, 0]], {}, [[1, 3]], None),
    (ferry.scatter, [[7, 8], [2, 0]], {}, [[8, 0, 7]], None),
    (ferry.reverse, [VALUES], {}, [VALUES[::-1]], None),
    (ferry.transpose, [[[1, 2, 3]]], {}, [[[1], [2], [3]]], None),
]


@pytest.mark.parametrize(("function", "inputs", "options", "expected", "returned"), CASES)
def test_pattern(put, function, inputs, options, expected, returned):
    outputs = [put(np.zeros_like(values)) for values in expected]
    assert function(*outputs, *map(put, inputs), **options) == returned
    assert [output.to_numpy().tolist() for output in outputs] == expected


def test_sort(put):
    keys, values = put(VALUES), put(range(6), np.float32)
    ferry.sort(keys, values)
    assert values.to_numpy().tolist() == [2, 5, 3, 4, 0, 1]
    ferry.sort(values)
    assert values.to_numpy().tolist() == list(range(6))


def test_scan_by_key(put):
    out = put([0] * 6)
    ferry.scan(out, put([1] * 6), keys=put(VALUES))
    assert out.to_numpy().tolist() == [1, 2, 1, 1, 2, 1]


def test_a_failure_raises(put):
    with pytest.raises(ValueError, match="6"):
        ferry.gather(put([0]), put(VALUES), put([6]))
