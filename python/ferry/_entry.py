"""The plain C function through which Python calls generated code."""

import ctypes
from typing import Any

from ._request import Slot
from ._translate import types
from ._translate.text import Names, block, listed

ENTRY_NAME = "python_entry"

C_TYPES: dict[str, Any] = {
    "bool": ctypes.c_bool,
    "int64_t": ctypes.c_int64,
    "uint64_t": ctypes.c_uint64,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
}


def type_of(slot: Slot) -> types.Number | types.Array:
    return types.NUMBERS[slot.name] if slot.kind == "number" else types.Array(slot.name, slot.rank)


class Entry:
    """Collects an entry function's parameters, in the order of its callers' values."""

    def __init__(self) -> None:
        self.names = Names()
        self.space = self.names.fresh("space")
        self.argument_types: list[Any] = [ctypes.c_void_p]
        self.result_types: list[Any] = []
        self.clauses: list[str] = []  # For the launch.
        self._status = self.names.fresh("status")
        self._parameters = [f"ferry_space {self.space}"]
        self._setup: list[str] = []
        self._results: list[str] = []

    def number(self, wanted: str, type: types.Number = types.INT) -> str:
        name = self.names.fresh(wanted)
        self._parameters.append(f"{type.c_name} {name}")
        self.argument_types.append(C_TYPES[type.c_name])
        return name

    def argument(self, wanted: str, slot: Slot) -> str:
        """Takes a user's argument, and returns the name of the number or view that holds it."""
        type = type_of(slot)
        if isinstance(type, types.Number):
            return self.number(wanted, type)
        if slot.kind == "array":
            return self._view(self.names.fresh(wanted), type)
        name = self.names.fresh(wanted)
        macro = "FERRY_SCRATCH" if slot.kind == "scratch" else "FERRY_GLOBAL_SCRATCH"
        extents = self._per_axis(f"{name}_extent", type.rank)
        self.clauses.append(f"{macro}({type.element.c_name}, {name}, {extents})")
        return name

    def result(self, wanted: str, type: types.Number) -> str:
        """Declares a variable whose last value goes back to Python. These come after all else."""
        name = self.names.fresh(wanted)
        pointer = self._pointer(f"{name}_out", type.c_name)
        self.result_types.append(C_TYPES[type.c_name])
        self._setup.append(f"{type.c_name} {name} = 0;")
        self._results.append(f"*{pointer} = {name};")
        return name

    def checked(self, expression: str) -> list[str]:
        """Lines that return early if `expression` is a failed status."""
        status = self._status
        return [f"{status} = {expression};", f"if ({status} != FERRY_OK) return {status};"]

    def lines(self, work: list[str]) -> list[str]:
        start = f"ferry_status {self._status} = FERRY_OK;"
        body = [start, *self._setup, "", *work, *self._results, f"return {self._status};"]
        return block(listed(f"ferry_status {ENTRY_NAME}", self._parameters), body)

    def _pointer(self, wanted: str, c_type: str) -> str:
        name = self.names.fresh(wanted)
        self._parameters.append(f"{c_type} *{name}")
        self.argument_types.append(ctypes.c_void_p)
        return name

    def _per_axis(self, stem: str, rank: int) -> str:
        return ", ".join(self.number(f"{stem}{axis}") for axis in range(rank))

    def _view(self, name: str, type: types.Array) -> str:
        data = self._pointer(f"{name}_data", type.element.c_name)
        extents = self._per_axis(f"{name}_extent", type.rank)
        strides = self._per_axis(f"{name}_stride", type.rank)
        wrap = (
            f"FERRY_VIEW_WRAP(&{name}, {self.space}, {data}, {extents}, FERRY_STRIDES({strides}))"
        )
        self._setup += [f"{type.c_name} {name};", *self.checked(wrap)]
        return name
