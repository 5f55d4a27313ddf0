import csv
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QLabel, QPushButton

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.plant import Machine, Point
from bdx_desktop.domain.signal import Settings
from bdx_desktop.gui.plant.asset_dialogs import MachineDialog, PointDialog
from bdx_desktop.gui.plant.case_dialogs import (
    DeletedDialog,
    Notice,
    OverruleDialog,
    Question,
    ReadingDialog,
    ReplacedDialog,
)
from bdx_desktop.gui.plant.route_dialog import RouteDialog
from bdx_desktop.gui.plant.source_dialogs import AddDialog, RouteReportDialog, WatchDialog
from bdx_desktop.plant import assets
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.demo import DEMO_BEARING
from bdx_desktop.workflows.importing import Answers, layout_of, remember_answers
from bdx_desktop.workflows.opening import open_recording
from bdx_desktop.workflows.plant import editing
from bdx_desktop.workflows.plant.runs import closed_runs

PATIENCE_MS = 120_000


def press(parent, text):
    next(
        each for each in parent.findChildren(QPushButton) if each.text().strip() == text and each.isVisible()
    ).click()


def choose(window, text):
    next(each for each in window.menus.plant.actions() if each.text().replace("&", "") == text).trigger()


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(each)) for each in paths])
    window.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier))


def cells(table, column):
    table.grab()
    model = table.model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


@pytest.fixture
def view(window, settle, save_as, tmp_path, dialog):
    """A new plant with one machine and one point, made by hand."""
    save_as(tmp_path / "works.bdx")
    press(window.welcome, "New plant…")
    settle()
    press(window.plant_view.list_page, "Add a machine…")
    machine = dialog(MachineDialog)
    machine.accept()
    assert "Give the machine a name" in machine.problem.text()
    machine.name.setText("<b>Pump")
    machine.speed.setText("1800")
    machine.accept()
    settle()
    point = dialog(PointDialog)
    point.name.setText("DE")
    point.bearing.set_value(DEMO_BEARING)
    point.accept()
    settle()
    return window.plant_view


@pytest.fixture
def page(window, view, settle, hdf5, sound, damaged, dialog):
    """That point, with a sound reading and then a damaged one."""
    view.show_point(window.plant_desk.points[0].id)
    drop(window, hdf5("2024-03-01.h5", acc=sound), hdf5("2024-04-01.h5", acc=damaged))
    settle()
    dialog(RouteDialog).accept()
    settle()
    return view.point_page


def test_the_demo_opens_a_plant_worst_first(qtbot, window, settle, tmp_path):
    window.open_plant(tmp_path / "before.bdx", new=True)
    settle()
    choose(window, "Close the plant")
    window.welcome.demo_button.click()
    settle()
    listing = window.plant_view.list_page
    assert listing.simulated.isVisible()
    assert cells(listing.table, 0)[0] == "Feed pump 1 · Drive end"
    assert cells(listing.table, 1)[0].startswith("Inner race fault")
    assert cells(listing.table, 6)[0].endswith(("days", "months"))
    listing.filters["Overdue"].click()
    assert {each.point.machine.name for each in listing.table.items} == {"Conveyor drive"}
    listing.filters["Need action"].click()
    qtbot.keyClicks(listing.search, "boiler fan")
    assert {(each.point.machine.name, each.zone) for each in listing.table.items} == {("Exhaust fan", "C")}
    assert [each.run.failed for each in closed_runs(window.plant_desk.plant)] == [True]
    tabs = window.views.tabs
    assert tabs.isVisible() and tabs.height() >= tabs.tabRect(1).height() > 0
    qtbot.mouseClick(tabs, Qt.LeftButton, pos=tabs.tabRect(1).center())
    assert window.workspace.page.simulated.isVisible()


def test_typing_while_a_route_is_listed_loses_no_file(qtbot, window, view, settle, hdf5, sound, dialog):
    drop(window, hdf5("Fan_Motor_2024-03-01.h5", acc=sound))
    preview = dialog(RouteDialog)
    qtbot.keyClicks(preview.pattern, "{")
    assert not preview.pattern.text()
    settle()
    assert cells(preview.table, 1) == ["Fan/Motor"] and not preview.pattern.isReadOnly()


def test_a_route_with_no_rate_says_where_to_give_it(window, view, settle, sound, dialog, tmp_path):
    (tmp_path / "Fan_Motor_2024-03-01.csv").write_text("\n".join(map(str, sound)))
    drop(window, tmp_path / "Fan_Motor_2024-03-01.csv")
    settle()
    dialog(RouteDialog).accept()
    settle()
    assert "under Point settings" in dialog(Notice).lines.toPlainText()


def test_a_dropped_route_is_previewed_corrected_and_imported(
    window, view, settle, hdf5, sound, damaged, dialog, tmp_path
):
    (tmp_path / "route").mkdir()
    hdf5("route/Fan_Motor_2024-03-01.h5", acc=damaged)
    hdf5("route/scan.h5", acc=sound)
    (tmp_path / "route" / "Fan_Motor_2024-03-02.csv").write_text("broken")
    drop(window, tmp_path / "route")
    settle()
    preview = dialog(RouteDialog)
    assert preview.pattern.text() == "{machine}_{point}_{date}"
    assert cells(preview.table, 1) == ["Fan/Motor", "Fan/Motor", "–"]
    preview.table.selectRow(0)
    press(preview, "Point settings…")
    settle()
    dialog(PointDialog).speed.setText("1800")
    dialog(PointDialog).bearing.set_value(DEMO_BEARING)
    dialog(PointDialog).accept()
    settle()
    preview.table.selectRow(2)
    preview.point.setEditText("<b>Pump/DE")
    press(preview, "Set point")
    assert cells(preview.table, 3) == ["Ready"] * 3
    preview.accept()
    settle()
    assert "Fan_Motor_2024-03-02.csv" in dialog(Notice).lines.toPlainText()
    dialog(Notice).accept()
    assert window.banner.message.text() == "Imported 2 readings; 1 file could not be imported."
    assert [(each.point.path, each.verdict) for each in view.list_page.table.items] == [
        ("Fan/Motor", Verdict.OUTER_RACE),
        ("<b>Pump/DE", Verdict.HEALTHY),
    ]
    assert window.plant_desk.plant.get("pattern") == "{machine}_{point}_{date}"


def test_a_point_shows_its_trend_and_its_spectrum_over_the_baseline(window, page, settle):
    assert page.heading.text().startswith("Outer race fault")
    assert [each.name for each in page.plots.trend.chart.series] == ["RMS", "Baseline", "Alert", "Danger"]
    now, earlier = page.plots.spectrum.chart.series
    assert (now.name, earlier.name) == ("This reading, 2024-04-01", "Earlier, 2024-03-01")
    line = (DEMO_BEARING.bpfo * 30 - 3, DEMO_BEARING.bpfo * 30 + 3)
    assert now.points(line)[1].max() > 5 * earlier.points(line)[1].max()
    page.plots.trend.canvas.clicked.emit(0.0)
    settle()
    assert len(page.plots.spectrum.chart.series) == 1
    assert {each.textFormat() for each in window.findChildren(QLabel)} == {Qt.PlainText}
    press(page, "Open")
    assert settle().isVisible()
    assert window.workspace.current.diagnosis.verdict is Verdict.HEALTHY


def test_a_case_from_ruling_to_replacement(window, page, settle, dialog):
    page.overrule_button.click()
    ruling = dialog(OverruleDialog)
    ruling.verdict.setCurrentText(Verdict.CAGE.heading)
    ruling.accept()
    assert "reason" in ruling.problem.text()
    ruling.reason.setPlainText("Heard it")
    ruling.accept()
    settle()
    assert page.heading.text().startswith("Cage fault") and page.heading.text().endswith("(overruled)")
    press(page, "Edit…")
    dialog(ReadingDialog).note.setPlainText("Greased")
    dialog(ReadingDialog).accept()
    settle()
    assert "Greased" in page.detail.text()
    page.replaced_button.click()
    closing = dialog(ReplacedDialog)
    closing.accept()
    assert "whether the bearing had failed" in closing.problem.text()
    closing.failed.setCurrentIndex(2)
    closing.accept()
    settle()
    assert page.heading.text() == "New bearing, not measured"
    assert [each.run.failed for each in closed_runs(window.plant_desk.plant)] == [False]


def test_deleting_asks_first_and_can_be_undone(window, view, page, settle, dialog):
    desk = window.plant_desk
    page.delete_button.click()
    dialog(Question).reject()
    assert editing.deletions(desk.plant) == []
    page.delete_button.click()
    dialog(Question).accept()
    settle()
    assert page.heading.text() == "No bearing fault"
    choose(window, "Undo the last deletion")
    settle()
    assert desk.standings[0].measurements == 2
    view.commands.delete_point(desk.points[0])
    dialog(Question).accept()
    settle()
    assert view.list_page.isVisible() and not desk.standings
    choose(window, "Recently deleted…")
    settle()
    dialog(DeletedDialog).accept()
    settle()
    assert desk.standings[0].measurements == 2


def test_reports_and_exports(window, page, settle, dialog, save_as, tmp_path, damaged):
    path = save_as(tmp_path / "reading.mat")
    press(page, "Export…")
    settle()
    assert (open_recording(path).signals[0].samples == damaged).all()
    press(page, "‹ List")
    path = save_as(tmp_path / "route.pdf")
    press(window.plant_view, "Route report…")
    dialog(RouteReportDialog).accept()
    settle()
    assert "Outer race fault" in PdfReader(path).pages[1].extract_text()
    path = save_as(tmp_path / "list.csv")
    press(window.plant_view, "Export CSV…")
    settle()
    assert next(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))["verdict"] == "outer_race"


def test_a_lone_file_is_added_with_what_was_typed(window, view, settle, enter, hdf5, damaged, dialog):
    window.open_paths([hdf5("lone.h5", acc=damaged)])
    settle()
    enter("shaft_rpm", "1800")
    choose(window, "Add the open file to the plant…")
    dialog(AddDialog).point.setEditText("Mill/DE")
    dialog(AddDialog).accept()
    settle()
    added = window.plant_desk.standings[0]
    assert (added.point.path, added.point.settings.shaft_rpm, added.verdict.is_fault) == (
        "Mill/DE",
        1800,
        True,
    )


def test_a_machines_next_point_starts_with_the_settings_of_the_last(window, view, settle, dialog):
    view.commands.add_point(window.plant_desk.machines[0])
    dialog(PointDialog).bearing.set_value(DEMO_BEARING)
    dialog(PointDialog).another.click()
    for _ in range(2):
        dialog(PointDialog).accept()
        settle()
    points = [(each.name, each.settings.bearing) for each in window.plant_desk.points]
    assert points == [(name, DEMO_BEARING) for name in ("DE", "Drive end", "Non-drive end")]


def test_a_machine_list_is_imported(window, view, settle, tmp_path, monkeypatch):
    (tmp_path / "list.csv").write_text("Area;Machine;Point\nMill;Fan;DE\nMill;Fan;NDE\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "list.csv"), ""))
    choose(window, "Import a machine list…")
    settle()
    view.tree.select(("area", "Mill"))
    assert cells(view.list_page.table, 0) == ["Fan · DE", "Fan · NDE"]


def test_a_new_plant_never_replaces_one_and_a_bad_file_leaves_the_open_one(window, page, settle, tmp_path):
    plant = window.plant_desk.plant
    (tmp_path / "other.bdx").write_text("not a plant" * 100)
    for path, new, message in (
        (plant.path, True, "never replaces"),
        (tmp_path / "other.bdx", False, "not a BDX plant"),
    ):
        window.open_plant(path, new)
        settle()
        assert message in window.banner.message.text()
        assert (window.plant_desk.plant, window.plant_desk.standings[0].measurements) == (plant, 2)
    choose(window, "Close the plant")
    assert window.welcome.isVisible()
    drop(window, plant.path)
    settle()
    assert cells(window.plant_view.list_page.table, 0) == ["<b>Pump · DE"]


def test_a_scheduled_import_shows_up_in_the_open_window(qtbot, window, view, hdf5, damaged):
    desk = window.plant_desk
    command = [Path(sys.executable).with_name("bdx"), "import", desk.plant.path, hdf5("a.h5", acc=damaged)]
    subprocess.run([*command, "--point", "<b>Pump/DE"], check=True, capture_output=True)
    qtbot.waitUntil(lambda: desk.standings[0].verdict is Verdict.OUTER_RACE, timeout=PATIENCE_MS)


def test_a_watched_folder_raises_an_alert_and_resumes(
    qtbot, window, view, settle, hdf5, damaged, dialog, tmp_path
):
    (tmp_path / "logger").mkdir()
    choose(window, "Watch a folder…")
    dialog(WatchDialog).folder.setText(str(tmp_path / "logger"))
    dialog(WatchDialog).point.setCurrentIndex(0)
    dialog(WatchDialog).accept()
    path = window.plant_desk.plant.path
    choose(window, "Close the plant")
    window.open_paths([path])
    hdf5("logger/0001.h5", acc=damaged)
    qtbot.waitUntil(view.alerts.isVisible, timeout=PATIENCE_MS)
    assert "Pump/DE got worse: outer race fault" in view.alerts.message.text()
    view.alerts.show_button.click()
    qtbot.waitUntil(lambda: view.point_page.heading.text().startswith("Outer race"), timeout=PATIENCE_MS)


def test_a_plant_that_vanishes_is_explained_and_followed_again_when_it_is_back(
    qtbot, window, view, settle, dialog, tmp_path
):
    desk, path = window.plant_desk, window.plant_desk.plant.path
    away = path.rename(tmp_path / "away.bdx")
    choose(window, "Recently deleted…")
    desk.refresh()
    settle()
    assert "Cannot use works.bdx" in dialog(DeletedDialog).problem.text()
    dialog(DeletedDialog).reject()
    qtbot.waitUntil(lambda: "missing" in view.trouble.text(), timeout=PATIENCE_MS)
    editing.save_machine(Plant.open(away), Machine("Fan"))
    away.rename(path)
    qtbot.waitUntil(lambda: len(desk.machines) == 2 and not view.trouble.isVisible(), timeout=PATIENCE_MS)


def test_a_locked_plant_leaves_the_window_working_and_keeps_what_was_typed(
    qtbot, window, view, settle, dialog
):
    def add(name):
        choose(window, "Add a machine…")
        adding = dialog(MachineDialog)
        adding.name.setText(name)
        adding.accept()
        qtbot.waitUntil(lambda: "Waiting for another program" in adding.problem.text(), timeout=PATIENCE_MS)
        return adding

    desk = window.plant_desk
    with closing(sqlite3.connect(desk.plant.path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        add("Given up").reject()
        add("Fan")
    settle()
    dialog(PointDialog).reject()
    assert [each.name for each in desk.machines] == ["<b>Pump", "Fan"]


def test_the_window_and_a_command_change_one_point_and_each_sees_both(
    qtbot, window, view, settle, dialog, tmp_path
):
    def bdx(*arguments):
        command = [Path(sys.executable).with_name("bdx"), *arguments, "--json"]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)

    desk = window.plant_desk
    view.commands.edit_point(desk.points[0])
    dialog(PointDialog).name.setText("Motor end")
    (tmp_path / "list.csv").write_text("Machine,Point,Bearing\n<b>Pump,DE,6208\n")
    bdx("import", desk.plant.path, "--machines", tmp_path / "list.csv")
    qtbot.waitUntil(lambda: "6208" in desk.points[0].settings.bearing.name, timeout=PATIENCE_MS)
    dialog(PointDialog).accept()
    settle()
    row = bdx("status", desk.plant.path)
    assert row["point"] == desk.points[0].path == "<b>Pump/Motor end"
    assert "6208" in row["bearing"]


def test_a_route_uses_the_import_dialogs_remembered_answers(window, view, settle, dialog, damaged, tmp_path):
    np.savetxt(path := tmp_path / "2024-03-01.csv", damaged, header="acc", comments="")
    remember_answers(
        layout_of(open_recording(path)), Answers(settings={"acc": Settings(sample_rate_hz=12000, unit="g")})
    )
    view.show_point(window.plant_desk.points[0].id)
    drop(window, path)
    settle()
    dialog(RouteDialog).accept()
    settle()
    assert window.plant_desk.standings[0].verdict is Verdict.OUTER_RACE


def test_a_long_list_keeps_its_place_and_shows_each_rows_own_point(qtbot, window, view, settle):
    desk, table = window.plant_desk, view.list_page.table
    with desk.plant.writing() as db:
        for number in range(60):
            assets.save_point(db, Point(desk.machines[0], f"P{number:02}"))
    desk.refresh()
    settle()
    table.selectRow(50)
    table.grab()
    place = table.verticalScrollBar().value()
    editing.delete(desk.plant, "points", [table.items[0].point.id], "the first")
    desk.refresh()
    settle()
    assert (table.selected_rows, cells(table, 0)[49]) == ([49], "<b>Pump · P49")
    assert table.verticalScrollBar().value() == place > 0


def test_a_velocity_is_no_zone_and_a_small_screen_keeps_the_names(qtbot, window, view, page, settle):
    window.resize(960, 500)
    qtbot.waitUntil(lambda: not view.tree.isVisible())
    press(page, "‹ List")
    table = view.list_page.table
    assert cells(table, 2) == ["–"]
    assert cells(table, 3)[0].endswith("mm/s")
    qtbot.waitUntil(lambda: table.isColumnHidden(3) and table.columnWidth(0) > 150)
    assert window.width() == 960
