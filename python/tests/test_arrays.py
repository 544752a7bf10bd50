"""Arrays go in and out through DLPack."""

import ctypes
import gc
import importlib.util
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ferry

SPACE = ferry.default_space()
ON_HOST = SPACE in ("host", "serial")


@ferry.kernel
def element(i, x):
    return x[i]


@ferry.kernel
def accumulate(i, j, y, x):
    y[i, j] += x[i, j]


def library(name):
    if name == "numpy":
        return np if ON_HOST else pytest.skip("needs the host")
    if not SPACE.startswith("nvidia") or not importlib.util.find_spec(name):
        pytest.skip(f"needs {name} and an NVIDIA GPU")
    return importlib.import_module(name)


def test_any_strides(either_mode):
    assert ferry.parallel_reduce(5, element, np.arange(10.0)[::2]) == 20
    whole = np.zeros((6, 4))
    ferry.parallel_for((4, 3), accumulate, whole[::-2].T, np.broadcast_to([1.0, 2, 3], (4, 3)))
    assert whole.tolist() == [[n] * 4 for n in (0, 3, 0, 2, 0, 1)]
    assert ferry.parallel_reduce(0, element, np.zeros(0), space="serial") == 0


def test_small_arrays_need_no_code_of_their_own():
    with ferry.record_sources() as sources:
        for x in [np.ones(3), np.ones(0), np.ones(3)[::5], np.ones(4)[::2]]:
            assert ferry.parallel_reduce(len(x), element, x) == len(x)
    assert sources[0] == sources[1] == sources[2] != sources[3]


def test_a_producer_from_before_version_1():
    class Old:
        def __dlpack_device__(self):
            return 1, 0

        def __dlpack__(self, stream=None):
            return ferry.View(4, space="host").__dlpack__()

    result = np.ones(4)
    ferry.copy(result, Old())
    assert not result.any()


def test_a_producer_with_a_table_of_c_functions():
    def python_function(name, result, *parameters):
        return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))

    address, text, any_object = ctypes.c_void_p, ctypes.c_char_p, ctypes.py_object
    make = python_function("PyCapsule_New", any_object, address, text, address)
    read = python_function("PyCapsule_GetPointer", address, any_object, text)
    disown = python_function("PyCapsule_SetDestructor", ctypes.c_int, any_object, address)

    @ctypes.PYFUNCTYPE(ctypes.c_int, any_object, ctypes.POINTER(address))
    def export(producer, result):
        capsule = producer.array.__dlpack__(max_version=(1, 0))
        result[0] = read(capsule, b"dltensor_versioned")
        return disown(capsule, None)

    version = int.from_bytes(np.uint32([1, 3]), sys.byteorder)
    table = (address * 7)(version, None, None, ctypes.cast(export, address))

    class Producer:
        __dlpack_c_exchange_api__ = make(table, b"dlpack_exchange_api", None)
        __dlpack__ = None  # Calling it would fail.
        array = np.arange(4.0)

    references = sys.getrefcount(Producer.array)
    total = ferry.parallel_reduce(4, element, Producer())
    leaked = sys.getrefcount(Producer.array) - references
    assert (total, leaked) == (6, 0)
    Producer.array.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        ferry.copy(Producer(), np.zeros(4))


def test_tensors_that_are_more_than_their_memory_are_refused():
    torch = pytest.importorskip("torch")
    x = torch.ones(4, dtype=torch.float64, device="cuda" if SPACE.startswith("nvidia") else "cpu")
    assert ferry.parallel_reduce(4, element, x) == 4
    assert ferry.parallel_reduce(4, element, torch.nn.Parameter(x, requires_grad=False)) == 4
    conjugate = (1j * x).conj()
    for tensor in [x.clone().requires_grad_(), conjugate, conjugate.imag, x.to_sparse()]:
        with pytest.raises(BufferError):
            ferry.parallel_reduce(4, element, tensor)


def test_a_view_is_shared_and_outlives_its_name():
    view = ferry.View((2, 3), np.int32, space="host")
    array = np.from_dlpack(view)
    array[1, 2] = 7
    assert view.to_numpy().tolist() == [[0, 0, 0], [0, 0, 7]]
    del view
    gc.collect()
    others = [ferry.View((2, 3), np.int32, space="host") for _ in range(8)]
    assert array.sum() == 7 and not any(other.to_numpy().any() for other in others)


def test_a_misaligned_array_is_refused():
    with pytest.raises(ValueError, match="aligned"):
        ferry.parallel_reduce(1, element, np.zeros(9, np.uint8)[1:].view(np.float64))


def test_threads_launch_at_once(put):
    with ThreadPoolExecutor(4) as pool:
        sums = pool.map(lambda n: ferry.parallel_reduce(n, element, put(np.ones(n))), range(40))
        assert list(sums) == list(range(40))


@pytest.mark.skipif(ON_HOST, reason="needs a device")
def test_mixed_spaces_are_refused():
    with pytest.raises(ferry.SpaceError, match="one space"):
        ferry.parallel_for((1, 1), accumulate, ferry.View((1, 1)), np.zeros((1, 1)))
    with pytest.raises(ferry.SpaceError, match="one space"):
        ferry.parallel_reduce(1, element, np.zeros(1), space=SPACE)


@pytest.mark.parametrize("name", ["numpy", "cupy", "torch"])
def test_arrays_in_and_out(name, put):
    xp = library(name)
    view = put(np.arange(12.0).reshape(3, 4))
    array = xp.from_dlpack(view)
    ones = xp.ones_like(array)
    ferry.parallel_for((2, 3), accumulate, array[:, ::2].T, ones.T)
    assert view.to_numpy()[0].tolist() == array[0].tolist() == [1, 1, 3, 3]


@pytest.mark.parametrize("name", ["numpy", "cupy"])
def test_negative_strides(name):
    assert ferry.parallel_reduce(2, element, library(name).arange(9.0)[::-3]) == 8 + 5


@pytest.mark.parametrize("name", ["cupy", "torch"])
@pytest.mark.parametrize("is_default", [True, False])
def test_launches_follow_the_owners_stream(name, is_default):
    xp, n = library(name), 2**26
    if name == "cupy":
        stream = xp.cuda.Stream.null if is_default else xp.cuda.Stream(non_blocking=True)
    else:
        stream = xp.cuda.stream(None if is_default else xp.cuda.Stream())
    x = xp.from_dlpack(ferry.View(n))
    assert ferry.parallel_reduce(n, element, x) == 0
    with stream:
        for _ in range(50):
            x += 1
        assert ferry.parallel_reduce(n, element, x) == 50 * n
        for _ in range(50):
            x += 1
        with ferry.fuse():  # This takes no shortcut.
            assert ferry.parallel_reduce(n, element, x) == 100 * n
