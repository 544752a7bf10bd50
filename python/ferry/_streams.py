"""Ordering after other libraries' work on a GPU.

Ferry's launches run on streams that libomptarget keeps to itself. So an array's owner is asked to
order the device's default stream after its own, and the host then waits for the default stream.
"""

import ctypes
from collections.abc import Callable
from functools import partial

from ._errors import Error

# Each vendor's default stream, as DLPack numbers it.
DEFAULT_STREAMS = {"nvidia": 1, "amd": 0}


def default_stream_waiter(vendor: str, ordinal: int) -> Callable[[], None]:
    return _cuda_waiter(ordinal) if vendor == "nvidia" else partial(_wait_for_hip, ordinal)


def _check(result: int) -> None:
    if result != 0:
        raise Error(
            f"the GPU's driver gave error {result} while Ferry waited for earlier work; "
            "look for a fault in the work that came before this call"
        )


def _cuda_waiter(ordinal: int) -> Callable[[], None]:
    driver = ctypes.CDLL("libcuda.so.1")
    device, context = ctypes.c_int(), ctypes.c_void_p()
    _check(driver.cuDeviceGet(ctypes.byref(device), ordinal))
    _check(driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), device))
    stream = ctypes.c_void_p(DEFAULT_STREAMS["nvidia"])
    popped = ctypes.byref(ctypes.c_void_p())

    def wait() -> None:
        _check(driver.cuCtxPushCurrent_v2(context))
        result = driver.cuStreamSynchronize(stream)
        driver.cuCtxPopCurrent_v2(popped)
        _check(result)

    return wait


def _wait_for_hip(ordinal: int) -> None:
    # Ferry itself does not use HIP, and a process that has not loaded it has no streams.
    hip = _loaded_hip()
    if hip is None:
        return
    previous = ctypes.c_int()
    _check(hip.hipGetDevice(ctypes.byref(previous)))
    _check(hip.hipSetDevice(ordinal))
    result = hip.hipStreamSynchronize(None)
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
