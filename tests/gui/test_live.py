"""Real PortAudio, on a virtual sound card that each test starts."""

import ctypes
import os
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.gui.plant.source_dialogs import AddDialog
from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING
from bdx_desktop.workflows.live import RECORDED_S, LiveSettings, latest_recording
from bdx_desktop.workflows.plant.recordings import load_recording

CARD = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "virtual_device.py"))
RATE_HZ = CARD["RATE_HZ"]
FULL_SCALE_G = 20.0
PATIENCE_MS = 30_000

needs_a_card = pytest.mark.skipif(not CARD["is_available"](), reason="PulseAudio is not installed")


@pytest.fixture(scope="module")
def played():
    return motor_waveform(DEMO_BEARING, 1800, RATE_HZ, 10, Verdict.OUTER_RACE, 10, seed=1)


@pytest.fixture
def server(played):
    with CARD["virtual_device"](played / FULL_SCALE_G) as process:
        yield process


@pytest.fixture
def live(qtbot, server, window, settle):
    settle()
    window.show_live()
    settle()
    view = window.live_view
    assert view.form.device.currentText() == "virtual (ALSA)"
    view.form.rate.setCurrentText(str(RATE_HZ))
    view.form.full_scale.setText(f"{FULL_SCALE_G:g}")
    view.form.speed.setText("1800")
    view.form.bearing.set_value(DEMO_BEARING)
    view.start_button.click()
    qtbot.waitUntil(lambda: view.card.heading.text() == "Outer race fault", timeout=PATIENCE_MS)
    yield view
    view.stop()


@needs_a_card
def test_live_input_is_shown_judged_and_recorded(qtbot, live, window, settle, dialog, played, tmp_path):
    first = live.diagnosis
    qtbot.waitUntil(lambda: live.diagnosis is not first, timeout=PATIENCE_MS)
    assert np.isfinite(live.spectrogram.chart.heatmap.decibels[:, -30:]).all()
    assert np.median(live.levels.chart.series[1].y[-30:]) == pytest.approx(played.std(), rel=0.2)
    window.open_plant(tmp_path / "works.bdx", new=True)
    settle()
    live.record_button.click()
    dialog(AddDialog).point.setEditText("Pump/DE")
    dialog(AddDialog).accept()
    settle()
    (standing,) = window.plant_desk.standings
    kept = load_recording(window.plant_desk.plant, standing.measurement_id).signals[0]
    assert (standing.verdict, kept.unit, kept.sample_rate_hz) == (Verdict.OUTER_RACE, "g", RATE_HZ)
    last = kept.samples[-RATE_HZ // 2 :]
    start = next(
        i
        for i in np.flatnonzero(np.isclose(played, last[0], atol=1e-5))
        if np.allclose(played.take(range(i, i + 9), mode="wrap"), last[:9], atol=1e-5)
    )
    np.testing.assert_allclose(last, played.take(range(start, start + len(last)), mode="wrap"), atol=1e-5)


@needs_a_card
def test_dropped_samples_are_told_of_and_never_judged_across(qtbot, live):
    assert not live.dropped.isVisible()
    # The server holds 4 MB for a slow reader, which at 16 channels is little more than a second.
    live.stop()
    live.form.channel.setCurrentText("16")
    live.start()
    qtbot.waitUntil(lambda: live.capture is not None, timeout=PATIENCE_MS)
    qtbot.waitUntil(lambda: live.capture.count > 2 * RATE_HZ, timeout=PATIENCE_MS)
    before = live.capture.count
    # Sleeping without letting go of the interpreter starves the capture, as an overloaded computer would.
    ctypes.PyDLL(None).usleep(2_500_000)
    qtbot.waitUntil(
        lambda: live.capture.unbroken_from > before and live.dropped.isVisible(), timeout=PATIENCE_MS
    )
    assert "Samples were dropped" in live.dropped.text()
    qtbot.waitUntil(lambda: live.capture.count > live.capture.unbroken_from + RATE_HZ, timeout=PATIENCE_MS)
    kept = latest_recording(live.capture, LiveSettings(), RECORDED_S).signals[0].samples
    assert len(kept) < live.capture.count - before


@needs_a_card
def test_an_unplugged_device_is_named_and_its_verdict_withdrawn(qtbot, live, server):
    server.kill()
    qtbot.waitUntil(lambda: live.capture is None, timeout=PATIENCE_MS)
    assert "virtual (ALSA) has stopped sending" in live.problem.text()
    assert live.card.heading.text() == "Not listening"


@needs_a_card
def test_no_device(window, settle):
    with CARD["only_these_devices"](""):
        window.show_live()
        settle()
    assert "No sound card or USB accelerometer was found" in window.live_view.problem.text()
    assert not window.live_view.start_button.isEnabled()


def test_no_portaudio(window, settle, monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", None)
    window.show_live()
    settle()
    assert "libportaudio2" in window.live_view.problem.text()


@needs_a_card
def test_sound_settings_that_abort_portaudio_leave_the_window_open(server, window, settle):
    settings = Path(os.environ["ALSA_CONFIG_PATH"])
    settings.write_text(settings.read_text().replace("pcm.unopenable { type none }", ""))
    window.show_live()
    settle()
    view = window.live_view
    # Later releases of PortAudio no longer abort.
    assert "PortAudio crashes" in view.problem.text() or view.form.device.currentText() == "virtual (ALSA)"
