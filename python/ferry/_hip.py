"""Waiting for other libraries' work on an AMD GPU, which Ferry drives without HIP's streams."""

import ctypes

from ._errors import Error

_hip: list[ctypes.CDLL] = []


def _loaded_hip() -> ctypes.CDLL | None:
    """The copy of HIP in this process. Frameworks bring their own, under several names."""
    if not _hip:
        with open("/proc/self/maps") as mappings:
            paths = {line.split(maxsplit=5)[-1].strip() for line in mappings if "amdhip64" in line}
        _hip.extend(map(ctypes.CDLL, paths))
    return _hip[0] if _hip else None


def _check(result: int) -> None:
    if result != 0:
        raise Error(
            f"HIP gave error {result} while Ferry waited for earlier work; "
            "look for a fault in the work that came before this call"
        )


def wait_for_hip(ordinal: int) -> None:
    """Waits for all of a device's streams. A process that has not loaded HIP has none."""
    hip = _loaded_hip()
    if hip is None:
        return
    previous = ctypes.c_int()
    _check(hip.hipGetDevice(ctypes.byref(previous)))
    _check(hip.hipSetDevice(ordinal))
    result = hip.hipDeviceSynchronize()
    hip.hipSetDevice(previous)
    _check(result)
