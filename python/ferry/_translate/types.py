"""The types of a kernel's values."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias


@dataclass(frozen=True, order=True)
class Number:
    """Numbers are ordered, so that a later type can hold an earlier one's values."""

    order: int
    name: str = field(compare=False)
    c_name: str = field(compare=False)

    @property
    def is_float(self) -> bool:
        """True for complex numbers too."""
        return self >= FLOAT

    @property
    def is_complex(self) -> bool:
        return self >= COMPLEX

    @property
    def kind(self) -> str:
        """NumPy's letter."""
        return self.name[0]

    @property
    def part(self) -> "Number":
        """The type of the real part."""
        return _PARTS.get(self, self)

    def __str__(self) -> str:
        return self.name


BOOL = Number(0, "bool", "bool")
INT = Number(1, "int", "int64_t")
UINT64 = Number(2, "uint64", "uint64_t")
# As in NumPy, Python's own floats yield to float32, so that `0.5 * x[i]` keeps x's precision.
FLOAT = Number(3, "float", "double")
FLOAT32 = Number(4, "float32", "float")
FLOAT64 = Number(5, "float64", "double")
COMPLEX = Number(6, "complex", "double _Complex")
COMPLEX64 = Number(7, "complex64", "float _Complex")
COMPLEX128 = Number(8, "complex128", "double _Complex")
_PARTS = {COMPLEX: FLOAT, COMPLEX64: FLOAT32, COMPLEX128: FLOAT64}
_COMPLEX_OF = {part: whole for whole, part in _PARTS.items()}
NUMBERS = {number.name: number for number in (BOOL, INT, UINT64, *_PARTS.values(), *_PARTS)}


def promote(*numbers: Number) -> Number:
    """The type of an operation on these."""
    part = max(number.part for number in numbers)
    return _COMPLEX_OF[part] if max(numbers).is_complex else part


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
    "complex64": Element(COMPLEX64.c_name, COMPLEX64, "c", 8),
    "complex128": Element(COMPLEX128.c_name, COMPLEX128, "c", 16),
}


@dataclass(frozen=True)
class Array:
    """A flat array is a pointer and a length in C, which is the fastest. Any other is a view."""

    dtype: str
    rank: int
    is_flat: bool = False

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
        return promote(first, second)
    if isinstance(first, Tuple) and isinstance(second, Tuple):
        if len(first.items) != len(second.items):
            return None
        return Tuple(tuple(map(promote, first.items, second.items)))
    return first if first == second else None
