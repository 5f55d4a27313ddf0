"""Stores a network as safetensors beside its card, so that loading one runs no code."""

from pathlib import Path
from typing import TypeVar

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from bdx_desktop.domain.errors import ModelError
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.networks.cards import WEIGHTS_FILE, model_dir, save_model_files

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
    tensors = {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}
    save_model_files(save(tensors), card, folder)
