"""Finds, lists and stores models, without loading torch."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from functools import cache
from glob import glob
from pathlib import Path
from typing import get_origin

from bdx_desktop.domain.errors import ModelError
from bdx_desktop.domain.model_card import MODEL_FORMAT, ModelCard
from bdx_desktop.domain.saving import replacing
from bdx_desktop.locations import MODELS_DIR, user_dir

CARD_FILE = "card.json"
WEIGHTS_FILE = "weights.safetensors"
PUBLISHED_MODELS = ("dann-lstm", "mmdsc-cbam-bilstm")
MAX_BYTES = {CARD_FILE: 2**22, WEIGHTS_FILE: 2**28}
_REMEDIES = ("Reinstall BDX.", "Copy, import or tune the model again.")


def local_models_dir() -> Path:
    return user_dir() / "models"


@cache
def bundled_names() -> list[str]:
    """One that has lost its card still counts, so that the error can name what is missing."""
    return sorted(folder.name for folder in MODELS_DIR.glob("[!.]*/"))


def local_names() -> list[str]:
    """A hidden folder is a model that is still being written. One that cannot be entered is passed over."""
    return sorted(Path(card).parent.name for card in glob(f"*/{CARD_FILE}", root_dir=local_models_dir()))  # noqa: PTH207


def model_dir(name_or_dir: str | Path) -> Path:
    if name_or_dir in bundled_names():
        return MODELS_DIR / name_or_dir
    if os.path.isfile(Path(name_or_dir) / CARD_FILE):
        return Path(name_or_dir)
    if name_or_dir in local_names():
        return local_models_dir() / name_or_dir
    names = ", ".join(bundled_names() + local_names())
    raise ModelError(f"There is no model “{name_or_dir}”. Give a model's folder, or one of: {names}.")


def read_card(name_or_dir: str | Path) -> ModelCard:
    path = model_dir(name_or_dir) / CARD_FILE
    return parse_card(_read(path), str(path))


def parse_card(content: bytes, source: str) -> ModelCard:
    try:
        stored = json.loads(content)
        if not isinstance(stored, Mapping):
            raise TypeError("it has no fields")
        if stored.get("format", 1) > MODEL_FORMAT:
            raise ModelError(f"{source} was saved by a newer release of BDX. Update BDX to use this model.")
        card = ModelCard(**stored)
        for field in fields(card):
            value, kind = getattr(card, field.name), get_origin(field.type) or field.type
            if not isinstance(value, kind) or (kind is list and not all(isinstance(v, str) for v in value)):  # type: ignore[arg-type]
                raise TypeError(f"its “{field.name}” makes no sense")
    except (ValueError, TypeError, RecursionError) as error:
        raise ModelError(f"{source} is not a BDX model card ({error}). {_remedy(Path(source))}") from error
    return card


def damaged_card(card: ModelCard) -> ModelError:
    return ModelError(f"The card of {card.name} is damaged. {_REMEDIES[bool(card.tuned_from)]}")


def read_weights(name_or_dir: str | Path) -> bytes:
    weights = _read(model_dir(name_or_dir) / WEIGHTS_FILE)
    if read_card(name_or_dir).weights_sha256 not in ("", hashlib.sha256(weights).hexdigest()):
        raise damaged_weights(name_or_dir)
    return weights


def damaged_weights(name_or_dir: str | Path) -> ModelError:
    path = model_dir(name_or_dir) / WEIGHTS_FILE
    return ModelError(f"{path} is damaged or belongs to another model. {_remedy(path)}")


def save_model_files(weights: bytes, card: ModelCard, folder: Path) -> None:
    stored = asdict(replace(card, weights_sha256=hashlib.sha256(weights).hexdigest()))
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / CARD_FILE) as card_path, replacing(folder / WEIGHTS_FILE) as weights_path:
        weights_path.write_bytes(weights)
        card_path.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")


def _remedy(path: Path) -> str:
    return _REMEDIES[not path.is_relative_to(MODELS_DIR)]


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES[path.name]:
            raise ModelError(f"{path} is over {MAX_BYTES[path.name] >> 20} MiB, so it is no BDX model.")
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}. {_remedy(path)}") from error
