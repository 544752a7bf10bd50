"""Translates calls: of built-ins, math, atomics, random streams and other kernels."""

import ast
import cmath
import math
from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from .. import _intrinsics
from .._kernel import Kernel
from . import operators, types
from .expressions import Expressions
from .source import MISSING
from .support import math_suffix
from .text import Level, Value, call, cast, complex_of, convert

_Handler = Callable[[Expressions, ast.Call], Value]


def translate_call(expressions: Expressions, node: ast.Call) -> Value:
    scope = expressions.scope
    callee = scope.outer(node.func)
    if callee is MISSING and isinstance(node.func, ast.Attribute):
        return _method(expressions, node, expressions.value(node.func.value), node.func.attr)
    if isinstance(callee, Kernel):
        return _helper(expressions, node, callee)
    if callee is _intrinsics.Random:
        raise scope.error(node, "give a new stream to a variable: rng = ferry.Random(seed, i)")
    if isinstance(callee, np.ufunc):
        raise scope.error(node, "a kernel cannot call NumPy's functions; use math or cmath")
    if id(callee) not in _HANDLERS:
        raise scope.error(
            node,
            f"a kernel cannot call '{ast.unparse(node.func)}'; if it is your own function, "
            "mark it with @ferry.kernel",
        )
    return _HANDLERS[id(callee)](expressions, node)


def arguments(expressions: Expressions, node: ast.Call, count: int) -> list[ast.expr]:
    if node.keywords:
        raise expressions.scope.error(node, "this call must give its arguments by position")
    if len(node.args) != count:
        raise expressions.scope.error(
            node, f"in a kernel '{ast.unparse(node.func)}' takes {count} argument(s)"
        )
    return node.args


def _helper(expressions: Expressions, node: ast.Call, kernel: Kernel) -> Value:
    scope = expressions.scope
    if scope.unit.is_translating(kernel):
        raise scope.error(node, "a kernel cannot be recursive; write a loop")
    nodes = arguments(expressions, node, kernel._function.__code__.co_argcount)
    values = [expressions.value(argument) for argument in nodes]
    for argument, value in zip(nodes, values, strict=True):
        if value.type == types.NOTHING or isinstance(value.type, types.Tuple):
            raise scope.error(argument, f"an argument cannot be {value.type}")
    function = scope.unit.function(kernel, tuple(value.type for value in values))
    for position, access in function.accesses.items():
        scope.record(nodes[position], access.writes, [(a, nodes[p]) for a, p in access.pinned])
    scope.effects += function.has_effects
    passed = []
    for value in values:
        passed += [value, scope.extent(value.code, 0)] if value.code in scope.lengths else [value]
    return call(function.c_name, passed, function.result)


def _method(expressions: Expressions, node: ast.Call, owner: Value, name: str) -> Value:
    if isinstance(owner.type, types.Number) and name == "conjugate":
        arguments(expressions, node, 0)
        if not owner.type.is_complex:
            return owner
        return operators.operation(expressions.scope, name, [owner])
    expressions.scope.effects += 1
    if owner.type == types.RANDOM and name in ("bits", "uniform", "normal"):
        arguments(expressions, node, 0)
        return call(
            f"ferry_random_{name}", [owner], types.UINT64 if name == "bits" else types.FLOAT
        )
    if owner.type == types.RANDOM and name == "below":
        bound = expressions.integer(*arguments(expressions, node, 1))
        return cast(call("ferry_random_below", [owner, bound], types.UINT64), types.INT)
    if owner.type == types.TEAM and name == "barrier":
        arguments(expressions, node, 0)
        return call("ferry_team_barrier", [owner], types.NOTHING)
    if owner.type == types.TEAM and name in ("reduce", "scan", "broadcast"):
        raise expressions.scope.error(node, f"write this alone, as 'x = team.{name}(...)'")
    raise expressions.scope.error(node, f"a kernel cannot call '.{name}' of {owner.type} here")


def _floats(expressions: Expressions, node: ast.Call, count: int) -> list[Value]:
    values = [expressions.real(x) for x in arguments(expressions, node, count)]
    common = max(types.FLOAT, *(value.number for value in values))
    return [convert(value, common) for value in values]


def _math(name: str, count: int, expressions: Expressions, node: ast.Call) -> Value:
    values = _floats(expressions, node, count)
    return call(name + math_suffix(values[0].number), values, values[0].type)


def _classify(name: str, expressions: Expressions, node: ast.Call) -> Value:
    test = call(name, _floats(expressions, node, 1), types.INT)
    return Value(f"{test.code} != 0", types.BOOL, Level.COMPARISON)


def _round(name: str, expressions: Expressions, node: ast.Call) -> Value:
    value = expressions.real(*arguments(expressions, node, 1))
    if value.number.is_float:
        return cast(call(name + math_suffix(value.number), [value], value.type), types.INT)
    return convert(value, max(value.number, types.INT))


def _convert(type: types.Number, expressions: Expressions, node: ast.Call) -> Value:
    read = expressions.number if type.is_complex or type == types.BOOL else expressions.real
    return convert(read(*arguments(expressions, node, 1)), type)


def _complex(expressions: Expressions, node: ast.Call) -> Value:
    if len(node.args) == 1:
        return _convert(types.COMPLEX, expressions, node)
    real, imaginary = map(expressions.real, arguments(expressions, node, 2))
    return complex_of(real, imaginary, types.COMPLEX)


def _complex_math(name: str, expressions: Expressions, node: ast.Call) -> Value:
    value = expressions.number(*arguments(expressions, node, 1))
    value = convert(value, types.promote(value.number, types.COMPLEX))
    if name == "phase":
        return operators.measure(expressions.scope, name, value)
    return operators.operation(expressions.scope, name, [value])


def _abs(expressions: Expressions, node: ast.Call) -> Value:
    value = expressions.number(*arguments(expressions, node, 1))
    return operators.measure(expressions.scope, "abs", value)


def _extreme(name: str, expressions: Expressions, node: ast.Call) -> Value:
    values = map(expressions.real, arguments(expressions, node, max(len(node.args), 2)))
    return reduce(lambda a, b: operators.operation(expressions.scope, name, [a, b]), values)


def _len(expressions: Expressions, node: ast.Call) -> Value:
    name, _ = expressions.array(*arguments(expressions, node, 1))
    return expressions.scope.extent(name, 0)


def _atomic(name: str, expressions: Expressions, node: ast.Call) -> Value:
    scope = expressions.scope
    array, index, *operands = arguments(expressions, node, 4 if name == "compare_exchange" else 3)
    place, element = expressions.element(array, index, writes=True)
    if element.size < 4 or element.value.is_complex:
        raise scope.error(array, "atomic operations need real elements of 32 or 64 bits")
    if element.value.is_float and name in ("and", "or", "xor"):
        raise scope.error(array, f"atomic_{name} needs an array of integers")
    values = [
        expressions.real(x) if element.value.is_float else expressions.integer(x) for x in operands
    ]
    scope.unit.include("ferry/atomic.h")
    codes = ", ".join(value.code for value in values)
    return expressions.loaded(f"FERRY_ATOMIC_{name.upper()}(&{place}, {codes})", element)


def _list_handlers() -> dict[object, _Handler]:
    handlers: dict[object, _Handler] = {
        abs: _abs,
        len: _len,
        min: partial(_extreme, "min"),
        max: partial(_extreme, "max"),
        round: partial(_round, "rint"),
        bool: partial(_convert, types.BOOL),
        int: partial(_convert, types.INT),
        float: partial(_convert, types.FLOAT),
        np.int64: partial(_convert, types.INT),
        np.uint64: partial(_convert, types.UINT64),
        np.float32: partial(_convert, types.FLOAT32),
        np.float64: partial(_convert, types.FLOAT64),
        complex: _complex,
        np.complex64: partial(_convert, types.COMPLEX64),
        np.complex128: partial(_convert, types.COMPLEX128),
        math.gamma: partial(_math, "tgamma", 1),
    }
    for name in (
        *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh"),
        *("atanh", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sqrt", "cbrt"),
        *("erf", "erfc", "lgamma", "fabs"),
    ):
        handlers[getattr(math, name)] = partial(_math, name, 1)
    for name in ("atan2", "copysign", "fmod", "hypot", "pow"):
        handlers[getattr(math, name)] = partial(_math, name, 2)
    for name in ("exp", "log", "sqrt", "phase"):
        handlers[getattr(cmath, name)] = partial(_complex_math, name)
    for name in ("floor", "ceil", "trunc"):
        handlers[getattr(math, name)] = partial(_round, name)
    for name in ("isnan", "isinf", "isfinite"):
        handlers[getattr(math, name)] = partial(_classify, name)
    for name in ("add", "sub", "min", "max", "and", "or", "xor", "exchange", "compare_exchange"):
        handlers[getattr(_intrinsics, f"atomic_{name}")] = partial(_atomic, name)
    return handlers


# By identity, since what a kernel tries to call need not be hashable.
_HANDLERS = {id(callee): handler for callee, handler in _list_handlers().items()}
