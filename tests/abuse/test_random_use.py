"""A short run of the random driver, in a process of its own so that a crash or a hang is only a failure."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It reads open files and memory from /proc")


def test_random_use_breaks_nothing(tmp_path):
    command = [sys.executable, "-m", "tests.abuse.driver", tmp_path / "report.json"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    steps, found, after = done.stdout.partition("FAULT: ")
    assert done.returncode == 0, f"{steps[-2000:]}{found}{after[:3000]}\n{done.stderr[-5000:]}"
    report = json.loads((tmp_path / "report.json").read_text())
    assert len(report["used"]) > 100 and len(report["widget classes shown"]) > 50, report
