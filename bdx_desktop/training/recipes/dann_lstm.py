"""The bundled DANN-LSTM."""

from dataclasses import asdict, replace

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.progress import Progress
from bdx_desktop.training import bundling
from bdx_desktop.training.dann_life_scoring import held_out_predictions
from bdx_desktop.training.dann_training import BUNDLED, train_dann
from bdx_desktop.training.labelled import every_cwru_channel, light_and_heavy
from bdx_desktop.training.life_head import ENCODER_RUNS, declines, fit_head, frozen_features
from bdx_desktop.training.life_scoring import calibrate

NAME = "dann-lstm"


def train(job: Job, progress: Progress) -> ModelCard:
    records, runs = every_cwru_channel(job), declines(job, progress.part(0, 0.05))
    light, heavy = light_and_heavy(records)
    trained = train_dann(
        job,
        BUNDLED,
        light,
        bundling.SPLIT,
        progress.part(0.05, 0.9),
        target=heavy,
        target_labelled=True,
        runs=[run for run in runs if run.name in ENCODER_RUNS],
    )
    features = [frozen_features(trained.network, run) for run in runs]
    fit_head(trained.network.life, features, job, progress.part(0.9, 0.92))
    hours = calibrate(held_out_predictions(trained.network, job, progress.part(0.92, 1)))
    card = replace(_card(job, len(runs)), config={"hours": asdict(hours)})
    return bundling.published(trained, records, card).save(job.out_dir)


def _card(job: Job, run_count: int) -> ModelCard:
    return ModelCard(
        name=NAME,
        version="1",
        tasks=["diagnose", "forecast"],
        summary="Names the damaged element from the waveform, on the CWRU test rig, and estimates life left.",
        data=(
            f"{bundling.DATA} The life head learned from {run_count} runs to failure: PRONOSTIA (FEMTO-ST), "
            "XJTU-SY (Xi'an Jiaotong University and Sumyoung) and IMS (University of Cincinnati). "
            f"Of those, the encoder saw only {', '.join(ENCODER_RUNS)}."
        ),
        preprocessing=(
            "Diagnosis: resampled to 8 kHz and cut off at 3.9 kHz, because CWRU's healthy records differ "
            "from the rest above that; standardised windows of 1,024 samples, which vote by mean "
            "probability. Life: two such windows of each snapshot at 20.48 kHz."
        ),
        rebuild=f"bdx train {NAME} --data DATA --originals ORIGINALS --out models/{NAME} --seed {job.seed}",
        readings=[
            "Layers follow the paper's Table 4, with padding 31, 15 and 7.",
            "The adversarial weight is 1.0 times the ramp, and the reversal precedes only the discriminator.",
            "The two conditions are 0-1 hp and 2-3 hp. For these weights both are labelled.",
            "Fault and life labels come from different data, so every eighth step adds a life batch to the "
            "joint loss. The life head is then trained further on the frozen encoder.",
            "The LSTM takes one step per snapshot, over 32 snapshots spread from the onset to the present.",
            "Standardising a window erases its level, so a snapshot's features are multiplied by the "
            "logarithm of its RMS over the run's own healthy RMS.",
            "Life is the fraction left of the time from the onset to failure, not of the whole run.",
            "Unlike the paper's, these weights are trained with augmentation and a one-cycle learning rate.",
        ],
        limits=[*bundling.LIMITS, "The life head says little about a kind of machine that it has not seen."],
    )
