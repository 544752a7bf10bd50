"""Runs a launch as plain Python."""

import ctypes
import itertools
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array, copy_array, take_array
from ._intrinsics import Index, Team
from ._plan import location, reducers_of
from ._reducers import Reducer, find_reducer
from ._request import Request, Slot


class Checked:
    """An array as a kernel sees it: integers are read as ints, and indices must lie inside it."""

    def __init__(self, elements: NDArray[Any]) -> None:
        self._elements = elements
        self.shape, self.size, self.ndim = elements.shape, elements.size, elements.ndim

    def __len__(self) -> int:
        return len(self._elements)

    def __repr__(self) -> str:
        return repr(self._elements)

    def __getitem__(self, index: Index) -> Any:
        return _as_in_kernel(self._elements[self._checked(index)])

    def __setitem__(self, index: Index, value: Any) -> None:
        if self._elements.dtype.kind in "iu":
            value = np.uint64(int(value) % 2**64).astype(self._elements.dtype)
        self._elements[self._checked(index)] = value

    def _checked(self, index: Index) -> tuple[int, ...]:
        indices = tuple(map(operator.index, index if isinstance(index, tuple) else [index]))
        if len(indices) != self.ndim or not all(map(lambda i, n: 0 <= i < n, indices, self.shape)):
            raise IndexError(f"index {index} is outside an array of shape {self.shape}")
        return indices


def _as_in_kernel(value: Any) -> Any:
    is_integer = isinstance(value, np.integer | np.bool_) and not isinstance(value, np.uint64)
    return value.item() if is_integer else value


def _as_result(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _on_host(array: Array) -> NDArray[Any]:
    """The array itself if it is on the host, and otherwise a copy."""
    address, extents, strides = array.layout
    begin, end, *_ = array.footprint()
    if not array.space.is_host or begin == end:
        elements = np.empty(extents, array.dtype)
        copy_array(take_array(elements), array)
        return elements
    memory = memoryview((ctypes.c_char * (end - begin)).from_address(begin))
    steps = [stride * np.dtype(array.dtype).itemsize for stride in strides]
    buffer = memory.toreadonly() if array.traits.is_read_only else memory
    return np.ndarray(extents, array.dtype, buffer, address - begin, steps)


@contextmanager
def _arguments_of(request: Request) -> Iterator[list[Any]]:
    mirrors: dict[object, tuple[Array, NDArray[Any], bytes | None]] = {}
    reduced: list[tuple[Array, NDArray[Any]]] = []

    def convert(argument: Any, slot: Slot) -> Any:
        if slot.kind.endswith("scratch"):
            return Checked(np.zeros(argument, slot.name))
        if slot.reducer:
            identity = np.array(find_reducer(slot.reducer).identity_in(slot.name)).astype(slot.name)
            reduced.append((argument, np.full(argument.layout[1], identity)))
            return Checked(reduced[-1][1])
        if not isinstance(argument, Array):
            return _as_in_kernel(argument)
        key = argument.layout, argument.dtype, argument.traits.is_read_only
        if key not in mirrors:
            elements = _on_host(argument)
            elements.flags.writeable = not argument.traits.is_read_only
            before = None if argument.space.is_host else elements.tobytes()
            mirrors[key] = argument, elements, before
        return Checked(mirrors[key][1])

    yield list(map(convert, request.arguments, request.signature.slots))
    for array, elements, before in mirrors.values():
        if before is not None and before != elements.tobytes():
            copy_array(array, take_array(elements))
    for array, elements in reduced:
        copy_array(array, take_array(elements))


def _reduce(reducer: Reducer, terms: list[Any], points: list[tuple[int, ...]]) -> Any:
    result = _as_result(reducer.fold(terms))
    if not reducer.is_located:
        return result
    found = (point for point, term in zip(points, terms, strict=True) if term == result)
    return result, location(next(found, ()))


def run_as_python(request: Request) -> Any:
    form, reducers = request.signature.form, reducers_of(request.signature)
    points = list(itertools.product(*map(range, request.bounds[::2], request.bounds[1::2])))
    with _arguments_of(request) as arguments, np.errstate(over="ignore"):
        own = [Team()] * (form.pattern == "teams") + arguments[
            : len(request.signature.kernel_slots)
        ]
        terms = [request.kernel(*point, *own) for point in points]
        if form.pattern == "scan":
            totals = reducers[0].running(terms)
            for point, total in zip(points, totals[form.inclusive :], strict=False):
                arguments[-1][point] = total
        if not isinstance(form.reducers, tuple):
            return _reduce(reducers[0], terms, points)
        columns = [[term[n] for term in terms] for n in range(len(reducers))]
        return tuple(map(_reduce, reducers, columns, itertools.repeat(points))) or None
