"""Ordering after other libraries' work on a GPU.

Ferry's launches run on streams that libomptarget keeps to itself, so it is the host that waits:
always for the device's default stream, and for any other that an array's owner names. An owner that
names none is asked to order the default stream after its own.
"""

import ctypes
from collections.abc import Callable
from functools import partial

from . import _native
from ._errors import Error


def stream_waiter(vendor: str, ordinal: int) -> Callable[[int], None]:
    """A function that waits for a stream of that device, given its handle or 0 for the default."""
    return _cuda_waiter(ordinal) if vendor == "nvidia" else partial(_wait_for_hip, ordinal)


def _check(result: int) -> None:
    if result != 0:
        raise Error(
            f"the GPU's driver gave error {result} while Ferry waited for earlier work; "
            "look for a fault in the work that came before this call"
        )


def _cuda_waiter(ordinal: int) -> Callable[[int], None]:
    driver = ctypes.CDLL("libcuda.so.1")
    device, context = ctypes.c_int(), ctypes.c_void_p()
    _check(driver.cuDeviceGet(ctypes.byref(device), ordinal))
    _check(driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), device))
    functions = driver.cuCtxPushCurrent_v2, driver.cuStreamSynchronize, driver.cuCtxPopCurrent_v2
    packed = b"".join(bytes(ctypes.cast(x, ctypes.c_void_p)) for x in (*functions, context))

    def wait(stream: int) -> None:
        if result := _native.wait_for_cuda(packed, stream):
            _check(result)

    return wait


def _wait_for_hip(ordinal: int, stream: int) -> None:
    # Ferry itself does not use HIP, and a process that has not loaded it has no streams.
    hip = _loaded_hip()
    if hip is None:
        return
    previous = ctypes.c_int()
    _check(hip.hipGetDevice(ctypes.byref(previous)))
    _check(hip.hipSetDevice(ordinal))
    result = hip.hipStreamSynchronize(ctypes.c_void_p(stream))
    hip.hipSetDevice(previous)
    _check(result)


_hip: list[ctypes.CDLL] = []


def _loaded_hip() -> ctypes.CDLL | None:
    """The copy of HIP in this process. Frameworks bring their own, under several names."""
    if not _hip:
        with open("/proc/self/maps") as mappings:
            paths = {line.split(maxsplit=5)[-1].strip() for line in mappings if "amdhip64" in line}
        _hip.extend(map(ctypes.CDLL, paths))
    return _hip[0] if _hip else None
