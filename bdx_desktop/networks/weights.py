"""Stores a network as safetensors beside its card, so that loading one runs no code."""

from pathlib import Path
from typing import TypeVar

from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import nn

from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.networks.cards import damaged_weights, read_weights, save_model_files

Network = TypeVar("Network", bound=nn.Module)


def load_weights(network: Network, name_or_dir: str | Path) -> Network:
    try:
        network.load_state_dict(load(read_weights(name_or_dir)))
    except (KeyError, RuntimeError, SafetensorError) as error:
        raise damaged_weights(name_or_dir) from error
    return network.eval().requires_grad_(False)


def weights_of(network: nn.Module) -> bytes:
    return save({name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()})


def save_model(network: nn.Module, card: ModelCard, folder: Path) -> None:
    save_model_files(weights_of(network), card, folder)
