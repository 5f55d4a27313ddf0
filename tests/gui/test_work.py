import threading
import time

import pytest

from bdx_desktop.workflows import diagnose


@pytest.fixture
def held(monkeypatch):
    """Keeps every analysis running until `release` is set."""
    real = diagnose.first_verdict

    def slow(recording, progress):
        slow.started.set()
        while not slow.release.is_set():
            progress.report(0.5, "Thinking")
            time.sleep(0.005)
        return real(recording, progress)

    slow.started, slow.release = threading.Event(), threading.Event()
    monkeypatch.setattr(diagnose, "first_verdict", slow)
    return slow


def test_work_shows_progress_can_be_cancelled_and_tried_again(qtbot, window, settle, held, hdf5, sound):
    window.open_paths([hdf5("a.h5", x=sound), hdf5("b.h5", x=sound)])
    qtbot.waitUntil(lambda: window.activity.message.text() == "Thinking… (1 more to do)", timeout=60_000)
    assert window.activity.bar.value() == 75
    window.activity.cancel_button.click()
    page = settle()
    assert [document.status[2] for document in window.workspace.documents.all] == ["Cancelled"] * 2
    held.release.set()
    page.status.retry.click()
    assert settle().card.isVisible()


def test_closing_during_work_stops_it(window, held, hdf5, sound):
    window.open_paths([hdf5("a.h5", x=sound)])
    assert held.started.wait(60)
    window.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("bdx-")]


def test_one_files_result_never_stands_under_anothers_name(window, settle, held, hdf5, sound, damaged):
    held.release.set()
    window.open_paths([hdf5("first.h5", x=sound)])
    page = settle()
    held.release.clear()
    window.open_paths([hdf5("second.h5", x=damaged)])
    assert page.title.text() == "second.h5"
    assert not page.card.isVisible() and not page.strip.isVisible() and not page.report_button.isEnabled()

    window.workspace.files.step(-1)
    held.release.set()
    settle()
    assert page.title.text() == "first.h5"
    assert page.diagnosis_tab.waveform.chart.series[0].levels.values == pytest.approx(sound)


def test_the_last_edit_wins_and_a_slow_rerun_hides_the_old_result(qtbot, window, settle, held, hdf5, sound):
    held.release.set()
    window.open_paths([hdf5("a.h5", x=sound)])
    page = settle()
    held.release.clear()
    page.strip.edited.emit("shaft_rpm", 900.0)
    page.strip.edited.emit("shaft_rpm", 1800.0)
    assert not page.report_button.isEnabled()
    qtbot.waitUntil(page.status.isVisible)
    held.release.set()
    assert settle().document.diagnosis.signal.shaft_rpm == 1800


def test_closing_a_file_during_its_analysis_drops_the_result(window, settle, held, hdf5, sound):
    window.open_paths([hdf5("a.h5", x=sound), hdf5("b.h5", x=sound)])
    window.workspace.close_current()
    held.release.set()
    assert settle().title.text() == "b.h5"
    assert window.workspace.files.count() == 1


@pytest.mark.parametrize("stage", ["first_verdict", "add_opinions"])
def test_an_unexpected_failure_reaches_the_user(window, settle, monkeypatch, hdf5, sound, stage):
    def fail(*_):
        raise RuntimeError("shape mismatch")

    monkeypatch.setattr(diagnose, stage, fail)
    window.open_paths([hdf5("a.h5", x=sound)])
    labels = settle().findChildren(type(window.banner.message))
    assert any("shape mismatch" in each.text() for each in labels if each.isVisibleTo(window))


def test_too_many_files_are_refused_at_once(window, tmp_path):
    window.open_paths(tmp_path / f"{number}.csv" for number in range(201))
    assert "201 files" in window.banner.message.text()
    assert window.workspace.files.count() == 0


def test_good_news_goes_by_itself_and_a_warning_stays(qtbot, window):
    banner = window.banner
    banner.expiry.setInterval(1)
    banner.tell("Saved")
    banner.tell("Not saved", "warning")
    qtbot.wait(20)
    assert banner.isVisible()
    banner.tell("Saved")
    qtbot.waitUntil(banner.isHidden)


def test_a_first_export_starts_in_the_folder_last_used(window, tmp_path):
    window.preferences.set_folder("open", tmp_path / "data")
    assert window.preferences.folder("export") == tmp_path / "data"
    window.preferences.set_folder("export", tmp_path / "reports")
    assert window.preferences.folder("open") == tmp_path / "data"
