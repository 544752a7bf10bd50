"""Write a loop once in Python, and run it on a GPU or on the host's cores."""

from . import _native
from ._algorithms import (
    bin_sort,
    gather,
    histogram,
    lower_bound,
    partition,
    reduce_by_key,
    reverse,
    scan,
    scatter,
    select,
    sort,
    transpose,
    unique,
    upper_bound,
)
from ._errors import Error, KernelError, SpaceError
from ._fusion import fuse
from ._intrinsics import (
    Random,
    Team,
    atomic_add,
    atomic_and,
    atomic_compare_exchange,
    atomic_exchange,
    atomic_max,
    atomic_min,
    atomic_or,
    atomic_sub,
    atomic_xor,
)
from ._kernel import Kernel, kernel
from ._launch import parallel_for, parallel_reduce, parallel_scan, parallel_teams
from ._request import ArrayReducer, Scratch
from ._settings import compile_for, debug, record_sources
from ._spaces import default_space
from ._view import View, copy, fence

__version__ = _native.version
__all__ = [
    "ArrayReducer",
    "Error",
    "Kernel",
    "KernelError",
    "Random",
    "Scratch",
    "SpaceError",
    "Team",
    "View",
    "atomic_add",
    "atomic_and",
    "atomic_compare_exchange",
    "atomic_exchange",
    "atomic_max",
    "atomic_min",
    "atomic_or",
    "atomic_sub",
    "atomic_xor",
    "bin_sort",
    "compile_for",
    "copy",
    "debug",
    "default_space",
    "fence",
    "fuse",
    "gather",
    "histogram",
    "kernel",
    "lower_bound",
    "parallel_for",
    "parallel_reduce",
    "parallel_scan",
    "parallel_teams",
    "partition",
    "record_sources",
    "reduce_by_key",
    "reverse",
    "scan",
    "scatter",
    "select",
    "sort",
    "transpose",
    "unique",
    "upper_bound",
]

# Tracebacks, help() and pickles should not name the private modules.
for _name in __all__:
    globals()[_name].__module__ = __name__
