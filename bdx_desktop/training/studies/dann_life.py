"""DANN-LSTM's life head on held-out bearings, and under its paper's split of one bearing.

Parts: bearings, paper.
"""

from collections.abc import Iterator

import numpy as np
import torch

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Signal
from bdx_desktop.networks.dann_life import baseline_rms, life_inputs
from bdx_desktop.networks.dann_lstm import DannLstm, LifeHead, histories_to
from bdx_desktop.networks.published import load_published
from bdx_desktop.training.classifier_loop import seeded
from bdx_desktop.training.dann_life_scoring import held_out_predictions
from bdx_desktop.training.life_head import Decline, fit_head, frozen_features
from bdx_desktop.training.life_scoring import (
    RUN_SETS,
    calibrate,
    error_factor,
    fraction_rmse,
    interval_scores,
)
from bdx_desktop.training.parts import run_parts
from bdx_desktop.training.public_runs import public_runs, waveforms

_PAPER_RUN = "pronostia_1_1"
_TRAINED_SHARE, _TESTED_SHARE = 0.7, 0.15


def run(job: Job, progress: Progress) -> Iterator[dict]:
    return run_parts({"bearings": _bearings, "paper": _paper}, job, progress)


def _network() -> DannLstm:
    network = load_published("dann-lstm").network
    assert isinstance(network, DannLstm)
    return network


def _bearings(job: Job, progress: Progress) -> Iterator[dict]:
    predictions = held_out_predictions(_network(), job, progress)
    for name, prefix in RUN_SETS.items():
        if chosen := [each for each in predictions if each.case.public.name.startswith(prefix)]:
            factors = [
                calibrate([other for other in predictions if other is not each]).factors(each.case.course)
                for each in chosen
            ]
            yield {
                "runs": name,
                "bearings": len(chosen),
                "fraction_rmse": fraction_rmse(chosen),
                "error_factor": error_factor(chosen),
                **interval_scores(chosen, factors),
            }


def _paper(job: Job, progress: Progress) -> Iterator[dict]:
    """A fresh head learns the first 70% of one whole life, and is scored on the last 15%."""
    public = next(each for each in public_runs(job) if each.name == _PAPER_RUN)
    rows = waveforms(job, public, progress.part(0, 0.3))
    if rows is None:
        raise SettingError(f"The paper's split needs the waveforms of {_PAPER_RUN}. Give --originals.")
    signals = [Signal("1", row, public.sample_rate_hz) for row in rows]
    features = frozen_features(
        _network(), Decline(public.name, *life_inputs(signals, baseline_rms(signals[:8])))
    )
    seeded(job)
    head = fit_head(LifeHead(), [features[: int(_TRAINED_SHARE * len(rows))]], job, progress.part(0.3, 1))
    tested = torch.arange(int((1 - _TESTED_SHARE) * len(rows)), len(rows))
    with torch.no_grad():
        # The head learns 1 to 0 over what it is shown, which is 1 to 0.3 of the whole life.
        fractions = 1 - _TRAINED_SHARE * (1 - head(features, histories_to(tested)).numpy())
    rmse = float(np.sqrt(np.mean((fractions - (1 - tested.numpy() / (len(rows) - 1))) ** 2)))
    life_min = (len(rows) - 1) * public.interval_s / 60
    yield {"run": public.name, "fraction_rmse": round(rmse, 3), "rmse_min": round(rmse * life_min)}
