import json

import h5py
import numpy as np
import pytest
from PySide6.QtCore import Qt

from bdx_desktop.charts.palette import DARK
from bdx_desktop.gui import style
from bdx_desktop.gui.bearing_dialog import BearingDialog
from bdx_desktop.gui.limits_dialog import LimitsDialog
from bdx_desktop.workflows.bearings import find_bearing
from bdx_desktop.workflows.demo import DEMO_BEARING


def pick(picker, text):
    picker.setCurrentIndex(picker.findText(text, Qt.MatchStartsWith))
    picker.activated.emit(picker.currentIndex())


@pytest.fixture
def page(window, settle, hdf5, sound, damaged):
    window.open_paths([hdf5("two.h5", a=sound, b=damaged)])
    return settle()


def test_a_file_opens_on_its_worst_channel_and_the_other_points_to_it(page, enter, settle):
    page.strip.edited.emit("bearing", DEMO_BEARING)
    enter("shaft_rpm", "30 Hz")
    assert [signal.shaft_rpm for signal in page.document.signals] == [1800, 1800]
    assert page.channel.currentText() == "b: Outer race fault"
    pick(page.channel, "a")
    assert page.card.heading.text() == "No bearing fault found"
    assert page.document.status[2] == "Outer race fault"
    assert settle().diagnosis_tab.waveform.chart.series[0].levels.values is page.document.signals[0].samples


def test_an_edit_spares_channels_that_had_another_value(page, enter):
    page.alike.click()
    enter("shaft_rpm", "900")
    page.next_channel()
    page.alike.click()
    enter("shaft_rpm", "1800")
    assert [signal.shaft_rpm for signal in page.document.signals] == [900, 1800]


def test_clearing_a_field_returns_to_the_files_value(page, enter):
    enter("sample_rate_hz", "48000")
    assert page.diagnosis_tab.spectrum.chart.x_extent[1] == pytest.approx(24000)
    enter("sample_rate_hz", "")
    assert page.strip.numbers["sample_rate_hz"].text() == "12000"
    assert page.strip.fields["sample_rate_hz"].source.text().startswith("From the file")


@pytest.mark.parametrize("text", ["fast", "-5", "25,600", "nan"])
def test_an_impossible_or_ambiguous_rate_is_refused_in_place(page, enter, text):
    enter("sample_rate_hz", text)
    assert page.strip.problem.isVisible()
    assert page.document.diagnosis.signal.sample_rate_hz == 12000
    enter("sample_rate_hz", "25600")
    assert not page.strip.problem.isVisible()


def test_volts_need_a_sensitivity_for_velocity_and_own_limits_give_a_zone(
    window, settle, enter, dialog, hdf5
):
    one_g_rms_at_100_hz = 100 * np.sqrt(2) * np.sin(2 * np.pi * 100 * np.arange(24000) / 12000)
    window.open_paths([hdf5("volts.h5", unit="mV", x=one_g_rms_at_100_hz)])
    page = settle()
    assert page.document.diagnosis.levels.velocity_rms_mm_s is None
    enter("sensitivity", "100")
    pick(page.strip.machine, "Own limits")
    for editor, text in zip(dialog(LimitsDialog).limits, ("5", "12,5", "20"), strict=True):
        editor.setText(text)
    dialog(LimitsDialog).confirm.click()
    levels = settle().document.diagnosis.levels
    assert levels.velocity_rms_mm_s == pytest.approx(9806.65 / (2 * np.pi * 100), rel=0.01)
    assert levels.zone == "C"
    pick(page.strip.unit, "V")
    assert settle().document.diagnosis.signal.sensitivity is None


def test_typed_settings_go_only_to_files_that_lack_them(window, page, settle, enter, hdf5, sound):
    enter("sample_rate_hz", "24000")
    enter("shaft_rpm", "1800")
    other = window.workspace.documents.open(hdf5("other.h5", x=sound))
    settle()
    window.workspace.share_settings()
    settle()
    assert (other.diagnosis.signal.sample_rate_hz, other.diagnosis.signal.shaft_rpm) == (12000, 1800)


def test_a_file_that_changed_on_disk_is_read_afresh_without_the_old_settings(
    window, page, settle, enter, hdf5, sound
):
    enter("shaft_rpm", "1800")
    page.reload()
    assert settle().document.diagnosis.signal.shaft_rpm == 1800
    window.open_paths([hdf5("two.h5", only=sound)])
    signal = settle().document.diagnosis.signal
    assert (signal.name, signal.shaft_rpm, window.workspace.files.count()) == ("only", None, 1)


@pytest.mark.parametrize(
    ("tab", "texts", "twice"),
    [
        (1, ("9", "7,94", "39.04", "0"), False),
        (2, ("3.585", "5.415", "2.357", "0.398"), False),
        (2, ("3.585", "5.415", "4.713", "0.398"), True),
    ],
)
def test_geometry_and_either_ball_order_give_the_same_bearing(page, settle, dialog, tab, texts, twice):
    page.strip.bearing.click()
    form = dialog(BearingDialog)
    form.tabs.setCurrentIndex(tab)
    form.confirm.click()
    assert "Fill in" in form.problem.text()
    for editor, text in zip(form.geometry_fields if tab == 1 else form.order_fields, texts, strict=True):
        editor.setText(text)
    form.ball_meaning.setCurrentIndex(int(twice))
    assert float(form.preview[3].text()) == pytest.approx(4.7135, abs=0.001)
    form.save_as.setText("MINE-1")
    form.confirm.click()
    assert settle().document.diagnosis.signal.bearing.orders == pytest.approx(DEMO_BEARING.orders, abs=0.001)
    assert find_bearing("mine-1").bsf == pytest.approx(2.357, abs=0.001)


def test_an_imported_list_joins_the_table(qtbot, page, dialog, tmp_path):
    page.strip.bearing.click()
    form = dialog(BearingDialog)
    form.import_list(tmp_path / "absent.csv")
    qtbot.waitUntil(form.confirm.isEnabled, timeout=60_000)
    assert "absent.csv" in form.problem.text()
    (tmp_path / "list.csv").write_text("designation,bpfo,bpfi,bsf,ftf\nZ-77,3.1,4.9,2.05,0.39\n")
    form.import_list(tmp_path / "list.csv")
    qtbot.waitUntil(form.confirm.isEnabled, timeout=60_000)
    form.search.setText("z77")
    assert form.answer().bpfo == 3.1
    form.reject()


def test_theme_unit_layout_and_recent_files_are_remembered(window, page, new_window):
    window.set_theme(style.Theme.DARK)
    page.unit.buttons["CPM"].click()
    window.workspace.toggle_sidebar()
    window.close()
    style.apply_theme(style.Theme.LIGHT, window)

    again = new_window()
    assert style.palette() is DARK
    assert again.workspace.page.unit.value == "CPM"
    again.open_paths(again.preferences.recent_files)
    assert again.workspace.current.name == "two.h5"
    assert again.workspace.sizes()[0] == 0


WRONG_VALUES = {
    "theme": "Neon",
    "geometry": "AAAA",
    "recent": [1, None],
    "frequency_unit": 7,
    "files_layout": "é",
}


@pytest.mark.parametrize("content", [b"\xff\x00{", b"[1]", json.dumps(WRONG_VALUES).encode()])
def test_damaged_preferences_give_way_to_defaults(new_window, user_home, content):
    (user_home / "window.json").write_bytes(content)
    window = new_window()
    assert window.workspace.page.unit.value == "Hz"
    assert window.preferences.recent_files == []


def test_a_sensitivity_reaches_only_signals_in_its_unit(window, settle, enter, hdf5, sound):
    mixed = hdf5("mixed.h5", unit="mV", a=sound, b=sound)
    with h5py.File(mixed, "a") as file:
        file["b"].attrs["unit"] = "V"
    window.open_paths([mixed, hdf5("volts.h5", unit="V", a=sound), hdf5("milli.h5", unit="mV", a=sound)])
    settle()
    enter("sensitivity", "100")
    window.workspace.share_settings()
    given = [[signal.sensitivity for signal in each.signals] for each in window.workspace.documents.all]
    assert given == [[100, None], [None], [100]]


def test_an_edit_during_a_new_reading_does_not_bring_back_the_old_content(page, settle, hdf5, sound):
    hdf5("two.h5", new=sound)
    page.reload()
    page.strip.edited.emit("shaft_rpm", 1800.0)
    assert [signal.name for signal in settle().document.signals] == ["new"]


def test_a_bearing_chosen_for_one_file_never_lands_on_another(window, page, settle, dialog, hdf5, sound):
    page.strip.bearing.click()
    asking = dialog(BearingDialog)
    window.open_paths([hdf5("late.h5", x=sound)])
    assert not asking.isVisible()


def test_a_speed_too_small_to_divide_by_is_refused(page, enter):
    enter("shaft_rpm", "1e-320")
    assert "too small" in page.strip.problem.text()
