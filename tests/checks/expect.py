"""Checks that a file gives exactly the errors that its comments name, in one run of the compiler.

usage: expect.py FILE COMPILER [FLAG...]

A line that must be refused ends with `// error: TEXT`. Any other diagnostic is a failure, and so is
a note about a macro's expansion.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

EXPECTATION = re.compile(r"// error: (.*\S)")
DIAGNOSTIC = re.compile(r"^(\S.*?):(\d+):\d+: (?:fatal )?(error|warning|note): (.*)", re.MULTILINE)
LONGEST_MESSAGE = 240


def main() -> None:
    source, compiler = Path(sys.argv[1]), sys.argv[2:]
    lines = enumerate(source.read_text(encoding="utf-8").splitlines(), 1)
    expected = {number: found[1] for number, line in lines if (found := EXPECTATION.search(line))}
    command = [*compiler, "-ferror-limit=0", "-c", str(source), "-o", os.devnull]
    result = subprocess.run(command, capture_output=True, text=True, check=False)

    failures, seen = [], set()
    for path, line, level, message in DIAGNOSTIC.findall(result.stderr):
        if level == "note" and "expanded from" not in message:
            continue
        text = expected.get(int(line)) if path == str(source) and level == "error" else None
        if text and text in message and len(message) <= LONGEST_MESSAGE:
            seen.add(int(line))
        else:
            failures.append(f"{path}:{line}: unexpected {level}: {message}")
    failures += [f"{source}:{n}: no error: {text}" for n, text in expected.items() if n not in seen]
    if result.returncode != bool(expected) or "Stack dump" in result.stderr:
        failures.append(f"exit status {result.returncode}\n{result.stderr[-3000:]}")
    print(*failures, f"{len(seen)} of {len(expected)} errors, {len(failures)} failures", sep="\n")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
