import numpy as np
import pytest

from bdx_desktop.domain.signal import Origin
from bdx_desktop.gui.import_dialog import ImportDialog
from bdx_desktop.workflows.opening import open_recording


@pytest.fixture
def csv(tmp_path, damaged, sound):
    def write(name, heading="DE,NDE", times=None):
        columns = [damaged, sound] if times is None else [times * np.arange(len(sound)), damaged, sound]
        (tmp_path / name).parent.mkdir(exist_ok=True)
        np.savetxt(tmp_path / name, np.column_stack(columns), "%.10g", ",", header=heading, comments="")
        return tmp_path / name

    return write


@pytest.fixture
def asked(window, settle, dialog):
    def open_and_wait(*paths):
        window.open_paths(paths)
        settle()
        return dialog(ImportDialog)

    return open_and_wait


def choose(picker, text):
    picker.setCurrentIndex(picker.findText(text))
    picker.activated.emit(picker.currentIndex())


def is_asking(window):
    return any(each.isVisible() for each in window.findChildren(ImportDialog))


def test_a_file_with_no_rate_is_previewed_and_asked_about(qtbot, csv, asked, settle, damaged):
    dialog = asked(csv("a.csv"))
    assert dialog.table.horizontalHeaderItem(0).text() == "DE\n(channel)"
    assert float(dialog.table.item(1, 0).text()) == pytest.approx(damaged[1])
    dialog.confirm.click()
    assert dialog.isVisible() and "sample rate" in dialog.problem.text()

    qtbot.keyClicks(dialog.rate, "12 kHz")
    choose(dialog.unit, "mV")
    qtbot.keyClicks(dialog.sensitivity, "100")
    settle()
    assert dialog.plot.chart.x_extent[1] == pytest.approx(3, abs=0.01)
    dialog.confirm.click()

    signals = settle().document.signals
    assert [(s.sample_rate_hz, s.unit, s.sensitivity) for s in signals] == [(12000, "mV", 100)] * 2


def test_answers_are_remembered_for_the_layout_and_say_so(qtbot, window, csv, asked, settle):
    dialog = asked(csv("a.csv"), csv("b.csv"))
    qtbot.keyClicks(dialog.rate, "12000")
    choose(dialog.channel, "NDE")
    dialog.use.click()
    dialog.confirm.click()
    settle()
    assert [(s.name, s.sample_rate_hz) for s in window.workspace.documents.all[1].signals] == [("DE", 12000)]

    window.open_paths([csv("later/c.csv")])
    page = settle()
    assert not is_asking(window)
    assert "remembered" in page.strip.fields["sample_rate_hz"].source.text()
    assert open_recording(page.document.path).signals[0].sample_rate_hz is None
    assert asked(csv("d.csv", "X,Y")).rate.text() == ""


def test_remembered_answers_can_be_withdrawn(qtbot, window, csv, asked, settle, dialog):
    first = asked(csv("a.csv"))
    qtbot.keyClicks(first.rate, "12000\r")
    window.open_paths([csv("b.csv")])
    settle().import_button.click()
    settle()
    again = dialog(ImportDialog)
    assert again.rate.text() == "12000"
    again.remember.setChecked(False)
    again.confirm.click()
    settle()
    assert asked(csv("c.csv")).rate.text() == ""


def test_bare_columns_are_remembered_within_their_folder_only(qtbot, window, csv, asked, settle):
    qtbot.keyClicks(asked(csv("one/a.csv", "")).rate, "12000\r")
    window.open_paths([csv("one/b.csv", "")])
    assert settle().document.signals[0].sample_rate_hz == 12000
    assert asked(csv("two/a.csv", "")).rate.text() == ""


def test_naming_the_unit_of_the_times_gives_the_rate(csv, asked, settle):
    dialog = asked(csv("a.csv", "tick,DE,NDE", times=80))
    choose(dialog.time_column, "tick")
    settle()
    choose(dialog.time_unit, "Microseconds")
    settle()
    assert dialog.rate.placeholderText() == "12500"
    dialog.confirm.click()
    signal = settle().document.signals[0]
    assert (signal.sample_rate_hz, signal.sources["sample_rate_hz"].origin) == (12500, Origin.FILE)


def test_a_wrong_choice_is_explained_and_can_be_undone(window, csv, asked, settle):
    dialog = asked(csv("a.csv"))
    choose(dialog.separator, "Semicolons")
    settle()
    assert not dialog.confirm.isEnabled() and "no rows of numbers" in dialog.problem.text()
    choose(dialog.separator, "Commas")
    settle()
    assert dialog.confirm.isEnabled() and not dialog.problem.isVisible()
    dialog.reject()
    assert settle().document.status[2] == "Needs settings" and not is_asking(window)


def test_a_clear_file_is_not_asked_about(window, csv, settle):
    window.open_paths([csv("a.csv", "time (s),DE,NDE", times=1 / 12000)])
    assert settle().document.signals[0].sample_rate_hz == 12000
    assert not is_asking(window)


def test_times_in_minutes_are_asked_about(csv, asked, settle):
    dialog = asked(csv("a.csv", "time,DE,NDE", times=1 / 12000 / 60))
    assert "Choose their unit" in dialog.question.text() and "12000 Hz if in minutes" in dialog.notes.text()
    choose(dialog.time_unit, "Minutes")
    settle()
    dialog.confirm.click()
    assert settle().document.signals[0].sample_rate_hz == 12000


def test_a_file_is_imported_where_answers_cannot_be_saved(qtbot, user_home, csv, asked, settle):
    (user_home / "layouts").write_text("a file in the folder's place")
    dialog = asked(csv("a.csv"))
    qtbot.keyClicks(dialog.rate, "12000\r")
    assert dialog.isVisible() and "clear “Remember”" in dialog.problem.text()
    dialog.remember.setChecked(False)
    dialog.confirm.click()
    assert settle().document.signals[0].sample_rate_hz == 12000
