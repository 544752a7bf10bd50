"""Translates the calls that a whole team makes together. In C each is a statement."""

import ast
import inspect
from typing import Any

from .._intrinsics import Team
from .._reducers import Reducer, find_reducer
from . import types
from .calls import arguments
from .expressions import Expressions
from .ranges import range_call, range_clause
from .scope import Scope
from .text import Value, block, convert

# Lines of C, and the values that they leave.
_Outcome = tuple[list[str], list[Value]]


def team_of(scope: Scope, node: ast.Call, method: str) -> str | None:
    """The team's name, if `node` calls that method of one."""
    match node.func:
        case ast.Attribute(ast.Name(name), attribute) if attribute == method:
            if scope.variables.get(name) == types.TEAM:
                return scope.c_names[name]
    return None


def collective(expressions: Expressions, node: ast.expr) -> _Outcome | None:
    """Translates `node`, if it is such a call."""
    for method, translate in (("reduce", _reduce), ("scan", _scan), ("broadcast", _broadcast)):
        if isinstance(node, ast.Call) and (team := team_of(expressions.scope, node, method)):
            return translate(expressions, team, node)
    return None


def _bind(scope: Scope, call: ast.Call, method: str) -> dict[str, Any]:
    """The call's arguments by name: a constant's value, or else its node."""
    signature = inspect.signature(getattr(Team(), method))
    try:
        bound = signature.bind(*call.args, **{str(k.arg): k.value for k in call.keywords})
    except TypeError as error:
        names = ", ".join(f"{name}=..." for name in list(signature.parameters)[1:])
        raise scope.error(call, f"{error}; write team.{method}(terms, {names})") from None
    bound.apply_defaults()
    return {n: x.value if isinstance(x, ast.Constant) else x for n, x in bound.arguments.items()}


class _Terms:
    """A generator, and the variable that a reducer joins its terms into."""

    def __init__(
        self, expressions: Expressions, call: ast.Call, given: dict[str, Any], is_scan: bool
    ) -> None:
        scope = expressions.scope
        match given["terms"]:
            case ast.GeneratorExp(element, [ast.comprehension(ast.Name() as counter) as loop]):
                self.counter = counter
            case _:
                raise scope.error(call, "give the terms as (f(k) for k in range(n))")
        self.range = range_clause(
            expressions, scope.c_names[counter.id], range_call(scope, loop.iter)
        )
        effects = scope.effects
        self.skips = [f"if (!({expressions.condition(x).code})) continue;" for x in loop.ifs]
        value = expressions.number(element)
        self.has_effects = scope.effects != effects
        self.reducer, type = _reducer_for(scope, call, given["reducer"], value, is_scan)
        self.result = Value(scope.names.fresh("result"), type)
        self.evaluation, (term,) = scope.hold([convert(value, type)])
        self.update = self.reducer.update.format(result=self.result.code, term=term.code)


def _reducer_for(
    scope: Scope, call: ast.Call, name: object, term: Value, is_scan: bool
) -> tuple[Reducer, types.Number]:
    if isinstance(name, ast.AST):
        raise scope.error(name, 'write the reducer\'s name here, as in reducer="max"')
    try:
        reducer = find_reducer(name, plain=is_scan)
        return reducer, reducer.result_type(term.type)
    except (TypeError, ValueError) as error:
        raise scope.error(call, str(error)) from None


def _declare(results: list[Value]) -> list[str]:
    return [f"{result.type.c_name} {result.code};" for result in results]


def _reduce(expressions: Expressions, team: str, call: ast.Call) -> _Outcome:
    scope = expressions.scope
    terms = _Terms(expressions, call, _bind(scope, call, "reduce"), is_scan=False)
    results = [terms.result]
    if terms.reducer.is_located:
        if terms.skips:
            raise scope.error(call, "a location takes no 'if'; write 'x if c else math.inf'")
        results.append(Value(scope.names.fresh("where"), types.INT))
    if terms.reducer.name == "exact_sum":
        scope.unit.include("ferry/exact.h")
    clause = f"{terms.reducer.macro}({', '.join(result.code for result in results)})"
    head = f"FERRY_TEAM_REDUCE({team}, {terms.range}, {clause})"
    return _declare(results) + block(head, [*terms.skips, *terms.evaluation, terms.update]), results


def _scan(expressions: Expressions, team: str, call: ast.Call) -> _Outcome:
    scope = expressions.scope
    given = _bind(scope, call, "scan")
    if not isinstance(given["inclusive"], bool) or not isinstance(given["out"], ast.expr):
        raise scope.error(call, "write team.scan(terms, out=array, inclusive=True or False)")
    terms = _Terms(expressions, call, given, is_scan=True)
    if terms.has_effects:
        raise scope.error(call, "a scan may evaluate a term twice, so it can have no side effects")
    final, total = scope.names.fresh("final"), terms.result
    store = f"if ({final}) {expressions.stored(given['out'], terms.counter, total)}"
    steps = [terms.update, store] if given["inclusive"] else [store, terms.update]
    clauses = f"{terms.range}, {terms.reducer.macro}({total.code}), FERRY_FINAL({final})"
    loop = block(f"FERRY_TEAM_SCAN({team}, {clauses})", terms.skips + terms.evaluation + steps)
    return _declare([total]) + loop, [total]


def _broadcast(expressions: Expressions, team: str, call: ast.Call) -> _Outcome:
    source, rank = arguments(expressions, call, 2)
    value, sender = expressions.number(source), expressions.integer(rank)
    shared = expressions.scope.names.fresh("shared")
    lines = [
        f"{value.type.c_name} {shared} = {value.code};",
        f"FERRY_TEAM_BROADCAST({team}, {shared}, {sender.code});",
    ]
    return lines, [Value(shared, value.type)]
