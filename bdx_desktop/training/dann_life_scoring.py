"""Held-out forecasts by DANN-LSTM's life head, for its interval and its study."""

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.networks.dann_lstm import DannLstm
from bdx_desktop.training.life_head import ENCODER_RUNS, held_out_fractions
from bdx_desktop.training.life_scoring import SCORING_FPT, Prediction, case_of
from bdx_desktop.training.public_runs import public_runs, trend_run


def held_out_predictions(network: DannLstm, job: Job, progress: Progress) -> list[Prediction]:
    """Only for bearings that neither the head nor the encoder had seen."""
    fractions = held_out_fractions(network, job, progress)
    unseen = [run for run in public_runs(job) if run.name in fractions and run.name not in ENCODER_RUNS]
    cases = [case_of(public, trend_run(job, public), SCORING_FPT) for public in unseen]
    return [Prediction(case, fractions[case.public.name]) for case in cases if case]
