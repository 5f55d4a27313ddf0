"""Every parameter of every command, with absurd values. `BDX_ABSURD_STEP=1` tries each with all of them."""

import os
import shutil
import sys
import time
import traceback
from pathlib import Path
from typing import get_type_hints

import pytest
import typer

from bdx_desktop.cli.main import app

STEP = int(os.environ.get("BDX_ABSURD_STEP", 7))
NUMBERS = ("0", "-1", "nan", "inf", "1e-320", "1e-6", "1e6", "1e308", "9" * 30)
TEXTS = (
    *(
        "",
        " ",
        ".",
        "x" * 300,
        "x" * 300 + ".bdx",
        "x" * 300 + "/a.pdf",
        "\udcff",
        "\udcff/\udcff",
        "\udcff.csv",
    ),
    *("<b>[/]{0}%s'\"\\", "a\nb", "nan,nan,nan,nan", "1e308,1e308,1e308,1e308", "0,0,0", "9,1e-320,1e308"),
    *(
        "pump.h5",
        "works.bdx",
        "trend.csv",
        "logger",
        "pump.h5/a.csv",
        "missing/a.pdf",
        "9999-12-31",
        "~nobody0",
    ),
)
# What each command needs to get to work.
USUAL = {
    "inspect": {"files": "pump.h5"},
    "diagnose": {"files": "pump.h5"},
    "forecast": {"runs": "trend.csv"},
    "finetune": {"runs": "runs.csv", "out": "tuned"},
    "import": {"plant_file": "works.bdx", "paths": "pump.h5", "point": "Fan/DE"},
    "watch": {"plant_file": "works.bdx", "folder": "logger", "point": "Fan/DE"},
    "status": {"plant_file": "works.bdx"},
    "report": {"plant_file": "works.bdx", "out": "route.pdf"},
    "export": {"plant_file": "works.bdx", "point": "Pump/DE", "out": "reading.csv"},
    "bearings": {},
    "models": {},
    "evaluate": {"manifest": "labelled.csv"},
    "train": {"model": "none"},
}
FOR_A_REPORT = ("machine", "point", "analyst", "logo")
IN_PLACE_OF = {"manifest": "files", "recordings": "runs", "pattern": "point", "listed": "manifest"}
COMMANDS = typer.main.get_command(app).commands


def test_every_command_without_a_window_is_tried():
    assert set(COMMANDS) == {*USUAL, "open", "selftest"}


def command_lines(name):
    kinds = get_type_hints(COMMANDS[name].callback)
    parameters = [each for each in COMMANDS[name].params if kinds[each.name] is not bool]
    for number, absurd in enumerate(parameters):
        usual = {key: value for key, value in USUAL[name].items() if key != IN_PLACE_OF.get(absurd.name)}
        usual |= {"report": "out.pdf"} if absurd.name in FOR_A_REPORT else {}
        is_number = kinds[absurd.name] in (int, float, int | None, float | None)
        for value in (NUMBERS if is_number else TEXTS)[number % STEP :: STEP]:
            given = usual | {absurd.name: value}
            yield [
                f"{each.opts[0]}={given[each.name]}" if each.opts[0].startswith("-") else given[each.name]
                for each in parameters
                if each.name in given
            ]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", USUAL)
def test_an_absurd_value_is_used_or_explained_and_harms_no_input(name, inputs, bdx, monkeypatch, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    if name == "watch":
        monkeypatch.setattr(time, "sleep", interrupt)
    faults = {}
    for number, arguments in enumerate(command_lines(name)):
        monkeypatch.chdir(shutil.copytree(inputs, tmp_path / str(number)))
        try:
            status, rows = bdx(name, *arguments)
            assert status in (0, 2, 130) or any(row.get("error") for row in rows), (
                "It failed, but said nothing."
            )
            is_intact = Path("pump.h5").read_bytes() == (inputs / "pump.h5").read_bytes()
            assert is_intact or name == "export", "A recording was lost."
            assert Path("works.bdx").read_bytes().startswith(b"SQLite"), "The plant was lost."
        except Exception as error:
            frames = [
                each for each in traceback.extract_tb(error.__traceback__) if "bdx_desktop" in each.filename
            ]
            place = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else str(error)
            faults.setdefault(f"{type(error).__name__} at {place}", [each[:40] for each in arguments])
    assert not faults, "\n".join(f"{fault}: {name} {arguments!a}" for fault, arguments in faults.items())


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a file's name is always text")
def test_files_named_in_an_old_encoding_work(inputs, bdx, monkeypatch):
    name = os.fsdecode("Förderband".encode("latin-1"))
    monkeypatch.chdir(inputs.rename(inputs.with_name(name)))
    recording, trend = shutil.copy("pump.h5", f"{name}.h5"), shutil.copy("trend.csv", f"{name}.csv")
    for command in (
        ("diagnose", recording, "--report", f"{name}.pdf"),
        ("forecast", trend, "--report", f"{name}.pdf"),
        ("import", f"{name}.bdx", recording, "--point", "Belt/DE"),
        ("report", f"{name}.bdx", f"{name}.pdf"),
        ("status", f"{name}.bdx", "--csv", f"{name} list.csv"),
        ("export", f"{name}.bdx", "Belt/DE", f"{name}.mat"),
        ("finetune", "--runs", "runs.csv", "--out", name),
    ):
        status, rows = bdx(*command)
        assert status == 0, rows
