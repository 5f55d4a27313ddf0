"""The recipes of MMDSC-CBAM-BiLSTM, and one training run."""

from collections.abc import Sequence

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.networks.classes import FaultClass
from bdx_desktop.networks.front_end import FrontEnd
from bdx_desktop.networks.mmdsc_cbam_bilstm import MmdscCbamBilstm
from bdx_desktop.training.classifier_loop import Recipe, Split, Trained, seeded, supervised_loss, train_once
from bdx_desktop.training.labelled import Record
from bdx_desktop.training.windows import Augmentation

LITERAL_CWRU = Recipe(
    FrontEnd(48_000, 1024, 24_000, 200), epochs=20, batch=16, learning_rate=6e-4, patience=5
)
LITERAL_JIANGNAN = Recipe(
    FrontEnd(50_000, 1024, 25_000, 200), epochs=20, batch=16, learning_rate=6e-4, patience=5
)
IMPROVED_CWRU = Recipe(
    FrontEnd(12_000, 4096, 5000, 150, logarithmic=True),
    epochs=5,
    steps=150,
    batch=32,
    learning_rate=2e-3,
    augmentation=Augmentation(tone_db=2, lowest_snr_db=15, stretch=1.05, stray_tones=3),
)
IMPROVED_JIANGNAN = Recipe(
    FrontEnd(50_000, 8192, 25_000, 6000, logarithmic=True),
    epochs=3,
    steps=100,
    batch=32,
    learning_rate=2e-3,
    augmentation=Augmentation(tone_db=2, lowest_snr_db=5, stretch=1.7),
)
BUNDLED = Recipe(
    FrontEnd(8000, 1024, 3900, 150, logarithmic=True),
    epochs=10,
    steps=250,
    batch=32,
    learning_rate=2e-3,
    augmentation=Augmentation(tone_db=1, lowest_snr_db=15),
)


def train_mmdsc(
    job: Job,
    recipe: Recipe,
    records: Sequence[Record],
    split: Split,
    classes: Sequence[FaultClass],
    progress: Progress,
    without: str = "",
) -> Trained[MmdscCbamBilstm]:
    recipe, rng = recipe.for_job(job), seeded(job)
    network = MmdscCbamBilstm(len(classes), without)
    training, validation = split.windows(records, recipe.front, classes)
    loss = supervised_loss(network, recipe.batches(training, rng))
    return train_once(job, network, loss, recipe, training, validation, progress, variant=without)
