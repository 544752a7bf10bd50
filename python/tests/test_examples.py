"""The examples check their own answers."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import ferry

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.mark.parametrize(
    ("name", "size", "debug"),
    [("stream", 1000, "0"), ("stencil", 9, "0"), ("lennard_jones", 4, "0"), ("stencil", 4, "1")],
)
def test_example(name, size, debug):
    command = [sys.executable, EXAMPLES / f"{name}.py", f"--size={size}", "--repeats=2", "--json"]
    environment = os.environ | {"FERRY_PYTHON_DEBUG": debug}
    report = json.loads(subprocess.check_output(command, env=environment))
    assert (report["space"], report["correct"]) == (ferry.default_space(), True)
