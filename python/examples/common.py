"""What the examples share: their options, arrays in the chosen space, and the report."""

import argparse
import json
import sys
import time
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

import ferry


def parse_options(summary: str | None, size: int, meaning: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=summary)
    parser.add_argument("--size", type=positive, default=size, help=meaning)
    parser.add_argument("--repeats", type=positive, default=10, help="timed runs")
    parser.add_argument("--space", help="where to run; by default Ferry chooses")
    parser.add_argument("--json", action="store_true", help="report as JSON")
    options = parser.parse_args()
    try:
        options.space = options.space or ferry.default_space()
        ferry.View(0, space=options.space)
    except (ferry.Error, ValueError) as error:
        parser.error(str(error))
    return options


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def upload(array: NDArray[Any], space: str) -> ferry.View:
    view = ferry.View(array.shape, array.dtype, space=space)
    ferry.copy(view, array)
    return view


def best_seconds(work: Callable[[], object], repeats: int) -> float:
    """The shortest of several runs, after one that compiles."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def report(options: argparse.Namespace, figures: dict[str, float], is_correct: bool) -> None:
    fields = {"space": options.space, **figures, "correct": bool(is_correct)}
    if options.json:
        print(json.dumps(fields))
    else:
        for name, value in fields.items():
            print(f"{name:20} {value:.4g}" if isinstance(value, float) else f"{name:20} {value}")
    sys.exit(0 if is_correct else 1)
