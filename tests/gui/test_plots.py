import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel

from bdx_desktop.charts.chart import Axis, Chart, Curve
from bdx_desktop.domain.diagnosis import Opinion, Timeline, Verdict
from bdx_desktop.gui.dialog import Dialog
from bdx_desktop.gui.plot import Plot
from bdx_desktop.workflows import diagnose
from bdx_desktop.workflows.demo import DEMO_BEARING

TIME_S = np.arange(48000) / 12000


@pytest.fixture
def opened(window, settle, enter, hdf5):
    def open_samples(samples):
        window.open_paths([hdf5("signal.h5", x=samples)])
        settle().strip.edited.emit("bearing", DEMO_BEARING)
        return enter("shaft_rpm", "1800")

    return open_samples


def drawn_peak(plot):
    x, y = plot.canvas.curves[0].getData()
    return x[np.nanargmax(y)], np.nanmax(y)


def brightest_row(plot):
    """The frequency of the brightest row, from where the picture really lies in the plot."""
    image = plot.canvas.image
    row = image.image[..., :3].astype(float).sum(axis=(1, 2)).argmax()
    y = image.mapToView(QPointF(0, row + 0.5)).y()
    return 10**y if plot.chart.heatmap.log_y else y


def test_a_tone_lands_at_its_frequency_on_every_plot_in_every_unit(opened, settle):
    page = opened(np.sqrt(2) * np.sin(2 * np.pi * 750 * TIME_S))
    tab, live = page.diagnosis_tab, page.spectrogram_tab
    tab.waveform.canvas.set_span(0, 1 / 750)
    assert drawn_peak(tab.waveform) == pytest.approx((0.25 / 750, np.sqrt(2)))
    for unit, expected in (("Hz", 750), ("CPM", 45000), ("Orders", 25)):
        page.unit.buttons[unit].click()
        page.tabs.setCurrentIndex(0)
        for quantity, rms in (("Acceleration", 1), ("Velocity", 9806.65 / (2 * np.pi * 750))):
            tab.quantity.buttons[quantity].click()
            assert drawn_peak(tab.spectrum) == pytest.approx((expected, rms), rel=0.03)
        page.tabs.setCurrentIndex(1)
        for transform in ("STFT", "Wavelet"):
            live.transform.buttons[transform].click()
            settle()
            assert brightest_row(live.spectrogram) == pytest.approx(expected, rel=0.04)


def test_the_fault_line_lies_under_its_cursor_and_the_crosshair_reads_it(opened, damaged):
    tab = opened(damaged).diagnosis_tab
    envelope, bpfo_hz = tab.envelope, DEMO_BEARING.bpfo * 30
    cursors = {marker.label: marker.x for marker in envelope.chart.shown_markers}
    assert cursors["BPFO"] == pytest.approx(bpfo_hz, rel=0.025)
    assert drawn_peak(envelope)[0] == pytest.approx(cursors["BPFO"], abs=1)
    assert "3×BPFO" in cursors and "2×BPFI" not in cursors

    beside = envelope.canvas.box.mapViewToScene(QPointF(cursors["BPFO"], 0)) + QPointF(3, -20)
    assert float(envelope.canvas.readout(beside)[1].split()[0]) == pytest.approx(cursors["BPFO"], abs=0.4)

    tab.families["BPFI"].click()
    inner = sorted(marker.x for marker in envelope.chart.shown_markers if marker.family == "BPFI")
    assert np.diff(inner[:3]) == pytest.approx([30, 30], rel=0.02)


def test_the_spectrogram_plays_pauses_seeks_and_keeps_its_axes_linked(qtbot, opened, settle):
    page = opened(np.sin(2 * np.pi * np.where(TIME_S < 2, 750, 3000) * TIME_S))
    live, transport = page.spectrogram_tab, page.spectrogram_tab.transport
    page.play()
    qtbot.waitUntil(lambda: live.spectrogram.canvas.span[0] > 0)
    transport.play_button.click()
    paused_at = transport.position_s
    qtbot.wait(80)
    assert transport.position_s == paused_at == live.spectrogram.canvas.playhead

    transport.slider.setValue(transport.slider.maximum() * 3 // 4)
    settle()
    assert live.spectrogram.canvas.span == pytest.approx((2.5, 3.5))
    assert brightest_row(live.spectrogram) == pytest.approx(3000, rel=0.02)
    live.spectrogram.canvas.set_span(1.0, 1.1)
    settle()
    assert live.waveform.canvas.span == pytest.approx((1.0, 1.1))
    assert brightest_row(live.spectrogram) == pytest.approx(750, rel=0.04)

    transport.seek(3.95)
    transport.toggle()
    qtbot.waitUntil(lambda: not transport.playing)
    assert transport.position_s == 4


def test_a_narrow_line_shows_however_few_pixels_the_spectrogram_has(opened, settle):
    tones_hz = np.arange(1, 9) * 611
    page = opened(np.sin(2 * np.pi * tones_hz[:, None] * TIME_S).sum(axis=0))
    page.tabs.setCurrentIndex(1)
    page.spectrogram_tab.window_length.setCurrentText("4096 samples")
    canvas = settle().spectrogram_tab.spectrogram.canvas
    picture = canvas.grab().toImage()
    for tone_hz in tones_hz:
        at = canvas.box.mapViewToScene(QPointF(0.5, tone_hz)).toPoint()
        assert max(picture.pixelColor(at.x(), at.y() + step).red() for step in range(-2, 3)) > 240


def test_a_zoom_in_time_carries_over_between_the_tabs(opened, sound):
    page = opened(sound)
    whole, playing = page.diagnosis_tab.waveform.canvas, page.spectrogram_tab.spectrogram.canvas
    for tab in (1, 0):
        page.tabs.setCurrentIndex(tab)
        assert (*whole.span, *playing.span) == pytest.approx((0, 3, 0, 1), abs=0.001)
    whole.set_span(2.0, 2.2)
    page.tabs.setCurrentIndex(1)
    assert (*playing.span, playing.playhead) == pytest.approx((2.0, 2.2, 2.1))
    playing.set_span(0.5, 0.6)
    page.tabs.setCurrentIndex(0)
    assert whole.span == pytest.approx((0.5, 0.6))


def test_opinions_show_with_their_reasons_and_over_time(opened, settle, monkeypatch, damaged):
    timeline = Timeline(np.array([0.5, 1.5]), ("healthy", "inner_race"), np.array([[0.9, 0.1], [0.2, 0.8]]))
    others = (
        Opinion("dann-lstm", "1", Verdict.INNER_RACE, 0.8, True, "It knows this rig.", timeline=timeline),
        Opinion("mmdsc-cbam-bilstm", "1", Verdict.CAGE, 0.6, False, "The signal is unfamiliar."),
    )

    def add(inspection, progress):
        return replace(inspection, diagnoses=tuple(replace(d, opinions=others) for d in inspection.diagnoses))

    monkeypatch.setattr(diagnose, "add_opinions", add)
    page = opened(damaged)
    texts = [each.text() for each in page.card.widget().findChildren(QLabel)]
    assert "The models disagree: DANN-LSTM says “Inner race fault”." in texts
    assert texts.index("Set aside") < texts.index("The signal is unfamiliar.")
    curves = page.spectrogram_tab.probability.chart.series
    assert [(curve.name, list(curve.y)) for curve in curves] == [
        ("Healthy", [0.9, 0.2]),
        ("Inner race", [0.1, 0.8]),
    ]


def test_a_plot_exports_its_picture_and_its_numbers(window, opened, settle, save_as, sound, tmp_path):
    plot = opened(sound).diagnosis_tab.waveform
    save_as(tmp_path / "plot.png")
    plot.export_picture()
    settle()
    assert QImage(str(tmp_path / "plot.png")).width() == plot.width()
    plot.canvas.set_span(1, 2)
    save_as(tmp_path / "plot.csv")
    plot.export_table()
    settle()
    table = np.loadtxt(tmp_path / "plot.csv", delimiter=",", skiprows=1, encoding="utf-8-sig")
    assert table[:, 1] == pytest.approx(sound[12000:24001])

    save_as(tmp_path / "absent" / "plot.png")
    plot.export_picture()
    settle()
    assert "Could not save" in window.banner.message.text()


def test_an_export_holds_the_plot_that_its_name_was_suggested_for(
    window, opened, settle, sound, monkeypatch, tmp_path
):
    plot = opened(sound).diagnosis_tab.waveform
    window.preferences.set_folder("export", tmp_path)
    monkeypatch.setattr(QFileDialog, "exec", lambda _: plot.show_message() or 1)
    plot.export_table()
    settle()
    assert len((tmp_path / "signal waveform.csv").read_text().splitlines()) == len(sound) + 1
    assert window.context.subject == ""


def test_a_plot_zoomed_to_between_its_dots_still_draws(window):
    x, plot = np.array([0.0, 10.0]), Plot(window.context)
    plot.show_chart(Chart("Trend", Axis("x"), Axis("y"), (Curve("y", x, x, dots=True),)))
    plot.canvas.set_span(4, 5)
    assert not plot.grab().isNull() and plot.canvas.span == (4, 5)
    plot.deleteLater()


def test_a_dialog_that_was_open_while_a_library_loaded_leaves_nothing_behind(window):
    dialog, plot, x = Dialog("Preview", "Use", window), Plot(window.context), np.arange(9.0)
    dialog.fill(plot)
    plot.show_chart(Chart("Trend", Axis("x"), Axis("y"), (Curve("y", x, x),)))
    dialog.cycle, chart = (dialog, plot.chart), weakref.ref(plot.chart)
    dialog.show()
    gc.freeze()
    dialog.close()
    del dialog, plot
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert chart() is None


def test_a_closed_file_leaves_no_samples_behind(window, opened, settle, sound):
    page = opened(sound)
    page.tabs.setCurrentIndex(1)
    samples = weakref.ref(settle().document.signals[0].samples)
    window.workspace.close_all()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert samples() is None


@pytest.mark.parametrize("kind", ["flat", "short", "gap", "tiny"])
def test_odd_signals_draw_on_every_plot(window, opened, settle, sound, kind):
    gap = np.where(np.abs(np.arange(len(sound)) - 6000) < 2000, np.nan, sound)
    samples = {"flat": np.ones(5000), "short": sound[:100], "gap": gap, "tiny": sound * 1e-12}[kind]
    page = opened(samples)
    assert np.isnan(page.diagnosis_tab.waveform.canvas.curves[0].getData()[1]).any() == (kind == "gap")
    window.grab()
    page.tabs.setCurrentIndex(1)
    for transform in ("STFT", "Wavelet"):
        page.spectrogram_tab.transform.buttons[transform].click()
        settle()
        window.grab()
        assert np.isnan(page.spectrogram_tab.spectrogram.chart.heatmap.decibels).any() == (kind == "gap")


def test_a_dialog_too_tall_for_the_screen_scrolls_above_its_buttons(window):
    tall, room = QLabel(), window.screen().availableSize()
    tall.setMinimumHeight(2 * room.height())
    dialog = Dialog("Tall", "Save", window)
    dialog.fill(tall)
    dialog.show()
    assert dialog.height() < room.height() and tall.isVisible()
    assert dialog.rect().contains(dialog.confirm.geometry())
    dialog.close()


def test_the_window_fits_a_small_screen_and_its_shortcuts_are_distinct(window, opened, sound):
    opened(sound)
    size = window.minimumSizeHint()
    assert size.width() <= 960 and size.height() <= 500
    menus = (window.menus.file, window.menus.view, window.menus.help)
    keys = [key for menu in menus for action in menu.actions() if (key := action.shortcut().toString())]
    assert len(set(keys)) == len(keys) > 10
