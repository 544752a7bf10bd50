"""Generated C, which is compiled for a space when it is first called there."""

import ctypes
from collections.abc import Callable
from typing import Any

from . import _native
from ._entry import ENTRY_NAME, Entry
from ._settings import settings
from ._spaces import Space
from ._translate.unit import Unit


class Program:
    def __init__(self, unit: Unit, entry: Entry, work: list[str]) -> None:
        self.source = unit.text(entry.lines(work))
        self.parameter_count = len(entry.argument_types)
        self._bindings = list(unit.bindings.values())
        self._prototype = ctypes.CFUNCTYPE(ctypes.c_int, *entry.argument_types)
        self._result_types = entry.result_types
        self._entries: dict[Space, Callable[..., int]] = {}
        self._architectures: set[str] = set()

    def is_current(self) -> bool:
        """False once a constant or helper that was compiled in has been replaced."""
        return not self._bindings or all(look_up() is value for look_up, value in self._bindings)

    def call(self, space: Space, values: list[object]) -> list[Any]:
        """Runs the entry function, and returns its results."""
        _, architectures, sources = settings.get()
        if sources is not None:
            sources.append(self.source)
        for architecture in architectures:
            if architecture not in self._architectures:
                _native.precompile(self.source, architecture)
                self._architectures.add(architecture)
        entry = self._entries.get(space) or self._load(space)
        if space.wait:
            space.wait()
        if not self._result_types:
            _native.call_entry(entry, (space.handle, *values))
            return []
        results = [type() for type in self._result_types]
        _native.call_entry(entry, (space.handle, *values, *map(ctypes.addressof, results)))
        return [result.value for result in results]

    def _load(self, space: Space) -> Callable[..., int]:
        address = _native.load_entry(self.source, ENTRY_NAME, space.handle, space.is_host)
        entry = self._prototype(address)
        self._entries[space] = entry
        return entry
