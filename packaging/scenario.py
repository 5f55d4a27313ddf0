"""What a user does with an installed BDX, the same on both systems. The checkout gives the right answers."""

import csv
import json
import math
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import openpyxl
from clean_system import CleanSystem, expect, output_of
from pypdf import PdfReader
from tools import HERE, files_in, remove, say

from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING

RECORDING = "files/cwru/105.mat"
PLANT = "Werk Süd.bdx"
_WORKBOOK = "files/Prüfung 1.xlsx"


def gather_inputs(data: Path, folder: Path) -> Path:
    """The sample files, and a workbook, which is the one format that they lack."""
    remove(folder)
    shutil.copytree(data / "files", folder / "files", copy_function=shutil.copyfile)
    output_of("chmod", "-R", "u+w", folder)
    book = openpyxl.Workbook()
    book.active.append(["Time (s)", "Acceleration (g)"])
    for index, value in enumerate(motor_waveform(DEMO_BEARING, 1800, 12000, 1, seed=0)):
        book.active.append([index / 12000, float(value)])
    book.save(folder / _WORKBOOK)
    with (folder / "trend.csv").open("w") as table:
        table.write("time (h),rms (g)\n")
        table.writelines(
            f"{hour},{1 + hour % 3 / 100 + max(hour - 60, 0) ** 2 / 400}\n" for hour in range(100)
        )
    shutil.copyfile(HERE / "probe.py", folder / "probe.py")
    return folder


def same(one: Any, other: Any) -> bool:
    """Equal, but for the last digits, in which two builds of a numerical library differ."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-3, abs_tol=1e-6)
    if isinstance(one, str) and isinstance(other, str):
        return one.replace("\\", "/") == other.replace("\\", "/")
    return bool(one == other)


def contents_of(*paths: Path) -> dict[Path, bytes]:
    files = (file for path in paths for file in (files_in(path) if path.is_dir() else [path]))
    return {file: file.read_bytes() for file in files if file.parent.name != "logs"}


@dataclass
class Installation:
    system: CleanSystem
    bdx: tuple[str, ...]
    python: tuple[str, ...]
    user_dir: Path
    inputs: Path

    def __post_init__(self) -> None:
        shutil.copytree(self.inputs, self.system.home, dirs_exist_ok=True)
        self.system.hand_over(self.system.home)

    def check_work(self, picture: Path) -> None:
        self.system.output(*self.bdx, "selftest", "Prüfung")
        shutil.copyfile(self.system.home / "Prüfung/window.png", picture)
        say("ok: bdx selftest")

        lines = self._as_checkout("diagnose", RECORDING, "--report", "Bericht ä.pdf")
        expect(lines[0]["verdict"] == "inner_race", f"105.mat is an inner-race fault, not {lines[0]}")
        say("ok: CWRU 105.mat gives the checkout's result")
        text = PdfReader(self.system.home / "Bericht ä.pdf").pages[0].extract_text()
        expect("Inner race" in text and "105.mat" in text, f"the PDF's first page reads: {text}")
        say("ok: the PDF has text")

        with (self.inputs / "files/expected.csv").open(encoding="utf-8") as listing:
            names = [f"files/{row['file']}" for row in csv.DictReader(listing) if row["waveform"] == "yes"]
        say(f"ok: {len(self._as_checkout('inspect', *names, _WORKBOOK))} files read as in the checkout")

        expect(self._as_checkout("forecast", "trend.csv")[0]["points"][-1]["rul_hours"], "no forecast")
        say("ok: a forecast gives the checkout's result")
        say(f"ok: every module loads; {self.system.output(*self.python, 'probe.py')}")

    def check_upgrade(self, upgrade: Callable[[], object]) -> dict[Path, bytes]:
        """Returns the user's own files, which an uninstall must leave too."""
        self._json("import", PLANT, RECORDING, "--point", "Pumpe/Antrieb")
        model = (self.user_dir / "models/site").relative_to(self.system.home).as_posix()
        self._json("train", "envelope", "--quick", "--out", model)
        questions = [("status", PLANT), ("diagnose", RECORDING, "--model", model)]
        answers = [self._json(*question) for question in questions]
        own = contents_of(self.system.home / PLANT, self.user_dir)
        expect(self.user_dir / "window.json" in own, "the window saved no settings")
        upgrade()
        expect_intact(own)
        expect(same(answers, [self._json(*question) for question in questions]), "the answers changed")
        say("ok: an upgrade leaves the plant, the local model and the settings intact")
        return contents_of(*own)

    def _json(self, *arguments: str) -> list[Any]:
        return [json.loads(line) for line in self.system.output(*self.bdx, *arguments, "--json").splitlines()]

    def _as_checkout(self, *arguments: str) -> list[Any]:
        found = self._json(*arguments)
        for line, wanted in zip(found, _checkout_answer(self.inputs, *arguments), strict=True):
            expect(same(line, wanted), f"installed:\n{line}\ncheckout:\n{wanted}")
        return found


def expect_intact(files: dict[Path, bytes]) -> None:
    lost = [str(path) for path, before in files.items() if not path.exists() or path.read_bytes() != before]
    expect(not lost, f"changed or removed: {lost}")


@cache
def _checkout_answer(inputs: Path, *arguments: str) -> list[Any]:
    command = (sys.executable, "-c", "from bdx_desktop.cli.main import main; main()")
    lines = output_of("env", f"BDX_HOME={inputs / 'home'}", *command, *arguments, "--json", cwd=inputs)
    remove(*inputs.glob("*.pdf"))
    return [json.loads(line) for line in lines.splitlines()]
