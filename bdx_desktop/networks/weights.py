"""Stores a network as safetensors beside its card, so that loading one runs no code."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from bdx_desktop.domain.errors import ModelError
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.saving import replacing
from bdx_desktop.networks.cards import CARD_FILE, WEIGHTS_FILE, model_dir

Network = TypeVar("Network", bound=nn.Module)


def load_weights(network: Network, name_or_dir: str | Path) -> Network:
    path = model_dir(name_or_dir) / WEIGHTS_FILE
    try:
        network.load_state_dict(load_file(path))
    except (OSError, RuntimeError, SafetensorError) as error:
        raise ModelError(
            f"{path} is damaged or belongs to another network. Reinstall or retrain it."
        ) from error
    return network.eval().requires_grad_(False)


def save_model(network: nn.Module, card: ModelCard, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}
    with replacing(folder / CARD_FILE) as card_path, replacing(folder / WEIGHTS_FILE) as weights_path:
        weights_path.write_bytes(save(tensors))
        card_path.write_text(json.dumps(asdict(card), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
