import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bdx_desktop as bdx
from bdx_desktop import Recording, Verdict
from bdx_desktop.domain.diagnosis import Severity
from bdx_desktop.workflows.speed import with_tachometer

TIME_S = np.arange(48000) / 12000


def judged(signal):
    return bdx.diagnose(signal, model="envelope").headline


@pytest.mark.parametrize(
    ("order", "per_turn", "verdict"),
    [
        (None, 0, Verdict.HEALTHY),
        (3.585, 0, Verdict.OUTER_RACE),
        (5.415, 1, Verdict.INNER_RACE),
        (4.713, 0.398, Verdict.ROLLING_ELEMENT),
        (0.398, 0, Verdict.CAGE),
        (1, 0, Verdict.HEALTHY),
        (4, 0, Verdict.HEALTHY),
        (100 / 29.5, 0, Verdict.HEALTHY),
    ],
)
def test_impacts_are_named_by_their_rhythm(waveform, signal_of, order, per_turn, verdict):
    assert (
        judged(signal_of(waveform(order, per_turn=per_turn, impact_g=3 if order == 0.398 else 1))).verdict
        is verdict
    )


def test_the_evidence_names_the_frequency_and_the_plot_peaks_there(waveform, signal_of):
    diagnosis = judged(signal_of(waveform(5.415, per_turn=1)))
    assert re.search(
        r"harmonics of the inner-race frequency, 159\.[78] Hz, with shaft sidebands", diagnosis.reason
    )
    spectrum = diagnosis.evidence.spectrum
    above = spectrum.frequency_hz > 40
    assert spectrum.frequency_hz[above][spectrum.amplitude[above].argmax()] == pytest.approx(159.7, abs=0.3)
    assert diagnosis.faults == (Verdict.INNER_RACE,)
    assert diagnosis.advice.deadline_days


def test_two_faults_are_both_found(waveform, signal_of):
    both = waveform(3.585, impact_g=1.3) + waveform(5.415, per_turn=1, impact_g=2, seed=1)
    assert set(judged(signal_of(both)).faults) == {Verdict.OUTER_RACE, Verdict.INNER_RACE}


@given(
    order=st.sampled_from([None, 3.585, 5.415]),
    decades=st.floats(-5, 5),
    sign=st.sampled_from([-1, 1]),
    offset=st.floats(-100, 100),
    name=st.sampled_from(["healthy", "outer_race", "X105_DE_time"]),
)
def test_gain_offset_sign_and_name_change_nothing(waveform, signal_of, order, decades, sign, offset, name):
    samples = waveform(order, seconds=2, per_turn=order == 5.415)
    plain = judged(signal_of(samples))
    changed = judged(signal_of(sign * 10**decades * (samples + offset), name=name))
    assert changed.verdict is plain.verdict
    assert changed.confidence == pytest.approx(plain.confidence, abs=0.01)


@pytest.mark.parametrize("error", [-0.07, -0.03, 0.03, 0.07])
def test_a_misstated_speed_is_corrected_and_shown(waveform, signal_of, error):
    diagnosis = judged(signal_of(waveform(5.415, per_turn=1), shaft_rpm=1770 * (1 + error)))
    assert diagnosis.verdict is Verdict.INNER_RACE
    assert diagnosis.evidence.shaft_hz == pytest.approx(29.5, rel=0.002)
    assert any("The signal shows 1,7" in note for note in diagnosis.notes)


def test_the_stated_speed_stands_when_nothing_in_the_signal_contradicts_it(signal_of):
    for seed in range(12):
        samples = np.sin(2 * np.pi * 750 * TIME_S) + 0.1 * np.random.default_rng(seed).standard_normal(48000)
        assert judged(signal_of(samples)).evidence.shaft_hz == pytest.approx(29.5, rel=0.01)


def test_a_drifting_speed_is_followed(waveform, signal_of):
    diagnosis = judged(signal_of(waveform(3.585, drift=0.06, impact_g=0.7)))
    assert diagnosis.verdict is Verdict.OUTER_RACE
    assert len(diagnosis.evidence.families[0].harmonics) >= 4
    [note] = diagnosis.notes
    assert float(note.split("varied by ")[1].split("%")[0]) == pytest.approx(6, abs=1)


def test_a_missing_speed_is_proposed_but_never_assumed(waveform, signal_of):
    diagnosis = judged(signal_of(waveform(5.415, per_turn=1), shaft_rpm=None))
    assert (diagnosis.verdict, diagnosis.needs) == (Verdict.INCONCLUSIVE, ("shaft_rpm",))
    assert "suggests 1,77" in diagnosis.advice.action or "suggests 1,76" in diagnosis.advice.action


@pytest.mark.parametrize(("per_turn", "stated_rpm"), [(1, None), (1, 1700.0), (2, 1850.0)])
def test_a_tachometer_gives_the_speed(waveform, signal_of, per_turn, stated_rpm):
    turns = np.cumsum(29.5 * (1 + 0.01 * (TIME_S / 4 - 0.5))) / 12000
    pulses = 5.0 * (turns * per_turn % 1 < 0.1) + 0.02 * np.random.default_rng(0).standard_normal(48000)
    channels = (signal_of(waveform(3.585, drift=0.01), shaft_rpm=stated_rpm), signal_of(pulses, name="b"))
    vibration, tachometer = bdx.diagnose(with_tachometer(Recording("both", channels))).diagnoses
    assert vibration.verdict is Verdict.OUTER_RACE
    assert vibration.signal.shaft_rpm == pytest.approx(1770, abs=2)
    assert tachometer.verdict is Verdict.INCONCLUSIVE
    assert "tachometer" in tachometer.reason


def test_without_a_bearing_a_fault_is_unlocated_with_its_order(waveform, signal_of):
    diagnosis = judged(signal_of(waveform(5.415, per_turn=1), bearing=None))
    assert (diagnosis.verdict, diagnosis.faults) == (Verdict.UNLOCATED, ())
    assert "times the shaft speed" in diagnosis.reason
    assert "5.41" in diagnosis.reason or "5.42" in diagnosis.reason
    assert "suggests inner-race" in diagnosis.reason
    assert judged(signal_of(waveform(), bearing=None)).verdict is Verdict.HEALTHY


def test_impacts_that_fit_another_bearing_are_not_pinned_on_this_one(waveform, signal_of):
    diagnosis = judged(signal_of(waveform(6.35)))
    assert diagnosis.verdict is Verdict.INCONCLUSIVE
    assert "fits none" in diagnosis.reason


def test_a_fault_heard_from_next_door_goes_to_the_louder_bearing(waveform, signal_of):
    near, far = waveform(3.585, impact_g=3), waveform(3.585, seed=1)
    apart = (signal_of(far, position="fan end"), signal_of(near, name="b", position="drive end"))
    heard, source = bdx.diagnose(Recording("motor", apart)).diagnoses
    assert (heard.verdict, source.verdict) == (Verdict.INCONCLUSIVE, Verdict.OUTER_RACE)
    assert "drive end" in heard.reason
    [chosen] = bdx.diagnose(Recording("motor", apart), channel="fan end").diagnoses
    assert chosen.reason == heard.reason
    axes = bdx.diagnose(Recording("axes", (signal_of(far), signal_of(near, name="b")))).diagnoses
    assert [each.verdict for each in axes] == [Verdict.OUTER_RACE] * 2


def test_severity_and_deadline_follow_the_size_of_the_impacts(waveform, signal_of):
    found = [judged(signal_of(waveform(3.585, impact_g=size))) for size in (0.2, 2, 25)]
    assert [each.severity for each in found] == [Severity.EARLY, Severity.DEVELOPING, Severity.ADVANCED]
    assert [each.advice.deadline_days for each in found] == [90, 30, 7]


@pytest.mark.parametrize(
    ("lines_g", "cause"),
    [
        ({29.5: 0.2}, "unbalance"),
        ({29.5: 0.08, 59: 0.3}, "misalignment"),
        ({29.5 * k: 0.07 * k for k in range(1, 8)}, "looseness"),
        ({29.5 * 7: 1.5}, "7 vanes"),
        ({100: 0.8}, "electrical"),
    ],
)
def test_a_sound_bearing_on_a_shaking_machine_names_the_usual_cause(waveform, signal_of, lines_g, cause):
    shaking = sum(size * np.sin(2 * np.pi * hz * TIME_S + hz) for hz, size in lines_g.items())
    diagnosis = judged(signal_of(waveform() + shaking))
    assert diagnosis.verdict is Verdict.HEALTHY
    assert cause in diagnosis.advice.action


def test_hiss_without_lines_points_to_lubrication(waveform, signal_of):
    hiss = np.diff(np.random.default_rng(1).standard_normal(48002), 2)
    assert "lubrication" in judged(signal_of(waveform() + hiss)).advice.action


def test_loud_impacts_without_a_rhythm_never_read_as_healthy(waveform, signal_of):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        knocks = (rng.random(48000) < 0.006) * rng.lognormal(1, 0.7, 48000)
        ringing = np.convolve(knocks, np.exp(-900 * TIME_S[:80]) * np.sin(2e4 * TIME_S[:80]), "same")
        assert judged(signal_of(waveform() + ringing)).verdict is not Verdict.HEALTHY


def test_the_headline_is_the_channel_that_needs_attention_first(waveform, signal_of):
    shaking = waveform() + 0.3 * np.sin(2 * np.pi * 29.5 * TIME_S)
    worst_first = {
        "advanced, unlocated": {"samples": waveform(3.585, impact_g=25), "bearing": None},
        "early": {"samples": waveform(3.585, impact_g=0.2)},
        "zone D": {"samples": shaking, "machine": bdx.MACHINE_CLASSES["2-rigid"]},
        "another bearing's impacts": {"samples": waveform(6.35)},
        "sound": {"samples": waveform()},
        "spare input": {"samples": np.zeros(48000)},
    }
    signals = tuple(signal_of(name=name, **given) for name, given in reversed(worst_first.items()))
    diagnoses = bdx.diagnose(Recording("all", signals), model="envelope").diagnoses
    ranked = sorted(diagnoses, key=lambda diagnosis: diagnosis.urgency, reverse=True)
    assert [diagnosis.signal.name for diagnosis in ranked] == list(worst_first)


@pytest.mark.parametrize("impact_g", [0.5, 3])
@pytest.mark.parametrize(
    ("order", "verdict"), [(5.415, Verdict.INNER_RACE), (4.714, Verdict.ROLLING_ELEMENT)]
)
def test_a_bearing_under_thrust_is_diagnosed_without_sidebands(waveform, signal_of, order, verdict, impact_g):
    assert bdx.diagnose(signal_of(waveform(order, impact_g=impact_g))).headline.verdict is verdict


@pytest.mark.parametrize(("per_turn", "verdict"), [(0, Verdict.UNLOCATED), (1, Verdict.INNER_RACE)])
@pytest.mark.parametrize("seed", range(4))
def test_only_sidebands_part_two_elements_with_one_frequency(waveform, signal_of, per_turn, verdict, seed):
    bearing = bdx.Bearing.from_geometry(11, 1.7, 11)
    signal = signal_of(waveform(bearing.bpfi, per_turn=per_turn, seed=seed), bearing=bearing)
    assert bdx.diagnose(signal).headline.verdict is verdict
