"""The `envelope` model: candidate line families weigh each other up and name the damaged element.

The network is written in what NumPy and torch share. Training runs it on torch for the gradients; a verdict
runs it on NumPy, all members at once, and does not wait for torch to load.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from bdx_desktop.domain.diagnosis import ELEMENTS
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.candidates import CANDIDATES
from bdx_desktop.networks.cards import damaged_weights, read_card, read_weights, save_model_files

NAME = "envelope"
# The record's classes: a sound bearing, each of ELEMENTS, and a fault that fits some other bearing.
SOUND, FOREIGN = 0, len(ELEMENTS) + 1
CLASSES = FOREIGN + 1
# Sound bearings leave traces up to this modulation depth and envelope kurtosis.
VISIBLE_DEPTH, VISIBLE_IMPULSIVENESS = 0.07, 6.0
_BLOCKS = ("blocks.0", "blocks.1")
_HEADS = 4


def layer_sizes(features: int, geometry_features: int, width: int) -> dict[str, tuple[int, ...]]:
    """A linear layer's inputs and outputs, or a layer norm's width. Each family also has a `role`."""
    in_block = {
        "project.0": (width,),
        "project.1": (width, 3 * width),
        "merge": (width, width),
        "refine.0": (width,),
        "refine.1": (width, 2 * width),
        "refine.3": (2 * width, width),
    }
    return {
        "describe": (features, 2 * width),
        "place": (geometry_features, 2 * width),
        "condense.1": (2 * width, width),
        **{f"{block}.{name}": sizes for block in _BLOCKS for name, sizes in in_block.items()},
        "blocks.2": (width,),
        "family_head": (width, len(ELEMENTS)),
        "record_head.0": (2 * width, width),
        "record_head.2": (width, CLASSES + len(ELEMENTS)),
    }


@dataclass(frozen=True, eq=False)
class EnvelopeNetwork:
    """One set of weights describes every family, so what is learned about one element serves all.

    `arrays` is `numpy` or `torch`. The first axis is a batch of records, or the members of an ensemble.
    """

    weights: Mapping[str, Any]
    arrays: ModuleType

    def logits(self, features: Any, geometry: Any | None) -> tuple[Any, Any, Any]:
        """Of the record's class, of each element being damaged, and of each family being its line."""
        families = (
            self._linear("describe", features - 0.5) + self.weights["role"][..., : features.shape[-2], :]
        )
        if geometry is not None:
            families = families + self._linear("place", geometry)
        families = self._linear("condense.1", families.clip(0))
        for block in _BLOCKS:
            families = families + self._heard(block, families)
            hidden = self._linear(f"{block}.refine.1", self._norm(f"{block}.refine.0", families))
            families = families + self._linear(f"{block}.refine.3", hidden.clip(0))
        families = self._norm("blocks.2", families)
        pooled = self.arrays.concatenate([self.arrays.amax(families, 1), families.mean(1)], 1)[:, None]
        record = self._linear("record_head.2", self._linear("record_head.0", pooled).clip(0))[:, 0]
        return record[:, :CLASSES], record[:, CLASSES:], self._linear("family_head", families)

    def softmax(self, logits: Any) -> Any:
        odds = self.arrays.exp(logits - self.arrays.amax(logits, -1)[..., None])
        return odds / odds.sum(-1)[..., None]

    def _heard(self, block: str, families: Any) -> Any:
        projected = self._linear(f"{block}.project.1", self._norm(f"{block}.project.0", families))
        query, key, value = (
            projected.reshape(*families.shape[:2], 3, _HEADS, -1).swapaxes(0, 2).swapaxes(1, 3)
        )
        attention = self.softmax(query @ key.mT / query.shape[-1] ** 0.5)
        heard = self.arrays.moveaxis(attention @ value, 0, 2)
        return self._linear(f"{block}.merge", heard.reshape(families.shape))

    def _linear(self, layer: str, values: Any) -> Any:
        return values @ self.weights[f"{layer}.weight"].mT + self.weights[f"{layer}.bias"][..., None, :]

    def _norm(self, layer: str, values: Any) -> Any:
        centred = values - values.mean(-1)[..., None]
        standard = centred * ((centred * centred).mean(-1)[..., None] + 1e-5) ** -0.5
        gain, offset = (self.weights[f"{layer}.{kind}"][..., None, :] for kind in ("weight", "bias"))
        return standard * gain + offset


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Probabilities: `classes[class]`, `damaged[element]` and `families[candidate, element]`."""

    classes: Array
    damaged: Array
    families: Array


class Ensemble:
    """Members agree on what simulation taught them and differ on the rest, which tempers confidence."""

    def __init__(self, members: Sequence[Mapping[str, Array]]) -> None:
        self.members = members
        stacked = {name: np.stack([member[name] for member in members]) for name in members[0]}
        self._network = EnvelopeNetwork(stacked, np)

    def beliefs(self, features: Array, geometry: Array | None) -> Beliefs:
        classes, *chances = self._network.logits(features, geometry)
        damaged, families = (0.5 + 0.5 * np.tanh(logits / 2).mean(axis=0) for logits in chances)
        return Beliefs(self._network.softmax(classes).mean(axis=0), damaged, families)

    def save(self, card: ModelCard, folder: Path) -> None:
        named = {
            f"{i}.{name}": each for i, member in enumerate(self.members) for name, each in member.items()
        }
        save_model_files(save(named), card, folder)


def load_ensemble(name_or_dir: str) -> tuple[ModelCard, Ensemble]:
    card = read_card(name_or_dir)
    return card, _load(name_or_dir, card.weights_sha256)


@lru_cache(maxsize=4)
def _load(name_or_dir: str, _weights_sha256: str) -> Ensemble:
    """The hash keeps a model that was trained again in the same folder from being served stale."""
    config = read_card(name_or_dir).config
    try:
        members: dict[str, dict[str, Array]] = {}
        for key, values in sorted(load(read_weights(name_or_dir)).items()):
            member, name = key.split(".", 1)
            members.setdefault(member, {})[name] = values
        ensemble = Ensemble(list(members.values()))
        blank = (np.zeros((CANDIDATES, config[size])) for size in ("features", "geometry_features"))
        np.asarray_chkfinite(ensemble.beliefs(*blank).classes)
    except (LookupError, TypeError, ValueError, SafetensorError) as error:
        raise damaged_weights(name_or_dir) from error
    return ensemble
