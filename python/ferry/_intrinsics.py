"""What kernels call. The translator knows these by identity; their bodies serve debugging."""

import builtins
import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from . import _native
from ._reducers import NO_LOCATION, find_reducer

_T = TypeVar("_T")
Index = int | tuple[int, ...]


def _update(array: Any, index: Index, value: Any, join: Callable[[Any, Any], Any]) -> Any:
    old = array[index]
    array[index] = join(old, value)
    return old


def atomic_add(array: Any, index: Index, value: Any, /) -> Any:
    """Adds to `array[index]`. Like all atomic operations, it returns the old value."""
    return _update(array, index, value, operator.add)


def atomic_sub(array: Any, index: Index, value: Any, /) -> Any:
    """Subtracts from `array[index]`."""
    return _update(array, index, value, operator.sub)


def atomic_min(array: Any, index: Index, value: Any, /) -> Any:
    """Keeps the lesser of `array[index]` and `value`."""
    return _update(array, index, value, min)


def atomic_max(array: Any, index: Index, value: Any, /) -> Any:
    """Keeps the greater of `array[index]` and `value`."""
    return _update(array, index, value, max)


def atomic_and(array: Any, index: Index, value: Any, /) -> Any:
    """Bitwise and, on integers."""
    return _update(array, index, value, operator.and_)


def atomic_or(array: Any, index: Index, value: Any, /) -> Any:
    """Bitwise or, on integers."""
    return _update(array, index, value, operator.or_)


def atomic_xor(array: Any, index: Index, value: Any, /) -> Any:
    """Bitwise exclusive or, on integers."""
    return _update(array, index, value, operator.xor)


def atomic_exchange(array: Any, index: Index, value: Any, /) -> Any:
    """Stores `value`."""
    return _update(array, index, value, lambda _, new: new)


def atomic_compare_exchange(array: Any, index: Index, expected: Any, desired: Any, /) -> Any:
    """Stores `desired` if `array[index]` is `expected`."""
    return _update(array, index, desired, lambda old, new: new if old == expected else old)


class Random:
    """One of a seed's independent streams. Give each index of a loop its own."""

    def __init__(self, seed: int, stream: int, /) -> None:
        self._state = _native.random_stream(int(seed), int(stream))

    def bits(self) -> np.uint64:
        """64 random bits."""
        return np.uint64(_native.random_bits(self._state))

    def below(self, bound: int, /) -> int:
        """An integer from 0 up to but excluding `bound`."""
        return _native.random_below(self._state, int(bound))

    def uniform(self) -> float:
        """A number in [0, 1)."""
        return _native.random_uniform(self._state)

    def normal(self) -> float:
        """A normal deviate of mean 0 and variance 1."""
        return _native.random_normal(self._state)


def _by_index(terms: Any) -> dict[int, Any]:
    """A generator's terms, by the value that its counter had for each."""
    counter = terms.gi_code.co_varnames[1]
    return dict((terms.gi_frame.f_locals[counter], term) for term in terms)


class Team:
    """The threads that work on one index of `parallel_teams`, which gives this to its kernel."""

    @property
    def rank(self) -> int:
        """This thread's number in the team, from 0."""
        return 0

    @property
    def size(self) -> int:
        """The number of threads that the team really has."""
        return 1

    def range(self, *bounds: int) -> builtins.range:
        """In a `for` statement, shares indices among the team. No barrier follows the loop."""
        return range(*bounds)

    def reduce(self, terms: Iterable[Any], /, *, reducer: str = "sum") -> Any:
        """Shares a generator's terms among the team, and gives every thread the result."""
        chosen = find_reducer(reducer)
        if not chosen.is_located:
            return chosen.fold(terms)
        found = _by_index(terms)
        best = chosen.fold(found.values())
        return best, next((k for k, term in found.items() if term == best), NO_LOCATION)

    def scan(
        self, terms: Iterable[Any], /, *, out: Any, inclusive: bool = True, reducer: str = "sum"
    ) -> Any:
        """Stores the running result in `out[k]`, for the generator's counter k. Gives the total."""
        found = _by_index(terms)
        results = find_reducer(reducer, plain=True).running(list(found.values()))
        for index, result in zip(found, results[inclusive:], strict=False):
            out[index] = result
        return results[-1]

    def broadcast(self, value: _T, rank: int, /) -> _T:
        """The value that thread `rank` has."""
        return value

    def barrier(self) -> None:
        """Waits for the whole team."""
