"""Translates statements into lines of C."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager

from .._intrinsics import Random
from .._reducers import find_reducer
from . import operators, types
from .calls import arguments, translate_call
from .expressions import Expressions
from .scope import Scope
from .text import Value, block, convert, literal


class Statements:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._expressions = Expressions(scope, translate_call)
        self._loops_are_shared: list[bool] = []  # For each open loop: is it a team's?

    def lines(self, nodes: list[ast.stmt]) -> list[str]:
        return [line for node in nodes for line in self._statement(node)]

    def _statement(self, node: ast.stmt) -> list[str]:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant(str())):
                return []
            case ast.Expr(ast.Call() as call):
                value = self._expressions.value(call)
                return [f"{'(void)' * (value.type != types.NOTHING)}{value.code};"]
            case ast.Assign([ast.Tuple(targets)], source):
                return self._unpack(targets, source)
            case ast.Assign([target], source) | ast.AnnAssign(target, _, ast.expr() as source):
                return self._assign(target, source)
            case ast.Assign(targets, source):
                lines, (held,) = self._hold([self._expressions.number(source)])
                return lines + [self._store(target, held) for target in targets]
            case ast.AugAssign():
                return self._update(node)
            case ast.If():
                return self._if(node)
            case ast.While(test, body):
                with self._loop(is_shared=False):
                    head = f"while ({self._expressions.condition(test).code})"
                    return block(head, self.lines(body))
            case ast.For():
                return self._for(node)
            case ast.Continue():
                return ["continue;"]
            case ast.Break() if not self._loops_are_shared[-1]:
                return ["break;"]
            case ast.Return() if not any(self._loops_are_shared):
                return self._return(node)
            case ast.Break() | ast.Return():
                raise self._scope.error(node, "a team's loop cannot be left early; use continue")
        raise self._scope.error(node, "this statement has no effect")

    @contextmanager
    def _loop(self, is_shared: bool) -> Iterator[None]:
        self._loops_are_shared.append(is_shared)
        yield
        self._loops_are_shared.pop()

    def _hold(self, values: list[Value]) -> tuple[list[str], list[Value]]:
        """Evaluates values into constants of their own."""
        lines, held = [], []
        for value in values:
            name = self._scope.names.fresh("value")
            lines.append(f"const {value.type.c_name} {name} = {value.code};")
            held.append(Value(name, value.type))
        return lines, held

    def _store(self, target: ast.expr, value: Value) -> str:
        if isinstance(target, ast.Name):
            self._scope.widen(target, value.type)
            return f"{self._scope.c_names[target.id]} = {value.code};"
        if isinstance(target, ast.Subscript):
            place, _ = self._expressions.element(target.value, target.slice, writes=True)
            return f"{place} = {value.code};"
        raise self._scope.error(target, "a kernel can assign only to variables and array elements")

    def _assign(self, target: ast.expr, source: ast.expr) -> list[str]:
        if isinstance(source, ast.Call):
            if self._scope.outer(source.func) is Random:
                return [self._start_stream(target, source)]
            if team := self._team_of(source, "reduce"):
                return self._team_reduce(target, team, source)
            if team := self._team_of(source, "broadcast"):
                return self._team_broadcast(target, team, source)
        return [self._store(target, self._expressions.number(source))]

    def _start_stream(self, target: ast.expr, call: ast.Call) -> str:
        if not isinstance(target, ast.Name) or target.id in self._scope.source.parameters:
            raise self._scope.error(target, "give a new stream to a variable of its own")
        seed, stream = map(self._expressions.integer, arguments(self._expressions, call, 2))
        self._scope.unit.include("ferry/random.h")
        start = f"ferry_random_stream({seed.code}, {stream.code})"
        return self._store(target, Value(start, types.RANDOM))

    def _items(self, node: ast.expr) -> tuple[list[str], list[Value]] | None:
        """The items of a tuple, after the lines that compute them, if `node` is one."""
        if isinstance(node, ast.Tuple):
            return self._hold([self._expressions.number(item) for item in node.elts])
        if isinstance(node, ast.Attribute) and node.attr == "shape":
            name, array = self._expressions.array(node.value)
            return [], [Value(f"FERRY_EXTENT({name}, {n})", types.INT) for n in range(array.rank)]
        value = self._expressions.value(node)
        if not isinstance(value.type, types.Tuple):
            return None
        lines, (held,) = self._hold([value])
        return lines, [Value(f"{held.code}.item{n}", t) for n, t in enumerate(value.type.items)]

    def _unpack(self, targets: list[ast.expr], source: ast.expr) -> list[str]:
        lines, items = self._items(source) or ([], [])
        if len(items) != len(targets):
            raise self._scope.error(source, f"this must be a tuple of {len(targets)}")
        return lines + list(map(self._store, targets, items))

    def _update(self, node: ast.AugAssign) -> list[str]:
        effects = self._scope.effects
        old = self._expressions.number(node.target)
        if self._scope.effects != effects:
            raise self._scope.error(node, "this index has side effects; give it to a variable")
        new = operators.binary(self._scope, node, old, self._expressions.number(node.value))
        return [self._store(node.target, new)]

    def _if(self, node: ast.If) -> list[str]:
        head = f"if ({self._expressions.condition(node.test).code})"
        lines = block(head, self.lines(node.body))
        if not node.orelse:
            return lines
        rest = self.lines(node.orelse)
        is_chain = len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If)
        first, *others = rest if is_chain else block("", rest)
        return [*lines[:-1], f"}} else {first}", *others]

    def _return(self, node: ast.Return) -> list[str]:
        if node.value is None or isinstance(node.value, ast.Constant) and node.value.value is None:
            self._scope.widen_result(node, types.NOTHING)
            return ["return;"]
        if found := self._items(node.value):
            lines, items = found
            type = self._scope.widen_result(node, types.Tuple(tuple(x.number for x in items)))
            assert isinstance(type, types.Tuple)
            codes = ", ".join(item.code for item in items)
            return [*lines, f"return ({self._scope.unit.tuple_type(type)}){{{codes}}};"]
        value = self._expressions.number(node.value)
        self._scope.widen_result(node, value.type)
        return [f"return {value.code};"]

    def _bounds(self, node: ast.Call, most: int) -> list[Value]:
        """The begin, end and step of a call like range()."""
        if not 1 <= len(node.args) <= most:
            raise self._scope.error(node, f"this range takes from 1 to {most} arguments")
        bounds = [self._expressions.integer(argument) for argument in node.args]
        if len(bounds) == 1:
            bounds.insert(0, literal(0, types.INT))
        return [*bounds, literal(1, types.INT)][:3]

    def _range_call(self, node: ast.expr) -> ast.Call:
        if not isinstance(node, ast.Call) or self._scope.outer(node.func) is not range:
            raise self._scope.error(node, "a kernel loops only over range() and team.range()")
        return node

    def _for(self, node: ast.For) -> list[str]:
        assert isinstance(node.target, ast.Name)
        counter = self._scope.c_names[node.target.id]
        if isinstance(node.iter, ast.Call) and (team := self._team_of(node.iter, "range")):
            head = f"FERRY_TEAM_FOR({team}, {self._range_clause(counter, node.iter)})"
            with self._loop(is_shared=True):
                return block(head, self.lines(node.body))
        with self._loop(is_shared=False):
            return block(
                self._loop_head(counter, self._range_call(node.iter)), self.lines(node.body)
            )

    def _loop_head(self, counter: str, call: ast.Call) -> str:
        begin, end, step = self._bounds(call, 3)
        if step.constant == 0:
            raise self._scope.error(call, "the step of a range cannot be 0")
        declared = [f"int64_t {counter} = {begin.code}"]

        def evaluated_once(value: Value, role: str) -> str:
            if value.constant is not None:
                return value.code
            name = self._scope.names.fresh(f"{counter}_{role}")
            declared.append(f"{name} = {value.code}")
            return name

        last, stride = evaluated_once(end, "end"), evaluated_once(step, "step")
        if step.constant is None:
            test = f"{stride} > 0 ? {counter} < {last} : {stride} < 0 && {counter} > {last}"
        else:
            test = f"{counter} {'<' if step.constant > 0 else '>'} {last}"
        advance = f"{counter}++" if step.constant == 1 else f"{counter} += {stride}"
        return f"for ({', '.join(declared)}; {test}; {advance})"

    def _team_of(self, node: ast.Call, method: str) -> str | None:
        """The team's name, if `node` calls that method of one."""
        match node.func:
            case ast.Attribute(ast.Name(name), attribute) if attribute == method:
                if self._scope.variables.get(name) == types.TEAM:
                    return self._scope.c_names[name]
        return None

    def _range_clause(self, counter: str, call: ast.Call) -> str:
        begin, end, _ = self._bounds(call, 2)
        return f"FERRY_RANGE({counter}, {begin.code}, {end.code})"

    def _team_reduce(self, target: ast.expr, team: str, call: ast.Call) -> list[str]:
        match call.args:
            case [ast.GeneratorExp(element, [loop])]:
                name: object = "sum"
            case [ast.GeneratorExp(element, [loop]), ast.Constant(name)]:
                pass
            case _:
                raise self._scope.error(call, 'write team.reduce((f(k) for k in range(n)), "sum")')
        assert isinstance(loop.target, ast.Name)
        clause = self._range_clause(
            self._scope.c_names[loop.target.id], self._range_call(loop.iter)
        )
        skips = [f"if (!({self._expressions.condition(x).code})) continue;" for x in loop.ifs]
        value = self._expressions.number(element)
        try:
            reducer = find_reducer(name, located=False)
            type = reducer.result_type(value.type)
        except (TypeError, ValueError) as error:
            raise self._scope.error(call, str(error)) from None
        self._scope.unit.include("ferry/exact.h")
        result = self._scope.names.fresh("result")
        lines, (term,) = self._hold([convert(value, type)])
        head = f"FERRY_TEAM_REDUCE({team}, {clause}, {reducer.macro}({result}))"
        body = [*skips, *lines, reducer.update.format(result=result, term=term.code)]
        store = self._store(target, Value(result, type))
        return [f"{type.c_name} {result};", *block(head, body), store]

    def _team_broadcast(self, target: ast.expr, team: str, call: ast.Call) -> list[str]:
        source, rank = arguments(self._expressions, call, 2)
        value = self._expressions.number(source)
        sender = self._expressions.integer(rank).code
        shared = self._scope.names.fresh("shared")
        return [
            f"{value.type.c_name} {shared} = {value.code};",
            f"FERRY_TEAM_BROADCAST({team}, {shared}, {sender});",
            self._store(target, Value(shared, value.type)),
        ]
