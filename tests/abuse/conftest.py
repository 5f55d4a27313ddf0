import errno
import json
import runpy
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

from bdx_desktop.cli.main import main

_GUI = runpy.run_path(str(Path(__file__).parents[1] / "gui" / "conftest.py"))
new_window, window, settle, save_as, dialog, damaged = (
    _GUI[name] for name in ("new_window", "window", "settle", "save_as", "dialog", "damaged")
)


@pytest.fixture
def bdx(monkeypatch, capsys):
    """Runs a command, and gives its exit status and JSON lines. Anything but a clean exit is raised."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["bdx", *map(str, arguments), "--json"])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


@pytest.fixture
def inputs(tmp_path, monkeypatch, damaged, bdx):
    """The current folder, with one input of each kind."""
    folder = tmp_path / "inputs"
    (folder / "logger").mkdir(parents=True)
    monkeypatch.chdir(folder)
    monkeypatch.delenv("BDX_DATA", raising=False)
    with h5py.File("pump.h5", "w") as file:
        file["x"] = damaged[:12_000]
        file["x"].attrs.update({"sample_rate_hz": 12_000, "unit": "g", "shaft_rpm": 1800})
    rms = 0.4 * 12 ** np.clip(np.linspace(-0.8, 1, 80), 0, None)
    np.savetxt("trend.csv", np.c_[np.arange(80), rms], "%g", ",", header="hours,rms (g)", comments="")
    Path("runs.csv").write_text("path,failed\ntrend.csv,yes")
    Path("labelled.csv").write_text("file,label\npump.h5,outer_race")
    Path("catalogue.csv").write_text("designation,bpfo,bpfi,bsf,ftf\nOwn,3.585,5.415,2.357,0.398")
    assert bdx("import", "works.bdx", "pump.h5", "--point", "Pump/DE")[0] == 0
    return folder


class Disk:
    def __init__(self, folder):
        self.folder = folder

    def fill(self):
        with pytest.raises(OSError) as refusal:
            (self.folder / "ballast").write_bytes(bytes(5_000_000))
        assert refusal.value.errno == errno.ENOSPC

    def lock(self):
        subprocess.run(["mount", "-o", "remount,ro", self.folder], check=True)

    def contents(self):
        files = (path for path in self.folder.rglob("*") if path.is_file() and path.name != "ballast")
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in files}


@pytest.fixture
def disk(tmp_path):
    """A real file system of 4 MB."""
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("A small disk can be mounted only by root on Linux")
    yield Disk(folder)
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(params=["full", "read-only"])
def spoil(request, disk):
    """Makes the disk refuse to take more."""
    return disk.fill if request.param == "full" else disk.lock
