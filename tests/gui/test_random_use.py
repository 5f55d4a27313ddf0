"""Works the real window at random. `BDX_RANDOM_ACTIONS=3000` runs longer; `BDX_RANDOM_SEED` varies it."""

import logging
import os
import random
import shutil
import traceback
from datetime import datetime

import h5py
import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

from bdx_desktop.domain.plant import Target
from bdx_desktop.domain.signal import Settings
from bdx_desktop.gui.histories import History
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.demo import DEMO_BEARING
from bdx_desktop.workflows.opening import open_recording
from bdx_desktop.workflows.plant.importing import Options, add_recording

ACTIONS = int(os.environ.get("BDX_RANDOM_ACTIONS", "400"))
SEED = int(os.environ.get("BDX_RANDOM_SEED", "1"))
PATIENCE_MS = 180_000
SANE = ("1800", "12000", "60", "100", "3", "6205", "Pump", "2024-02-01")
ABSURD = ("", " ", "0", "-1", "1e-6", "1e-320", "999999", "1e10", "1e308", "1e999", "nan", "inf", "1,5.2")
ODD = ("9" * 400, "<b>é&{x", "=1+1", "a/b", "👩‍🔬", "0001-01-01", "9999-12-31", "9999999 days")
# The demo takes seconds to simulate, and the others leave Files, Life and Plant.
LEFT_OUT = ("demo", "Quit", "Live input")
CONTROLS = (
    QAbstractButton,
    QLineEdit,
    QPlainTextEdit,
    QComboBox,
    QTabBar,
    QAbstractItemView,
    QAbstractSlider,
    QGraphicsView,
)


class User:
    """`waveforms` and `lengths` say what each file holds, so that a result can be traced to its file."""

    def __init__(self, window, folder, waveforms, lengths):
        self.window, self.folder, self.waveforms, self.lengths = window, folder, waveforms, lengths
        self.random = random.Random(SEED)
        self.files = sorted(path for path in folder.iterdir() if path.is_file())
        self.done = []

    def act(self):
        if popup := QApplication.activePopupWidget():
            popup.close()
        if dialog := QApplication.activeModalWidget():
            step = self.random.choices([self.use, self.confirm, self.escape], [7, 4, 1])[0]
            step(dialog)
        else:
            steps = [self.use, self.choose, self.open, self.disturb, self.wait]
            self.random.choices(steps, [24, 9, 4, 1, 5])[0](self.window)
        QTest.qWait(self.random.choice([0, 0, 1, 10]))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def use(self, parent):
        controls = [
            each
            for each in parent.findChildren(QWidget)
            if isinstance(each, CONTROLS) and each.isVisible() and each.isEnabled() and is_wanted(each)
        ]
        weights = [
            4 if isinstance(each, QLineEdit | QComboBox | QAbstractItemView) else 1 for each in controls
        ]
        control, pick = self.random.choices(controls, weights)[0], self.random.choice
        self.done.append(f"{type(control).__name__} {control.accessibleName()} {text_of(control)[:30]}")
        if isinstance(control, QAbstractButton):
            control.click()
        elif isinstance(control, QLineEdit | QPlainTextEdit):
            self.type_into(control, pick(pick([SANE, ABSURD, ABSURD + ODD])))
        elif isinstance(control, QComboBox | QTabBar) and control.count():
            control.setCurrentIndex(self.random.randrange(control.count()))
            if isinstance(control, QComboBox):
                control.activated.emit(control.currentIndex())
        elif isinstance(control, QAbstractSlider):
            control.setValue(self.random.randint(control.minimum(), control.maximum()))
        elif isinstance(control, QAbstractItemView | QGraphicsView):
            area = control.viewport()
            at = QPoint(self.random.randint(0, area.width()), self.random.randint(0, min(area.height(), 130)))
            QTest.mouseClick(area, Qt.LeftButton, pos=at)

    def type_into(self, editor, text):
        self.done.append(f"  typed {text[:30]!r}")
        editor.selectAll()
        if isinstance(editor, QPlainTextEdit):
            editor.insertPlainText(text)
        else:
            editor.insert(text)
            if self.random.random() < 0.8:
                editor.editingFinished.emit()

    def confirm(self, dialog):
        self.done.append(f"confirm {dialog.windowTitle()}")
        QTest.keyClick(dialog, Qt.Key_Return)

    def escape(self, dialog):
        self.done.append(f"escape {dialog.windowTitle()}")
        QTest.keyClick(dialog, Qt.Key_Escape)

    def choose(self, window):
        actions = window.menus.file.actions() + window.menus.view.actions() + window.menus.plant.actions()
        action = self.random.choice(
            [each for each in actions if each.isEnabled() and each.text() and is_wanted(each)]
        )
        self.done.append(action.text())
        action.trigger()

    def open(self, window):
        paths = self.random.sample(self.files, self.random.randint(1, 3))
        self.done.append(f"open {[path.name for path in paths]}")
        window.open_paths(paths)

    def disturb(self, _):
        """A file vanishes, or those that had come back."""
        path, away = self.random.choice(self.files), self.folder / "away"
        returning = sorted(away.iterdir())
        self.done.append(f"bring back {len(returning)}, or take {path.name}")
        for each in returning:
            each.replace(self.folder / each.name)
        if not returning:
            path.replace(away / path.name)

    def wait(self, window):
        self.done.append("wait")
        for _ in range(PATIENCE_MS // 5):
            if window.workers.idle:
                return
            QTest.qWait(5)
        pytest.fail("The window's work never ended.")

    def answer_file_dialogs(self, monkeypatch):
        def any_file(*_):
            return str(self.random.choice(self.files))

        def any_folder(*_):
            return str(self.folder / self.random.choice(["route", "route", "read-only", "missing"]))

        def save_path(dialog):
            place = self.folder / self.random.choice(["saved", "saved", "read-only", "missing"])
            return [str(place / f"{len(self.done)}.{dialog.defaultSuffix()}")]

        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (any_file(), ""))
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([any_file()], ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", any_folder)
        monkeypatch.setattr(QFileDialog, "exec", lambda _: 1)
        monkeypatch.setattr(QFileDialog, "selectedFiles", save_path)
        monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)

    def check(self):
        workspace, shown = self.window.workspace, self.window.workspace.files.current
        for document in workspace.documents.all:
            assert document.task or document.error or document.has_opinions
            if document.diagnosis:
                judged, now = document.diagnosis.signal, document.signals[document.channel]
                assert (judged.name, judged.unit, judged.bearing) == (now.name, now.unit, now.bearing)
                assert (judged.sample_rate_hz, judged.shaft_rpm) == (now.sample_rate_hz, now.shaft_rpm)
                self.check_samples(document.name, judged.samples)
        if shown:
            assert workspace.shown_page.title.text() == shown.name
        if isinstance(shown, History):
            if workspace.life_page.card.isVisible() and shown.run and shown.name in self.lengths:
                assert len(shown.forecast.run) == self.lengths[shown.name]
        elif shown and (chart := workspace.page.diagnosis_tab.waveform.chart) and chart.series:
            self.check_samples(shown.name, chart.series[0].levels.values)
        if self.window.views.current == "Plant":
            page = self.window.plant_view.point_page
            if page.isVisible() and page.history:
                assert page.history.plant == self.window.plant_desk.plant
                assert page.history.point.id == page.standing.point.id

    def check_samples(self, name, samples):
        if name in self.waveforms:
            assert any(np.array_equal(samples, each) for each in self.waveforms[name]), (name, samples)


def text_of(control):
    return control.text() if hasattr(control, "text") else ""


def is_wanted(control):
    has_menu = hasattr(control, "menu") and control.menu()
    return not has_menu and not any(word in text_of(control).replace("&", "") for word in LEFT_OUT)


@pytest.fixture
def user(window, tmp_path, hdf5, sound, damaged, monkeypatch):
    for name in ("route", "saved", "away", "read-only"):
        (tmp_path / name).mkdir()
    (tmp_path / "read-only").chmod(0o555)
    monkeypatch.chdir(tmp_path / "route")
    sound, damaged = sound[:9000].astype(float), damaged[:9000].astype(float)
    waveforms = {"sound.h5": [sound], "damaged.h5": [damaged], "both.h5": [2 * sound, 2 * damaged]}
    for name, channels in waveforms.items():
        with h5py.File(hdf5(name, **dict(zip("xy", channels, strict=False))), "a") as file:
            file["x"].attrs["shaft_rpm"] = 1800.0
    np.savetxt(tmp_path / "bare.csv", sound)
    (tmp_path / "broken.h5").write_bytes((tmp_path / "both.h5").read_bytes()[:3000])

    lengths = {"wearing.csv": 60, "matrix.h5": 40}
    levels = 8.0 ** np.clip((np.arange(60) - 25) / 34, 0, None)
    (tmp_path / "wearing.csv").write_text(
        "hours,rms (g)\n" + "".join(f"{24 * day},{level:.3f}\n" for day, level in enumerate(levels))
    )
    hdf5("matrix.h5", x=levels[:40, None] * np.random.default_rng(0).normal(size=(40, 1024)))

    plant, options = Plant.open(tmp_path / "works.bdx", create=True), Options(Settings(bearing=DEMO_BEARING))
    for month, name in enumerate(("sound.h5", "damaged.h5"), 1):
        shutil.copy(tmp_path / name, tmp_path / "route" / f"Pump DE 2024-0{month + 4}-01.h5")
        for point in ("Pump/DE", "Fan/DE"):
            recording = open_recording(tmp_path / name)
            add_recording(plant, Target.parse(point), recording, datetime(2024, month, 1), options)
    plant.back_up(tmp_path / "copy.bdx")
    whole = (tmp_path / "copy.bdx").read_bytes()
    (tmp_path / "cut.bdx").write_bytes(whole[: len(whole) // 2])

    user = User(window, tmp_path, waveforms, lengths)
    user.answer_file_dialogs(monkeypatch)
    return user


def test_random_use_breaks_nothing(qtbot, caplog, window, user):
    window.open_paths(user.folder / name for name in ("works.bdx", "both.h5", "wearing.csv"))
    with qtbot.captureExceptions() as raised:
        try:
            for _ in range(ACTIONS):
                user.act()
                assert not raised, "".join(traceback.format_exception(raised[0][1]))
                assert not [each for each in caplog.records if each.levelno >= logging.ERROR], caplog.text
                user.check()
            user.wait(window)
        finally:
            print(f"After {len(user.done)} steps, of which the last:", *user.done[-30:], sep="\n")
            while dialog := QApplication.activeModalWidget() or QApplication.activePopupWidget():
                dialog.close()
    assert not raised
