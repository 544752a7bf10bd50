"""Arrays that Ferry allocates, and copies between any two arrays."""

import math
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arrays import (
    DEFAULT_STREAM,
    DLPACK_TYPES,
    UNKNOWN_STREAM,
    Array,
    HoldsArray,
    copy_array,
    share_traits,
    take_array,
)
from ._fusion import flush
from ._request import read_dtype, read_shape
from ._spaces import Space, find_space, spaces_in_use


class _SharedMemory:
    """A view's memory, once another library has had it. That may have left kernels running."""

    def __init__(self, memory: object, space: Space) -> None:
        self._memory, self._space = memory, space

    def __del__(self) -> None:
        self._space.fence()


class View(HoldsArray):
    """A zeroed, row-major array in a space. Other libraries take it with their `from_dlpack`."""

    def __init__(
        self,
        shape: int | Sequence[int],
        dtype: DTypeLike = "float64",
        *,
        space: str | None = None,
        label: str = "ferry.View",
    ) -> None:
        extents, name, where = read_shape(shape), read_dtype(dtype), find_space(space)
        size = math.prod(extents) * np.dtype(name).itemsize
        if size >= 2**63:
            raise MemoryError(f"a view of shape {extents} would have over 2^63 bytes")
        memory, address = _native.allocate(where.handle, label, size)
        strides = tuple(math.prod(extents[axis + 1 :]) for axis in range(len(extents)))
        traits = share_traits(name, len(extents), len(extents) == 1, False, where)
        self._array = Array((address, extents, strides), traits, DEFAULT_STREAM, memory)

    @property
    def shape(self) -> tuple[int, ...]:
        """The extent of each axis."""
        return self._array.layout[1]

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return np.dtype(self._array.dtype)

    @property
    def space(self) -> str:
        """The name of the space that holds the elements."""
        return self._array.space.name

    def to_numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        result = np.empty(self.shape, self.dtype)
        copy(result, self)
        return result

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"ferry.View({self.shape}, '{self.dtype}', space='{self.space}')"

    def __array__(self, *_: object, **__: object) -> NoReturn:
        """Without this, NumPy would make an array of one object."""
        raise TypeError("share a view with np.from_dlpack(view), or copy it with view.to_numpy()")

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._array.space.dlpack_device

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        device = self.__dlpack_device__()
        if copy or (dl_device is not None and tuple(dl_device) != device):
            raise BufferError(
                f"a view is exported only as it is, in '{self.space}'; use ferry.copy"
            )
        flush()
        self._share()
        is_versioned = max_version is not None and max_version[0] >= 1
        dlpack_type = DLPACK_TYPES[self._array.dtype]
        return _native.make_capsule(self, self._array.layout, dlpack_type, device, is_versioned)

    def _share(self) -> None:
        """From now on any stream may use the elements, so Ferry's work on them waits and ends."""
        layout, traits, stream, memory = self._array
        if stream == DEFAULT_STREAM and not traits.space.is_host:
            self._array = Array(layout, traits, UNKNOWN_STREAM, _SharedMemory(memory, traits.space))
            traits.space.fence()


def fence(space: str | None = None) -> None:
    """Waits for all the work on a device, or on each that Ferry has used, and raises its error."""
    flush()
    for each in spaces_in_use() if space is None else [find_space(space)]:
        each.fence()


def copy(destination: object, source: object) -> None:
    """Copies between arrays of one shape, whatever their spaces, strides and types."""
    flush()
    copy_array(take_array(destination), take_array(source))
