"""Finds, lists and stores models, without loading torch."""

import json
from dataclasses import asdict
from pathlib import Path

from bdx_desktop.domain.errors import ModelError
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.saving import replacing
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


def save_model_files(weights: bytes, card: ModelCard, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / CARD_FILE) as card_path, replacing(folder / WEIGHTS_FILE) as weights_path:
        weights_path.write_bytes(weights)
        card_path.write_text(json.dumps(asdict(card), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
