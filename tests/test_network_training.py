from dataclasses import replace

import numpy as np
import pytest
import torch

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.job import Job
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Signal
from bdx_desktop.networks.classes import FOUR_CLASSES, TEN_CLASSES, VERDICTS
from bdx_desktop.networks.dann_lstm import DannLstm
from bdx_desktop.training import bundling, dann_training, mmdsc_training
from bdx_desktop.training.classifier_loop import Split, seeded
from bdx_desktop.training.labelled import Record, cwru_records, paper_subset
from bdx_desktop.training.life_head import Decline
from bdx_desktop.training.scoring import window_score
from bdx_desktop.training.studies import familiarity
from bdx_desktop.training.windows import Augmentation, Windows, with_noise
from bdx_desktop.workflows.opinions import network_opinion

SPLIT = Split(0.6, 0.8)
SHORT_DANN = replace(dann_training.BUNDLED, epochs=2, steps=12, batch=12)


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path / "out", tmp_path / "work")


def tone_rig(seed=0):
    """Each class hums at its own frequency."""
    rng, time_s = np.random.default_rng(seed), np.arange(24_000) / 12_000
    return [
        Record(
            f"{seed}-{index}",
            "1",
            np.sin(2 * np.pi * 400 * 2**index * time_s) + rng.normal(0, 0.3, len(time_s)),
            12_000,
            verdict,
            "tones",
            str(verdict),
            "0hp",
            "",
        )
        for index, verdict in enumerate(VERDICTS)
    ]


@pytest.mark.parametrize("augmentation", [None, Augmentation(2, 0, stretch=1.5)])
def test_training_windows_never_reach_the_test_side(augmentation):
    records = tone_rig()
    for record in records:
        record.samples[int(0.6 * len(record.samples)) :] = np.nan
    training = Windows(records, (0, 0.6), SHORT_DANN.front, FOUR_CLASSES)
    batches = training.batches(8, augmentation, np.random.default_rng(0))
    assert all(next(batches)[0].isfinite().all() for _ in range(30))


def test_added_noise_has_the_stated_ratio():
    windows = 7 * np.sin(np.arange(100_000.0))[None]
    noise = with_noise(windows, 5, np.random.default_rng(0)) - windows
    assert 20 * np.log10(windows.std() / noise.std()) == pytest.approx(5, abs=0.05)


def test_a_trained_network_is_saved_and_knows_its_own_rig(job):
    records, recipe = tone_rig(), replace(mmdsc_training.BUNDLED, epochs=2, steps=15, batch=8)
    trained = mmdsc_training.train_mmdsc(job, recipe, records, bundling.SPLIT, TEN_CLASSES, SILENT)
    card = ModelCard("mmdsc-cbam-bilstm", "1", ["diagnose"], "", "", "", "")
    bundling.published(trained, records, card).save(job.out_dir)

    own = network_opinion(job.out_dir, Signal("1", tone_rig(1)[2].samples, 12_000))
    assert (own.verdict, own.counted) == (Verdict.OUTER_RACE, True)
    foreign = Signal("1", np.random.default_rng(0).normal(size=12_000).cumsum(), 12_000)
    assert not network_opinion(job.out_dir, foreign).counted


def test_alignment_never_reads_the_target_labels(job, tmp_path):
    target = tone_rig(1)
    mislabelled = [replace(record, label=target[index - 1].label) for index, record in enumerate(target)]
    first, second = (
        dann_training.train_dann(
            replace(job, work_dir=tmp_path / name), SHORT_DANN, tone_rig(), SPLIT, SILENT, target=records
        )
        for name, records in (("a", target), ("b", mislabelled))
    )
    torch.testing.assert_close(first.network.state_dict(), second.network.state_dict())
    assert window_score(first, target, SPLIT.test_start).percent > 90


def test_the_joint_loss_moves_every_head_and_a_finished_run_is_reused(job):
    job, runs = replace(job, quick=True), [Decline("run", torch.randn(9, 2, 1024), torch.linspace(0, 2, 9))]

    def train(progress):
        return dann_training.train_dann(
            job, SHORT_DANN, tone_rig(), SPLIT, progress, target=tone_rig(1), runs=runs
        )

    trained = train(SILENT).network
    seeded(job)
    assert not any(
        torch.equal(*pair) for pair in zip(trained.parameters(), DannLstm().parameters(), strict=True)
    )
    cancelled = Progress()
    cancelled.cancel()
    torch.testing.assert_close(train(cancelled).network.state_dict(), trained.state_dict())


def test_a_study_names_what_it_lacks(job):
    with pytest.raises(SettingError, match="--data"):
        list(familiarity.run(job, SILENT))
    with pytest.raises(SettingError, match="rigs, originals"):
        list(familiarity.run(replace(job, parts=("rig",)), SILENT))


def test_the_papers_subset_has_ten_bearings_at_each_load(job, data_dir):
    records = paper_subset(cwru_records(replace(job, data_dir=data_dir)), 48_000)
    assert len(records) == len({(record.bearing_id, record.load_hp) for record in records}) == 40
