"""Turns launches into a program: a Ferry loop whose body calls each launch's kernel in turn."""

from collections.abc import Sequence
from typing import Any

from ._arrays import require_writable
from ._entry import Entry, type_of
from ._program import Program
from ._reducers import Reducer, find_reducer
from ._request import Request, flatten
from ._translate import types
from ._translate.scope import Access, Function
from ._translate.source import Source
from ._translate.text import block
from ._translate.unit import Unit

# For each launch, which of the entry function's arguments each of its own is.
Wiring = tuple[tuple[int, ...], ...]
_MOST_REDUCERS = 12


def reducers_of(request: Request) -> list[Reducer]:
    names, is_scan = request.form.reducers, request.form.pattern == "scan"
    if isinstance(names, tuple) and len(names) > _MOST_REDUCERS:
        raise ValueError(f"a launch takes at most {_MOST_REDUCERS} reducers; split it in two")
    return [
        find_reducer(name, located=not is_scan, exact=not is_scan)
        for name in (names if isinstance(names, tuple) else [names])
    ]


def kernel_arguments(request: Request) -> int:
    """How many of the request's arguments its kernel takes."""
    return len(request.slots) - (request.form.pattern == "scan")


def _translate(unit: Unit, request: Request) -> Function:
    rank, count = len(request.bounds) // 2, kernel_arguments(request)
    team = [types.TEAM] * (request.form.pattern == "teams")
    arguments = (*[types.INT] * rank, *team, *map(type_of, request.slots[:count]))
    source = Source(request.kernel._function)
    if len(source.parameters) != len(arguments):
        raise TypeError(
            f"{source.tree.name}({', '.join(source.parameters)}) would be given {rank} "
            f"{'index' if rank == 1 else 'indices'}{', a team' * len(team)} and {count} argument(s)"
        )
    function = unit.function(request.kernel, arguments)
    reducers = request.form.reducers
    wanted = len(reducers) if isinstance(reducers, tuple) else 1
    if len(_terms(function)) != wanted:
        raise source.error(
            source.tree,
            f"the launch has {wanted} reducer(s), but this kernel returns {function.result}; "
            "parallel_reduce takes one reducer for each number that is returned",
        )
    if request.form.pattern == "scan" and any(a.writes for a in function.accesses.values()):
        raise source.error(source.tree, "a scan may run its kernel twice, so it cannot write")
    return function


def _terms(function: Function) -> Sequence[types.Type]:
    if isinstance(function.result, types.Tuple):
        return function.result.items
    return [] if function.result == types.NOTHING else [function.result]


class Plan:
    """Serves all launches that are like `requests`. Only the last of those may have reducers."""

    def __init__(self, requests: Sequence[Request], wiring: Wiring) -> None:
        unit, last = Unit(), requests[-1]
        functions = [_translate(unit, request) for request in requests]
        function = functions[-1]
        self._rank = rank = len(last.bounds) // 2
        self._reducers = reducers_of(last)
        self._is_tuple = isinstance(last.form.reducers, tuple)
        first = len(function.parameters) - kernel_arguments(last)
        # By position among the last launch's arguments, and pinned only to the loop's indices.
        self.accesses = {
            n - first: Access(access.writes, frozenset(p for p in access.pinned if p[1] < rank))
            for n, access in function.accesses.items()
            if last.slots[n - first].kind == "array"
        }
        self._written = [
            (n, function.parameters[first + n]) for n, use in self.accesses.items() if use.writes
        ]
        if last.form.pattern == "scan":
            self._written.append((kernel_arguments(last), "out"))
        loop = _Loop(unit, last, function)
        for request, function, wires in zip(requests, functions, wiring, strict=True):
            loop.add_call(request, function, wires)
        self.program = Program(unit, loop.entry, loop.lines(self._reducers))

    def check(self, request: Request) -> None:
        for position, name in self._written:
            require_writable(request.arguments[position], name)

    def run(self, request: Request, arguments: list[Any]) -> Any:
        values: list[object] = [*request.bounds]
        if request.form.pattern == "teams":
            values.append(request.team_size)
        flatten(arguments, values)
        numbers = self.program.call(request.space, values)
        if not numbers:
            return None
        results = []
        for reducer in self._reducers:
            result = numbers.pop(0)
            if reducer.is_located:
                result = result, location([numbers.pop(0) for _ in range(self._rank)])
            results.append(result)
        return tuple(results) if self._is_tuple else results[0]


def location(indices: Sequence[int]) -> int | tuple[int, ...] | None:
    if not indices or indices[0] == -(2**63):  # FERRY_NO_LOCATION
        return None
    return indices[0] if len(indices) == 1 else tuple(indices)


def plan_of(request: Request) -> Plan:
    """The plan for one launch on its own."""
    key = (request.form, len(request.bounds), request.slots)
    plan: Plan | None = request.kernel._plans.get(key)
    if plan is None or not plan.program.is_current():
        plan = request.kernel._plans[key] = Plan([request], (tuple(range(len(request.slots))),))
    return plan


class _Loop:
    """Writes the launch statement."""

    def __init__(self, unit: Unit, last: Request, function: Function) -> None:
        self.entry = entry = Entry()
        self._unit, self._form, self._terms = unit, last.form, _terms(function)
        self._result = function.result
        self._indices = [entry.names.fresh(n) for n in function.parameters[: len(last.bounds) // 2]]
        for index in self._indices:
            begin, end = entry.number(f"{index}_begin"), entry.number(f"{index}_end")
            entry.clauses.append(f"FERRY_RANGE({index}, {begin}, {end})")
        self._team = [entry.names.fresh("team")] if last.form.pattern == "teams" else []
        for team in self._team:
            entry.clauses += [
                f"FERRY_TEAM({team})",
                f"FERRY_TEAM_SIZE({entry.number('team_size')})",
            ]
        unit.include("ferry/team.h" if self._team else "ferry/parallel.h")
        self._arguments: dict[int, str] = {}
        self._calls: list[str] = []
        self._labels: list[str] = []

    def add_call(self, request: Request, function: Function, wires: tuple[int, ...]) -> None:
        leading = [*self._indices, *self._team]
        wanted = [*function.parameters[len(leading) :], "out"]
        for wire, name, slot in zip(wires, wanted, request.slots, strict=False):
            if wire not in self._arguments:
                self._arguments[wire] = self.entry.argument(name, slot)
        names = [self._arguments[wire] for wire in wires[: kernel_arguments(request)]]
        self._calls.append(f"{function.c_name}({', '.join([*leading, *names])})")
        self._labels.append(request.kernel._function.__code__.co_name)

    def lines(self, reducers: list[Reducer]) -> list[str]:
        body = [f"{call};" for call in self._calls]
        if reducers:
            term = self.entry.names.fresh("term")
            body[-1] = f"const {self._result.c_name} {term} = {body[-1]}"
            body += self._join(reducers, term)
        label = f'FERRY_LABEL("{" + ".join(self._labels)}")'
        clauses = ", ".join([self.entry.space, *self.entry.clauses, label])
        return block(f"FERRY_PARALLEL_{self._form.pattern.upper()}({clauses})", body)

    def _join(self, reducers: list[Reducer], term: str) -> list[str]:
        updates = []
        for n, (reducer, type) in enumerate(zip(reducers, self._terms, strict=True)):
            result = self._declare(reducer, type)
            item = f"{term}.item{n}" if isinstance(self._result, types.Tuple) else term
            updates.append(reducer.update.format(result=result, term=item))
        if self._form.pattern == "scan":
            final, out = self.entry.names.fresh("final"), self._arguments[max(self._arguments)]
            self.entry.clauses.append(f"FERRY_FINAL({final})")
            store = f"if ({final}) FERRY_AT({out}, {self._indices[0]}) = {result};"
            return [*updates, store] if self._form.inclusive else [store, *updates]
        return block(f"FERRY_TEAM_ONCE({self._team[0]})", updates) if self._team else updates

    def _declare(self, reducer: Reducer, term: types.Type) -> str:
        names = [self.entry.result("result", reducer.result_type(term))]
        if reducer.is_located:
            names += [self.entry.result(f"{index}_found", types.INT) for index in self._indices]
        if reducer.name == "exact_sum":
            self._unit.include("ferry/exact.h")
        self.entry.clauses.append(f"{reducer.macro}({', '.join(names)})")
        return names[0]
