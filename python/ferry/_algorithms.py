"""Ready-made patterns: the macros of <ferry/algorithms.h>, which state the rules for each."""

import re
from functools import cache
from typing import Any

from ._arrays import choose_space, require_writable, take_array
from ._entry import Entry
from ._errors import Error
from ._fusion import flush
from ._program import Program
from ._reducers import find_reducer
from ._request import Slot
from ._translate import types
from ._translate.unit import Unit


@cache
def _program(call: str, slots: tuple[tuple[str, Slot], ...]) -> Program:
    unit, entry = Unit(), Entry()
    unit.include("ferry/algorithms.h")
    names = {name: entry.argument(name, slot)[0] for name, slot in slots}
    if "{count}" in call:
        names["count"] = "&" + entry.result("count", types.INT)
    return Program(unit, entry, entry.checked(call.format(**names)))


def _run(call: str, outputs: int, rank: int = 1, **given: object) -> Any:
    """Runs a macro. Its first arrays are outputs, and only a histogram's bounds are numbers."""
    arrays = {name: take_array(x) for name, x in given.items() if name not in ("lower", "upper")}
    arguments = given | arrays
    slots = dict.fromkeys(arguments, Slot("number", types.FLOAT.name))
    for position, (name, array) in enumerate(arrays.items()):
        if len(array.layout[1]) != rank:
            raise ValueError(f"'{name}' has shape {array.layout[1]}, but must have rank {rank}")
        if position < outputs:
            require_writable(array, name)
        slots[name] = Slot("array", array.dtype, rank)
    space = choose_space(arrays.values(), None)
    flush()
    try:
        results = _program(call, tuple(slots.items())).call(space, tuple(arguments.values()))
    except Error as error:
        # The macros check their views' types as they compile.
        if refusal := re.search(r'error: .*ferry: ([^"\n]*)', str(error).replace("\\", "")):
            held = ", ".join(f"'{name}' holds {array.dtype}" for name, array in arrays.items())
            reason = refusal[1].replace("ferry_impl_total", next(iter(arrays)))
            raise TypeError(f"{reason}, but {held}") from None
        raise
    return results[0] if results else None


def _reducer(name: str) -> str:
    return find_reducer(name, plain=True).macro


def sort(keys: object, values: object = None) -> None:
    """Sorts `keys` in place, stably, with each of `values` following its key."""
    if values is None:
        _run("FERRY_SORT({keys})", 1, keys=keys)
    else:
        _run("FERRY_SORT_BY_KEY({keys}, {values})", 2, keys=keys, values=values)


def bin_sort(order: object, starts: object, bins: object) -> None:
    """Lists items bin by bin: those of bin b become `order[starts[b]:starts[b + 1]]`."""
    _run("FERRY_BIN_SORT({order}, {starts}, {bins})", 2, order=order, starts=starts, bins=bins)


def scan(
    out: object,
    values: object,
    *,
    inclusive: bool = True,
    reducer: str = "sum",
    keys: object = None,
) -> None:
    """Stores running results. With `keys`, they start afresh at each run of equal keys."""
    macro, join = f"FERRY_{'IN' if inclusive else 'EX'}CLUSIVE_SCAN", _reducer(reducer)
    if keys is None:
        _run(f"{macro}({{out}}, {{values}}, {join})", 1, out=out, values=values)
    else:
        call = f"{macro}_BY_KEY({{out}}, {{keys}}, {{values}}, {join})"
        _run(call, 1, out=out, keys=keys, values=values)


def reduce_by_key(
    run_keys: object, results: object, keys: object, values: object, *, reducer: str = "sum"
) -> int:
    """Stores the key and the result of each run of equal keys, and returns the number of runs."""
    call = "FERRY_REDUCE_BY_KEY({run_keys}, {results}, {count}, {keys}, {values}, "
    call += _reducer(reducer) + ")"
    return int(_run(call, 2, run_keys=run_keys, results=results, keys=keys, values=values))


def select(out: object, values: object, flags: object) -> int:
    """Copies the values whose flag is set, in order, and returns their number."""
    call = "FERRY_SELECT_FLAGGED({out}, {count}, {values}, {flags})"
    return int(_run(call, 1, out=out, values=values, flags=flags))


def partition(out: object, values: object, flags: object) -> int:
    """As `select`, with all the other values after the chosen ones."""
    call = "FERRY_PARTITION_FLAGGED({out}, {count}, {values}, {flags})"
    return int(_run(call, 1, out=out, values=values, flags=flags))


def unique(out: object, values: object) -> int:
    """Copies the first of each run of equal values, and returns their number."""
    return int(_run("FERRY_UNIQUE({out}, {count}, {values})", 1, out=out, values=values))


def histogram(counts: object, samples: object, lower: float, upper: float) -> None:
    """Counts the samples in each of `len(counts)` equal bins of [lower, upper)."""
    call = "FERRY_HISTOGRAM({counts}, {samples}, {lower}, {upper})"
    _run(call, 1, counts=counts, samples=samples, lower=float(lower), upper=float(upper))


def lower_bound(positions: object, ordered: object, values: object) -> None:
    """For each value, stores the index of the first element of `ordered` that is not less."""
    call = "FERRY_LOWER_BOUND({positions}, {ordered}, {values})"
    _run(call, 1, positions=positions, ordered=ordered, values=values)


def upper_bound(positions: object, ordered: object, values: object) -> None:
    """For each value, stores the index of the first element of `ordered` that is greater."""
    call = "FERRY_UPPER_BOUND({positions}, {ordered}, {values})"
    _run(call, 1, positions=positions, ordered=ordered, values=values)


def gather(out: object, values: object, indices: object) -> None:
    """Sets `out[i]` to `values[indices[i]]`."""
    _run("FERRY_GATHER({out}, {values}, {indices})", 1, out=out, values=values, indices=indices)


def scatter(out: object, values: object, indices: object) -> None:
    """Sets `out[indices[i]]` to `values[i]`."""
    _run("FERRY_SCATTER({out}, {values}, {indices})", 1, out=out, values=values, indices=indices)


def reverse(out: object, values: object) -> None:
    """Copies `values`, last element first."""
    _run("FERRY_REVERSE({out}, {values})", 1, out=out, values=values)


def transpose(out: object, values: object) -> None:
    """Sets `out[j, i]` to `values[i, j]`."""
    _run("FERRY_TRANSPOSE({out}, {values})", 1, 2, out=out, values=values)
