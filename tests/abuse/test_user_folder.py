"""Damage in BDX's own folder, and two copies of BDX that share it."""

import base64
import json
import logging

import pytest
from PySide6.QtWidgets import QFileDialog, QPushButton

from bdx_desktop.domain.plant import Target
from bdx_desktop.gui.report_dialog import ReportDialog

KEYS = (
    *(
        "theme",
        "geometry",
        "recent",
        "frequency_unit",
        "quantity",
        "transform",
        "analyst",
        "page_size",
        "logo",
    ),
    *(f"{name}_layout" for name in ("files", "verdict", "plots", "plant")),
    *(f"{name}_folder" for name in ("open", "export", "plant", "route")),
)
HUGE = b"\x7f\xff\xff\xf0"
ABSURD = {
    "number": 1e308,
    "nested": [[], {"a": None}, 3],
    "null byte": "a\0b",
    "half a character": "\ud800",
    "long": "x" * 5000,
    "bad paths": ["a\0b", "x" * 5000, "\ud800", ""],
    "bad watch": ["a\0b", "{", "", ""],
    "long watch": ["x" * 5000, ""],
    "huge window": base64.b64encode(
        b"\x01\xd9\xd0\xcb\0\3\0\0" + (bytes(8) + HUGE * 2) * 2 + bytes(34)
    ).decode(),
    "huge panes": base64.b64encode(
        b"\0\0\0\xff\0\0\0\1\0\0\0\2" + HUGE * 2 + b"\1" + HUGE + b"\1\0\0\0\7\0"
    ).decode(),
}


def idle(qtbot, *windows):
    qtbot.waitUntil(lambda: all(each.workers.idle for each in windows), timeout=120_000)


@pytest.mark.parametrize("damage", [b"\xff\xfe{", b"[" * 100_000, *ABSURD], ids=lambda each: str(each)[:16])
def test_damaged_settings_give_way(
    damage, inputs, user_home, new_window, qtbot, save_as, caplog, monkeypatch
):
    keys = (*KEYS, f"watch {inputs / 'works.bdx'}")
    stored = json.dumps(dict.fromkeys(keys, ABSURD[damage])).encode() if damage in ABSURD else damage
    (user_home / "window.json").write_bytes(stored)
    window = new_window()
    assert window.screen().geometry().intersects(window.geometry()) and window.width() < 5000
    for link in window.welcome.findChildren(QPushButton):
        if link.property("role") == "link" and "plant" not in link.text():
            link.click()
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (["works.bdx", "pump.h5"], ""))
    window.ask_for_files()
    idle(qtbot, window)
    if window.plant_desk.watch:
        qtbot.waitUntil(lambda: "watched folder" in window.plant_desk.trouble, timeout=30_000)
    assert len(window.plant_desk.standings) == 1
    assert window.workspace.page.diagnosis_tab.envelope.canvas.width() > 200
    window.workspace.export_report()
    asking = window.findChild(ReportDialog)
    save_as(inputs / "report.pdf")
    for field in (asking.letterhead.analyst, asking.letterhead.logo):
        field.clear()
    asking.accept()
    idle(qtbot, window)
    assert (inputs / "report.pdf").exists()
    window.close()
    assert str(inputs / "pump.h5") in json.loads((user_home / "window.json").read_bytes())["recent"]
    assert [each.exc_info for each in caplog.records if each.levelno >= logging.ERROR] == []


def test_a_second_copy_does_not_undo_what_the_first_one_saved(inputs, new_window, qtbot):
    first, second = new_window(), new_window()
    first.open_paths(["works.bdx"])
    second.open_paths(["pump.h5"])
    idle(qtbot, first, second)
    first.plant_desk.set_watch(inputs / "logger", Target("Pump", "DE"))
    first.close()
    second.close()

    third = new_window()
    assert {path.name for path in third.preferences.recent_files} == {"works.bdx", "pump.h5"}
    third.open_paths(["works.bdx"])
    idle(qtbot, third)
    assert third.plant_desk.watch.folder == inputs / "logger"
