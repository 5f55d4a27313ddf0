"""The `trend` life model: a logistic regression from degradation features to the share of life left."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.degradation import FEATURES
from bdx_desktop.networks.cards import damaged_weights, read_weights, save_model_files

_MAX_DEVIATIONS = 3.0


@dataclass(frozen=True, eq=False)
class TrendModel:
    """`weights` starts with the intercept."""

    centre: Array
    spread: Array
    weights: Array

    @classmethod
    def load(cls, name_or_dir: str | Path) -> TrendModel:
        from safetensors import SafetensorError
        from safetensors.numpy import load

        try:
            model = cls(**load(read_weights(name_or_dir)))
            model.fractions(np.zeros((1, len(FEATURES))))
        except (TypeError, ValueError, SafetensorError) as error:
            raise damaged_weights(name_or_dir) from error
        return model

    def save(self, card: ModelCard, folder: Path) -> None:
        from safetensors.numpy import save

        save_model_files(save(asdict(self)), card, folder)

    def inputs(self, features: Array) -> Array:
        """Features beyond those seen in training count as the most extreme seen."""
        standard = np.clip((features - self.centre) / self.spread, -_MAX_DEVIATIONS, _MAX_DEVIATIONS)
        return np.column_stack([np.ones(len(features)), standard])

    def fractions(self, features: Array) -> Array:
        return 1 / (1 + np.exp(-(self.inputs(features) * self.weights).sum(axis=1)))
