from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import bdx_desktop as bdx
from bdx_desktop import MACHINE_CLASSES, Verdict
from bdx_desktop.domain.signal import Recording, Settings
from bdx_desktop.dsp.indicators import measure
from bdx_desktop.dsp.levels import overall_levels
from bdx_desktop.workflows.speed import with_tachometer

TIME_S = np.arange(48000) / 12000
NOISE = np.random.default_rng(0).standard_normal(48000)


def judged(signal):
    return bdx.diagnose(signal).headline


@pytest.mark.parametrize(
    ("spoil", "changes", "words"),
    [
        (lambda x: x[:3000], {}, "too short"),
        (lambda x: x[:1], {}, "too short"),
        (lambda x: x[::12], {"sample_rate_hz": 1000.0}, "too slow"),
        (lambda x: 0 * x + 2.5, {}, "flat"),
        (lambda x: np.nan * x, {}, "flat"),
        (lambda x: x, {"shaft_rpm": 0.0}, "stopped"),
        (lambda x: 3e-4 * NOISE, {}, "stopped"),
        (lambda x: 3e-4 * NOISE + 5e-4 * np.sin(2 * np.pi * 60 * TIME_S), {}, "stopped"),
        (lambda x: NOISE, {"unit": None}, "stopped"),
        (lambda x: np.round(0.6 * NOISE), {"unit": "counts"}, "stopped"),
        (lambda x: x + 3 * np.exp(-TIME_S), {}, "ski slope"),
        (lambda x: np.clip(x, -0.1, 0.1), {}, "clipped"),
        (lambda x: np.where(TIME_S % 0.2 < 0.05, 0, x), {}, "dropouts"),
    ],
)
def test_an_unfit_measurement_is_inconclusive_with_its_reason(waveform, signal_of, spoil, changes, words):
    diagnosis = judged(signal_of(spoil(waveform()), **changes))
    assert (diagnosis.verdict, diagnosis.confidence) == (Verdict.INCONCLUSIVE, None)
    assert words in diagnosis.reason


def test_a_slow_shaft_is_told_how_long_to_record(waveform, signal_of):
    assert "100 s" in judged(signal_of(waveform(), shaft_rpm=60.0)).advice.action


def test_a_slow_shaft_is_diagnosed(waveform, signal_of):
    signal = signal_of(waveform(3.585, rpm=60, seconds=40, impact_g=4), shaft_rpm=60.0)
    assert judged(signal).verdict is Verdict.OUTER_RACE


def test_clipping_is_flagged_and_a_fault_still_named(waveform, signal_of):
    samples = waveform(3.585)
    assert not judged(signal_of(samples)).notes
    diagnosis = judged(signal_of(np.clip(samples, -0.6, 0.6)))
    assert diagnosis.verdict is Verdict.OUTER_RACE
    assert "clipped" in diagnosis.notes[0]


@pytest.mark.parametrize("lost", [np.nan, np.inf, 0.0])
def test_a_gap_keeps_the_timing_and_is_reported(waveform, signal_of, lost):
    samples = waveform(3.585)
    samples[20000:20700] = lost
    diagnosis = judged(signal_of(samples))
    assert diagnosis.evidence.families[0].frequency_hz == pytest.approx(3.585 * 29.5, abs=0.2)
    assert "missing or frozen" in diagnosis.notes[0]


def test_a_long_record_is_judged_where_the_machine_runs(waveform, signal_of):
    samples = np.concatenate(
        [np.tile(1e-4 * NOISE, 6), waveform(3.585, seconds=12), np.tile(1e-4 * NOISE, 3)]
    )
    assert judged(signal_of(samples)).verdict is Verdict.OUTER_RACE


@given(hz=st.floats(12, 950), unit=st.sampled_from([("g", 9806.65), ("m/s^2", 1000.0)]))
def test_a_sine_gives_its_analytic_velocity(signal_of, hz, unit):
    name, mm_s2 = unit
    levels = judged(signal_of(np.sin(2 * np.pi * hz * TIME_S) + 1, unit=name, shaft_rpm=None)).levels
    assert levels.velocity_rms_mm_s == pytest.approx(mm_s2 / (2 * np.pi * hz) / np.sqrt(2), rel=0.002)


@pytest.mark.parametrize(
    ("changes", "velocity_mm_s", "zone"),
    [
        ({"unit": "mm/s"}, 3.0, "C"),
        ({"unit": "in/s"}, 76.2, "D"),
        ({"unit": "mV", "sensitivity": 100.0}, 0.03 * 9806.65 / (100 * np.pi), "A"),
        ({"unit": "mm/s", "machine": None}, 3.0, None),
        ({"unit": "mV"}, None, None),
        ({"unit": None}, None, None),
        ({"sample_rate_hz": 1500.0}, None, None),
    ],
)
def test_a_zone_needs_unit_bandwidth_and_machine_class(signal_of, changes, velocity_mm_s, zone):
    samples = 3 * np.sqrt(2) * np.sin(2 * np.pi * 50 * TIME_S)
    levels = judged(signal_of(samples, **{"machine": MACHINE_CLASSES["2-rigid"]} | changes)).levels
    assert (levels.velocity_rms_mm_s, levels.zone) == (
        velocity_mm_s and pytest.approx(velocity_mm_s, rel=0.002),
        zone,
    )
    assert bool(levels.why_no_zone) == (zone is None)


@given(seed=st.integers(0, 99), length=st.integers(10, 200_000), offset=st.floats(-1e6, 1e6))
def test_overall_levels_match_their_definitions(seed, length, offset):
    samples = np.random.default_rng(seed).standard_t(5, length)
    levels = overall_levels(samples + offset)
    assert levels.rms == pytest.approx(samples.std())
    assert levels.peak == pytest.approx(np.abs(samples - samples.mean()).max())
    assert levels.kurtosis == pytest.approx(stats.kurtosis(samples, fisher=False))


@given(
    rate_hz=st.floats(1e-6, 1e10),
    shaft_rpm=st.floats(0, 1e6),
    length=st.sampled_from([0, 1, 5, 2047, 2048, 2049, 5000, 48000]),
    orders=st.sampled_from([None, (1.01, 1.02, 0.01, 0.01), (150, 200, 200, 0.99), (3.6, 5.4, 2.4, 0.4)]),
)
def test_absurd_settings_never_crash(signal_of, rate_hz, shaft_rpm, length, orders):
    bearing = orders and bdx.Bearing(*orders)
    for rate, rpm in ((rate_hz, shaft_rpm), (rate_hz, rate_hz / 100), (48000.0, shaft_rpm / 100)):
        diagnosis = judged(signal_of(NOISE[:length], sample_rate_hz=rate, shaft_rpm=rpm, bearing=bearing))
        assert diagnosis.reason
        assert diagnosis.confidence is None or 0 <= diagnosis.confidence <= 1


def test_another_unit_drops_the_sensitivity_of_the_old_one(signal_of):
    volts = signal_of(NOISE, unit="V", sensitivity=0.1)
    assert volts.with_settings(Settings(unit="mV")).scale is None
    assert volts.with_settings(Settings(unit="V")).sensitivity == 0.1
    assert volts.with_settings(Settings(unit="mV", sensitivity=100)).scale.to_si == pytest.approx(0.0980665)


@pytest.mark.parametrize(
    ("spoiled", "value"), [(slice(20000, 20600), 0.0), (slice(-6000, None), 0.0), (20000, 9999.0)]
)
def test_a_dropout_or_glitch_is_not_measured_as_vibration(waveform, signal_of, spoiled, value):
    samples, machine = waveform(3.585) + 12, MACHINE_CLASSES["2-rigid"]
    clean, trended = judged(signal_of(samples.copy(), machine=machine)), measure(samples).indicators
    samples[spoiled] = value
    diagnosis = judged(signal_of(samples, machine=machine))
    assert (diagnosis.verdict, diagnosis.severity) == (Verdict.OUTER_RACE, clean.severity)
    assert diagnosis.levels.velocity_rms_mm_s == pytest.approx(clean.levels.velocity_rms_mm_s, rel=0.05)
    assert measure(samples).indicators["rms"] == pytest.approx(trended["rms"], rel=0.02)
    assert "Check the cable" in diagnosis.notes[0]


def test_one_hard_knock_is_still_measured(waveform, signal_of):
    samples = waveform()
    samples[20000:20080] += 50 * np.exp(-900 * TIME_S[:80]) * np.cos(2 * np.pi * 3300 * TIME_S[:80])
    assert judged(signal_of(samples)).levels.peak == pytest.approx(50, rel=0.02)


def test_a_ski_slope_with_a_gap_gives_no_velocity(waveform, signal_of):
    samples = waveform() + 3 * np.exp(-TIME_S)
    samples[500] = np.nan
    assert judged(signal_of(samples)).levels.velocity_rms_mm_s is None


def beside_a_tachometer(signal, turns):
    pulses = replace(signal, name="tacho", samples=5.0 * (turns % 1 < 0.2))
    return bdx.diagnose(with_tachometer(Recording("both", (signal, pulses)))).diagnoses[0]


def test_a_long_run_up_is_judged_at_the_speed_of_its_judged_part(waveform, signal_of):
    samples, share = waveform(3.585, seconds=40, drift=0.24), np.linspace(0, 1, 480_000)
    turns = np.cumsum(29.5 * (1 + 0.24 * (share - 0.5))) / 12000
    diagnosis = beside_a_tachometer(signal_of(samples * (1 + share)), turns)
    assert diagnosis.verdict is Verdict.OUTER_RACE
    assert 60 * diagnosis.evidence.shaft_hz == pytest.approx(1770 * 1.094, rel=0.01)


def test_no_bearing_is_cleared_at_a_speed_that_the_tachometer_contradicts(waveform, signal_of):
    diagnosis = beside_a_tachometer(signal_of(waveform(), shaft_rpm=1480.0), 29.5 * TIME_S)
    assert diagnosis.verdict is Verdict.INCONCLUSIVE
    assert "1,770 rpm, not 1,480" in diagnosis.reason


def test_a_tachometer_on_another_shaft_contradicts_nothing(waveform, signal_of):
    assert beside_a_tachometer(signal_of(waveform()), 11.3 * TIME_S).verdict is Verdict.HEALTHY
