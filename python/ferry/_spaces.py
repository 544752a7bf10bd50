"""Spaces, and their names in DLPack."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from . import _native
from ._errors import SpaceError
from ._streams import stream_waiter

_DLPACK_DEVICES = {"host": 1, "nvidia": 2, "amd": 10}
# Beside those: each vendor's pinned host memory, and CUDA's managed memory.
_VENDORS = {code: vendor for vendor, code in _DLPACK_DEVICES.items()} | {
    3: "host",
    11: "host",
    13: "nvidia",
}


@dataclass(frozen=True, eq=False)
class Space:
    """There is one of these for each space, so they compare by identity."""

    handle: int
    name: str
    vendor: str
    ordinal: int
    wait: Callable[[int], None] | None  # Waits for a stream; the default one's handle is 0.

    @property
    def is_host(self) -> bool:
        return self.vendor == "host"

    @property
    def dlpack_device(self) -> tuple[int, int]:
        if self.vendor not in _DLPACK_DEVICES:
            raise BufferError(f"DLPack has no device for '{self.name}'; use to_numpy()")
        return _DLPACK_DEVICES[self.vendor], max(self.ordinal, 0)

    def shares_memory_with(self, other: "Space") -> bool:
        return self is other or (self.is_host and other.is_host)


_spaces: dict[int, Space] = {}
start = cache(_native.start)


@cache
def find_space(name: str | None) -> Space:
    """The space of that name, or the default one."""
    start()
    handle, name, vendor, ordinal = _native.find_space(name)
    wait = stream_waiter(vendor, ordinal) if vendor in ("nvidia", "amd") else None
    return _spaces.setdefault(handle, Space(handle, name, vendor, ordinal, wait))


def space_of_device(code: int, number: int) -> Space:
    if code not in _VENDORS:
        raise SpaceError(f"Ferry has no space for DLPack device type {code}; move the array")
    return find_space("host" if _VENDORS[code] == "host" else f"{_VENDORS[code]}:{number}")


def default_space() -> str:
    """The name of the space for views and launches that nothing else decides."""
    return find_space(None).name
