"""The types of a kernel's values."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias


@dataclass(frozen=True, order=True)
class Number:
    """Numbers are ordered: an operation on two has the greater one's type."""

    order: int
    name: str = field(compare=False)
    c_name: str = field(compare=False)

    @property
    def is_float(self) -> bool:
        return self >= FLOAT

    def __str__(self) -> str:
        return self.name


BOOL = Number(0, "bool", "bool")
INT = Number(1, "int", "int64_t")
UINT64 = Number(2, "uint64", "uint64_t")
# As in NumPy, Python's own floats yield to float32, so that `0.5 * x[i]` keeps x's precision.
FLOAT = Number(3, "float", "double")
FLOAT32 = Number(4, "float32", "float")
FLOAT64 = Number(5, "float64", "double")
NUMBERS = {number.name: number for number in (BOOL, INT, UINT64, FLOAT, FLOAT32, FLOAT64)}


class Element(NamedTuple):
    """What an array can hold."""

    c_name: str
    value: Number  # The type of an element once it is read.
    kind: str  # NumPy's letter.
    size: int


ELEMENTS = {
    "bool": Element("bool", BOOL, "b", 1),
    **{f"int{8 * n}": Element(f"int{8 * n}_t", INT, "i", n) for n in (1, 2, 4, 8)},
    **{f"uint{8 * n}": Element(f"uint{8 * n}_t", INT, "u", n) for n in (1, 2, 4)},
    "uint64": Element("uint64_t", UINT64, "u", 8),
    "float32": Element("float", FLOAT32, "f", 4),
    "float64": Element("double", FLOAT64, "f", 8),
}


@dataclass(frozen=True)
class Array:
    dtype: str
    rank: int

    @property
    def element(self) -> Element:
        return ELEMENTS[self.dtype]

    @property
    def c_name(self) -> str:
        return f"FERRY_VIEW({self.element.c_name}, {self.rank})"

    def __str__(self) -> str:
        return f"a {self.rank}-dimensional array of {self.dtype}"


@dataclass(frozen=True)
class Tuple:
    items: tuple[Number, ...]

    @property
    def c_name(self) -> str:
        return "_".join(["python_tuple", *(item.name for item in self.items)])

    def __str__(self) -> str:
        return f"a tuple of {len(self.items)}"


@dataclass(frozen=True)
class Opaque:
    description: str
    c_name: str

    def __str__(self) -> str:
        return self.description


NOTHING = Opaque("None", "void")
TEAM = Opaque("a team", "ferry_team")
RANDOM = Opaque("a random stream", "ferry_random")

Type: TypeAlias = Number | Array | Tuple | Opaque


def common_type(first: Type, second: Type) -> Type | None:
    """The type that holds values of both, if there is one."""
    if isinstance(first, Number) and isinstance(second, Number):
        return max(first, second)
    if isinstance(first, Tuple) and isinstance(second, Tuple):
        if len(first.items) != len(second.items):
            return None
        return Tuple(tuple(map(max, first.items, second.items)))
    return first if first == second else None
