"""Other libraries' arrays, taken through DLPack without a copy."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from . import _native
from ._errors import SpaceError
from ._spaces import Space, find_space, space_of_device
from ._translate.types import ELEMENTS

# The first element's address, the extents, and the strides in elements.
Layout = tuple[int, tuple[int, ...], tuple[int, ...]]

_TYPE_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}
DLPACK_TYPES = {name: (_TYPE_CODES[e.kind], 8 * e.size, 1) for name, e in ELEMENTS.items()}
_DTYPES = {dlpack_type: name for name, dlpack_type in DLPACK_TYPES.items()}
SUPPORTED = "Ferry's arrays hold bool, integers, float32 or float64"


class Array(NamedTuple):
    layout: Layout
    dtype: str
    space: Space
    is_read_only: bool
    owner: object  # Keeps the memory alive.

    def footprint(self) -> "Footprint":
        return _measure(self.layout, self.dtype)


class Footprint(NamedTuple):
    """Where an array's elements lie. Equal footprints have the same elements at equal indices."""

    begin: int
    end: int
    has_distinct_elements: bool  # False if two lists of indices might name one element.
    layout: Layout
    dtype: str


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


def take_array(source: Any) -> Array:
    """Describes `source`. Its owner's work is done once the space's `wait` has returned."""
    if isinstance(source, HoldsArray):
        return source._array
    if not hasattr(source, "__dlpack__"):
        raise TypeError(
            f"Ferry cannot use a {type(source).__name__}; "
            "pass a real number, or an array that supports DLPack"
        )
    space = space_of_device(source.__dlpack_device__())
    try:
        capsule = source.__dlpack__(stream=space.stream, max_version=(1, 0))
    except TypeError:
        capsule = source.__dlpack__(stream=space.stream)
    layout, dlpack_type, is_read_only = _native.read_capsule(capsule)
    if dlpack_type not in _DTYPES:
        raise TypeError(f"{SUPPORTED}, not {getattr(source, 'dtype', dlpack_type)}")
    return Array(layout, _DTYPES[dlpack_type], space, is_read_only, capsule)


def choose_space(arrays: Iterable[Array], name: str | None) -> Space:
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
    if array.is_read_only:
        raise ValueError(f"'{name}' would be written to, but it is read-only; pass a copy")


def copy_array(destination: Array, source: Array) -> None:
    require_writable(destination, "destination")
    if len(destination.layout[1]) != len(source.layout[1]):
        raise ValueError(f"cannot copy shape {source.layout[1]} into {destination.layout[1]}")
    views = []
    for array in (destination, source):
        if array.space.wait:
            array.space.wait()
        element = ELEMENTS[array.dtype]
        views.append((array.space.handle, array.layout, element.kind, element.size))
    _native.copy(*views)
