"""Compiling ahead of time, and the manual's own code."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import ferry

MANUAL = Path(__file__).parent.parent / "examples" / "manual.py"


def test_the_manual_runs_from_a_filled_cache_without_a_compiler(tmp_path):
    def run(**settings):
        environment = os.environ | {"FERRY_CACHE_DIR": str(tmp_path / "cache")} | settings
        return subprocess.run([sys.executable, MANUAL], env=environment, capture_output=True)

    refusal = run(FERRY_CC="/nonexistent").stderr
    assert b"ferry.Error" in refusal and b"FERRY_PYTHON_COMPILE_FOR" in refusal
    assert run(FERRY_PYTHON_COMPILE_FOR="host").returncode == 0
    assert run(FERRY_CC="/nonexistent").returncode == 0


def test_an_architecture_that_the_build_lacks_raises():
    @ferry.kernel
    def one(i):
        return 1

    with ferry.compile_for("sm_1"), pytest.raises((ferry.SpaceError, ValueError), match="sm_1"):
        ferry.parallel_reduce(1, one)
