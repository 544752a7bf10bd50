"""One launch as the user asked for it, with its arguments sorted and checked."""

import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from ._arrays import SUPPORTED, Array, choose_space, take_array
from ._kernel import Kernel
from ._spaces import Space
from ._translate import types
from ._translate.expressions import number_type

Range = SupportsIndex | range
Ranges = Range | tuple[Range, ...]

_MOST_RANGES = 6
_MOST_AXES = 8
_INT64 = range(-(2**63), 2**63)


def read_shape(shape: int | Sequence[int]) -> tuple[int, ...]:
    extents = tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))
    if not 1 <= len(extents) <= _MOST_AXES or not all(0 <= n < 2**63 for n in extents):
        raise ValueError(f"a shape needs 1 to {_MOST_AXES} extents, none negative, not {shape}")
    return extents


def read_dtype(dtype: DTypeLike) -> str:
    described = np.dtype(dtype)
    if described.name not in types.ELEMENTS or not described.isnative:
        raise TypeError(f"{SUPPORTED}, not {described}")
    return described.name


class Scratch:
    """As an argument of `parallel_teams`: an uninitialised array that each team has to itself.

    It lies in a GPU's shared memory, unless `large` puts it in the space's main memory.
    """

    def __init__(
        self, shape: int | Sequence[int], dtype: DTypeLike = np.float64, *, large: bool = False
    ) -> None:
        self.shape = read_shape(shape)
        self.dtype = read_dtype(dtype)
        self.large = large


class Slot(NamedTuple):
    """What generated code must know of an argument."""

    kind: Literal["number", "array", "scratch", "large scratch"]
    name: str  # Of the number's type, or of the elements'.
    rank: int = 0


class Form(NamedTuple):
    """What generated code must know of a launch, beside its kernels and their arguments."""

    pattern: Literal["for", "reduce", "scan", "teams"]
    reducers: str | tuple[str, ...] = ()
    inclusive: bool = False


class Request(NamedTuple):
    form: Form
    kernel: Kernel
    space: Space
    bounds: tuple[int, ...]  # Each range's begin and end.
    # A scan's output comes last in these two.
    slots: tuple[Slot, ...]
    arguments: list[Any]  # Each is a number, an Array or a Scratch.
    team_size: int


_FLOAT_SLOT, _INT_SLOT = Slot("number", types.FLOAT.name), Slot("number", types.INT.name)


def make_request(
    form: Form,
    ranges: Ranges,
    kernel: Kernel,
    given: tuple[object, ...],
    space: str | None,
    team_size: int = 0,
) -> Request:
    if not isinstance(kernel, Kernel):
        raise TypeError(f"{kernel!r} is not a kernel; mark its function with @ferry.kernel")
    slots, arguments, arrays = [], [], []
    for argument in given:
        if type(argument) is float:
            slot = _FLOAT_SLOT
        elif type(argument) is int and argument in _INT64:
            slot = _INT_SLOT
        elif isinstance(argument, (int, float, np.generic, Scratch)):
            slot = _slot_of(argument, form)
        else:
            argument = take_array(argument)
            slot = Slot("array", argument.dtype, len(argument.layout[1]))
            arrays.append(argument)
        slots.append(slot)
        arguments.append(argument)
    where = choose_space(arrays, space)
    return Request(form, kernel, where, _read_ranges(ranges), tuple(slots), arguments, team_size)


def _slot_of(argument: object, form: Form) -> Slot:
    if isinstance(argument, Scratch):
        if form.pattern != "teams":
            raise TypeError("only a team has scratch; use ferry.parallel_teams")
        kind: Any = "large scratch" if argument.large else "scratch"
        return Slot(kind, argument.dtype, len(argument.shape))
    number = number_type(argument)
    if number is None:
        raise TypeError(f"a kernel takes real numbers of up to 64 bits, not {argument!r}")
    return Slot("number", number.name)


def _read_ranges(ranges: Ranges) -> tuple[int, ...]:
    bounds: tuple[int, ...] = ()
    for item in ranges if isinstance(ranges, tuple) else (ranges,):
        if not isinstance(item, range):
            begin, end = 0, operator.index(item)
        elif item.step == 1:
            begin, end = item.start, item.stop
        else:
            raise ValueError(f"a launch's {item} must have step 1; scale the index in the kernel")
        if begin not in _INT64 or end not in _INT64:
            raise OverflowError(f"the range {item} does not fit 64 bits")
        bounds += (begin, end)
    if not 2 <= len(bounds) <= 2 * _MOST_RANGES:
        raise ValueError(f"a launch takes 1 to {_MOST_RANGES} ranges, not {len(bounds) // 2}")
    return bounds


def flatten(arguments: list[Any], values: list[object]) -> None:
    """Appends the values that an entry function takes for these arguments."""
    for argument in arguments:
        if type(argument) is Array:
            address, extents, strides = argument.layout
            values += (address, *extents, *strides)
        elif type(argument) is Scratch:
            values += argument.shape
        else:
            values.append(argument.item() if isinstance(argument, np.generic) else argument)
