"""Merges consecutive launches into one loop, where that cannot change the result."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ._arrays import Array, Footprint
from ._plan import Plan, Wiring
from ._request import Request, Slot
from ._translate.scope import Access

# These keep a merged kernel within a GPU's room for arguments, and quick to compile.
_MOST_LAUNCHES = 16
_MOST_VALUES = 256


# How a launch uses one array. The access is pinned only to the loop's own indices.
_Use = tuple[Footprint, Access]


def _can_interleave(earlier: _Use, later: _Use, rank: int) -> bool:
    """True if no index of one loop touches what another index of the other writes."""
    (first, first_access), (second, second_access) = earlier, later
    if not (first_access.writes or second_access.writes):
        return True
    if not first.overlaps(second):
        return True
    pinned = first_access.pinned & second_access.pinned
    return first == second and first.has_distinct_elements and len({i for _, i in pinned}) == rank


def _are_apart(uses: set[_Use]) -> bool:
    """True if no array that is written overlaps another. One launch's own arrays may."""
    written = {footprint for footprint, access in uses if access.writes}
    return not any(
        first != other and first.overlaps(other) for first in written for other, _ in uses
    )


def _streams(request: Request) -> set[int]:
    return {argument.stream for argument in request.arguments if isinstance(argument, Array)}


class Group:
    """Launches that wait to run as one."""

    def __init__(self) -> None:
        self._launches: list[tuple[Request, Plan]] = []
        self._uses: set[_Use] = set()
        self._values = 0

    def submit(self, request: Request, plan: Plan) -> Any:
        if request.signature.form.pattern not in ("for", "reduce"):
            self.run()
            return plan.run(request, request.arguments)
        uses = [(request.arguments[n].footprint(), access) for n, access in plan.accesses.items()]
        values = plan.program.words
        if self._launches and not self._admits(request, uses, values):
            self.run()
        self._launches.append((request, plan))
        self._uses.update(uses)
        self._values += values
        return self.run() if plan.reduces else None

    def run(self) -> Any:
        launches, uses = self._launches, self._uses
        self._launches, self._uses, self._values = [], set(), 0
        if not launches:
            return None
        last, plan = launches[-1]
        if len(launches) == 1:
            return plan.run(last, last.arguments)
        requests = [request for request, _ in launches]
        arguments, wiring = _wire(requests)
        are_apart = _are_apart(uses)
        key = (tuple(plan for _, plan in launches), wiring, are_apart)
        if key not in last.kernel._plans:
            if not all(plan.program.is_current() for _, plan in launches):
                # A constant has changed since a launch was made, which must see the old value.
                return [plan.run(request, request.arguments) for request, plan in launches][-1]
            last.kernel._plans[key] = Plan(requests, wiring, are_apart)
        return last.kernel._plans[key].run(last, arguments)

    def _admits(self, request: Request, uses: list[_Use], values: int) -> bool:
        first, rank = self._launches[0][0], request.signature.rank
        return (
            len(self._launches) < _MOST_LAUNCHES
            and self._values + values <= _MOST_VALUES
            and request.signature.space is first.signature.space
            and _streams(request) == _streams(first)
            and request.bounds == first.bounds
            and all(_can_interleave(old, new, rank) for old in self._uses for new in uses)
        )


def _wire(requests: list[Request]) -> tuple[list[Any], Wiring]:
    """Lists the arguments with each array once, so that the compiler keeps values in registers."""
    arguments: list[Any] = []
    positions: dict[object, int] = {}

    def place(argument: Any, slot: Slot) -> int:
        position = len(arguments)
        if slot.kind == "array":
            position = positions.setdefault((argument.layout, argument.dtype), position)
        if position == len(arguments):
            arguments.append(argument)
        return position

    return arguments, tuple(tuple(map(place, r.arguments, r.signature.slots)) for r in requests)


class _State(threading.local):
    group: Group | None = None


state = _State()


def flush() -> None:
    """Runs whatever this thread has held back."""
    if state.group is not None:
        state.group.run()


@contextmanager
def fuse() -> Iterator[None]:
    """Within this block, launches may be held back and merged. All have run when it ends."""
    outer = state.group
    state.group = outer or Group()
    try:
        yield
    finally:
        group, state.group = state.group, outer
        group.run()
