"""Pieces of C text: expressions, identifiers and blocks."""

import math
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from . import types


class Level(IntEnum):
    """How tightly an expression binds. C's murkier levels are one, so they get parentheses."""

    CHOICE = 0
    LOGIC = 1
    COMPARISON = 2
    BITS = 3
    SUM = 4
    PRODUCT = 5
    UNARY = 6
    ATOM = 7


@dataclass(frozen=True)
class Value:
    code: str
    type: types.Type
    level: Level = Level.ATOM
    constant: int | float | None = None

    def at(self, level: int) -> str:
        """The code, as an operand that must bind at least as tightly as `level`."""
        return self.code if self.level >= level else f"({self.code})"

    @property
    def number(self) -> types.Number:
        assert isinstance(self.type, types.Number)
        return self.type


def literal(number: complex, type: types.Number) -> Value:
    if type.is_complex:
        return complex_of(literal(number.real, type.part), literal(number.imag, type.part), type)
    assert isinstance(number, int | float)
    if type == types.BOOL:
        return Value("true" if number else "false", type, constant=bool(number))
    if type.is_float:
        number = float(number)
        code = repr(number) + ("f" if type == types.FLOAT32 else "")
        if not math.isfinite(number):
            code = f"({type.c_name})" + repr(number).replace("inf", "INFINITY").upper()
    elif type == types.UINT64:
        number = int(number) % 2**64
        code = f"UINT64_C({number})"
    else:
        number = int(number)
        code = "INT64_MIN" if number == -(2**63) else str(number)
    return Value(code, type, Level.UNARY if code[0] in "-(" else Level.ATOM, number)


def complex_of(real: Value, imaginary: Value, type: types.Number) -> Value:
    return call("__builtin_complex", [convert(x, type.part) for x in (real, imaginary)], type)


def convert(value: Value, type: types.Number) -> Value:
    if value.type.c_name == type.c_name:
        return Value(value.code, type, value.level, value.constant)
    if value.constant is not None and type >= value.number:
        return literal(value.constant, type)
    return cast(value, type)


def cast(value: Value, type: types.Number) -> Value:
    return Value(f"({type.c_name}){value.at(Level.UNARY)}", type, Level.UNARY)


def call(function: str, arguments: Iterable[Value], type: types.Type) -> Value:
    return Value(f"{function}({', '.join(argument.code for argument in arguments)})", type)


# Keywords, and the lower-case macros and functions that generated code may meet.
_TAKEN = re.compile(
    r"""auto|break|case|char|const|continue|default|do|double|else|enum|extern|float|for|goto|if
    |inline|int|long|register|restrict|return|short|signed|sizeof|static|struct|switch|typedef
    |typeof|asm|union|unsigned|void|volatile|while|bool|true|false|linux|unix|errno|complex
    |std(in|out|err)|is(nan|inf|finite)|math_errhandling|static_assert|align(as|of)
    |(a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(2|10|1p)?|sqrt|cbrt|erfc?|[lt]gamma|fabs|fmod|pow
      |hypot|copysign|floor|ceil|trunc|rint)f?
    |(ferry|py|python|omp)_.*|[A-Z][A-Z0-9_].*|I|_.*|.*_t""",
    re.VERBOSE,
)


class Names:
    """Hands out C identifiers that are safe, distinct, and close to what was asked for."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def fresh(self, wanted: str) -> str:
        return self.distinct(f"my_{wanted}_" if _TAKEN.fullmatch(wanted) else wanted)

    def distinct(self, stem: str) -> str:
        name, count = stem, 1
        while name in self._given:
            count += 1
            name = f"{stem}_{count}"
        self._given.add(name)
        return name


def block(head: str, body: Iterable[str]) -> list[str]:
    return [f"{head} {{".lstrip(), *(textwrap.indent(line, "    ") for line in body), "}"]


def listed(head: str, items: list[str]) -> str:
    """`head(items)`, on several lines if one would be long."""
    line = f"{head}({', '.join(items)})"
    if len(line) < 90:
        return line
    rows = [items[0]]
    for item in items[1:]:
        if len(rows[-1]) + len(item) < 84:
            rows[-1] += f", {item}"
        else:
            rows.append(item)
    return f"{head}(\n        " + ",\n        ".join(rows) + ")"
