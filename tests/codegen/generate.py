"""Writes random loop bodies in C, for test_random.c.

usage: generate.py SEED COUNT OUTPUT

The bodies depend only on the seed. None has undefined behaviour, and each floating-point operation
is one that IEEE 754 rounds exactly, so every space must give the same bits. They rely on what gcc
and Clang define: conversions to a signed type wrap, and >> keeps the sign.
"""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

GROUP_SIZE = 25  # Bodies in one kernel.
LANES = 4


@dataclass(frozen=True)
class Type:
    name: str
    bits: int

    @property
    def is_real(self) -> bool:
        return self.name.startswith("f")

    @property
    def is_signed(self) -> bool:
        return self.name.startswith("i")

    @property
    def unsigned(self) -> str:
        """A type in which arithmetic on this one wraps."""
        return f"u{max(self.bits, 32)}"


BOOL = Type("bool", 1)
INTEGERS = [Type(f"{sign}{bits}", bits) for bits in (8, 16, 32, 64) for sign in "iu"]
WIDE = [Type("i128", 128), Type("u128", 128)]
REALS = [Type("f32", 32), Type("f64", 64)]
IN_ROWS = INTEGERS + REALS
REAL_CONSTANTS = ["0", "-0.0", "1", "-1", "0.5", "3", "-0.1", "1e10", "0x1p-130"]


@dataclass(frozen=True)
class Place:
    """A variable or member. Each @ in its text stands for an index below LANES."""

    text: str
    type: Type
    is_writable: bool = True


class Expressions:
    """Each method returns an expression without side effects, which needs no parentheses."""

    def __init__(self, chance: random.Random, places: list[Place]) -> None:
        self.chance = chance
        self.places = places
        self.counters: list[str] = []

    def any_type(self) -> Type:
        return self.chance.choice(WIDE if self.chance.random() < 0.03 else [*IN_ROWS, BOOL])

    def index(self) -> str:
        if self.counters and self.chance.random() < 0.7:
            return f"{self.chance.choice(self.counters)} % {LANES}"
        if self.chance.random() < 0.6:
            return str(self.chance.randrange(LANES))
        return f"in->u8[{self.chance.randrange(LANES)}] % {LANES}"

    def locate(self, place: Place) -> str:
        return place.text.replace("@", self.index())

    def constant(self, type: Type) -> str:
        pick = self.chance.choice
        if type.is_real:
            return f"({type.name}){pick(REAL_CONSTANTS)}"
        bits = min(type.bits, 64)
        power, other = (1 << self.chance.randrange(bits) for _ in range(2))
        value = pick(
            [
                0,
                1,
                -1,
                power,
                power - 1,
                -power,
                power - other,
                1 << bits - 1,
                self.chance.randrange(-20, 20),
                self.chance.getrandbits(bits),
            ]
        )
        return f"({type.name})(i64){value % 2**64:#x}u"

    def leaf(self, type: Type) -> str:
        if self.chance.random() < 0.2:
            return self.constant(type)
        alike = [place for place in self.places if place.type == type]
        place = self.chance.choice(alike if alike and self.chance.random() < 0.7 else self.places)
        return self.convert(self.locate(place), place.type, type)

    @staticmethod
    def convert(text: str, source: Type, type: Type) -> str:
        if source.is_real and not type.is_real and type != BOOL:
            return f"{source.name}_to_{type.name}({text})"
        return f"({type.name}){text}"

    def value(self, type: Type, depth: int) -> str:
        if depth <= 0 or self.chance.random() < 0.1:
            return self.leaf(type)
        forms: list[Callable[[Type, int], str]] = [self.conversion, self.conversion, self.choice]
        if type.is_real:
            forms += [self.real_operation, self.real_operation, self.real_function, self.sign]
        elif type != BOOL:
            forms += [
                self.arithmetic,
                self.arithmetic,
                self.division,
                self.shift,
                self.shift,
                self.bit_function,
                self.sign,
            ]
        else:
            return self.condition(depth)
        return f"({type.name})({self.chance.choice(forms)(type, depth - 1)})"

    def condition(self, depth: int) -> str:
        pick = self.chance.choice
        if depth > 0 and self.chance.random() < 0.35:
            operator = pick(["&&", "||", "^", "&", "==", "<"])
            left = pick(["", "!"]) + self.condition(depth - 1)
            return f"({left} {operator} {self.condition(depth - 1)})"
        type = pick(IN_ROWS)
        left, right = self.value(type, depth - 1), self.leaf(type)
        if not type.is_real and self.chance.random() < 0.2:
            return f"(({left} & {right}) != 0)"
        return f"({left} {pick(['<', '<=', '>', '>=', '==', '!='])} {right})"

    def conversion(self, type: Type, depth: int) -> str:
        source = self.any_type()
        return self.convert(self.value(source, depth), source, type)

    def choice(self, type: Type, depth: int) -> str:
        left, right = self.value(type, depth), self.leaf(type)
        if self.chance.random() < 0.3:
            left = self.leaf(type)
            return f"{left} {self.chance.choice('<>')} {right} ? {left} : {right}"
        return f"{self.condition(depth)} ? {left} : {right}"

    def sign(self, _: Type, depth: int) -> str:
        test = self.condition(depth)
        return self.chance.choice(
            [
                f"{test} ? -1 : 0",
                f"-{test}",
                f"{test} - 1",
                f"{test} - {self.condition(0)}",
                f"{test} ? 1 : -1",
            ]
        )

    def real_operation(self, type: Type, depth: int) -> str:
        return f"{self.value(type, depth)} {self.chance.choice('+-*/')} {self.value(type, depth)}"

    def real_function(self, type: Type, depth: int) -> str:
        f, x = "f" if type.bits == 32 else "", self.value(type, depth)
        name = self.chance.choice(["sqrt", "fabs", "floor", "ceil", "trunc", "round", "rint"])
        # Adding 0 settles which zero is the lesser.
        return self.chance.choice(
            [
                f"{name}{f}({x})",
                f"{name}{f}({x})",
                f"-{x}",
                f"f{self.chance.choice(['min', 'max'])}{f}({x}, {self.leaf(type)}) + 0",
                f"fma{f}({x}, {self.leaf(type)}, {self.leaf(type)})",
            ]
        )

    def arithmetic(self, type: Type, depth: int) -> str:
        pick = self.chance.choice
        left, right = self.value(type, depth), self.value(type, depth)
        halves = [
            half
            for half in INTEGERS
            if half.bits * 2 == type.bits and half.is_signed == type.is_signed
        ]
        forms = [
            f"({type.unsigned}){left} {pick('+-*')} {right}",
            f"{left} {pick('&|^')} {right}",
            f"{pick('-~')}({type.unsigned}){left}",
            f"{left} / 4 {pick('+-')} ({right} >> 2)",
        ]
        if halves:
            product = " * ".join(f"({type.name}){self.value(halves[0], depth)}" for _ in range(2))
            forms.append(f"({type.unsigned}){product}" if type.name == "u16" else product)
            forms.append(f"({forms[-1]}) >> {halves[0].bits}")
        if type.is_signed:
            x = self.leaf(type)
            forms.append(f"{x} < 0 ? -({type.unsigned}){x} : ({type.unsigned}){x}")
        return pick(forms)

    def division(self, type: Type, depth: int) -> str:
        left, operator, right = self.value(type, depth), self.chance.choice("/%"), self.leaf(type)
        if self.chance.random() < 0.8:
            divisor = self.chance.choice([2, 3, 7, 8, 10, 100, 127, -2, -5, -128])
            return f"{left} {operator} ({type.name}){divisor}"
        return f"{right} == 0 || {right} == ({type.name})-1 ? 1 : {left} {operator} {right}"

    def shift(self, type: Type, depth: int) -> str:
        bits, x = type.bits, self.value(type, depth)
        fixed, amount = self.chance.randrange(bits), self.leaf(INTEGERS[5])
        count = self.chance.choice([str(fixed), str(bits - 1), f"{amount} % {bits}"])
        high = f"({type.unsigned})(u{bits}){self.leaf(type)}"
        low = self.chance.choice([high, f"({type.unsigned})(u{bits}){self.leaf(type)}"])
        return self.chance.choice(
            [
                f"{x} >> {count}",
                f"({type.unsigned}){x} << {count}",
                f"({x} & {self.constant(type)}) >> {fixed}",
                f"{x} >> {fixed} & {self.constant(type)}",
                f"({type.name})(({type.unsigned}){x} << {fixed}) >> {self.chance.randrange(bits)}",
                f"{high} << {count} | {low} >> ({bits} - {count}) % {bits}",
                f"{amount} < {bits} ? {x} >> {amount} : 0",
            ]
        )

    def bit_function(self, type: Type, depth: int) -> str:
        x, suffix = self.value(type, depth), "ll" if type.bits > 32 else ""
        operation = self.chance.choice(["add", "sub", "mul"])
        forms = [
            f"__builtin_popcount{suffix}({x})",
            f"__builtin_clz{suffix}({x} | 1)",
            f"__builtin_ffs{suffix}({x})",
            f"__builtin_bswap{min(max(type.bits, 16), 64)}({x})",
        ]
        if type.bits <= 64:
            forms.append(
                f"__builtin_{operation}_overflow({x}, {self.leaf(type)}, &({type.name}){{0}})"
            )
        return self.chance.choice(forms)


class Body:
    """One body, with a struct type and a helper of its own."""

    def __init__(self, seed: str, number: int) -> None:
        self.chance = random.Random(f"{seed} {number}")
        self.number = number
        self.inputs = [Place(f"in->{type.name}[@]", type, False) for type in IN_ROWS]
        self.terms = Expressions(self.chance, self.inputs)
        self.members: list[Place] = []
        self.can_call = False

    def struct(self) -> str:
        lines = []
        is_packed = self.chance.random() < 0.15
        for n in range(self.chance.randint(1, 4)):
            type, kind = self.terms.any_type(), self.chance.random()
            if kind < 0.4 and type in INTEGERS:
                width = self.chance.choice([1, self.chance.randint(1, type.bits)])
                lines.append(f"{type.name} m{n} : {width};")
            else:
                lines.append(f"{type.name} m{n}{f'[{LANES}]' if kind > 0.75 else ''};")
            self.members.append(Place(f"m{n}[@]" if "[" in lines[-1] else f"m{n}", type))
        packing = "__attribute__((packed)) " if is_packed else ""
        return f"typedef struct {packing}{{ {' '.join(lines)} }} record_{self.number};"

    def members_of(self, variable: str) -> list[Place]:
        return [Place(f"{variable}.{member.text}", member.type) for member in self.members]

    def assignment(self, depth: int) -> str:
        place = self.chance.choice([place for place in self.terms.places if place.is_writable])
        wraps = not place.type.is_signed and not place.type.is_real and "." not in place.text
        operator = self.chance.choice(["", "", "+", "^"]) if wraps else ""
        return f"{self.terms.locate(place)} {operator}= {self.terms.value(place.type, depth)};"

    def output(self) -> str:
        type = self.chance.choice(IN_ROWS)
        return f"out->{type.name}[{self.terms.index()}] = {self.terms.value(type, 2)};"

    def loop(self, depth: int) -> str:
        counter = f"k{len(self.terms.counters)}"
        self.terms.counters.append(counter)
        if self.can_call and self.chance.random() < 0.4:  # One that can be vectorised.
            type = self.chance.choice(IN_ROWS)
            lanes = [
                Place(f"in->{each.name}[{counter}]", each)
                for each in (type, self.chance.choice(IN_ROWS))
            ]
            bound = str(self.chance.choice([2, LANES]))
            inside = (
                f"out->{type.name}[{counter}] = {Expressions(self.chance, lanes).value(type, 2)};"
            )
        else:
            bound = self.chance.choice(["3", "in->u8[0] % 7", "(in->i16[1] & 3)"])
            leave = f"if {self.terms.condition(0)} {self.chance.choice(['break', 'continue'])};"
            inside = f"{leave if self.chance.random() < 0.4 else ''} {self.statement(depth)}"
        self.terms.counters.pop()
        return f"for (int {counter} = 0; {counter} < {bound}; {counter}++) {{ {inside} }}"

    def statement(self, depth: int) -> str:
        kind = self.chance.random()
        if depth > 0 and kind < 0.12:
            test = self.terms.condition(1)
            return f"if {test} {{ {self.statement(depth - 1)} }} else {{ {self.assignment(1)} }}"
        if depth > 0 and kind < 0.32:
            return self.loop(depth - 1)
        if depth > 0 and kind < 0.37:
            cases = (
                f"case {n}: {self.assignment(1)} {self.chance.choice(['', 'break;'])}"
                for n in (0, 1, 3)
            )
            return f"switch ({self.terms.leaf(INTEGERS[1])} % 5) {{ {' '.join(cases)} }}"
        if self.can_call and kind < 0.55:
            return self.output()
        if self.can_call and kind < 0.58:
            start, other = (self.chance.randrange(3) for _ in range(2))
            return f"memmove(list + {start}, list + {other}, in->u8[2] % 3 * sizeof *list);"
        return self.assignment(3)

    def helper(self, extra: Type) -> str:
        self.terms.places = [*self.inputs, *self.members_of("s"), Place("x", extra)]
        inlining = self.chance.choice(["", "__attribute__((noinline)) "])
        record = f"record_{self.number}"
        return (
            f"{inlining}static {record} helper_{self.number}"
            f"(const row *in, {record} s, {extra.name} x) {{\n"
            f"    {self.statement(1)}\n    {self.assignment(2)}\n    return s;\n}}"
        )

    def text(self) -> str:
        parts, extra = [self.struct()], self.terms.any_type()
        has_helper = self.chance.random() < 0.5
        if has_helper:
            parts.append(self.helper(extra))
        self.terms.places, self.can_call = self.inputs, True
        variables = [Place(f"v{n}", self.terms.any_type()) for n in range(3)]
        element = self.chance.choice(IN_ROWS)
        lines = [
            f"{each.type.name} {each.text} = {self.terms.value(each.type, 1)};"
            for each in variables
        ]
        lines += [
            f"{element.name} list[{LANES}];",
            f"memcpy(list, in->{element.name}, sizeof list);",
            f"record_{self.number} s = {{0}};",
        ]
        members = self.members_of("s")
        lines += [f"{self.terms.locate(each)} = {self.terms.leaf(each.type)};" for each in members]
        own = [*variables, Place("list[@]", element), *members]
        self.terms.places = self.inputs + 2 * own
        statements = [self.statement(2) for _ in range(self.chance.randint(2, 4))]
        if has_helper:
            call = f"s = helper_{self.number}(in, s, {self.terms.leaf(extra)});"
            statements.insert(self.chance.randint(0, len(statements)), call)
        lines += [*statements, "u64 digest = 0;"]
        for each in own:
            value = each.text.replace("@", f"in->u8[3] % {LANES}")
            if each.type.bits == 128:
                value = f"({value} ^ {value} >> 64)"
            convert = "bits_of" if each.type.is_real else "(u64)"
            lines.append(f"digest = digest * 1000003 + {convert}({value});")
        inside = "".join(f"    {line}\n" for line in [*lines, "out->digest = digest;"])
        return "\n".join(
            [*parts, f"static void body_{self.number}(const row *in, row *out) {{\n{inside}}}\n"]
        )


def checked_conversions() -> list[str]:
    """Conversions of reals to integers, which give 0 where C leaves them undefined."""
    return [
        f"static inline {to.name} {real.name}_to_{to.name}({real.name} x) {{ return "
        f"x > {f'-0x1p{to.bits - 1}' if to.is_signed else -1} "
        f"&& x < 0x1p{to.bits - to.is_signed} ? ({to.name})x : 0; }}"
        for real in REALS
        for to in INTEGERS + WIDE
    ]


def group(number: int, count: int) -> str:
    bodies = range(number * GROUP_SIZE, min((number + 1) * GROUP_SIZE, count))
    cases = "".join(f"    case {n}: body_{n}(in, out); break;\n" for n in bodies)
    return (
        f"static void run_group_{number}(int body, const row *in, row *out) {{\n"
        f"    switch (body) {{\n{cases}    }}\n}}"
    )


def main() -> None:
    if len(sys.argv) != 4 or not sys.argv[2].isdigit():
        sys.exit(__doc__)
    seed, count = sys.argv[1], int(sys.argv[2])
    groups = range((count + GROUP_SIZE - 1) // GROUP_SIZE)
    parts = [
        "#pragma GCC system_header // Random code draws every warning.",
        '#include "codegen/random_bodies.h"',
        f"enum {{ BODY_COUNT = {count}, GROUP_SIZE = {GROUP_SIZE} }};",
        f"#define EACH_GROUP(X) {' '.join(f'X({n})' for n in groups)}",
        *checked_conversions(),
        *(Body(seed, n).text() for n in range(count)),
        *(group(n, count) for n in groups),
    ]
    Path(sys.argv[3]).write_text("\n".join(parts) + "\n")


if __name__ == "__main__":
    main()
