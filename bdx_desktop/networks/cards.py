"""Finds models and reads their cards, without loading torch."""

import json
from pathlib import Path

from bdx_desktop.domain.errors import ModelError
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.locations import MODELS_DIR

CARD_FILE = "card.json"
WEIGHTS_FILE = "weights.safetensors"


def bundled_names() -> list[str]:
    return sorted(card.parent.name for card in MODELS_DIR.glob(f"*/{CARD_FILE}"))


def model_dir(name_or_dir: str | Path) -> Path:
    if name_or_dir in bundled_names():
        return MODELS_DIR / name_or_dir
    if (Path(name_or_dir) / CARD_FILE).is_file():
        return Path(name_or_dir)
    raise ModelError(
        f"There is no model “{name_or_dir}”. Give a model's folder, or one of: {', '.join(bundled_names())}."
    )


def read_card(name_or_dir: str | Path) -> ModelCard:
    path = model_dir(name_or_dir) / CARD_FILE
    try:
        return ModelCard(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"{path} is not a BDX model card: {error}") from error
