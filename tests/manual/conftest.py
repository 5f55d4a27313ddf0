"""Simulated stand-ins for the files that the manual names. Each recording has a damaged inner race."""

import shutil

import h5py
import numpy as np
import pytest
import scipy.io
from markdown_it import MarkdownIt

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.locations import DOCS_DIR
from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING

PAGES = [DOCS_DIR.parent / "README.md", *sorted(DOCS_DIR.glob("*.md"))]
RATE_HZ, RPM = 25600, 1480
ORDERS = ",".join(map(str, DEMO_BEARING.orders))


@pytest.fixture(params=PAGES, ids=lambda path: path.name)
def page(request):
    return request.param


@pytest.fixture(scope="session")
def tokens_of():
    """A page's Markdown tokens in reading order, inline ones included."""

    def tokens(path):
        blocks = MarkdownIt("js-default").parse(path.read_text(encoding="utf-8"))
        return [token for block in blocks for token in (block, *(block.children or ()))]

    return tokens


def waveform(seed, fault=Verdict.INNER_RACE, rpm=RPM, rate_hz=RATE_HZ):
    return motor_waveform(DEMO_BEARING, rpm, rate_hz, 2, fault, 12, seed)


def decline(seed, count=120):
    """The RMS of a bearing that starts to fail halfway."""
    age = np.clip(np.linspace(-1, 1, count), 0, None)
    return 0.4 * 10**age * np.random.default_rng(seed).lognormal(0, 0.03, count)


def save_table(path, heading, *columns, rpm=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    preamble = f"Sample rate,{RATE_HZ}\nRPM,{rpm}\n" if rpm else ""
    np.savetxt(path, np.column_stack(columns), "%.6g", ",", header=preamble + heading, comments="")


def write_recordings(folder):
    def cwru(number, seed):
        return {f"X{number}_DE_time": waveform(seed, rpm=1797, rate_hz=12000)[:, None], f"X{number}RPM": 1797}

    scipy.io.savemat(folder / "105.mat", cwru(105, 0))
    scipy.io.savemat(folder / "pump.mat", cwru(105, 1))
    save_table(folder / "pump.csv", "acc (g)", waveform(2), rpm=RPM)
    listed = ["file,bpfo,bpfi,bsf,ftf,label,bearing_id"]
    for seed, label in enumerate(2 * ("healthy", "inner_race"), 10):
        samples = waveform(seed, Verdict(label) if Verdict(label).is_fault else None)
        save_table(path := folder / f"DATA/recordings/{seed}.csv", "acc (g)", samples, rpm=RPM)
        listed.append(f"{path},{ORDERS},{label},{seed}")
    for name in ("manifest.csv", "DATA/recordings/manifest.csv"):
        (folder / name).write_text("\n".join(listed))
    (folder / "list.csv").write_text(f"file,channel,bpfo,bpfi,bsf,ftf\npump.csv,,{ORDERS}\n105.mat,DE,,,,\n")
    (folder / "ORIGINALS").mkdir()


def write_plant(folder):
    (folder / "machines.csv").write_text("Machine,Point,Bearing,Speed (rpm)\nFeed pump 1,DE,6205,1480\n")
    for seed, name in enumerate(("Route March/Feed pump 1_DE_2027-03-01.csv", "logger/0001.csv"), 20):
        save_table(folder / name, "acc (g)", waveform(seed), rpm=RPM)


def write_runs(folder):
    rows = decline(0, 41)[:, None] * np.random.default_rng(0).normal(size=(41, 2560))
    for number, row in enumerate(rows):
        name = f"Bearing1_1/acc_{number + 1:05}.csv" if number < 40 else "acc_02804.csv"
        minute, second = divmod(10 * number, 60)
        clock = [np.full(2560, part) for part in (9, minute, second)]
        save_table(folder / name, "", *clock, np.arange(2560) * 1e6 / RATE_HZ, row, -row)
    with h5py.File(folder / "run.h5", "w") as file:
        file["horizontal"], file["vertical"], file.attrs["fs"] = rows, -rows, RATE_HZ
    failures = [f"failure-{number}.csv" for number in (1, 2, 3)]
    for seed, name in enumerate(("route.csv", "new-run.csv", *failures)):
        save_table(folder / name, "time_h,rms_g", 24.0 * np.arange(120), decline(seed))
    (folder / "runs.csv").write_text("path,failed\n" + "".join(f"{name},yes\n" for name in failures))


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-ins")
    for write in (write_recordings, write_plant, write_runs):
        write(folder)
    return folder


@pytest.fixture
def folder(stand_ins, tmp_path, monkeypatch):
    """A fresh copy of them, as the working folder."""
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BDX_DATA", raising=False)
    return tmp_path
