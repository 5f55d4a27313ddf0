import shutil
import threading
from datetime import datetime, timedelta

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QComboBox, QFileDialog, QWizard

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.plant import Replacement, Target
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.gui.tuning.models_page import AssignDialog, DeleteDialog
from bdx_desktop.locations import MODELS_DIR
from bdx_desktop.networks.cards import local_models_dir, local_names
from bdx_desktop.plant.file import Plant
from bdx_desktop.report.life_pages import write_life_report
from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING
from bdx_desktop.workflows.plant.assessing import forecast_for
from bdx_desktop.workflows.plant.editing import points, replace_bearing
from bdx_desktop.workflows.plant.importing import add_recording
from bdx_desktop.workflows.plant.runs import point_history

Button = QWizard.WizardButton


@pytest.fixture
def tables(tmp_path):
    paths = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        age = np.clip((np.arange(150 + 10 * seed) - 70) / (80 + 10 * seed), 0, None)
        rms = 0.4 * 12 ** (age**0.7) * rng.lognormal(0, 0.04, len(age))
        paths.append(tmp_path / f"pump {seed}.csv")
        np.savetxt(
            paths[-1], np.c_[np.arange(len(rms)) * 600, rms], "%g", ",", header="time_s,rms", comments=""
        )
    return paths


class Driver:
    """Works the wizard with the mouse, as a user would."""

    def __init__(self, window, qtbot, monkeypatch):
        self.window, self.qtbot, self.monkeypatch = window, qtbot, monkeypatch
        window.menus.models.actions()[0].trigger()
        self.wizard = window.model_desk.wizard

    def wait(self):
        self.qtbot.waitUntil(lambda: self.window.workers.idle, timeout=120_000)

    def click(self, target):
        widget = self.wizard.button(target) if isinstance(target, Button) else target
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
        self.wait()

    def add(self, paths, answers=()):
        self.monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (list(map(str, paths)), ""))
        self.click(self.wizard.data_page.add_files)
        for row, answer in enumerate(answers):
            self.wizard.data_page.table.cellWidget(row, 2).findChild(QComboBox).setCurrentText(answer)
        self.wait()

    def save(self, name):
        self.wizard.save_page.name.setText(name)
        self.click(Button.FinishButton)

    @property
    def can_go_on(self):
        return self.wizard.button(Button.NextButton).isEnabled()


@pytest.fixture
def user(window, qtbot, monkeypatch):
    return Driver(window, qtbot, monkeypatch)


def test_the_whole_wizard_then_a_forecast_a_report_and_the_models_page(
    user, window, tables, tmp_path, save_as, dialog, monkeypatch
):
    wizard = user.wizard
    user.click(Button.NextButton)
    user.add([*tables, tables[0]], ["It failed"] * 3)
    assert not user.can_go_on
    assert "whether it ended in failure" in wizard.data_page.message.text()
    user.add([], [*["It failed"] * 3, "Removed, still running", "It failed"])
    assert "listed twice" in wizard.data_page.table.item(4, 4).text()
    user.click(Button.NextButton)

    review = wizard.review_page
    canvas = review.plot.canvas
    start = canvas.mapFromScene(canvas.box.mapViewToScene(QPointF(review.end.value(), 1)))
    for act, left in (
        (user.qtbot.mouseMove, 0),
        (user.qtbot.mousePress, 0),
        (user.qtbot.mouseMove, 10),
        (user.qtbot.mouseMove, 20),
        (user.qtbot.mouseRelease, 20),
    ):
        pressed = () if act is user.qtbot.mouseMove else (Qt.MouseButton.LeftButton,)
        act(canvas.viewport(), *pressed, pos=start - type(start)(left, 0))
        user.qtbot.wait(20)
    user.wait()
    assert 140 < review.selected.end_index < 149
    user.click(Button.NextButton)
    assert [curve.name for curve in wizard.train_page.plot.chart.series][2:] == [
        "Check 3 of 3",
        "Final model",
    ]
    user.click(Button.NextButton)
    assert wizard.result_page.verdict.text().startswith("Recommended")
    assert [curve.name for curve in wizard.result_page.plot.chart.series] == ["True", "Before", "After"]
    user.click(Button.NextButton)
    user.save("trend")
    assert "already a model" in wizard.save_page.message.text()
    wizard.save_page.chooser.open_files.setChecked(True)
    user.save("Feed pumps")
    assert (local_names(), window.model_desk.wizard) == (["Feed pumps"], None)

    window.workspace.open_history(tables[3])
    user.wait()
    (history,) = window.workspace.histories.all
    assert (history.forecast.model, history.forecast.familiar) == ("Feed pumps", True)
    write_life_report([history.forecast], tmp_path / "life.pdf")
    assert "Feed pumps, version" in "".join(
        page.extract_text() for page in PdfReader(tmp_path / "life.pdf").pages
    )

    window.menus.models.actions()[1].trigger()
    user.wait()
    page = window.model_desk.models_page
    assert [page.table.item(0, column).text() for column in (0, 3)] == ["Feed pumps", "Open files"]
    user.click(page.revert_button)
    assert history.forecast.model == "trend"
    exported = save_as(tmp_path / "pumps.bdxmodel")
    user.click(page.export_button)
    page.import_from(exported)
    user.wait()
    user.click(page.assign_button)
    dialog(AssignDialog).chooser.open_files.setChecked(True)
    user.click(dialog(AssignDialog).confirm)
    assert history.forecast.model == "Feed pumps 2"
    assert window.workspace.life_page.strip.model.findText("Feed pumps 2") > 0
    user.click(page.delete_button)
    user.click(dialog(DeleteDialog).confirm)
    assert (local_names(), history.forecast.model) == (["Feed pumps"], "trend")
    page.import_from(tables[0])
    user.wait()
    assert "not a BDX model" in page.banner.message.text()


def test_a_dropped_folder_of_bearings_gives_a_row_for_each(user, tmp_path):
    for bearing in range(1, 12):
        (folder := tmp_path / "rig" / f"Bearing {bearing}").mkdir(parents=True)
        for day in (1, 2):
            np.savetxt(folder / f"2024-05-0{day}.csv", np.random.default_rng(day).normal(size=300))
    user.click(Button.NextButton)
    page, dragged = user.wizard.data_page, QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(tmp_path / "rig")])
    page.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, dragged, Qt.LeftButton, Qt.NoModifier))
    user.qtbot.waitUntil(lambda: page.table.rowCount() == 11)
    page.table.selectRow(1)
    user.click(page.remove)
    rows = [(page.table.item(row, 0).text(), page.table.item(row, 1).text()) for row in range(10)]
    assert rows == [(f"Bearing {number}", "2") for number in (1, *range(3, 12))]


def test_a_damaged_model_is_marked_on_the_models_page_and_can_be_deleted(user, window, dialog):
    folder = shutil.copytree(MODELS_DIR / "trend", local_models_dir() / "Pumps")
    (folder / "weights.safetensors").unlink()
    window.model_desk.show_models()
    user.wait()
    page = window.model_desk.models_page
    assert (page.table.item(0, 3).text(), page.assign_button.isEnabled()) == ("Damaged", False)
    user.click(page.delete_button)
    user.click(dialog(DeleteDialog).confirm)
    assert not folder.exists()


def test_a_missing_interval_is_typed_once_for_all_runs(user, tables):
    for path in tables:
        path.write_text("\n".join(line.split(",")[1] for line in path.read_text().splitlines()))
    user.click(Button.NextButton)
    user.add(tables, ["It failed"] * 4)
    assert not user.can_go_on
    user.qtbot.keyClicks(user.wizard.data_page.strip.interval, "2 h\r")
    user.wait()
    assert [entry.run.time_s[1] for entry in user.wizard.shelf.entries] == [7200] * 4
    assert user.can_go_on


def test_the_window_works_during_training_and_a_cancel_saves_nothing(user, window, tables, user_home):
    user.click(Button.NextButton)
    user.add(tables, ["It failed"] * 4)
    user.click(Button.NextButton)
    held = threading.Event()
    window.workers.tuning.submit(lambda _: held.wait(60), bool, bool)
    user.wizard.next()
    window.workspace.open_history(tables[0])
    user.qtbot.waitUntil(lambda: window.workspace.histories.all[0].has_result, timeout=60_000)
    user.wizard.train_page.stop.click()
    held.set()
    user.wait()
    assert not user.can_go_on
    assert not (user_home / "models").exists()
    user.click(user.wizard.train_page.again)
    assert user.can_go_on


def test_a_taught_classifier_gives_its_opinion_in_the_window(user, window, hdf5, damaged, sound):
    wizard, paths = user.wizard, [hdf5("sound.h5", x=sound), hdf5("damaged.h5", x=damaged)]
    wizard.goal_page.goals["faults"].click()
    user.click(wizard.goal_page.fold)
    wizard.goal_page.effort.setCurrentText("Quick")
    user.click(Button.NextButton)
    user.add(paths, ["Healthy", "Outer race"])
    user.click(Button.NextButton)
    user.click(Button.NextButton)
    assert wizard.result_page.verdict.text() == "It could not be validated"
    user.click(Button.NextButton)
    wizard.save_page.chooser.open_files.setChecked(True)
    user.save("Motors")
    window.open_paths(paths[1:])
    user.wait()
    document = window.workspace.current
    window.workspace.documents.edit(document, "shaft_rpm", 1800.0, True)
    user.wait()
    own = document.diagnosis.opinions[-1]
    assert (own.model, own.verdict, own.counted) == ("Motors", Verdict.OUTER_RACE, True)


def test_a_plant_gives_its_runs_and_its_machine_uses_the_result(user, window, tmp_path, dialog):
    plant, start = Plant.open(tmp_path / "works.bdx", create=True), datetime(2024, 1, 1)
    for day in range(34):
        gain = 1.3 ** max(day % 17 - 7, 0)
        samples = gain * motor_waveform(DEMO_BEARING, 1800, 12000, 1, seed=1)
        samples = samples + np.random.default_rng(day).normal(0, 0.1 * samples.std(), len(samples))
        signal = Signal("acc", samples, 12000.0, "g", shaft_rpm=1800.0, bearing=DEMO_BEARING)
        add_recording(plant, Target.parse("Pump/DE"), Recording(str(day), (signal,)), start + timedelta(day))
    (point,) = points(plant)
    replace_bearing(plant, [Replacement(point.id, start + timedelta(16.5), failed=True)])
    window.open_paths([plant.path])
    user.wait()
    user.click(Button.NextButton)
    user.click(user.wizard.data_page.from_plant)
    assert [(entry.failed, len(entry.run)) for entry in user.wizard.shelf.entries] == [(True, 17)]
    for _ in range(4):
        user.click(Button.NextButton)
    assert user.wizard.save_page.chooser.users.machine_ids == []
    user.wizard.save_page.chooser.table.item(0, 0).setCheckState(Qt.CheckState.Checked)
    user.save("Pumps")
    history = point_history(plant, point.id)
    assert forecast_for(window.plant_desk.machines[0], history.run(history.current))[0].model == "Pumps"

    window.model_desk.show_models()
    user.wait()
    assert window.model_desk.models_page.table.item(0, 3).text() == "Pump"
    user.click(window.model_desk.models_page.delete_button)
    user.click(dialog(DeleteDialog).confirm)
    assert window.plant_desk.machines[0].life_model == ""
