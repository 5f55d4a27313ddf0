"""The training loop of the diagnosis networks, with early stopping and a store of finished runs."""

import copy
import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.saving import replacing
from bdx_desktop.networks.classes import NO_CLASS, FaultClass
from bdx_desktop.networks.front_end import FrontEnd
from bdx_desktop.networks.weights import Network
from bdx_desktop.training.labelled import Record
from bdx_desktop.training.steps import reduced_precision, take_step
from bdx_desktop.training.windows import Augmentation, Windows

Batches = Iterator[tuple[Tensor, Tensor]]
# Called once a step, with the fraction of the training that is done.
StepLoss = Callable[[float], Tensor]

_VALIDATION_WINDOWS_PER_RECORD = 12


@dataclass(frozen=True)
class Recipe:
    """Without augmentation an epoch is one pass over the fixed windows, at a constant learning rate.

    With it, an epoch is `steps` batches, and the rate rises and falls once over the run.
    """

    front: FrontEnd
    epochs: int
    batch: int
    learning_rate: float
    patience: int | None = None
    augmentation: Augmentation | None = None
    steps: int = 0

    def for_job(self, job: Job) -> "Recipe":
        return replace(self, epochs=1, steps=2, batch=8) if job.quick else self

    def batches(self, windows: Windows, rng: np.random.Generator) -> Batches:
        return windows.batches(self.batch, self.augmentation, rng)


@dataclass(frozen=True)
class Split:
    """The fractions of each record's length at which training ends and testing starts."""

    training_end: float
    test_start: float

    def windows(
        self, records: Sequence[Record], front: FrontEnd, classes: Sequence[FaultClass]
    ) -> tuple[Windows, Windows]:
        """The training and the validation windows."""
        return (
            Windows(records, (0, self.training_end), front, classes),
            Windows(records, (self.training_end, self.test_start), front, classes),
        )


@dataclass(frozen=True)
class Trained(Generic[Network]):
    network: Network
    front: FrontEnd
    classes: Sequence[FaultClass]
    epochs_run: int
    best_epoch: int


def class_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy. A window with no class should leave the network undecided."""
    log_odds = functional.log_softmax(logits.float(), dim=1)
    labelled = log_odds.gather(1, labels.clamp(min=0)[:, None]).squeeze(1)
    return -torch.where(labels == NO_CLASS, log_odds.mean(1), labelled).mean()


def supervised_loss(network: nn.Module, batches: Batches) -> StepLoss:
    def loss(_done: float) -> Tensor:
        inputs, labels = next(batches)
        return class_loss(network(inputs), labels)

    return loss


def _fit(
    network: nn.Module,
    loss: StepLoss,
    recipe: Recipe,
    training: Windows,
    validation: Windows,
    progress: Progress,
) -> tuple[int, int]:
    """Leaves the network as it was at its lowest validation loss. Returns the last and the best epoch."""
    steps = recipe.steps or len(training.cut()[1]) // recipe.batch
    total = steps * recipe.epochs
    optimiser = torch.optim.Adam(network.parameters(), recipe.learning_rate, fused=True)
    schedule = (
        torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.learning_rate, total, pct_start=0.15)
        if recipe.augmentation
        else torch.optim.lr_scheduler.ConstantLR(optimiser, 1.0)
    )
    windows, labels = validation.cut(_VALIDATION_WINDOWS_PER_RECORD)
    best_loss, best_epoch, best_state = np.inf, 0, network.state_dict()
    message = "Training"
    for epoch in range(1, recipe.epochs + 1):
        network.train()
        for step in range((epoch - 1) * steps, epoch * steps):
            progress.report(step / total, message)
            with reduced_precision():
                value = loss(step / total)
            take_step(optimiser, value)
            schedule.step()
        checked = class_loss(recipe.front.apply(network.eval(), windows), torch.from_numpy(labels)).item()
        message = f"Epoch {epoch}: validation loss {checked:.4f}"
        if checked < best_loss:
            best_loss, best_epoch, best_state = checked, epoch, copy.deepcopy(network.state_dict())
        if epoch - best_epoch == recipe.patience:
            break
    network.load_state_dict(best_state)
    return epoch, best_epoch


def train_once(
    job: Job,
    network: Network,
    loss: StepLoss,
    recipe: Recipe,
    training: Windows,
    validation: Windows,
    progress: Progress,
    variant: str = "",
) -> Trained[Network]:
    """Train, unless the work folder holds a finished run with the same recipe, data and seed."""
    settings = repr((recipe, variant, job.seed, training.digest))
    name = f"{type(network).__name__}-{hashlib.sha256(settings.encode()).hexdigest()[:12]}.safetensors"
    path = job.work_dir / "networks" / name
    if not path.is_file():
        epochs = _fit(network, loss, recipe, training, validation, progress)
        tensors = {key: tensor.contiguous() for key, tensor in network.state_dict().items()}
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_bytes(save({**tensors, "epochs": torch.tensor(epochs)}))
    tensors = load_file(path)
    epochs_run, best_epoch = tensors.pop("epochs").tolist()
    network.eval().load_state_dict(tensors)
    return Trained(network, recipe.front, training.classes, epochs_run, best_epoch)


def seeded(job: Job) -> np.random.Generator:
    torch.manual_seed(job.seed)
    return np.random.default_rng(job.seed)
