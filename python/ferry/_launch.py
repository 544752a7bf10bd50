"""The parallel loops."""

import operator
from typing import Any

from . import _fusion, _native
from ._arrays import Array
from ._debug import run_as_python
from ._kernel import Kernel
from ._plan import plan_of
from ._request import Form, Range, Ranges, Request, make_request, read_ranges
from ._settings import DEFAULTS, settings

Reducers = str | tuple[str, ...]
_FOR, _SUM = Form("for"), Form("reduce", "sum")
_LIMIT = 2**63
_current_settings, _fusion_state, _try_shortcut = settings.get, _fusion.state, _native.try_shortcut


def _submit(request: Request) -> Any:
    if settings.get().debug:
        _fusion.flush()
        return run_as_python(request)
    plan = plan_of(request)
    group = _fusion.state.group
    return plan.run(request, request.arguments) if group is None else group.submit(request, plan)


def _launch(
    form: Form,
    ranges: Ranges,
    kernel: Kernel,
    given: tuple[object, ...],
    space: str | None,
    team_size: tuple[int, ...] = (),
) -> Any:
    """Takes the shortcut that an earlier launch like this one has left, or else leaves one."""
    bounds, outcome = read_ranges(ranges), None
    if type(kernel) is Kernel and settings.get() is DEFAULTS and _fusion.state.group is None:
        is_plain = form is _FOR and len(bounds) == 2 and space is None
        context = None if is_plain else (form, len(bounds), space)
        outcome = _native.try_shortcut(kernel._shortcuts, context, bounds + team_size, given)
        if isinstance(outcome, list):
            return outcome[0] if outcome else None
    request = make_request(form, bounds, kernel, given, space, team_size)
    result = _submit(request)
    if outcome is not None and not DEFAULTS.debug:  # It is the missing shortcut's key.
        kernel._shortcuts[outcome] = plan_of(request).shortcut(request.signature.space)
    return result


def parallel_for(
    ranges: Ranges, kernel: Kernel, /, *arguments: object, space: str | None = None
) -> None:
    """Calls `kernel(*indices, *arguments)` for each index, in no set order."""
    # The commonest launch tries its shortcut here, because each call in Python costs a tenth of it.
    if not (
        type(ranges) is int
        and space is None
        and type(kernel) is Kernel
        and 0 <= ranges < _LIMIT
        and _current_settings() is DEFAULTS
        and _fusion_state.group is None
        and type(_try_shortcut(kernel._shortcuts, None, (0, ranges), arguments)) is list
    ):
        _launch(_FOR, ranges, kernel, arguments, space)


def parallel_reduce(
    ranges: Ranges,
    kernel: Kernel,
    /,
    *arguments: object,
    reducer: Reducers = "sum",
    space: str | None = None,
) -> Any:
    """Combines what the kernel returns. A kernel that returns a tuple takes a tuple of reducers."""
    if not reducer or not isinstance(reducer, (str, tuple)):
        raise ValueError(f"{reducer!r} is not a reducer; give a name, or a tuple of names")
    form = _SUM if reducer == "sum" else Form("reduce", reducer)
    return _launch(form, ranges, kernel, arguments, space)


def parallel_scan(
    indices: Range,
    kernel: Kernel,
    /,
    *arguments: object,
    out: object,
    inclusive: bool = True,
    reducer: str = "sum",
    space: str | None = None,
) -> Any:
    """Stores in `out[i]` the running result of what the kernel returns, and returns the total."""
    if not isinstance(reducer, str):
        raise ValueError(f"a scan takes one reducer's name, not {reducer!r}")
    form = Form("scan", reducer, bool(inclusive))
    request = make_request(form, read_ranges(indices), kernel, (*arguments, out), space)
    target = request.arguments[-1]
    if len(request.bounds) != 2:
        raise ValueError("a scan takes one range")
    if not isinstance(target, Array) or len(target.layout[1]) != 1:
        raise TypeError("a scan's out must be an array with one axis")
    (begin, end), (length,) = request.bounds, target.layout[1]
    if begin < end and (begin < 0 or end > length):
        raise ValueError(f"out has {length} elements, but the scan covers range({begin}, {end})")
    return _submit(request)


def parallel_teams(
    ranges: Ranges,
    kernel: Kernel,
    /,
    *arguments: object,
    team_size: int = 0,
    reducer: Reducers = (),
    space: str | None = None,
) -> Any:
    """Has one team call `kernel(*indices, team, *arguments)` for each index.

    A reducer combines what each team's first thread returns.
    """
    if abs(operator.index(team_size)) >= 2**63:
        raise OverflowError(f"the team size {team_size} does not fit 64 bits")
    if not isinstance(reducer, str | tuple):
        raise ValueError(f"{reducer!r} is not a reducer; give a name, or a tuple of names")
    form = Form("teams", reducer)
    return _launch(form, ranges, kernel, arguments, space, (int(team_size),))
