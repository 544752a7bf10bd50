"""Reads the ranges of loops."""

import ast

from . import types
from .calls import arguments
from .expressions import Expressions
from .scope import Scope
from .text import Value, literal


def range_call(scope: Scope, node: ast.expr) -> ast.Call:
    if not isinstance(node, ast.Call) or scope.outer(node.func) is not range:
        raise scope.error(node, "a kernel loops only over range() and team.range()")
    return node


def range_bounds(expressions: Expressions, node: ast.Call, most: int) -> list[Value]:
    """The begin, end and step of a call like range()."""
    if not 1 <= len(node.args) <= most:
        raise expressions.scope.error(node, f"this range takes from 1 to {most} arguments")
    bounds = [expressions.integer(x) for x in arguments(expressions, node, len(node.args))]
    if len(bounds) == 1:
        bounds.insert(0, literal(0, types.INT))
    return [*bounds, literal(1, types.INT)][:3]


def range_clause(expressions: Expressions, counter: str, node: ast.Call) -> str:
    begin, end, _ = range_bounds(expressions, node, 2)
    return f"FERRY_RANGE({counter}, {begin.code}, {end.code})"
