"""The built-in reducers, each in its C form and its plain Python form."""

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any

from ._translate import types


@dataclass(frozen=True)
class Reducer:
    name: str
    update: str  # A C statement that joins {term} into {result}.
    join: Callable[[Any, Any], Any]
    identity: Any

    @property
    def macro(self) -> str:
        kind = "LOGICAL_" if self.name in ("and", "or") else ""
        return f"FERRY_{kind}{self.name.upper()}"

    @property
    def is_located(self) -> bool:
        return self.name.endswith("_loc")

    def result_type(self, term: types.Type) -> types.Number:
        if not isinstance(term, types.Number):
            raise TypeError(f"the reducer '{self.name}' needs a number, not {term}")
        if self.name in ("and", "or"):
            return types.BOOL
        if self.name == "exact_sum":
            return types.FLOAT64
        if self.name.startswith("bit_") and term.is_float:
            raise TypeError(f"the reducer '{self.name}' needs integers, not {term}")
        return max(term, types.INT)

    def fold(self, terms: Iterable[Any]) -> Any:
        if self.name == "exact_sum":
            return math.fsum(terms)
        return reduce(self.join, terms, self.identity)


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
        Reducer("and", "{result} = {result} && {term};", lambda a, b: bool(a and b), True),
        Reducer("or", "{result} = {result} || {term};", lambda a, b: bool(a or b), False),
        Reducer("bit_and", "{result} &= {term};", lambda a, b: a & int(b), -1),
        Reducer("bit_or", "{result} |= {term};", operator.or_, 0),
        Reducer("bit_xor", "{result} ^= {term};", operator.xor, 0),
    )
}


def find_reducer(name: object, *, located: bool = True, exact: bool = True) -> Reducer:
    """The reducer of that name, among those that the caller can use."""
    usable = [
        reducer.name
        for reducer in _REDUCERS.values()
        if (located or not reducer.is_located) and (exact or reducer.name != "exact_sum")
    ]
    if not isinstance(name, str) or name not in usable:
        raise ValueError(f"{name!r} is not a reducer for this use; choose from {', '.join(usable)}")
    return _REDUCERS[name]
