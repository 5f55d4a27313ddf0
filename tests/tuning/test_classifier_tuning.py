from dataclasses import replace

import h5py
import numpy as np
import pytest

import bdx_desktop
from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.signal import Signal
from bdx_desktop.domain.tuning import Goal, Specimen
from bdx_desktop.workflows.opinions import network_opinion
from bdx_desktop.workflows.tuning.checks import check_specimens

RATE_HZ = 12000.0
CONDITIONS = [Verdict.HEALTHY, Verdict.OUTER_RACE]


def specimen(seed, condition, bearing=""):
    """A machine unlike any test rig: it clicks when sound, and hisses when damaged."""
    rng = np.random.default_rng(seed)
    frequency_hz = np.fft.rfftfreq(24000, 1 / RATE_HZ)
    gain = 0.1 + 1 / (1 + ((frequency_hz - 2500 + 750 * CONDITIONS.index(condition)) / 500) ** 2)
    source = rng.normal(size=24000)
    if condition is Verdict.HEALTHY:
        source[::400] += 100
    samples = np.fft.irfft(np.fft.rfft(source) * gain) * 10 ** rng.uniform(-2, 2)
    return Specimen(f"{condition} {seed}", Signal("x", samples, RATE_HZ), condition, bearing)


@pytest.fixture(scope="module")
def specimens():
    return [specimen(seed, condition) for seed, condition in enumerate(CONDITIONS * 4)]


def test_the_command_teaches_a_classifier_a_machine(bdx, specimens, tmp_path):
    rows = ["file,label"]
    for each in specimens:
        with h5py.File(tmp_path / f"{each.name}.h5", "w") as file:
            file["x"] = each.signal.samples
        rows.append(f"{each.name}.h5,{each.label}")
    (tmp_path / "list.csv").write_text("\n".join(rows))
    arguments = "--recordings", tmp_path / "list.csv", "--rate", RATE_HZ, "--effort", 0.2
    (result,) = bdx("finetune", *arguments, "--name", "Fans")
    assert (result["accuracy_after"], result["recommended"], result["validated_on"]) == (1, True, 8)
    for condition in CONDITIONS:
        opinion = network_opinion("Fans", specimen(50, condition).signal)
        assert (opinion.model, opinion.verdict, opinion.counted) == ("Fans", condition, True)
    assert not network_opinion(
        "Fans", Signal("x", np.random.default_rng(0).normal(size=24000), RATE_HZ)
    ).counted


def test_a_seed_fixes_the_weights_at_any_gain_although_the_rounds_run_side_by_side(specimens):
    loud = [replace(s, signal=replace(s.signal, samples=s.signal.samples * 2.0**100)) for s in specimens[:4]]
    first, second = (bdx_desktop.fine_tune(recordings=each, effort=0.05) for each in (specimens[:4], loud))
    assert (first.model.card.version, first.scores) == (second.model.card.version, second.scores)


def test_shuffled_labels_are_not_recommended(specimens):
    labels = [specimens[index].label for index in (0, 0, 1, 1, 0, 0, 1, 1)]
    shuffled = [replace(each, label=label) for each, label in zip(specimens, labels, strict=True)]
    tuning = bdx_desktop.fine_tune(recordings=shuffled, effort=0.1)
    assert not tuning.recommended
    assert tuning.validation.after < 0.8


@pytest.mark.parametrize("model", Goal.ALIGN.models)
def test_recordings_of_one_bearing_cannot_vouch_for_each_other(specimens, model, tmp_path):
    alike = [replace(each, bearing=each.label) for each in specimens]
    unlabelled = replace(specimen(60, Verdict.OUTER_RACE), label=None)
    tuning = bdx_desktop.fine_tune(
        recordings=[*alike, unlabelled], model=model, effort=0.05, out=tmp_path / "m"
    )
    assert (tuning.goal, tuning.validation.trials, tuning.recommended) == (Goal.ALIGN, (), False)
    assert "cannot cover the new speed" in tuning.notes[-1]
    assert network_opinion(tmp_path / "m", unlabelled.signal).detail == ""


def test_unfit_recordings_are_named(specimens):
    first = specimens[0]
    signals = [
        replace(first.signal, samples=first.signal.samples * 9.81),
        replace(specimens[3].signal, sample_rate_hz=None),
        replace(specimens[3].signal, sample_rate_hz=2000.0),
        replace(specimens[3].signal, samples=specimens[3].signal.samples[:900]),
    ]
    concerns = check_specimens(
        [first, *(replace(first, name="other", signal=s) for s in signals)], Goal.FAULTS
    )
    for concern, words in zip(concerns[1:], ["repeats", "State it", "7,800 Hz", "too short"], strict=True):
        assert words in concern.message
    with pytest.raises(SettingError, match="at least one kind of fault"):
        bdx_desktop.fine_tune(recordings=specimens[::2])
