"""Loads and saves the published diagnosis networks."""

from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from threading import Lock

from torch import nn

from bdx_desktop.domain.errors import ModelError
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.networks.cards import PUBLISHED_MODELS, damaged_card, read_card, save_model_files
from bdx_desktop.networks.classes import FOUR_CLASSES, TEN_CLASSES, FaultClass
from bdx_desktop.networks.dann_lstm import WINDOW, DannLstm
from bdx_desktop.networks.familiarity import KnownShapes
from bdx_desktop.networks.front_end import FrontEnd
from bdx_desktop.networks.mmdsc_cbam_bilstm import MmdscCbamBilstm
from bdx_desktop.networks.weights import load_weights, weights_of

_ARCHITECTURES = {
    "dann-lstm": (DannLstm, FOUR_CLASSES),
    "mmdsc-cbam-bilstm": (MmdscCbamBilstm, TEN_CLASSES),
}
_LOADING = Lock()


@dataclass(frozen=True, eq=False)
class Published:
    """`rig` names the machine that it was trained on."""

    card: ModelCard
    architecture: str
    network: nn.Module
    front: FrontEnd
    known: KnownShapes
    familiar_within_db: float
    rig: str

    @property
    def classes(self) -> tuple[FaultClass, ...]:
        return _ARCHITECTURES[self.architecture][1]

    def described(self) -> ModelCard:
        config = {
            "architecture": self.architecture,
            "front_end": asdict(self.front),
            "known_recordings": len(self.known.labels),
            "familiar_within_db": self.familiar_within_db,
            "rig": self.rig,
        }
        return replace(self.card, config={**self.card.config, **config})

    def weights(self) -> bytes:
        return weights_of(_stored(self))

    def save(self, folder: Path) -> ModelCard:
        save_model_files(self.weights(), self.described(), folder)
        return self.described()


def load_published(name_or_dir: str | Path) -> Published:
    with _LOADING:
        return _load(name_or_dir, read_card(name_or_dir).weights_sha256)


@lru_cache(maxsize=4)
def _load(name_or_dir: str | Path, _weights_sha256: str) -> Published:
    """The hash keeps a model that was tuned again under the same name from being served stale."""
    card = read_card(name_or_dir)
    if card.config.get("architecture") not in PUBLISHED_MODELS:
        raise ModelError(f"{name_or_dir} is neither a {' nor a '.join(PUBLISHED_MODELS)} model.")
    try:
        model = Published(
            card,
            card.config["architecture"],
            _ARCHITECTURES[card.config["architecture"]][0](),
            FrontEnd(**card.config["front_end"]),
            KnownShapes(card.config["known_recordings"]),
            float(card.config["familiar_within_db"]),
            card.config["rig"],
        )
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise damaged_card(card) from error
    if model.front.window != WINDOW or (model.front.lowest_hz is None) != isinstance(model.network, DannLstm):
        raise damaged_card(card)
    load_weights(_stored(model), name_or_dir)
    return model


def _stored(model: Published) -> nn.Module:
    return nn.ModuleDict({"network": model.network, "known": model.known})
