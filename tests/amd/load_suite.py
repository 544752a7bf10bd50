"""Runs each test program of a build under the stand-in, which checks its images and dispatches.

usage: load_suite.py BUILD_DIR ARCH

No kernel runs, so the programs' own verdicts mean nothing. Each must get its images loaded, and
the stand-in must find no fault.
"""

import os
import sys
from pathlib import Path

from stand_in import run


def main() -> None:
    build, arch = Path(sys.argv[1]), sys.argv[2]
    programs = sorted(
        path for path in build.glob("test/*") if path.is_file() and os.access(path, os.X_OK)
    )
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
