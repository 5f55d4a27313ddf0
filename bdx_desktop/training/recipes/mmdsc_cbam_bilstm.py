"""The bundled MMDSC-CBAM-BiLSTM."""

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.progress import Progress
from bdx_desktop.networks.classes import TEN_CLASSES
from bdx_desktop.training import bundling
from bdx_desktop.training.labelled import every_cwru_channel
from bdx_desktop.training.mmdsc_training import BUNDLED, train_mmdsc

NAME = "mmdsc-cbam-bilstm"


def train(job: Job, progress: Progress) -> ModelCard:
    records = every_cwru_channel(job)
    trained = train_mmdsc(job, BUNDLED, records, bundling.SPLIT, TEN_CLASSES, progress)
    return bundling.published(trained, records, _card(job)).save(job.out_dir)


def _card(job: Job) -> ModelCard:
    return ModelCard(
        name=NAME,
        version="1",
        tasks=["diagnose"],
        summary="Names the damaged element and the defect's size from wavelet images, on the CWRU test rig.",
        data=bundling.DATA,
        preprocessing=(
            "Resampled to 8 kHz and cut off at 3.9 kHz, because CWRU's healthy records differ from the rest "
            "above that. Standardised windows of 1,024 samples; the logarithm of a cmor1.0-2.0 scalogram at "
            "64 frequencies from 150 Hz, resized to 224 x 224. Windows vote by mean probability."
        ),
        rebuild=f"bdx train {NAME} --data DATA --originals ORIGINALS --out models/{NAME} --seed {job.seed}",
        readings=[
            "The paper gives no frequencies for the scalogram: they are spaced geometrically.",
            "The 128 x 128 stem has 16 filters and stride 8, with batch normalisation and ReLU.",
            "Each 3, 5 and 7 branch has 16 channels, 2 x 2 max pooling, batch normalisation, ReLU and CBAM.",
            "The MLP maps each of the 14 time columns to 128 values; the BiLSTM has 64 units each way, "
            "and its mean output is classified.",
            "Defects of 0.028 in join the 0.021 in classes.",
            "Unlike the paper's, these weights are trained with augmentation and a one-cycle learning rate.",
        ],
        limits=bundling.LIMITS,
    )
