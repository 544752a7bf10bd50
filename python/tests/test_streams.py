"""Launches go to their arrays' stream and do not wait, and nothing is read or reused too soon."""

import subprocess
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest

import ferry

ON_NVIDIA = ferry.default_space().startswith("nvidia")
N = 1000
SLEEP_CYCLES = 10**8


@ferry.kernel
def add(i, a, x, y):
    y[i] += a * x[i]


@ferry.kernel
def element(i, x):
    return x[i]


def on_gpu(name):
    if not ON_NVIDIA:
        pytest.skip("needs an NVIDIA GPU")
    return pytest.importorskip(name)


@contextmanager
def held_up(stream):
    """CuPy's stream gets no further until the block ends."""
    gate = threading.Event()
    stream.launch_host_func(lambda _: gate.wait(20), None)
    try:
        yield
    finally:
        gate.set()
        stream.synchronize()


def test_whatever_reads_a_view_sees_all_earlier_launches(put):
    x, y = put(np.ones(N)), put(np.zeros(N))
    for step in range(1, 4):
        for _ in range(10):
            ferry.parallel_for(N, add, 1.0, x, y)
        assert ferry.parallel_reduce(N, element, y) == 10 * (2 * step - 1) * N
        ferry.parallel_for(N, add, 10.0, x, y)
        assert (y.to_numpy() == 20 * step).all()
    ferry.fence()


def test_a_view_may_die_before_its_launch_has_run(put):
    y = put(np.zeros(N))
    for value in range(1, 9):
        ferry.parallel_for(N, add, 1.0, put(np.full(N, float(value))), y)
    assert (y.to_numpy() == 36).all()


@pytest.mark.parametrize("is_default", [True, False])
def test_a_launch_joins_its_stream_and_returns(is_default):
    cupy = on_gpu("cupy")
    with cupy.cuda.Stream.null if is_default else cupy.cuda.Stream(non_blocking=True) as stream:
        x, y = cupy.ones(N), cupy.zeros(N)
        ferry.parallel_for(N, add, 1.0, x, y)
        y *= 2
        with held_up(stream):
            y *= 2
            ferry.parallel_for(N, add, 1.0, x, y)
            y *= 2
            assert not stream.done
        assert (y.get() == 10).all()


def test_launches_can_be_captured_in_a_graph():
    cupy = on_gpu("cupy")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x, y = cupy.ones(N), cupy.zeros(N)
        ferry.parallel_for(N, add, 1.0, x, y)
        assert ferry.parallel_reduce(N, element, y) == N
        stream.begin_capture()
        ferry.parallel_for(N, add, 10.0, x, y)
        with pytest.raises(ferry.Error, match="cannot capture a reduction"):
            ferry.parallel_reduce(N, element, y)
        graph = stream.end_capture()
        graph.launch()
        graph.launch()
        assert (y.get() == 21).all()


def test_streams_may_be_many_and_short_lived():
    cupy = on_gpu("cupy")
    x, y = cupy.ones(N), cupy.zeros(N)
    streams = [cupy.cuda.Stream() for _ in range(300)]
    for count in range(1, 301):
        with streams.pop():
            ferry.parallel_for(N, add, 1.0, x, y)
            assert ferry.parallel_reduce(N, element, y) == count * N
    with ferry.fuse(), cupy.cuda.Stream():
        ferry.parallel_for(N, add, 1.0, x, y)
    assert (y.get() == 301).all()


def test_arrays_of_different_streams_meet(put):
    torch, y = on_gpu("torch"), put(np.zeros(N))
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(N, dtype=torch.float64, device="cuda")
        for _ in range(2):
            torch.cuda._sleep(SLEEP_CYCLES)
            x += 1
            ferry.parallel_for(N, add, 1.0, x, y)
    assert (y.to_numpy() == 3).all()


@pytest.mark.parametrize("is_default", [True, False])
def test_a_shared_view_is_not_reused_while_it_is_read(put, is_default):
    torch = on_gpu("torch")
    with torch.cuda.stream(None if is_default else torch.cuda.Stream()):
        for _ in range(2):
            view = put(np.ones(N))
            shared = torch.from_dlpack(view)
            torch.cuda._sleep(SLEEP_CYCLES)
            doubled = shared * 2
            del view, shared
            ferry.View(N)
            assert doubled.sum().item() == 2 * N


def test_a_shared_view_has_the_other_library_s_writes(put):
    torch, view = on_gpu("torch"), put(np.ones(N))
    with torch.cuda.stream(torch.cuda.Stream()):
        shared = torch.from_dlpack(view)
        for step in range(1, 3):
            torch.cuda._sleep(SLEEP_CYCLES)
            shared += 1
            assert (view.to_numpy() == 2 * step).all()
            torch.cuda._sleep(SLEEP_CYCLES)
            shared += 1
            assert ferry.parallel_reduce(N, element, view) == (2 * step + 1) * N


@pytest.mark.parametrize("as_numpy", [True, False])
def test_a_copy_into_pinned_memory_is_waited_for(as_numpy):
    torch = on_gpu("torch")
    pinned = torch.zeros(N, dtype=torch.float64).pin_memory()
    with torch.cuda.stream(torch.cuda.Stream()):
        for value in (1.0, 2.0, 3.0):
            source = torch.full((N,), value, dtype=torch.float64, device="cuda")
            torch.cuda._sleep(SLEEP_CYCLES)
            pinned.copy_(source, non_blocking=True)
            array = pinned.numpy() if as_numpy else pinned
            assert ferry.parallel_reduce(N, element, array) == value * N


def assert_only_read(array, other):
    for _ in range(2):
        assert ferry.parallel_reduce(N, element, array) == N
        ferry.parallel_for(N, add, 1.0, array, other)
        with pytest.raises(ValueError, match="'y' would be written to, but it is read-only"):
            ferry.parallel_for(N, add, 1.0, other, array)
    with pytest.raises(ValueError, match="read-only"):
        ferry.copy(array, other)


def test_a_class_of_jax_is_not_written_to():
    class ArrayImpl:
        __module__ = "jaxlib._jax"
        __dlpack_device__ = np.ones(N).__dlpack_device__
        __dlpack__ = np.ones(N).__dlpack__

    assert_only_read(ArrayImpl(), np.zeros(N))


def test_an_array_of_jax_is_not_written_to(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = on_gpu("jax")
    jax.config.update("jax_enable_x64", True)
    assert_only_read(jax.numpy.ones(N), ferry.View(N))


@pytest.mark.skipif(not ON_NVIDIA, reason="needs an NVIDIA GPU")
def test_the_current_context_is_left_alone():
    program = """
import ctypes
driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
driver.cuInit(0)
import ferry
for act in (lambda: None, lambda: ferry.View(4).to_numpy(), ferry.fence):
    act()
    driver.cuCtxGetCurrent(ctypes.byref(context))
    assert context.value is None
"""
    subprocess.run([sys.executable, "-c", program], check=True)
