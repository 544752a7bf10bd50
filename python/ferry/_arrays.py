"""Other libraries' arrays, taken through DLPack without a copy."""

import struct
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._errors import SpaceError
from ._spaces import DLPACK_DEVICES, Space, find_space, space_of_device
from ._translate.types import ELEMENTS

# The first element's address, the extents, and the strides in elements.
Layout = tuple[int, tuple[int, ...], tuple[int, ...]]

# In place of the address of the stream on which an array's owner works.
DEFAULT_STREAM, UNKNOWN_STREAM = 0, -1

# Their arrays are values, but their DLPack capsules do not say that they are read-only.
_IMMUTABLE_PACKAGES = {"jax", "jaxlib", "tensorflow"}

_TYPE_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
DLPACK_TYPES = {name: (_TYPE_CODES[e.kind], 8 * e.size, 1) for name, e in ELEMENTS.items()}
_DTYPES = {dlpack_type: name for name, dlpack_type in DLPACK_TYPES.items()}
_NUMBERS = {bool, int, float, complex, *(np.dtype(name).type for name in ELEMENTS)}
SUPPORTED = "Ferry's arrays hold bool, integers, float32, float64, complex64 or complex128"


@dataclass(frozen=True, eq=False)
class Traits:
    """All that is known of an array but its layout. Equal traits are one object."""

    dtype: str
    rank: int
    is_flat: bool  # It has one axis, of adjacent elements.
    is_read_only: bool
    space: Space


share_traits = cache(Traits)


@cache
def traits_of(facts: bytes) -> Traits | None:
    """Reads the array_facts of native/native.h. None if Ferry has no such elements."""
    device, number, code, bits, lanes, *others = struct.unpack("iiBBHh??", facts)
    space, dtype = space_of_device(device, number), _DTYPES.get((code, bits, lanes))
    return share_traits(dtype, *others, space) if dtype else None


class Array(NamedTuple):
    layout: Layout  # The extension expects these three in this order.
    traits: Traits
    stream: int
    owner: object  # Keeps the memory and the stream alive.

    @property
    def dtype(self) -> str:
        return self.traits.dtype

    @property
    def space(self) -> Space:
        return self.traits.space

    def footprint(self) -> "Footprint":
        return _measure(self.layout, self.dtype)


class Footprint(NamedTuple):
    """Where an array's elements lie. Equal footprints have the same elements at equal indices."""

    begin: int
    end: int
    has_distinct_elements: bool  # False if two lists of indices might name one element.
    layout: Layout
    dtype: str

    def overlaps(self, other: "Footprint") -> bool:
        return self.begin < other.end and other.begin < self.end


@lru_cache(maxsize=1024)
def _measure(layout: Layout, dtype: str) -> Footprint:
    address, extents, strides = layout
    if 0 in extents:
        return Footprint(0, 0, True, layout, dtype)
    below, reach, is_distinct = 0, 0, True
    for stride, extent in sorted(zip(strides, extents, strict=True), key=lambda axis: abs(axis[0])):
        is_distinct &= extent == 1 or abs(stride) > reach
        reach += (extent - 1) * abs(stride)
        below += (extent - 1) * min(stride, 0)
    size = ELEMENTS[dtype].size
    begin = address + below * size
    return Footprint(begin, begin + (reach + 1) * size, is_distinct, layout, dtype)


class HoldsArray:
    """Ferry's own arrays, which need no capsule."""

    _array: Array


class _Handling(IntEnum):
    OTHER, NUMBER, VIEW, ARRAY, TENSOR, CUPY = range(6)


class _CuPy(NamedTuple):
    """What native/cupy.c needs to read an array."""

    current_stream: Callable[[int], object]
    dlpack_types: dict[object, tuple[int, int, int]]
    device_type: int


def handling_of(kind: type) -> tuple[int, object, bool]:
    """How the extension takes arguments of a class, with what, and whether they are immutable."""
    if kind in _NUMBERS:
        return _Handling.NUMBER, None, False
    if issubclass(kind, HoldsArray):
        return _Handling.VIEW, None, False
    is_masked = kind.__module__.startswith("numpy.ma")  # DLPack would drop the mask.
    if is_masked or issubclass(kind, np.generic) or not hasattr(kind, "__dlpack__"):
        return _Handling.OTHER, None, False
    # A subclass gets neither of the fast ways, since it may mean something else by its memory.
    cupy = sys.modules.get("cupy")
    if cupy and kind is cupy.ndarray:
        types: dict[object, Any] = {np.dtype(name): type for name, type in DLPACK_TYPES.items()}
        device = DLPACK_DEVICES["amd" if cupy.cuda.runtime.is_hip else "nvidia"]
        return _Handling.CUPY, _CuPy(cupy.cuda.get_current_stream, types, device), False
    table = vars(kind).get("__dlpack_c_exchange_api__")
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    handling = _Handling.TENSOR if hasattr(kind, "is_neg") else _Handling.ARRAY
    return handling, table, not packages.isdisjoint(_IMMUTABLE_PACKAGES)


def take_array(source: Any) -> Array:
    if isinstance(source, HoldsArray):
        return source._array
    taken = _native.take(source)
    if taken is None:
        raise TypeError(
            f"Ferry cannot use a {type(source).__name__}; "
            "pass a plain array that supports DLPack, or to a kernel a number"
        )
    layout, facts, stream, owner = taken
    traits = traits_of(facts)
    if traits is None:
        raise TypeError(f"{SUPPORTED}, not {getattr(source, 'dtype', 'these elements')}")
    return Array(layout, traits, stream, owner)


def choose_space(arrays: Iterable[Array | Traits], name: str | None) -> Space:
    """The space that holds all the arrays, which must agree with `name` if that is given."""
    space = None if name is None else find_space(name)
    for array in arrays:
        if space is None:
            space = array.space
        elif space is not array.space and not space.shares_memory_with(array.space):
            raise SpaceError(
                f"an array is in '{array.space.name}', but the work is in '{space.name}'; "
                "bring all the arrays to one space, for instance with ferry.copy"
            )
    return space or find_space(None)


def require_writable(array: Array, name: str) -> None:
    if array.traits.is_read_only:
        raise ValueError(f"'{name}' would be written to, but it is read-only; pass a writable copy")


def copy_array(destination: Array, source: Array) -> None:
    require_writable(destination, "destination")
    if len(destination.layout[1]) != len(source.layout[1]):
        raise ValueError(f"cannot copy shape {source.layout[1]} into {destination.layout[1]}")
    if ELEMENTS[source.dtype].kind == "c" and ELEMENTS[destination.dtype].kind != "c":
        raise TypeError(f"cannot copy {source.dtype} into {destination.dtype}; copy its .real")
    views = []
    for array in (destination, source):
        if array.stream != DEFAULT_STREAM or array.space.wait_for_others:
            array.space.fence()
        element = ELEMENTS[array.dtype]
        views.append((array.space.handle, array.layout, element.kind, element.size))
    _native.copy(*views)
