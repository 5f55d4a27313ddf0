"""The `envelope` model: candidate line families weigh each other up and name the damaged element."""

from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor, nn

from bdx_desktop.domain.diagnosis import ELEMENTS
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.candidates import CANDIDATES, Candidates
from bdx_desktop.networks.cards import read_card
from bdx_desktop.networks.weights import load_weights

NAME = "envelope"
# The record's classes: a sound bearing, each of ELEMENTS, and a fault that fits some other bearing.
SOUND, FOREIGN = 0, len(ELEMENTS) + 1
CLASSES = FOREIGN + 1
# Sound bearings leave traces up to this modulation depth and envelope kurtosis.
VISIBLE_DEPTH, VISIBLE_IMPULSIVENESS = 0.07, 6.0


class Block(nn.Module):
    def __init__(self, width: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.refine = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, families: Tensor) -> Tensor:
        query, key, value = self.project(families).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        heard = nn.functional.scaled_dot_product_attention(query, key, value)
        families = families + self.merge(heard.transpose(1, 2).flatten(2))
        return families + self.refine(families)


class EnvelopeNetwork(nn.Module):
    """One set of weights describes every family, so what is learned about one element serves all."""

    def __init__(self, features: int, geometry_features: int, width: int) -> None:
        super().__init__()
        self.describe = nn.Linear(features, 2 * width)
        self.place = nn.Linear(geometry_features, 2 * width)
        self.role = nn.Parameter(torch.zeros(CANDIDATES, 2 * width))
        self.condense = nn.Sequential(nn.ReLU(), nn.Linear(2 * width, width))
        self.blocks = nn.Sequential(Block(width), Block(width), nn.LayerNorm(width))
        self.family_head = nn.Linear(width, len(ELEMENTS))
        self.record_head = nn.Sequential(
            nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, CLASSES + len(ELEMENTS))
        )

    def forward(self, features: Tensor, geometry: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of the record's class, of each element being damaged, and of each family being its line."""
        described = self.describe(features - 0.5) + self.role[: features.shape[1]]
        if geometry is not None:
            described = described + self.place(geometry)
        families = self.blocks(self.condense(described))
        record = self.record_head(torch.cat([families.amax(dim=1), families.mean(dim=1)], dim=1))
        return record[:, :CLASSES], record[:, CLASSES:], self.family_head(families)


class EnvelopeEnsemble(nn.ModuleList):
    """Members agree on what simulation taught them and differ on the rest, which tempers confidence."""

    def __init__(self, members: int, **sizes: int) -> None:
        super().__init__(EnvelopeNetwork(**sizes) for _ in range(members))

    def forward(self, features: Tensor, geometry: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        outputs = zip(*(member(features, geometry) for member in self), strict=True)
        classes, damaged, families = (torch.stack(logits) for logits in outputs)
        return (
            classes.softmax(dim=-1).mean(dim=0),
            damaged.sigmoid().mean(dim=0),
            families.sigmoid().mean(dim=0),
        )


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Probabilities: `classes[class]`, `damaged[element]` and `families[candidate, element]`."""

    classes: Array
    damaged: Array
    families: Array


@dataclass(frozen=True)
class EnvelopeModel:
    card: ModelCard
    network: EnvelopeEnsemble

    def beliefs(self, candidates: Candidates) -> Beliefs:
        geometry = None if candidates.geometry is None else torch.from_numpy(candidates.geometry)[None]
        if torch.get_num_threads() > 1:
            # On a busy PC, threads that wait for each other make so small a network several times slower.
            torch.set_num_threads(1)
        with torch.inference_mode():
            outputs = self.network(torch.from_numpy(candidates.features)[None], geometry)
        return Beliefs(*(output[0].numpy() for output in outputs))


@cache
def load_envelope_model(name_or_dir: str = NAME) -> EnvelopeModel:
    card = read_card(name_or_dir)
    return EnvelopeModel(card, load_weights(EnvelopeEnsemble(**card.config), name_or_dir))
