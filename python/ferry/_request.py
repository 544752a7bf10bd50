"""One launch as the user asked for it, with its arguments sorted and checked."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from ._arrays import SUPPORTED, Traits, choose_space, take_array
from ._kernel import Kernel
from ._reducers import Reducer, find_reducer
from ._spaces import Space
from ._translate import types
from ._translate.expressions import number_type

Range = SupportsIndex | range
Ranges = Range | tuple[Range, ...]

_MOST_RANGES = 6
_MOST_AXES = 8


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
        self, shape: int | Sequence[int], dtype: DTypeLike = "float64", *, large: bool = False
    ) -> None:
        self._shape = read_shape(shape)
        self._slot = Slot(
            "large scratch" if large else "scratch", read_dtype(dtype), len(self._shape)
        )


class ArrayReducer:
    """As an argument of a launch: reduces into each element of `out`, which has one axis.

    The kernel gets an array like `out` that its thread has to itself, and that starts as the
    reducer's identity. When the launch ends, `out` holds the join of all those arrays.
    """

    def __init__(self, out: object, /, *, reducer: str = "sum") -> None:
        self._out = out
        self._reducer = find_reducer(reducer, plain=True)


class Slot(NamedTuple):
    """What generated code must know of an argument."""

    kind: Literal["number", "array", "reduced array", "scratch", "large scratch"]
    name: str  # Of the number's type, or of the elements'.
    rank: int = 0
    is_flat: bool = False
    reducer: str = ""


class Form(NamedTuple):
    """What generated code must know of a launch, beside its kernels and their arguments."""

    pattern: Literal["for", "reduce", "scan", "teams"]
    reducers: str | tuple[str, ...] = ()
    inclusive: bool = False


@dataclass(frozen=True, eq=False)
class Signature:
    """One of these stands for all launches that get the same checks and the same code."""

    form: Form
    rank: int
    slots: tuple[Slot, ...]  # A scan's output comes last.
    space: Space

    @property
    def kernel_slots(self) -> tuple[Slot, ...]:
        """Those that the kernel takes."""
        return self.slots[:-1] if self.form.pattern == "scan" else self.slots


class Request(NamedTuple):
    signature: Signature
    kernel: Kernel
    bounds: tuple[int, ...]  # Each range's begin and end.
    arguments: list[Any]  # For each slot a number, an Array, or the shape of scratch.
    team_size: tuple[int, ...]  # Empty unless there are teams.


class _Reduced(NamedTuple):
    out: Traits
    reducer: Reducer


_FLOAT_SLOT, _INT_SLOT = Slot("number", types.FLOAT.name), Slot("number", types.INT.name)
_NOT_ARRAYS = (int, float, complex, np.generic, Scratch, ArrayReducer)


def make_request(
    form: Form,
    bounds: tuple[int, ...],
    kernel: Kernel,
    given: tuple[object, ...],
    space: str | None,
    team_size: tuple[int, ...] = (),
) -> Request:
    """Leaves all the checks that it can to `_signature`, which makes them once."""
    if not isinstance(kernel, Kernel):
        raise TypeError(f"{kernel!r} is not a kernel; mark its function with @ferry.kernel")
    kinds: list[Slot | Traits | _Reduced] = []
    arguments = []
    for argument in given:
        if type(argument) is float:
            kinds.append(_FLOAT_SLOT)
        elif type(argument) is int and -(2**63) <= argument < 2**63:
            kinds.append(_INT_SLOT)
        elif not isinstance(argument, _NOT_ARRAYS):
            argument = take_array(argument)
            kinds.append(argument.traits)
        elif isinstance(argument, Scratch):
            kinds.append(argument._slot)
            argument = argument._shape
        elif isinstance(argument, ArrayReducer):
            reducer, argument = argument._reducer, take_array(argument._out)
            kinds.append(_Reduced(argument.traits, reducer))
        else:
            kinds.append(_number_slot(argument))
        arguments.append(argument)
    signature = _signature(form, len(bounds) // 2, space, *kinds)
    return Request(signature, kernel, bounds, arguments, team_size)


@cache
def _signature(
    form: Form, rank: int, space: str | None, *kinds: Slot | Traits | _Reduced
) -> Signature:
    slots, arrays = [], []
    for kind in kinds:
        if isinstance(kind, Traits):
            slots.append(Slot("array", kind.dtype, kind.rank, kind.is_flat))
            arrays.append(kind)
        elif isinstance(kind, _Reduced):
            slots.append(_reduced_slot(*kind, form))
            arrays.append(kind.out)
        elif kind.kind == "number" or form.pattern == "teams":
            slots.append(kind)
        else:
            raise TypeError("only a team has scratch; use ferry.parallel_teams")
    return Signature(form, rank, tuple(slots), choose_space(arrays, space))


def _reduced_slot(out: Traits, reducer: Reducer, form: Form) -> Slot:
    if form.pattern == "scan":
        raise TypeError("a scan cannot take an ArrayReducer; use a second launch")
    if not out.is_flat or out.is_read_only:
        raise ValueError(
            "an ArrayReducer needs an array with one axis of adjacent elements, not read-only"
        )
    element = types.ELEMENTS[out.dtype].value
    if element.is_float and not reducer.result_type(element).is_float:
        raise TypeError(f"the reducer '{reducer.name}' needs bools or integers, not {element}")
    return Slot("reduced array", out.dtype, 1, True, reducer.name)


def _number_slot(argument: object) -> Slot:
    number = number_type(argument)
    if number is None:
        raise TypeError(f"a kernel takes numbers of up to 64 bits, not {argument!r}")
    return Slot("number", number.name)


def read_ranges(ranges: Ranges) -> tuple[int, ...]:
    if type(ranges) is int and 0 <= ranges < 2**63:
        return 0, ranges
    bounds: tuple[int, ...] = ()
    for item in ranges if isinstance(ranges, tuple) else (ranges,):
        if not isinstance(item, range):
            if not hasattr(item, "__index__"):
                raise TypeError(
                    f"a launch covers an integer, a range or a tuple of them, not {item!r}"
                )
            begin, end = 0, operator.index(item)
        elif item.step == 1:
            begin, end = item.start, item.stop
        else:
            raise ValueError(f"a launch's {item} must have step 1; scale the index in the kernel")
        if not (-(2**63) <= begin < 2**63 and -(2**63) <= end < 2**63):
            raise OverflowError(f"the range {item} does not fit 64 bits")
        bounds += (begin, end)
    if not 2 <= len(bounds) <= 2 * _MOST_RANGES:
        raise ValueError(f"a launch takes 1 to {_MOST_RANGES} ranges, not {len(bounds) // 2}")
    return bounds
