"""A `trend` model tuned to one kind of machine, whose pace it may rely on as the bundled one cannot."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.course import Course
from bdx_desktop.dsp.degradation import FEATURES, degradation_features
from bdx_desktop.networks.cards import damaged_weights, read_weights
from bdx_desktop.networks.trend import TrendModel

_LEVEL = FEATURES.index("highest")
# How near, in log level and log age, a remembered reading must be to count as alike.
_LIKENESS = np.array([0.3, 0.7])
# The regression has as much say as a fifth of one run's readings.
_REGRESSION_SAY = 0.2
_READINGS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class Decline:
    """For each reading from the onset on: the features, and the logarithm of the seconds since then."""

    features: Array
    log_age: Array

    @classmethod
    def of(cls, course: Course) -> Decline:
        return cls(degradation_features(course), np.log(np.maximum(course.elapsed_s, 1e-9)))

    @property
    def places(self) -> Array:
        return np.column_stack([self.features[:, _LEVEL], self.log_age])


@dataclass(frozen=True, eq=False)
class TunedTrend:
    """The regression, with a last weight for age, blended with what became of similar earlier readings.

    `ages` is the least, mean and greatest log age learned from. A row of `memory` is a reading's level,
    log age, share of life left and weight.
    """

    centre: Array
    spread: Array
    weights: Array
    ages: Array
    memory: Array

    @classmethod
    def load(cls, name_or_dir: str | Path) -> TunedTrend:
        from safetensors import SafetensorError
        from safetensors.numpy import load

        try:
            model = cls(**load(read_weights(name_or_dir)))
            if not np.isfinite(model.fractions(Decline(np.zeros((1, len(FEATURES))), np.zeros(1)))).all():
                raise ValueError("The weights are not finite.")
        except (TypeError, ValueError, LookupError, SafetensorError) as error:
            raise damaged_weights(name_or_dir) from error
        return model

    def stored(self) -> bytes:
        from safetensors.numpy import save

        return save({name: np.ascontiguousarray(values) for name, values in asdict(self).items()})

    def inputs(self, decline: Decline) -> Array:
        least, mean, greatest = self.ages
        standard = TrendModel(self.centre, self.spread, self.weights[:-1]).inputs(decline.features)
        return np.column_stack([standard, np.clip(decline.log_age, least, greatest) - mean])

    def regression(self, decline: Decline) -> Array:
        return 1 / (1 + np.exp(-(self.inputs(decline) * self.weights).sum(axis=1)))

    def fractions(self, decline: Decline) -> Array:
        places, fractions = decline.places, self.regression(decline)
        for start in range(0, len(places), _READINGS_AT_ONCE):
            part = slice(start, start + _READINGS_AT_ONCE)
            distances = np.square((places[part, None] - self.memory[:, :2]) / _LIKENESS).sum(axis=2)
            say = np.exp(-distances / 2) * self.memory[:, 3]
            recalled = (say * self.memory[:, 2]).sum(axis=1)
            fractions[part] = (recalled + _REGRESSION_SAY * fractions[part]) / (
                say.sum(axis=1) + _REGRESSION_SAY
            )
        return fractions
