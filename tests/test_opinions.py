import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import ModelError
from bdx_desktop.domain.job import Job
from bdx_desktop.domain.signal import Signal
from bdx_desktop.locations import MODELS_DIR
from bdx_desktop.networks.voting import MOST_WINDOWS
from bdx_desktop.readers.files import read_recording
from bdx_desktop.simulation.records import random_record
from bdx_desktop.training.labelled import labelled_records
from bdx_desktop.workflows.opinions import PUBLISHED_MODELS, network_opinion

pytestmark = pytest.mark.parametrize("model", PUBLISHED_MODELS)
NOISE = np.random.default_rng(0).normal(size=12_000)


@pytest.fixture(scope="module")
def records(data_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    return labelled_records(Job(folder, folder, data_dir))


@pytest.fixture(scope="module")
def ball_fault(data_dir):
    """A record whose envelope shows nothing."""
    return read_recording(data_dir / "recordings/cwru/119.h5").signals[0].samples[:36_000]


def last_seconds(record, seconds):
    return Signal(record.channel, record.samples[-int(seconds * record.rate_hz) :], record.rate_hz)


def test_cwru_is_familiar_and_right(model, records):
    opinions = [(r, network_opinion(model, last_seconds(r, 1.3))) for r in records if r.rig == "cwru"]
    counted = [(record.label, opinion.verdict) for record, opinion in opinions if opinion.counted]
    assert len(counted) >= 0.98 * len(opinions)
    assert all(label == verdict for label, verdict in counted)


def test_no_other_rig_is_familiar(model, records):
    reasons = [network_opinion(model, last_seconds(r, 1)).reason for r in records if r.rig != "cwru"]
    assert len(reasons) > 100
    assert all("unlike those it was trained on" in reason for reason in reasons)


@given(st.integers(0, 10**6))
def test_no_simulated_machine_is_familiar(model, seed):
    record = random_record(seed)
    signal = Signal("1", record.samples[: int(record.rate_hz)], record.rate_hz)
    assert not network_opinion(model, signal).counted


@pytest.mark.parametrize("samples", [NOISE, NOISE.cumsum(), np.sin(np.arange(12_000.0)), NOISE > 3])
def test_noise_tones_and_clicks_are_answered_but_set_aside(model, samples):
    opinion = network_opinion(model, Signal("1", samples.astype(float), 12_000))
    assert not opinion.counted
    assert "unlike" in opinion.reason
    assert opinion.verdict != Verdict.INCONCLUSIVE


@pytest.mark.parametrize(
    "change",
    [
        lambda samples: (samples * 1e-6, 12_000),
        lambda samples: (1e5 - 9810 * samples, 12_000),
        lambda samples: (resample_poly(samples, 64, 15), 51_200),
        lambda samples: (resample_poly(samples, 5, 6), 10_000),
        lambda samples: (samples + np.sin(2 * np.pi * 5000 / 12_000 * np.arange(len(samples))), 12_000),
        lambda samples: (np.where(np.arange(len(samples)) % 9000 == 0, np.nan, samples), 12_000),
    ],
    ids=["quiet", "loud, inverted and offset", "faster", "slower", "whine above the band", "gaps"],
)
def test_gain_bandwidth_and_gaps_change_nothing(model, ball_fault, change):
    opinion = network_opinion(model, Signal("1", *change(ball_fault)))
    assert (opinion.verdict, opinion.counted) == (Verdict.ROLLING_ELEMENT, True)
    assert opinion.detail == ("" if model == "dann-lstm" else "Defect of about 0.007 in")


def test_a_known_recording_at_the_wrong_rate_is_set_aside(model, ball_fault):
    assert not network_opinion(model, Signal("1", ball_fault, 48_000)).counted


def test_the_timeline_follows_a_change(model, records):
    first, second = (next(r for r in records if r.name == name).samples[:24_000] for name in ("105", "130"))
    timeline = network_opinion(model, Signal("1", np.concatenate([first, second]), 12_000)).timeline
    leaders = np.array(timeline.classes)[timeline.probabilities.argmax(axis=1)]
    assert set(leaders[timeline.time_s < 1.9]) == {"inner_race"}
    assert set(leaders[timeline.time_s > 2.1]) == {"outer_race"}


def test_a_long_record_is_sampled_from_end_to_end(model):
    timeline = network_opinion(model, Signal("1", np.tile(NOISE, 300), 12_000)).timeline
    assert len(timeline.time_s) == MOST_WINDOWS
    assert timeline.time_s[[0, -1]] == pytest.approx([0, 300], abs=0.1)
    assert timeline.probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("samples", "rate_hz", "words"),
    [
        (NOISE, None, "the sample rate"),
        (NOISE, 5000, "7,800 Hz"),
        (NOISE[:1000], 12_000, "0.15 s"),
        (NOISE[:0], 12_000, "0.15 s"),
        (NOISE, 1e10, "0.15 s"),
        (np.ones(12_000), 12_000, "of vibration"),
        (np.full(12_000, np.nan), 12_000, "without gaps"),
        (np.full(12_000, np.inf), 12_000, "without gaps"),
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_signal_that_cannot_be_judged_is_inconclusive(model, samples, rate_hz, words):
    opinion = network_opinion(model, Signal("1", samples, rate_hz))
    assert (opinion.verdict, opinion.confidence, opinion.counted) == (Verdict.INCONCLUSIVE, None, False)
    assert words in opinion.reason


def test_a_card_of_another_kind_is_refused(model, tmp_path):
    folder = shutil.copytree(MODELS_DIR / model, tmp_path / "copy")
    card = json.loads((folder / "card.json").read_bytes())
    (folder / "card.json").write_text(json.dumps({**card, "config": {}}))
    with pytest.raises(ModelError, match="is neither"):
        network_opinion(folder, Signal("1", NOISE, 12_000))
