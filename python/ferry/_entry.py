"""The plain C function through which Python calls generated code."""

from ._reducers import find_reducer
from ._request import Slot
from ._translate import types
from ._translate.text import Names, block, listed

ENTRY_NAME = "python_entry"
# Arguments and results travel as arrays of these, which native/entry.c fills and reads.
_WORD = "typedef union { int64_t integer; double real; void *address; } python_word;"


def type_of(slot: Slot) -> types.Number | types.Array:
    if slot.kind == "number":
        return types.NUMBERS[slot.name]
    return types.Array(slot.name, slot.rank, slot.is_flat)


class Entry:
    """Collects an entry function's arguments, in the order of its callers' values."""

    def __init__(self) -> None:
        self.names = Names()
        self.space = self.names.fresh("space")
        self.words = 0  # That the arguments take.
        self.result_kinds = ""  # NumPy's letter for each.
        self.can_be_captured = False  # In a graph, because it needs no buffer of Ferry's.
        self.clauses: list[str] = []  # For the launch.
        self._given, self._out, self._status = map(self.names.fresh, ("given", "back", "status"))
        self._setup: list[str] = []
        self._results: list[str] = []

    def number(self, wanted: str, type: types.Number = types.INT) -> str:
        value = self._next("real" if type.is_float else "integer")
        if type.is_complex:
            value = f"__builtin_complex({value}, {self._next('real')})"
        name = self.names.fresh(wanted)
        self._setup.append(f"const {type.c_name} {name} = {value};")
        return name

    def argument(self, wanted: str, slot: Slot) -> list[str]:
        """Takes a user's argument, and returns what a kernel is given for it."""
        type = type_of(slot)
        if isinstance(type, types.Number):
            return [self.number(wanted, type)]
        if slot.reducer:
            return self._reduced(wanted, type, slot.reducer)
        if slot.is_flat:
            return self._flat(wanted, type)
        if slot.kind == "array":
            return [self._view(wanted, type)]
        name = self.names.fresh(wanted)
        macro = "FERRY_SCRATCH" if slot.kind == "scratch" else "FERRY_GLOBAL_SCRATCH"
        extents = ", ".join(self.number(f"{name}_extent{axis}") for axis in range(type.rank))
        self.clauses.append(f"{macro}({type.element.c_name}, {name}, {extents})")
        return [name]

    def result(self, wanted: str, type: types.Number) -> str:
        """Declares a variable whose last value goes back to Python."""
        name = self.names.fresh(wanted)
        self._setup.append(f"{type.c_name} {name} = 0;")
        self.result_kinds += type.kind
        member = "real" if type.is_float else "integer"
        for part in [f"__real__ {name}", f"__imag__ {name}"] if type.is_complex else [name]:
            self._results.append(f"{self._out}[{len(self._results)}].{member} = {part};")
        return name

    def checked(self, expression: str) -> list[str]:
        """Lines that return early if `expression` is a failed status."""
        status = self._status
        return [f"{status} = {expression};", f"if ({status} != FERRY_OK) return {status};"]

    def lines(self, work: list[str]) -> list[str]:
        start = f"ferry_status {self._status} = FERRY_OK;"
        guard = [] if self.can_be_captured else self.checked("ferry_impl_refuse_capture()")
        body = [start, *guard, *self._setup, "", *work, *self._results, f"return {self._status};"]
        words = f"const python_word *{self._given}, python_word *{self._out}"
        head = f"ferry_status {ENTRY_NAME}(ferry_space {self.space}, {words})"
        return [_WORD, "", *block(head, body)]

    def _next(self, member: str) -> str:
        self.words += 1
        return f"{self._given}[{self.words - 1}].{member}"

    def _flat(self, wanted: str, type: types.Array) -> list[str]:
        data = self.names.fresh(wanted)
        self._setup.append(f"{type.element.c_name} *{data} = {self._next('address')};")
        length = self.number(f"{data}_length")
        self.words += 1  # The stride.
        return [data, length]

    def _view(self, wanted: str, type: types.Array) -> str:
        data = self._next("address")
        extents = [self._next("integer") for _ in range(type.rank)]
        strides = ", ".join(self._next("integer") for _ in range(type.rank))
        return self._wrap(wanted, type, [data, *extents, f"FERRY_STRIDES({strides})"])

    def _wrap(self, wanted: str, type: types.Array, layout: list[str]) -> str:
        name = self.names.fresh(wanted)
        wrap = listed("FERRY_VIEW_WRAP", [f"&{name}", self.space, *layout])
        self._setup += [f"{type.c_name} {name};", *self.checked(wrap)]
        return name

    def _reduced(self, wanted: str, type: types.Array, reducer: str) -> list[str]:
        data, length = self._flat(wanted, type)
        view = self._wrap(f"{data}_view", types.Array(type.dtype, 1), [data, length])
        self.clauses += [
            f"FERRY_ARRAY({find_reducer(reducer).macro}({data}), {length})",
            f"FERRY_INTO({data}, {view})",
        ]
        return [data, length]
