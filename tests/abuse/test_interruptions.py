"""Ctrl+C, a reader that goes away, and output that has nowhere to go."""

import json
import shutil
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Uses signals and /dev/full")

BDX = [sys.executable, "-c", "from bdx_desktop.cli.main import main; main()"]
BATCH = ["diagnose", *["pump.h5", "twin.h5"] * 1000, "--model", "envelope", "--json", "--report", "out.pdf"]


@pytest.fixture(autouse=True)
def twin(inputs):
    shutil.copy("pump.h5", "twin.h5")


def under_way(arguments):
    process = subprocess.Popen(
        [*BDX, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background inherits a Ctrl+C that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert json.loads(process.stdout.readline())["file"] == "pump.h5"
    return process


def test_ctrl_c_ends_a_batch_quietly_after_a_whole_line(inputs):
    before = set(inputs.iterdir())
    with under_way(BATCH) as process:
        process.send_signal(signal.SIGINT)
        lines, errors = process.stdout.readlines(), process.stderr.read()
    assert (process.returncode, errors.strip()) == (130, "")
    assert len([json.loads(line) for line in lines]) < 1999
    assert set(inputs.iterdir()) == before


def test_a_closed_pipe_ends_a_batch_quietly(inputs):
    with under_way(BATCH) as process:
        process.stdout.close()
        errors = process.stderr.read()
    assert (process.returncode, errors) == (1, "")
    assert not (inputs / "out.pdf").exists()


@pytest.mark.parametrize("arguments", [("bearings",), ("inspect", "pump.h5", "--json")])
def test_output_to_a_full_disk_is_an_error_in_words(inputs, arguments):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([*BDX, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert "No space left" in done.stderr and len(done.stderr.splitlines()) == 1, done.stderr
