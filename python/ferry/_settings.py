"""Switches that apply to a block of code, or through the environment to the whole process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Settings(NamedTuple):
    debug: bool
    architectures: tuple[str, ...]
    sources: list[str] | None = None


def _from_environment() -> Settings:
    switch = os.environ.get("FERRY_PYTHON_DEBUG", "")
    if switch not in ("", "0", "1"):
        raise ValueError(f"FERRY_PYTHON_DEBUG is '{switch}'; set it to 0 or 1")
    architectures = os.environ.get("FERRY_PYTHON_COMPILE_FOR", "").split()
    return Settings(switch == "1", tuple(architectures))


DEFAULTS = _from_environment()
settings = ContextVar("ferry.settings", default=DEFAULTS)


@contextmanager
def _using(changed: Settings) -> Iterator[None]:
    token = settings.set(changed)
    try:
        yield
    finally:
        settings.reset(token)


@contextmanager
def debug() -> Iterator[None]:
    """Within this block, kernels run as plain Python, one index after another."""
    with _using(settings.get()._replace(debug=True)):
        yield


@contextmanager
def compile_for(*architectures: str) -> Iterator[None]:
    """Within this block, all that runs is also compiled into the cache for these architectures.

    Each is what `ferry-compile --arch` takes, and serves one kind of machine.
    """
    with _using(settings.get()._replace(architectures=architectures)):
        yield


@contextmanager
def record_sources() -> Iterator[list[str]]:
    """Gives a list, which gains the C source of each compiled launch within this block."""
    sources: list[str] = []
    with _using(settings.get()._replace(sources=sources)):
        yield sources
