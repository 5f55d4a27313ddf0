"""A full or read-only disk gets an error in words, and loses nothing that was on it."""

import logging
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QAction

from bdx_desktop.gui.bearing_dialog import BearingDialog
from bdx_desktop.gui.import_dialog import ImportDialog
from bdx_desktop.gui.report_dialog import ReportDialog

SAVING = {
    "verdict.pdf": ("diagnose", "pump.h5", "--report"),
    "life.pdf": ("forecast", "trend.csv", "--report"),
    "route.pdf": ("report", "works.bdx"),
    "list.csv": ("status", "works.bdx", "--csv"),
    "reading.csv": ("export", "works.bdx", "Pump/DE"),
    "reading.mat": ("export", "works.bdx", "Pump/DE"),
    "reading.h5": ("export", "works.bdx", "Pump/DE"),
    "tuned": ("finetune", "--runs", "runs.csv", "--out"),
}


@pytest.fixture
def user_home(disk, monkeypatch):
    monkeypatch.setenv("BDX_HOME", str(disk.folder / "home"))


@pytest.fixture(autouse=True)
def nothing_unexpected(caplog):
    yield
    assert [each.exc_info for each in caplog.get_records("call") if each.levelno >= logging.ERROR] == []


def test_commands_that_cannot_save_say_so_and_keep_the_old_file(inputs, bdx, disk, spoil):
    for name, command in SAVING.items():
        assert bdx(*command, disk.folder / name)[0] == 0
    assert bdx("bearings", "--add", "catalogue.csv")[0] == 0
    before = disk.contents()
    spoil()
    for command in (
        *((*command, disk.folder / name) for name, command in SAVING.items()),
        ("bearings", "--add", "catalogue.csv"),
        ("finetune", "--runs", "runs.csv", "--name", "Mine"),
        ("import", disk.folder / "new.bdx", "pump.h5", "--point", "Pump/DE"),
    ):
        status, rows = bdx(*command)
        assert status == 1 and any(words in rows[-1]["error"] for words in ("space", "full", "ead-only")), (
            rows
        )
        assert disk.contents() == before, command


def test_exports_from_the_window_say_so_and_keep_the_old_file(
    inputs, disk, spoil, window, settle, save_as, dialog
):
    def choose(words):
        plot = window.workspace.page.diagnosis_tab.envelope
        next(each for each in plot.findChildren(QAction) if words in each.text()).trigger()

    def write_report():
        report.trigger()
        dialog(ReportDialog).accept()

    report = next(each for each in window.menus.file.actions() if "Export report" in each.text())
    exports = {"a.png": lambda: choose("PNG"), "a.csv": lambda: choose("CSV"), "a.pdf": write_report}
    window.open_paths(["pump.h5"])
    settle()
    for name in exports:
        (disk.folder / name).write_text("Last week's")
    before = disk.contents()
    spoil()
    for name, export in exports.items():
        save_as(disk.folder / name)
        export()
        settle()
        assert window.banner.message.text().startswith(f"Could not save {disk.folder / name}")
    assert disk.contents() == before


def test_the_window_works_when_its_own_folder_takes_nothing(inputs, damaged, disk, spoil, new_window, qtbot):
    first = new_window()
    first.open_paths(["trend.csv"])
    first.close()
    before = disk.contents()
    spoil()
    log = "from bdx_desktop.logs import *; start_logging(); log_unexpected(KeyError())"
    assert subprocess.run([sys.executable, "-c", log], capture_output=True).stderr == b""
    window = new_window()

    def settle():
        qtbot.waitUntil(lambda: window.workers.idle, timeout=120_000)

    Path("bare.csv").write_text("\n".join(map(str, damaged[:12_000])))
    window.open_paths(["bare.csv"])
    settle()
    asking = window.findChild(ImportDialog)
    qtbot.keyClicks(asking.rate, "12000")
    asking.accept()
    assert "Could not save" in asking.problem.text()
    asking.remember.setChecked(False)
    asking.accept()
    settle()
    assert window.workspace.current.diagnosis.signal.sample_rate_hz == 12_000

    window.workspace.page.strip.bearing.click()
    choosing = window.findChild(BearingDialog)
    choosing.tabs.setCurrentIndex(1)
    for field, text in zip(
        (*choosing.geometry_fields[:3], choosing.save_as), ("9", "8", "39", "Own"), strict=True
    ):
        field.setText(text)
    choosing.accept()
    assert "Could not save" in choosing.problem.text()
    choosing.reject()

    window.try_demo()
    settle()
    assert any(each.original.simulated for each in window.workspace.documents.all)
    assert window.banner.property("tone") == "danger" and "unexpected" not in window.banner.message.text()
    window.close()
    assert {name: data for name, data in disk.contents().items() if data} == before
