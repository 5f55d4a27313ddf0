import gc
import threading

import h5py
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.gui.main_window import MainWindow
from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING


@pytest.fixture
def new_window(qapp):
    """Makes windows, and afterwards checks that closing them left no thread or window behind."""
    threads, windows = set(threading.enumerate()), []

    def make():
        window = MainWindow()
        windows.append(window)
        window.show()
        return window

    yield make
    for window in windows:
        window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert [each.name for each in set(threading.enumerate()) - threads] == []
    assert [each for each in QApplication.topLevelWidgets() if each.isVisible()] == []
    assert gc.isenabled()


@pytest.fixture
def window(new_window):
    window = new_window()
    window.resize(1366, 730)
    return window


@pytest.fixture
def settle(qtbot, window):
    def wait():
        qtbot.waitUntil(lambda: window.workers.idle, timeout=120_000)
        return window.workspace.page

    return wait


@pytest.fixture
def save_as(monkeypatch):
    """Answers the next save dialogs with a path."""

    def answer(path):
        monkeypatch.setattr(QFileDialog, "exec", lambda self: 1)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda self: [str(path)])
        return path

    return answer


@pytest.fixture
def hdf5(tmp_path):
    def write(name, rate_hz=12000.0, unit="g", **channels):
        with h5py.File(tmp_path / name, "w") as file:
            for channel, samples in channels.items():
                file[channel] = samples
                file[channel].attrs.update({"sample_rate_hz": rate_hz, "unit": unit})
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def damaged():
    return motor_waveform(DEMO_BEARING, 1800, 12000, 3, Verdict.OUTER_RACE, 10, seed=1)


@pytest.fixture(scope="session")
def sound():
    return motor_waveform(DEMO_BEARING, 1800, 12000, 3, seed=2)


@pytest.fixture
def enter(qtbot, window, settle):
    """Types a value into the settings strip."""

    def type_in(setting, text):
        editor = window.workspace.page.strip.numbers[setting]
        editor.selectAll()
        qtbot.keyClicks(editor, f"\b{text}\r")
        return settle()

    return type_in


@pytest.fixture
def dialog(window):
    """The dialog that is open."""
    return lambda kind: next(each for each in window.findChildren(kind) if each.isVisible())
