"""Spaces, and their names in DLPack."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from . import _native
from ._errors import SpaceError
from ._hip import wait_for_hip

DLPACK_DEVICES = {"host": 1, "nvidia": 2, "amd": 10}
# Beside those: each vendor's pinned host memory, and CUDA's managed memory.
_VENDORS = {code: vendor for vendor, code in DLPACK_DEVICES.items()} | {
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
    # For a GPU whose streams Ferry cannot share. It must come before all work there.
    wait_for_others: Callable[[], None] | None

    @property
    def is_host(self) -> bool:
        return self.vendor == "host"

    @property
    def dlpack_device(self) -> tuple[int, int]:
        if self.vendor not in DLPACK_DEVICES:
            raise BufferError(f"DLPack has no device for '{self.name}'; use to_numpy()")
        return DLPACK_DEVICES[self.vendor], max(self.ordinal, 0)

    def fence(self) -> None:
        """Waits for all the work that any library has given the device."""
        if self.wait_for_others:
            self.wait_for_others()
        _native.wait_for_device(self.handle)

    def shares_memory_with(self, other: "Space") -> bool:
        return self is other or (self.is_host and other.is_host)


_spaces: dict[int, Space] = {}
start = cache(_native.start)


@cache
def find_space(name: str | None) -> Space:
    """The space of that name, or the default one."""
    start()
    handle, name, vendor, ordinal = _native.find_space(name)
    wait = partial(wait_for_hip, ordinal) if vendor == "amd" else None
    return _spaces.setdefault(handle, Space(handle, name, vendor, ordinal, wait))


def space_of_device(code: int, number: int) -> Space:
    if code not in _VENDORS:
        raise SpaceError(f"Ferry has no space for DLPack device type {code}; move the array")
    return find_space("host" if _VENDORS[code] == "host" else f"{_VENDORS[code]}:{number}")


def spaces_in_use() -> list[Space]:
    return list(_spaces.values())


def default_space() -> str:
    """The name of the space for views and launches that nothing else decides."""
    return find_space(None).name
