"""The bundled `trend` life model."""

from dataclasses import asdict

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.progress import Progress
from bdx_desktop.dsp.degradation import FEATURES
from bdx_desktop.training.public_runs import RUN_CREDITS
from bdx_desktop.training.trend_fitting import fit_and_calibrate, public_examples


def train(job: Job, progress: Progress) -> ModelCard:
    examples = public_examples(job, progress.part(0, 0.8))
    model, calibration = fit_and_calibrate(examples)
    bearings = len({example.case.public.name for example in examples})
    card = ModelCard(
        name="trend",
        version="1",
        tasks=["forecast"],
        summary="Remaining life from how the overall level has developed since the onset.",
        data=f"The trends of {bearings} failed bearings, in full and with every 10th and 30th reading. "
        + RUN_CREDITS,
        preprocessing="RMS and peak as logarithms over the bearing's own baseline, averaged over shares of "
        "the time since the onset. Gain, unit and time scale drop out.",
        rebuild="bdx train trend --data DATA --out models/trend",
        limits=[
            "It learned from accelerated tests at constant speed and load, on three rigs.",
            "Failure means the point at which those tests were stopped.",
            "Held-out scores come from `bdx evaluate --study life`.",
        ],
        config={"architecture": "trend", "features": list(FEATURES), "hours": asdict(calibration)},
    )
    model.save(card, job.out_dir)
    return card
