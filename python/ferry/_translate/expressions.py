"""Translates expressions, and infers their types."""

import ast
from collections.abc import Callable

import numpy as np

from . import operators, types
from .scope import Scope
from .source import MISSING
from .text import Level, Value, cast, convert, literal


def number_type(value: object) -> types.Number | None:
    """The type of a Python or NumPy number, if kernels have one for it."""
    if isinstance(value, np.generic):
        element = types.ELEMENTS.get(value.dtype.name)
        return element.value if element else None
    if isinstance(value, bool):
        return types.BOOL
    if isinstance(value, int) and -(2**63) <= value < 2**64:
        return types.INT if value < 2**63 else types.UINT64
    if isinstance(value, complex):
        return types.COMPLEX
    return types.FLOAT if isinstance(value, float) else None


class Expressions:
    def __init__(self, scope: Scope, call: Callable[["Expressions", ast.Call], Value]) -> None:
        self.scope = scope
        self._call = call

    def value(self, node: ast.expr) -> Value:
        outer = self.scope.outer(node)
        if outer is not MISSING:
            return self._constant(node, outer)
        match node:
            case ast.Constant(constant):
                return self._constant(node, constant)
            case ast.Name(name):
                return self.scope.read(name)
            case ast.BinOp(left, _, right):
                return operators.binary(self.scope, node, self.number(left), self.number(right))
            case ast.UnaryOp(ast.Not(), operand):
                return operators.unary(self.scope, node, self.condition(operand))
            case ast.UnaryOp(_, operand):
                return operators.unary(self.scope, node, self.number(operand))
            case ast.BoolOp(_, operands):
                if any(self.value(operand).type != types.BOOL for operand in operands):
                    raise self.scope.error(
                        node, "outside a condition, 'and' and 'or' need bools; use 'x if c else y'"
                    )
                return self.condition(node)
            case ast.Compare():
                return self._comparison(node)
            case ast.IfExp(test, body, orelse):
                return operators.choice(
                    self.condition(test), self.number(body), self.number(orelse)
                )
            case ast.Subscript(ast.Attribute(array, "shape"), axis):
                return self._extent(array, axis)
            case ast.Subscript(array, index):
                return self.loaded(*self.element(array, index, writes=False))
            case ast.Attribute():
                return self._attribute(node)
            case ast.Call():
                return self._call(self, node)
        raise self.scope.error(
            node, "a tuple can only be unpacked or returned, and a generator given to a team"
        )

    def number(self, node: ast.expr) -> Value:
        value = self.value(node)
        if not isinstance(value.type, types.Number):
            raise self.scope.error(node, f"this must be a number, but it is {value.type}")
        return value

    def real(self, node: ast.expr) -> Value:
        value = self.number(node)
        if value.number.is_complex:
            raise self.scope.error(node, "this must be real; take abs(z) or z.real, or use cmath")
        return value

    def integer(self, node: ast.expr) -> Value:
        value = self.number(node)
        if value.number.is_float:
            raise self.scope.error(node, f"this must be an integer, not {value.type}; use int()")
        return convert(value, types.INT)

    def condition(self, node: ast.expr) -> Value:
        """A value of which only the truth matters."""
        if isinstance(node, ast.BoolOp):
            symbol = "&&" if isinstance(node.op, ast.And) else "||"
            return operators.logical(symbol, [self.condition(x) for x in node.values])
        return self.number(node)

    def array(self, node: ast.expr) -> tuple[str, types.Array]:
        if isinstance(node, ast.Subscript):
            raise self.scope.error(node, "give all of an array's indices at once, as in a[i, j]")
        value = self.value(node)
        if not isinstance(value.type, types.Array):
            raise self.scope.error(node, f"this must be an array, but it is {value.type}")
        return value.code, value.type

    def element(self, array: ast.expr, index: ast.expr, writes: bool) -> tuple[str, types.Element]:
        """An array's element, as an lvalue."""
        name, type = self.array(array)
        nodes = index.elts if isinstance(index, ast.Tuple) else [index]
        if len(nodes) != type.rank:
            raise self.scope.error(index, f"this is {type}; give one index for each axis")
        indices = [self.integer(node) for node in nodes]
        if any((index.constant or 0) < 0 for index in indices):
            raise self.scope.error(index, "indices do not count from the end; use len(x) - 1")
        self.scope.record(array, writes, list(enumerate(nodes)))
        if type.is_flat:
            return f"{name}[{indices[0].code}]", type.element
        return f"FERRY_AT({name}, {', '.join(index.code for index in indices)})", type.element

    def stored(self, array: ast.expr, index: ast.expr, value: Value) -> str:
        """The statement that sets an array's element."""
        place, element = self.element(array, index, writes=True)
        if value.number.is_complex and not element.value.is_complex:
            raise self.scope.error(array, "this array is real; store abs(z) or z.real")
        return f"{place} = {value.code};"

    @staticmethod
    def loaded(code: str, element: types.Element) -> Value:
        value = Value(code, element.value)
        return value if element.c_name == element.value.c_name else cast(value, element.value)

    def _constant(self, node: ast.expr, constant: object) -> Value:
        number = number_type(constant)
        if number is None:
            raise self.scope.error(
                node,
                f"a kernel cannot use this {type(constant).__name__}; its constants are "
                "numbers of up to 64 bits, and its arrays come as arguments",
            )
        assert isinstance(constant, int | float | complex | np.generic)
        return literal(constant.item() if isinstance(constant, np.generic) else constant, number)

    def _comparison(self, node: ast.Compare) -> Value:
        operands = [self.number(node.left)]
        for operand in node.comparators:
            effects = self.scope.effects
            operands.append(self.number(operand))
            if self.scope.effects != effects and operand is not node.comparators[-1]:
                raise self.scope.error(operand, "this has side effects; give it to a variable")
        links = [
            operators.compare(self.scope, node, *link)
            for link in zip(node.ops, operands, operands[1:], strict=False)
        ]
        return links[0] if len(links) == 1 else operators.logical("&&", links)

    def _extent(self, array: ast.expr, axis: ast.expr) -> Value:
        name, type = self.array(array)
        number = self.integer(axis).constant
        if number is None or not -type.rank <= number < type.rank:
            raise self.scope.error(axis, f"the axis must be a constant below {type.rank}")
        return self.scope.extent(name, int(number) % type.rank)

    def _attribute(self, node: ast.Attribute) -> Value:
        owner = self.value(node.value)
        if isinstance(owner.type, types.Number) and node.attr in ("real", "imag"):
            return operators.part(node.attr, owner)
        if isinstance(owner.type, types.Array) and node.attr == "size":
            if owner.type.is_flat:
                return self.scope.extent(owner.code, 0)
            return Value(f"FERRY_VIEW_SIZE({owner.code})", types.INT)
        if isinstance(owner.type, types.Array) and node.attr == "ndim":
            return literal(owner.type.rank, types.INT)
        if owner.type == types.TEAM and node.attr in ("rank", "size"):
            return Value(f"(int64_t)ferry_team_{node.attr}({owner.code})", types.INT, Level.UNARY)
        raise self.scope.error(node, f"a kernel cannot use '.{node.attr}' of {owner.type} here")
