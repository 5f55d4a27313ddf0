"""The recipes of DANN-LSTM, and one training run under its joint loss."""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.networks.classes import FOUR_CLASSES
from bdx_desktop.networks.dann_lstm import WINDOW, DannLstm, reversal_ramp
from bdx_desktop.networks.front_end import FrontEnd
from bdx_desktop.training.classifier_loop import Recipe, Split, Trained, class_loss, seeded, train_once
from bdx_desktop.training.labelled import Record
from bdx_desktop.training.life_head import Decline, joint_life_loss
from bdx_desktop.training.windows import Augmentation

LITERAL = Recipe(FrontEnd(12_000, WINDOW, 6000), epochs=50, batch=64, learning_rate=1e-3, patience=10)
# Early stopping ends the literal recipe before the reversal is at full strength. One long epoch cannot.
WHOLE_RAMP = Recipe(
    LITERAL.front,
    epochs=1,
    steps=800,
    batch=32,
    learning_rate=5e-4,
    augmentation=Augmentation(tone_db=2, lowest_snr_db=10),
)
BUNDLED = Recipe(
    FrontEnd(8000, WINDOW, 3900),
    epochs=10,
    steps=400,
    batch=32,
    learning_rate=2e-3,
    augmentation=Augmentation(tone_db=1, lowest_snr_db=10),
)
_STEPS_PER_LIFE_BATCH = 8


def fault_loss(network: DannLstm, windows: Tensor, labels: Tensor, sources: int, reversal: float) -> Tensor:
    """`labels` are those of the first windows. Any after the first `sources` are of the target condition."""
    features = network.encode(windows)
    loss = class_loss(network.classifier(features[: len(labels)]), labels)
    if len(windows) <= sources:
        return loss
    is_target = (torch.arange(len(windows)) >= sources).long()
    return loss + functional.cross_entropy(network.condition(features, reversal), is_target)


def train_dann(
    job: Job,
    recipe: Recipe,
    source: Sequence[Record],
    split: Split,
    progress: Progress,
    *,
    target: Sequence[Record] = (),
    target_labelled: bool = False,
    runs: Sequence[Decline] = (),
) -> Trained[DannLstm]:
    """Learn the faults of `source`, align it with the `target` condition, and learn life from `runs`.

    Each term of the loss is there only if its data is.
    """
    recipe, rng = recipe.for_job(job), seeded(job)
    # The paper's recipe is unstable enough for rounding to move its scores, so it keeps the paper's layers.
    network = DannLstm(strided=recipe.augmentation is None)
    conditions = [records for records in (source, target) if records]
    batches = [
        recipe.batches(split.windows(records, recipe.front, FOUR_CLASSES)[0], rng) for records in conditions
    ]
    steps = itertools.count()

    def loss(done: float) -> Tensor:
        windows, labels = (torch.cat(parts) for parts in zip(*map(next, batches), strict=True))
        labelled = labels if target_labelled else labels[: recipe.batch]
        total = fault_loss(network, windows, labelled, recipe.batch, reversal_ramp(done))
        if runs and next(steps) % _STEPS_PER_LIFE_BATCH == 0:
            total = total + joint_life_loss(network, runs, rng)
        return total

    training, validation = split.windows(
        [*source, *(target if target_labelled else ())], recipe.front, FOUR_CLASSES
    )
    variant = repr(([record.name for record in target], [run.name for run in runs]))
    return train_once(job, network, loss, recipe, training, validation, progress, variant)
