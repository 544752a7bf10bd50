"""Compiling ahead of time, and the manual's own code."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ferry

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_manual_runs_from_a_filled_cache_without_a_compiler(tmp_path):
    script = tmp_path / "manual.py"
    script.write_text("\n".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)))

    def run(**settings):
        environment = os.environ | {"FERRY_CACHE_DIR": str(tmp_path / "cache")} | settings
        return subprocess.run([sys.executable, script], env=environment, capture_output=True)

    assert b"ferry._errors.Error" in run(FERRY_CC="/nonexistent").stderr
    assert run(FERRY_PYTHON_COMPILE_FOR="host").returncode == 0
    assert run(FERRY_CC="/nonexistent").returncode == 0


def test_an_architecture_that_the_build_lacks_raises():
    @ferry.kernel
    def one(i):
        return 1

    with ferry.compile_for("sm_1"), pytest.raises((ferry.SpaceError, ValueError), match="sm_1"):
        ferry.parallel_reduce(1, one)
