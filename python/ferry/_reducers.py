"""The built-in reducers, each in its C form and its plain Python form."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._translate import types


@dataclass(frozen=True)
class Reducer:
    name: str
    update: str  # A C statement that joins {term} into {result}.
    join: Callable[[Any, Any], Any]
    identity: Any

    @property
    def macro(self) -> str:
        return f"FERRY_{self.name.upper()}"

    @property
    def is_located(self) -> bool:
        return self.name.endswith("_loc")

    def result_type(self, term: types.Type) -> types.Number:
        if not isinstance(term, types.Number):
            raise TypeError(f"the reducer '{self.name}' needs a number, not {term}")
        if self.name in ("logical_and", "logical_or"):
            return types.BOOL
        if term.is_complex and self.name not in ("sum", "product"):
            raise TypeError(f"the reducer '{self.name}' needs real numbers, not {term}")
        if self.name == "exact_sum":
            return types.FLOAT64
        if self.name.startswith("bit_") and term.is_float:
            raise TypeError(f"the reducer '{self.name}' needs integers, not {term}")
        return max(term, types.INT)

    def identity_in(self, dtype: DTypeLike) -> Any:
        """The identity that C starts from: in place of infinity, integers have their limit."""
        held = np.dtype(dtype)
        if abs(self.identity) != math.inf or held.kind not in "biu":
            return self.identity
        if held.kind == "b":
            return self.identity > 0
        limits = np.iinfo(held.name)
        return limits.max if self.identity > 0 else limits.min

    def fold(self, terms: Iterable[Any]) -> Any:
        if self.name == "exact_sum":
            return _exact_sum(list(map(float, terms)))
        return reduce(self.join, terms, self.identity)

    def running(self, terms: Sequence[Any]) -> list[Any]:
        """The results over none of the terms, over the first, and so on."""
        start = self.identity_in(np.result_type(type(terms[0]), 0)) if terms else self.identity
        return list(accumulate(terms, self.join, initial=start))


def _exact_sum(terms: list[float]) -> float:
    """Unlike math.fsum, this raises for neither infinities nor an overflow."""
    if special := [term for term in terms if not math.isfinite(term)]:
        return sum(special)
    total = sum(map(Fraction, terms))
    try:
        return float(total)
    except OverflowError:
        return math.inf if total > 0 else -math.inf


def _both(a: object, b: object) -> bool:
    return bool(a and b)


def _either(a: object, b: object) -> bool:
    return bool(a or b)


NO_LOCATION = -(2**63)
_LESSER = "if ({term} < {result}) {result} = {term};"
_GREATER = "if ({term} > {result}) {result} = {term};"
_REDUCERS = {
    reducer.name: reducer
    for reducer in (
        Reducer("sum", "{result} += {term};", operator.add, 0),
        Reducer("exact_sum", "FERRY_EXACT_ADD({result}, {term});", operator.add, 0.0),
        Reducer("product", "{result} *= {term};", operator.mul, 1),
        Reducer("min", _LESSER, min, math.inf),
        Reducer("max", _GREATER, max, -math.inf),
        Reducer("min_loc", _LESSER, min, math.inf),
        Reducer("max_loc", _GREATER, max, -math.inf),
        Reducer("logical_and", "{result} = {result} && {term};", _both, True),
        Reducer("logical_or", "{result} = {result} || {term};", _either, False),
        Reducer("bit_and", "{result} &= {term};", lambda a, b: a & int(b), -1),
        Reducer("bit_or", "{result} |= {term};", operator.or_, 0),
        Reducer("bit_xor", "{result} ^= {term};", operator.xor, 0),
    )
}


def find_reducer(name: object, *, plain: bool = False) -> Reducer:
    """The reducer of that name. Scans and arrays need a plain one, whose state is its result."""
    usable = [
        reducer.name
        for reducer in _REDUCERS.values()
        if not plain or not (reducer.is_located or reducer.name == "exact_sum")
    ]
    if not isinstance(name, str) or name not in usable:
        raise ValueError(f"{name!r} is not a reducer for this use; choose from {', '.join(usable)}")
    return _REDUCERS[name]
