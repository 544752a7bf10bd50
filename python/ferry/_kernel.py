"""The decorator that marks a function for translation."""

import functools
from collections.abc import Callable, Hashable
from types import FunctionType
from typing import Any


class Kernel:
    """What `@ferry.kernel` makes: launches run it, and kernels and Python can call it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if not isinstance(function, FunctionType) or function.__name__ == "<lambda>":
            raise TypeError(f"@ferry.kernel needs a function written with def, not {function!r}")
        functools.update_wrapper(self, function)
        self._function = function
        # What has been made of this kernel for each kind of launch, freed along with it.
        self._plans: dict[Hashable, Any] = {}
        self._shortcuts: dict[Hashable, Any] = {}

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        return self._function(*arguments, **named)


def kernel(function: Callable[..., Any], /) -> Kernel:
    """Marks a function as a kernel, or as a helper that kernels call."""
    return Kernel(function)
