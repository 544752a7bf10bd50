"""Kernels mean what they mean in Python."""

import cmath
import itertools
import math

import numpy as np
import pytest

import ferry

pytestmark = pytest.mark.usefixtures("either_mode")


@ferry.kernel
def divide(i, out, quotients, a, b):
    out[i, 0], out[i, 1] = a[i] // b[i], a[i] % b[i]
    quotients[i] = a[i] / b[i]


@pytest.mark.parametrize(
    "numbers", [[7, -7, 2, -2, 1, -1, 2**53], [7.5, -7.5, 1.0, 0.1, -0.1, 2.0, -2.0, 1e30]]
)
def test_division_rounds_down(put, numbers):
    pairs = list(itertools.product(numbers, repeat=2))
    out, quotients = put(np.zeros_like(pairs)), ferry.View(len(pairs))
    ferry.parallel_for(len(pairs), divide, out, quotients, *map(put, zip(*pairs, strict=True)))
    assert out.to_numpy().tobytes() == np.array([divmod(a, b) for a, b in pairs]).tobytes()
    assert quotients.to_numpy().tolist() == [a / b for a, b in pairs]


@ferry.kernel
def digits(n):
    count, total = 0, 0
    while True:
        count, total = count + 1, total + n % 10
        n //= 10
        if not n:
            break
    return count, total


@ferry.kernel
def integers(i, out, small, big):
    """Its variables have names that C has taken."""
    double, exp = digits(12345 * i)
    double, exp = exp, double
    out[i, 0] = 100 * double + exp
    out[i, 1] = small[i] * small[i] + ~small[i] + 100000 * 100000
    out[i, 2] = (1 << 40 + i) | (-i >> 70) & 6 ^ i
    out[i, 3] = (-3) ** i - -i + abs(2 - i) + min(i, 3, 2) + max(i, 1)
    out[i, 4] = (1 < i <= 3) + (i > 1 and i % 2 == 0) + (big > -1) + (100000 if i else 1) * 100000
    linux = 0
    for k in range(10, i, -2):
        if k == 8:
            continue
        elif k % 3 == 0 or not i:
            linux += k
        else:
            linux -= 1
    for k in range(0, 7, i + 1):
        linux = 2 * linux + k
    rows, columns = out.shape
    out[i, 5] = linux + rows * columns + out.size + out.shape[-1] + out.ndim + len(small)
    out[i, 6] = round(i / 2) + math.floor(-i / 2) + math.ceil(i / 4) + int(-i / 2) + bool(i)


def test_integers_and_control_flow(put):
    small = np.array([255, 200, 3, 0, 17], np.uint8)
    expected, out = np.zeros((5, 7), np.int64), put(np.zeros((5, 7), np.int64))
    for i in range(5):
        integers(i, expected, small.tolist(), 2**64 - 1)
    ferry.parallel_for(5, integers, out, put(small), 2**64 - 1)
    assert out.to_numpy().tolist() == expected.tolist()


@ferry.kernel
def reals(i, out, x):
    v = x[i]
    total = 0
    total += v / 2
    out[i, 0] = total + v**2 + v**-3 + v**0.5 + 2**-1
    out[i, 1] = math.sin(v) + math.atan2(v, -1) + math.exp(-v) * math.log(v) + math.gamma(v)
    out[i, 2] = math.hypot(v, i) + math.erf(v) * math.pi + abs(-v) + math.sqrt(i)
    out[i, 3] = math.isinf(v * math.inf) + math.isnan(v) + math.isfinite(v) + min(v, math.inf)


def test_math(put):
    x, expected, out = np.array([0.25, 1.5, 3.0]), np.zeros((3, 4)), ferry.View((3, 4))
    for i in range(3):
        reals(i, expected, x.tolist())
    ferry.parallel_for(3, reals, out, put(x))
    np.testing.assert_allclose(out.to_numpy(), expected, rtol=1e-13)


@ferry.kernel
def complexes(i, out, x, w):
    z = x[i]
    out[i, 0] = -z * w + 2 * z - 1j + i / w + z / 4
    out[i, 1] = z / (1e200 + 1e200j) * 1e200
    out[i, 2] = complex(abs(z), z.real - z.imag + i.imag) + z.conjugate() + (z == 0) + (z != w)
    out[i, 3] = z**3 + w**-2 + z**0.5 + 2**w
    out[i, 4] = cmath.exp(z) + cmath.log(w) + cmath.phase(z) + (1 if z else 2)
    out[i, 5] = cmath.sqrt(z) + cmath.sqrt(-i)


def test_complex_numbers(put):
    x = [3 + 4j, -2 + 0.5j, complex(-4, -0.0), 0j, 1e-3 - 2j]
    expected, out = np.zeros((5, 6), complex), ferry.View((5, 6), complex)
    for i in range(5):
        complexes(i, expected, x, 1 - 2j)
    ferry.parallel_for(5, complexes, out, put(x), 1 - 2j)
    np.testing.assert_allclose(out.to_numpy(), expected, rtol=1e-13)


def test_complex_numbers_have_numpys_precision(put):
    @ferry.kernel
    def mixed(i, single, double, z):
        return single[i] * 0.1j, double[i] * z

    single, double, z = np.float32([3]), np.float64([0.1]), np.complex64(3j)
    results = ferry.parallel_reduce(1, mixed, put(single), put(double), z, reducer=("sum", "sum"))
    assert results == (complex(single[0] * 0.1j), complex(double[0] * z))


def test_python_floats_keep_single_precision(put):
    @ferry.kernel
    def tenths(i, out, x, weak, strong):
        out[0], out[1], out[2] = x[i] * 0.1, x[i] * weak, x[i] * strong

    out = ferry.View(3)
    ferry.parallel_for(1, tenths, out, put([3], np.float32), 0.1, np.float64(0.1))
    single = float(np.float32(3) * np.float32(0.1))
    assert out.to_numpy().tolist() == [single, single, 3 * 0.1]


def test_every_kind_of_number_goes_in_and_out():
    @ferry.kernel
    def echo(i, a, b, c, d, e):
        return a, b, c, d, e

    numbers = 2**64 - 1, np.int8(-3), np.float32(0.1), np.complex64(1 - 2j), np.True_
    results = ferry.parallel_reduce(1, echo, *numbers, reducer=("sum",) * 4 + ("logical_or",))
    assert results == numbers
    assert list(map(type, results)) == [int, int, float, complex, bool]


def test_a_changed_constant_is_seen():
    @ferry.kernel
    def constant(i):
        return factor

    for factor in (2, 3):
        assert ferry.parallel_reduce(5, constant) == 5 * factor


def test_random_streams_match_python():
    @ferry.kernel
    def roll(rng):
        return rng.below(6)

    @ferry.kernel
    def draw(i, out):
        rng = ferry.Random(42, i)
        out[i, 0], out[i, 1] = roll(rng), rng.bits() >> 12
        out[i, 2], out[i, 3] = rng.uniform() - rng.uniform(), rng.normal()

    expected, out = np.zeros((50, 4)), ferry.View((50, 4))
    for i in range(50):
        draw(i, expected)
    ferry.parallel_for(50, draw, out)
    assert out.to_numpy().tolist() == expected.tolist()
    assert set(expected[:, 0]) == set(range(6))
