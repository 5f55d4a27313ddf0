"""The bundled `ms-convlstm` life model."""

from dataclasses import asdict

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.progress import Progress
from bdx_desktop.networks.weights import save_model
from bdx_desktop.training.life_scoring import calibrate, error_factor, fraction_rmse
from bdx_desktop.training.ms_convlstm_fitting import Plan, fitted, grouped_predictions, imaged_runs
from bdx_desktop.training.public_runs import RUN_CREDITS


def train(job: Job, progress: Progress) -> ModelCard:
    runs = imaged_runs(job, progress.part(0, 0.05))
    detected = imaged_runs(job, progress.part(0.05, 0.1), own_onset=True)
    held_out = grouped_predictions(job, runs, detected, progress.part(0.1, 0.8))
    network = fitted(job, runs, Plan(), progress.part(0.8, 1))
    card = ModelCard(
        name="ms-convlstm",
        version="1",
        tasks=["forecast"],
        summary="Remaining life from raw and scalogram images of the last five snapshots, by a bidirectional "
        "multi-scale ConvLSTM with a non-positive linear prior.",
        data=f"The first sensor of {len(runs)} failed bearings, from a fixed onset to failure. {RUN_CREDITS}",
        preprocessing="The first 1,024 samples of a snapshot as a 32 x 32 image, and their 32 x 32 Morlet "
        "scalogram (omega 6; 0.01 to 0.45 of the sample rate), both over the bearing's own baseline.",
        rebuild="bdx train ms-convlstm --data DATA --originals ORIGINALS --out models/ms-convlstm",
        readings=[
            "Only the deployable SRC-FPT form is shipped, trained with source-referenced tau and with the "
            "FPT calibration inside the loss.",
            "Tau counts readings, so that it needs no time scale, and saturates as tau / (1 + tau).",
            "Both directions run over a trailing window of 5 snapshots, so no later snapshot is used.",
            "16 hidden channels; each 2 x 2 block of pixels becomes channels, so the cell runs on 16 x 16.",
            "Alpha is minus a softplus. The 3, 5 and 7 kernels and their fusion run as one folded kernel.",
            f"{Plan().steps} steps, each of 4 sequences from each of 6 bearings, with random gain and "
            "spectral tilt, and a penalty on leaving the prior.",
        ],
        limits=[
            "It learned from accelerated tests whose snapshots were 10 s to 10 min apart.",
            "It needs waveforms, and does worse than `trend` on held-out bearings.",
        ],
        scores={
            "held_out_fraction_rmse": fraction_rmse(held_out),
            "held_out_error_factor": error_factor(held_out),
        },
        config={"architecture": "ms-convlstm", "hours": asdict(calibrate(held_out))},
    )
    save_model(network, card, job.out_dir)
    return card
