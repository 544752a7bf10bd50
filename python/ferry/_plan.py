"""Turns launches into a program: a Ferry loop whose body calls each launch's kernel in turn."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ._arrays import require_writable
from ._entry import type_of
from ._kernel import Kernel
from ._loop import Loop
from ._program import Program
from ._reducers import NO_LOCATION, Reducer, find_reducer
from ._request import Request, Signature
from ._spaces import Space
from ._translate import types
from ._translate.scope import Access, Function
from ._translate.source import Source
from ._translate.unit import Unit

# For each launch, which of the entry function's arguments each of its own is.
Wiring = tuple[tuple[int, ...], ...]
_MOST_REDUCERS = 12


def reducers_of(signature: Signature) -> list[Reducer]:
    names, is_scan = signature.form.reducers, signature.form.pattern == "scan"
    names = names if isinstance(names, tuple) else (names,)
    if len(names) + sum(bool(slot.reducer) for slot in signature.slots) > _MOST_REDUCERS:
        raise ValueError(f"a launch takes at most {_MOST_REDUCERS} reducers; split it in two")
    return [find_reducer(name, plain=is_scan) for name in names]


def _translate(unit: Unit, kernel: Kernel, signature: Signature) -> Function:
    form, rank, slots = signature.form, signature.rank, signature.kernel_slots
    team = [types.TEAM] * (form.pattern == "teams")
    arguments = (*[types.INT] * rank, *team, *map(type_of, slots))
    source = Source(kernel._function)
    if len(source.parameters) != len(arguments):
        raise TypeError(
            f"{source.tree.name}({', '.join(source.parameters)}) would be given {rank} "
            f"{'index' if rank == 1 else 'indices'}{', a team' * len(team)} "
            f"and {len(slots)} argument(s)"
        )
    function = unit.function(kernel, arguments)
    wanted = len(form.reducers) if isinstance(form.reducers, tuple) else 1
    if len(function.terms) != wanted:
        raise source.error(
            source.tree,
            f"the launch has {wanted} reducer(s), but this kernel returns {function.result}; "
            "parallel_reduce takes one reducer for each number that is returned",
        )
    if form.pattern == "scan":
        if any(access.writes for access in function.accesses.values()):
            raise source.error(source.tree, "a scan may run its kernel twice, so it cannot write")
        (term,), out = function.terms, types.ELEMENTS[signature.slots[-1].name].value
        if term.is_complex and not out.is_complex:
            raise TypeError(f"this scan's terms are {term}, so its out must be complex too")
    return function


def _accesses(signature: Signature, function: Function) -> dict[int, Access]:
    """How a launch uses each array, by position, and pinned only to the loop's indices."""
    first = len(function.parameters) - len(signature.kernel_slots)
    accesses = {
        n - first: Access(use.writes, frozenset(p for p in use.pinned if p[1] < signature.rank))
        for n, use in function.accesses.items()
        if signature.slots[n - first].kind == "array"
    }
    reduced = [n for n, slot in enumerate(signature.slots) if slot.reducer]
    return accesses | dict.fromkeys(reduced, Access(True, frozenset()))


class Shortcut(NamedTuple):
    """All that native/shortcut.c needs to run a plan again. It skips the calls that are None."""

    entry: int
    space: int
    result_kinds: bytes
    is_current: Callable[[], bool] | None
    wait_for_others: Callable[[], None] | None
    gather: Callable[[list[Any]], Any] | None


class Plan:
    """Serves all launches that are like `requests`. Only the last of those may have reducers.

    `are_apart` promises that no array that is written overlaps another that is used.
    """

    def __init__(self, requests: Sequence[Request], wiring: Wiring, are_apart: bool) -> None:
        unit, last = Unit(), requests[-1].signature
        functions = [_translate(unit, request.kernel, request.signature) for request in requests]
        self._reducers, self._rank = reducers_of(last), last.rank
        self._is_tuple = isinstance(last.form.reducers, tuple)
        self.reduces = bool(self._reducers) or any(slot.reducer for slot in last.slots)
        self.accesses = _accesses(last, functions[-1])
        parameters = functions[-1].parameters
        names = parameters[len(parameters) - len(last.kernel_slots) :]
        self._written = {n: names[n] for n, use in self.accesses.items() if use.writes}
        if last.form.pattern == "scan":
            self._written[len(names)] = "out"
        loop = Loop(unit, last, functions[-1])
        for request, function, wires in zip(requests, functions, wiring, strict=True):
            loop.add_call(request, function, wires)
            if are_apart:
                loop.assume_apart(wires, _accesses(request.signature, function))
        self.program = Program(unit, loop.entry, loop.lines(self._reducers))

    def check(self, request: Request) -> None:
        for position, name in self._written.items():
            require_writable(request.arguments[position], name)

    def run(self, request: Request, arguments: list[Any]) -> Any:
        values = (request.bounds, request.team_size, *arguments)
        numbers = self.program.call(request.signature.space, values)
        return self.gather(numbers) if numbers else None

    def gather(self, numbers: list[Any]) -> Any:
        """The launch's result, from the numbers that the program gives."""
        results = []
        for reducer in self._reducers:
            result = numbers.pop(0)
            if reducer.is_located:
                result = result, location([numbers.pop(0) for _ in range(self._rank)])
            results.append(result)
        return tuple(results) if self._is_tuple else results[0]

    def shortcut(self, space: Space) -> Shortcut:
        program = self.program
        is_plain = len(program.result_kinds) <= 1 and not (self._is_tuple and self._reducers)
        return Shortcut(
            program.entry_in(space),
            space.handle,
            program.result_kinds,
            program.is_current if program.bindings else None,
            space.wait_for_others,
            None if is_plain else self.gather,
        )


def location(indices: Sequence[int]) -> int | tuple[int, ...] | None:
    if not indices or indices[0] == NO_LOCATION:
        return None
    return indices[0] if len(indices) == 1 else tuple(indices)


def plan_of(request: Request) -> Plan:
    """The plan for one launch on its own, which has passed its checks."""
    plan: Plan | None = request.kernel._plans.get(request.signature)
    if plan is None or not plan.program.is_current():
        plan = Plan([request], (tuple(range(len(request.arguments))),), are_apart=False)
        plan.check(request)
        request.kernel._plans[request.signature] = plan
    return plan
