"""Cuts records in time, then into the windows that a diagnosis network trains and is tested on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import fft
from torch import Tensor

from bdx_desktop.domain.signal import Array
from bdx_desktop.networks.classes import NO_CLASS, FaultClass, class_index
from bdx_desktop.networks.front_end import FrontEnd
from bdx_desktop.training.labelled import Record

_TONE_CONTROLS = 6


@dataclass(frozen=True)
class Augmentation:
    """A smooth random filter of `tone_db`, noise on half the windows, and a stretch of the time axis.

    The stretch cuts a longer or shorter window for the same scalogram width. That changes how often
    impacts come and leaves resonances in place, as another shaft speed would. Stray tones stand for
    the motor's own, which come and go with the load.
    """

    tone_db: float
    lowest_snr_db: float
    stretch: float = 1.0
    stray_tones: int = 0


def with_noise(windows: Array, snr_db: float | Array, rng: np.random.Generator) -> Array:
    noise = rng.standard_normal(windows.shape, dtype=np.float32)
    return windows + noise * windows.std(axis=-1, keepdims=True) * 10 ** (-snr_db / 20)


class Windows:
    """The stretch of each record between two fractions of its length. No window crosses those."""

    def __init__(
        self,
        records: Sequence[Record],
        span: tuple[float, float],
        front: FrontEnd,
        classes: Sequence[FaultClass],
    ) -> None:
        self.front = front
        self.classes = classes
        self.digest = repr((span, [(r.name, r.channel, len(r.samples)) for r in records]))
        self.clips = [
            front.resample(r.samples[slice(*(int(edge * len(r.samples)) for edge in span))], r.rate_hz)
            for r in records
        ]
        self.labels = np.array(
            [NO_CLASS if r.remote else class_index(classes, r.label, r.fault_size) for r in records]
        )

    def cut(self, most_per_record: float = math.inf) -> tuple[Array, NDArray[np.int64]]:
        """Windows that overlap by half, and their labels. A clip shorter than a window gives none."""
        length, windows, labels = self.front.window, [], []
        for clip, label in zip(self.clips, self.labels, strict=True):
            starts = range(0, len(clip) - length + 1, length // 2)
            for start in starts[:: math.ceil(len(starts) / most_per_record) or 1]:
                windows.append(clip[start : start + length])
                labels.append(label)
        return np.array(windows), np.array(labels)

    def batches(
        self, size: int, augmentation: Augmentation | None, rng: np.random.Generator
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Endless: the fixed windows shuffled or, with augmentation, windows from anywhere."""
        drawn = (
            self._shuffled(size, rng) if augmentation is None else self._augmented(size, augmentation, rng)
        )
        for windows, labels in drawn:
            with torch.autocast("cpu", enabled=False):
                inputs = self.front.inputs(windows)
            yield inputs, torch.from_numpy(labels)

    def _shuffled(self, size: int, rng: np.random.Generator) -> Iterator[tuple[Array, NDArray[np.int64]]]:
        windows, labels = self.cut()
        while True:
            order = rng.permutation(len(windows))
            for start in range(0, max(1, len(order) - size + 1), size):
                yield windows[order[start : start + size]], labels[order[start : start + size]]

    def _augmented(
        self, size: int, augmentation: Augmentation, rng: np.random.Generator
    ) -> Iterator[tuple[Array, NDArray[np.int64]]]:
        # Between drawing records evenly and classes evenly: healthy records are few.
        odds = (self.labels[:, None] == self.labels).sum(axis=1) ** -0.5
        while True:
            length = fft.next_fast_len(round(self.front.window * augmentation.stretch ** rng.uniform(-1, 1)))
            chosen = rng.choice(len(self.clips), size, p=odds / odds.sum())
            starts = rng.integers([len(self.clips[index]) - length + 1 for index in chosen])
            windows = np.stack(
                [self.clips[i][at : at + length] for i, at in zip(chosen, starts, strict=True)]
            )
            snr_db = np.where(
                rng.random(size) < 0.5, rng.uniform(augmentation.lowest_snr_db, 30, size), np.inf
            )
            windows = with_noise(_recoloured(windows, augmentation.tone_db, rng), snr_db[:, None], rng)
            for _ in range(augmentation.stray_tones):
                windows = _with_tone(windows, rng)
            yield windows * rng.choice([-1, 1], (size, 1)), self.labels[chosen]


def _recoloured(windows: Array, tone_db: float, rng: np.random.Generator) -> Array:
    spectra = fft.rfft(windows)
    shapes = np.cos(np.outer(np.arange(1, _TONE_CONTROLS + 1), np.linspace(0, np.pi, spectra.shape[-1])))
    gain_db = rng.normal(0, tone_db * np.sqrt(2 / _TONE_CONTROLS), (len(windows), _TONE_CONTROLS)) @ shapes
    return fft.irfft(spectra * (10 ** (gain_db / 20)).astype(np.float32), windows.shape[-1])


def _with_tone(windows: Array, rng: np.random.Generator) -> Array:
    cycles, phase, level_db = rng.uniform((0, 0, -35), (0.5, 1, -3), (len(windows), 1, 3)).T.swapaxes(1, 2)
    tone = np.sin(2 * np.pi * (cycles * np.arange(windows.shape[-1]) + phase).astype(np.float32))
    return windows + tone * windows.std(axis=-1, keepdims=True) * 10 ** (level_db / 20)
