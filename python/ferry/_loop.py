"""Writes the launch statement of a program."""

import itertools

from ._entry import Entry
from ._reducers import Reducer
from ._request import Request, Signature
from ._translate import types
from ._translate.scope import Access, Function
from ._translate.text import block, listed
from ._translate.unit import Unit


class Loop:
    """A loop over the ranges of `last`, whose kernel gives the terms for any reducers."""

    def __init__(self, unit: Unit, last: Signature, function: Function) -> None:
        self.entry = entry = Entry()
        self._unit, self._form, self._function = unit, last.form, function
        reduces_array = last.form.pattern == "for" and any(slot.reducer for slot in last.slots)
        needs_buffers = any(slot.reducer or slot.kind == "large scratch" for slot in last.slots)
        entry.can_be_captured = not last.form.reducers and not needs_buffers
        self._macro = f"FERRY_PARALLEL_{'REDUCE' if reduces_array else last.form.pattern.upper()}"
        self._indices = [entry.names.fresh(name) for name in function.parameters[: last.rank]]
        for index in self._indices:
            begin, end = entry.number(f"{index}_begin"), entry.number(f"{index}_end")
            entry.clauses.append(f"FERRY_RANGE({index}, {begin}, {end})")
        self._team = [entry.names.fresh("team")] if last.form.pattern == "teams" else []
        for team in self._team:
            size = entry.number("team_size")
            entry.clauses += [f"FERRY_TEAM({team})", f"FERRY_TEAM_SIZE({size})"]
        unit.include("ferry/team.h" if self._team else "ferry/parallel.h")
        self._arguments: dict[int, list[str]] = {}
        self._apart: dict[str, bool] = {}  # For some arrays' addresses: is it written?
        self._calls: list[str] = []
        self._labels: list[str] = []

    def add_call(self, request: Request, function: Function, wires: tuple[int, ...]) -> None:
        passed = [*self._indices, *self._team]
        wanted = [*function.parameters[len(passed) :], "out"]
        for wire, name, slot in zip(wires, wanted, request.signature.slots, strict=False):
            if wire not in self._arguments:
                self._arguments[wire] = self.entry.argument(name, slot)
        for wire in wires[: len(request.signature.kernel_slots)]:
            passed += self._arguments[wire]
        self._calls.append(f"{function.c_name}({', '.join(passed)})")
        self._labels.append(request.kernel._function.__code__.co_name)

    def assume_apart(self, wires: tuple[int, ...], accesses: dict[int, Access]) -> None:
        """Lets the compiler keep these arrays' elements in registers from one call to the next."""
        for position, access in accesses.items():
            address = self._address(wires[position])
            self._apart[address] = self._apart.get(address, False) or access.writes

    def lines(self, reducers: list[Reducer]) -> list[str]:
        body = [f"{call};" for call in self._calls]
        if reducers:
            term = self.entry.names.fresh("term")
            body[-1] = f"const {self._function.result.c_name} {term} = {body[-1]}"
            body += self._join(reducers, term)
        label = f'FERRY_LABEL("{" + ".join(self._labels)}")'
        head = listed(self._macro, [self.entry.space, *self.entry.clauses, label])
        return block(head, self._assumptions() + body)

    def _address(self, wire: int) -> str:
        name, *length = self._arguments[wire]
        return name if length else f"{name}.data"

    def _assumptions(self) -> list[str]:
        lines = [
            f"__builtin_assume_separate_storage({first}, {second});"
            for first, second in itertools.combinations(self._apart, 2)
            if self._apart[first] or self._apart[second]
        ]
        return ["#ifdef __clang__", *lines, "#endif"] if lines else []

    def _join(self, reducers: list[Reducer], term: str) -> list[str]:
        updates = []
        for n, (reducer, type) in enumerate(zip(reducers, self._function.terms, strict=True)):
            result = self._declare(reducer, type)
            item = f"{term}.item{n}" if isinstance(self._function.result, types.Tuple) else term
            updates.append(reducer.update.format(result=result, term=item))
        if self._form.pattern == "scan":
            (out, *length), index = self._arguments[max(self._arguments)], self._indices[0]
            place = f"{out}[{index}]" if length else f"FERRY_AT({out}, {index})"
            final = self.entry.names.fresh("final")
            self.entry.clauses.append(f"FERRY_FINAL({final})")
            store = f"if ({final}) {place} = {result};"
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
