"""Trains MS-ConvLSTM on whole bearings, keeping each finished network so that a stopped job resumes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.saving import replacing
from bdx_desktop.dsp.life_images import SIDE, WINDOW_SAMPLES, ImageScale, window_of
from bdx_desktop.networks.ms_convlstm import FULL_DESIGN, Design, MsConvLstm, trailing
from bdx_desktop.training.life_scoring import OWN_ONSET, SCORING_FPT, Case, Prediction, case_of
from bdx_desktop.training.public_runs import public_runs, trend_run, waveforms
from bdx_desktop.training.steps import reduced_precision

CALIBRATION_FOLDS = 4
_BEARINGS_PER_STEP = 6
_SEQUENCES_PER_BEARING = 4
_LEARNING_RATE = 2e-3
# With so few bearings the network would learn each by heart, unless leaving the prior had a price.
_DRIFT_PENALTY = 0.5
_SCORED_READINGS = 100


@dataclass(frozen=True, eq=False)
class ImagedRun:
    """`images[view]` runs from the onset to failure; each view is another stretch of the snapshots."""

    case: Case
    images: Tensor

    @property
    def readings(self) -> int:
        return self.images.shape[1]


@dataclass(frozen=True)
class Plan:
    """`true_tau` trains as the paper does, on the finished run's own duration."""

    design: Design = FULL_DESIGN
    true_tau: bool = False
    steps: int = 150


def imaged_runs(job: Job, progress: Progress, own_onset: bool = False) -> list[ImagedRun]:
    """The failed runs that have waveforms, from `scoring_fpt` or from the detector's onset."""
    failed = [public for public in public_runs(job) if public.failed and public.scoring_fpt]
    runs = []
    for done, public in enumerate(failed):
        rows = waveforms(job, public, progress.step(done, len(failed)))
        case = case_of(public, trend_run(job, public), OWN_ONSET if own_onset else SCORING_FPT)
        if rows is None or case is None:
            continue
        course = case.course
        live = np.flatnonzero(course.running)
        scale = ImageScale.of(np.array([window_of(rows[row]) for row in live[course.baseline_sample]]))
        views = [
            scale.images(np.array([window_of(rows[row], offset) for row in live[course.start :]]))
            for offset in (0, WINDOW_SAMPLES)
        ]
        runs.append(ImagedRun(case, torch.from_numpy(np.array(views))))
    if not runs:
        raise SettingError("No run has waveforms. Give --originals, or --data with runs/waveforms.", "data")
    return runs


def fitted(job: Job, sources: Sequence[ImagedRun], plan: Plan, progress: Progress) -> MsConvLstm:
    steps = 2 if job.quick else plan.steps
    identity = repr(([(run.case.public.name, run.readings) for run in sources], plan, steps, job.seed))
    kept = job.work_dir / "ms-convlstm" / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.safetensors"
    torch.manual_seed(job.seed)
    network = MsConvLstm(plan.design)
    if kept.exists():
        network.load_state_dict(load_file(kept))
    else:
        _train(network, sources, plan.true_tau, steps, progress)
        kept.parent.mkdir(parents=True, exist_ok=True)
        with replacing(kept) as scratch:
            save_file(network.state_dict(), scratch)
    return network.eval().requires_grad_(False)


def predicted(network: MsConvLstm, run: ImagedRun) -> tuple[Prediction, Prediction]:
    """SRC-FPT's fractions and the leaking form's, at evenly spread readings, and NaN between them."""
    ends = torch.linspace(0, run.readings - 1, _SCORED_READINGS).round().long().unique()
    terms = network(run.images[0, trailing(ends)])
    curves = np.full((2, run.readings), np.nan)
    for curve, tau in zip(curves, (network.source_tau(ends), ends / (run.readings - 1)), strict=True):
        curve[ends.numpy()] = network.calibrated(terms, tau).clamp(0, 1).numpy()
    return Prediction(run.case, curves[0]), Prediction(run.case, curves[1])


def grouped_predictions(
    job: Job, runs: Sequence[ImagedRun], scored: Sequence[ImagedRun], progress: Progress
) -> list[Prediction]:
    """For each of `scored`, from a network that learned from `runs` without that bearing."""
    predictions = []
    for fold in range(CALIBRATION_FOLDS):
        left_out = {run.case.public for run in runs[fold::CALIBRATION_FOLDS]}
        sources = [run for run in runs if run.case.public not in left_out]
        network = fitted(job, sources, Plan(), progress.step(fold, CALIBRATION_FOLDS))
        predictions += [predicted(network, run)[0] for run in scored if run.case.public in left_out]
    return predictions


def _train(
    network: MsConvLstm, sources: Sequence[ImagedRun], true_tau: bool, steps: int, progress: Progress
) -> None:
    network.shortest_life.fill_(min(run.readings - 1 for run in sources))
    weights = [parameter for parameter in network.parameters() if parameter is not network.steepness]
    optimiser = torch.optim.AdamW(weights)
    optimiser.add_param_group({"params": [network.steepness], "weight_decay": 0})
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [_LEARNING_RATE, 10 * _LEARNING_RATE], total_steps=steps + 1, pct_start=0.15
    )
    for step in range(steps):
        progress.report(step / steps, "Training ms-convlstm")
        drawn = [sources[int(index)] for index in torch.randperm(len(sources))[:_BEARINGS_PER_STEP]]
        ends = torch.stack([torch.randint(run.readings, (_SEQUENCES_PER_BEARING,)) for run in drawn])
        if not true_tau:
            # The onset's own sequence leads each row, so that the calibrated curve is what is trained.
            ends[:, 0] = 0
        sequences = torch.cat(
            [_restyled(run.images[step % 2, trailing(row)]) for run, row in zip(drawn, ends, strict=True)]
        )
        spent = ends / torch.tensor([[run.readings - 1] for run in drawn])
        with reduced_precision():
            loss = life_loss(network, sequences, ends, spent, true_tau)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        schedule.step()


def life_loss(
    network: MsConvLstm, sequences: Tensor, ends: Tensor, spent: Tensor, true_tau: bool = False
) -> Tensor:
    """`ends` and the share of life `spent` there are `[bearing, sequence]`; `sequences` are in that order."""
    terms = network(sequences).view(ends.shape)
    fractions = (
        terms + network.alpha * spent if true_tau else network.calibrated(terms, network.source_tau(ends))
    )
    drift = (terms - terms[:, :1]).square().mean()
    return functional.mse_loss(fractions, 1 - spent) + _DRIFT_PENALTY * drift


def _restyled(sequences: Tensor) -> Tensor:
    """One bearing's sequences as if its damage were louder or quieter, and rang at other frequencies."""
    restyled = sequences * (0.3 * torch.randn(())).exp()
    restyled[:, :, 1] += functional.interpolate(0.4 * torch.randn(1, 1, 4), SIDE, mode="linear").view(SIDE, 1)
    return restyled
