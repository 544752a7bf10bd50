"""Runs a program under the stand-in for ROCm's runtime, and reads what that reports."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Run:
    status: int | None  # None if it was stopped.
    output: str
    log: str

    @property
    def faults(self) -> list[str]:
        return re.findall(r"^stand-in: fault: (.*)", self.log, re.M)

    @property
    def images(self) -> int:
        return self.log.count("stand-in: image for ")

    def dispatch(self, function: str) -> dict[str, int]:
        """The grid, LDS and scratch of the first kernel from this function."""
        found = re.search(rf"^stand-in: dispatch \S*_{function}_l\S* (.*)", self.log, re.M)
        assert found, f"{function} was not dispatched:\n{self.output}{self.log}"
        return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", found[1])}


def run(build: Path, program: Path, gpus: str, seconds: int = 120, **settings: str) -> Run:
    ignored = ("HIP_", "ROCR_", "LIBOMPTARGET_")
    environment = {name: text for name, text in os.environ.items() if not name.startswith(ignored)}
    environment |= {"LD_LIBRARY_PATH": str(build / "test/amd"), "STAND_IN_GPUS": gpus}
    environment |= {"FERRY_SPACE": "amd", "FERRY_CACHE_DIR": str(build / "test/amd/cache")}
    try:
        done = subprocess.run(
            [program], env=environment | settings, capture_output=True, timeout=seconds
        )
    except subprocess.TimeoutExpired as stopped:
        return Run(None, "", (stopped.stderr or b"").decode(errors="replace"))
    return Run(
        done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    )
