"""What a model is, what it learned from, and how well it does."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

# Users keep their models, so every release must open every earlier format.
MODEL_FORMAT = 1


@dataclass(frozen=True)
class ModelCard:
    """`tasks` holds "diagnose", "forecast" or both; `config` is what the network needs besides weights.

    `tuned_from` names the model that a fine-tuned one started from. Saving fills in `weights_sha256`.
    """

    name: str
    version: str
    tasks: list[str]
    summary: str
    data: str
    preprocessing: str
    rebuild: str
    readings: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    scores: Mapping[str, Any] = field(default_factory=dict)
    config: Mapping[str, Any] = field(default_factory=dict)
    tuned_from: str = ""
    weights_sha256: str = field(default="", compare=False)
    format: int = MODEL_FORMAT
