"""Checks that a file fails to compile, and that the first error is the one that it names.

usage: check.py FILE COMPILER [FLAG...]

The file says `// error: TEXT`, either once, or once after each `#if CASE == n` or
`#elif CASE == n`. A file with cases must compile when CASE is 0, which shows that each case
fails for its own reason.
"""

import re
import subprocess
import sys
from pathlib import Path

CASE = re.compile(r"\s*#\s*(?:el)?if\s+CASE\s*==\s*(\d+)")
EXPECTATION = re.compile(r"// error: (.*\S)")


def read_cases(source: Path) -> dict[int, str | None]:
    """Maps each value of CASE to its expected text, or to None if it must compile."""
    cases: dict[int, str | None] = {0: None}
    current = 0
    for line in source.read_text(encoding="utf-8").splitlines():
        if case := CASE.match(line):
            current = int(case[1])
            cases.setdefault(current, None)
        if expectation := EXPECTATION.search(line):
            if cases[current] is not None:
                sys.exit(f"{source}: case {current} names two errors")
            cases[current] = expectation[1]
    for number, text in cases.items():
        if text is None and (number != 0 or len(cases) == 1):
            sys.exit(f"{source}: case {number} has no `// error: TEXT` comment")
    return cases


def first_error(command: list[str]) -> str | None:
    """The first error's message, without the source line that the compiler quotes."""
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return None
    match = re.search(r"^\S.*?: (?:fatal )?error: (.*)", result.stderr, re.MULTILINE)
    return match[1] if match else f"(no error message; exit status {result.returncode})"


def main() -> None:
    source, compiler = Path(sys.argv[1]), sys.argv[2:]
    cases = read_cases(source)
    failures = 0
    for number, expected in cases.items():
        error = first_error([*compiler, "-fsyntax-only", f"-DCASE={number}", str(source)])
        right = error is None if expected is None else error is not None and expected in error
        if not right:
            failures += 1
            print(f"{source.name}, case {number}")
            print(f"  expected: {expected or 'no error'}\n  got:      {error or 'no error'}")
    print(f"{len(cases) - failures} passed, {failures} failed")
    sys.exit(failures != 0)


if __name__ == "__main__":
    main()
