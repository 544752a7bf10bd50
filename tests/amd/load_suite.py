"""Runs each test program of a build under the stand-in, which checks its images and dispatches.

usage: load_suite.py BUILD_DIR ARCH

No kernel runs, so the programs' own verdicts mean nothing. Each must get its images loaded, and
the stand-in must find no fault.
"""

import os
import sys
from pathlib import Path

from stand_in import run


def is_built(path: Path) -> bool:
    """CMake writes the scripts that start MPI's programs even if those are never built."""
    if not path.is_file() or not os.access(path, os.X_OK):
        return False
    with path.open("rb") as file:
        return file.read(2) != b"#!" or (path.parent / "launched" / path.name).exists()


def main() -> None:
    build, arch = Path(sys.argv[1]), sys.argv[2]
    programs = sorted(filter(is_built, build.glob("test/*")))
    faults = [] if programs else ["the build has no test programs"]
    images = dispatches = 0
    for program in programs:
        done = run(build, program, arch, 60, STAND_IN_DISPATCHES="300")
        images += done.images
        dispatches += done.log.count("stand-in: dispatch")
        faults += [f"{program.name}: {fault}" for fault in done.faults]
        if not done.images:
            faults.append(f"{program.name} loaded no image:\n{done.output}{done.log}")
    print(f"{len(programs)} programs loaded {images} images and made {dispatches} dispatches")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
