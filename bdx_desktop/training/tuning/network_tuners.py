"""Tunes the two life networks. Any more than their last layer would learn a few runs by heart."""

import copy
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Array
from bdx_desktop.networks.dann_life import life_network, projected_snapshots
from bdx_desktop.networks.dann_lstm import LifeHead, histories_to
from bdx_desktop.networks.ms_convlstm import MsConvLstm, states_at
from bdx_desktop.networks.published import load_published
from bdx_desktop.networks.weights import load_weights, weights_of
from bdx_desktop.training.life_scoring import Case
from bdx_desktop.training.tuning.device import best_device, descend
from bdx_desktop.training.tuning.life_tuner import Lesson, Tuner
from bdx_desktop.training.tuning.rounds import Round

Head = TypeVar("Head", bound=nn.Module)

_RUNS_PER_STEP = 3


class _HeadTuner(Tuner[Tensor, Head]):
    learning_rate: float
    steps: int
    readings_per_step: int

    @abstractmethod
    def curve(self, model: Head, lesson: Lesson[Tensor], picked: Array) -> Tensor:
        """The fractions at `lesson.ends[picked]`."""

    @abstractmethod
    def trained(self, model: Head) -> list[nn.Parameter]: ...

    def fresh(self, lessons: Sequence[Lesson[Tensor]]) -> Head:
        return copy.deepcopy(self.start)

    def fractions(self, model: Head, lesson: Lesson[Tensor]) -> Array:
        with torch.no_grad():
            return self.curve(model, lesson, np.arange(len(lesson.ends))).clamp(0, 1).numpy()

    def fit(self, lessons: Sequence[Lesson[Tensor]], round_: Round) -> Head:
        device = best_device()
        model = self.fresh(lessons).to(device).train()
        parameters = self.trained(model)
        for parameter in parameters:
            parameter.requires_grad_()
        placed = [replace(lesson, inputs=lesson.inputs.to(device)) for lesson in lessons]

        def loss(_done: float, rng: np.random.Generator) -> Tensor:
            errors = []
            for index in rng.permutation(len(placed))[:_RUNS_PER_STEP]:
                lesson = placed[index]
                picked = rng.integers(len(lesson.ends), size=self.readings_per_step)
                fractions = self.curve(model, lesson, picked)
                error = fractions - fractions.new_tensor(lesson.labels[picked])
                errors.append(error if lesson.failed else error.clamp(max=0))
            return torch.cat(errors).square().mean()

        descend(model, parameters, loss, self.learning_rate, round_.steps(self.steps), round_)
        return model.cpu().eval().requires_grad_(False)


class DannTuner(_HeadTuner[LifeHead]):
    learning_rate, steps, readings_per_step = 1e-3, 40, 6

    def __init__(self, model: str | Path) -> None:
        self._published = load_published(model)
        self._network = life_network(model)
        self.start = self._network.life

    def inputs(self, case: Case, ends: Array, progress: Progress) -> Tensor:
        return projected_snapshots(self._network, case.course, progress)

    def curve(self, model: LifeHead, lesson: Lesson[Tensor], picked: Array) -> Tensor:
        ends = torch.from_numpy(lesson.ends[picked])
        return model.recur(lesson.inputs, histories_to(ends).to(lesson.inputs.device))

    def trained(self, model: LifeHead) -> list[nn.Parameter]:
        return list(model.output.parameters())

    def stored(self, model: LifeHead) -> bytes:
        network = copy.deepcopy(self._network)
        network.life = model
        return replace(self._published, network=network).weights()


class ConvLstmTuner(_HeadTuner[MsConvLstm]):
    """A lesson's inputs are the recurrent states at the onset, and then at each of its ends."""

    learning_rate, steps, readings_per_step = 3e-3, 150, 32

    def __init__(self, model: str | Path) -> None:
        self.start = load_weights(MsConvLstm(), model)

    def inputs(self, case: Case, ends: Array, progress: Progress) -> Tensor:
        return states_at(self.start, case.course, torch.from_numpy(np.append(0, ends)), progress)

    def fresh(self, lessons: Sequence[Lesson[Tensor]]) -> MsConvLstm:
        """The source duration becomes the shortest life that was seen to end."""
        network = super().fresh(lessons)
        if lives := [lesson.ends[-1] for lesson in lessons if lesson.failed]:
            network.shortest_life.fill_(int(min(lives)))
        return network

    def curve(self, model: MsConvLstm, lesson: Lesson[Tensor], picked: Array) -> Tensor:
        terms = model.data_term(lesson.inputs[np.append(0, picked + 1)])
        ages = terms.new_tensor(np.append(0, lesson.ends[picked]))
        return model.calibrated(terms, model.source_tau(ages))[1:]

    def trained(self, model: MsConvLstm) -> list[nn.Parameter]:
        return [*model.head[-1].parameters(), model.steepness]

    def stored(self, model: MsConvLstm) -> bytes:
        return weights_of(model)
