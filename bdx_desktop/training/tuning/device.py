"""Where and how a network is tuned."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from bdx_desktop.training.tuning.rounds import Round

_WARM_UP = 0.15


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def descend(
    parameters: Iterable[nn.Parameter],
    loss: Callable[[float, np.random.Generator], Tensor],
    learning_rate: float,
    steps: int,
    round_: Round,
) -> None:
    """`loss` is told the share of the steps that is done."""
    torch.manual_seed(round_.options.seed)
    rng = np.random.default_rng(round_.options.seed)
    optimiser = torch.optim.Adam(parameters, learning_rate, fused=True)
    with sparing_a_core():
        for step in range(steps):
            done = (step + 0.5) / steps
            optimiser.param_groups[0]["lr"] = learning_rate * min(
                done / _WARM_UP, (1 - done) / (1 - _WARM_UP)
            )
            value = loss(done, rng)
            optimiser.zero_grad()
            value.backward()
            optimiser.step()
            round_.report(step, steps, value.item())


@contextmanager
def sparing_a_core() -> Iterator[None]:
    """The window needs one."""
    usual = torch.get_num_threads()
    torch.set_num_threads(min(8, max(1, (os.cpu_count() or 2) - 1)))
    try:
        yield
    finally:
        torch.set_num_threads(usual)


@contextmanager
def inputs_of(layer: nn.Module) -> Iterator[list[Tensor]]:
    """Collects what reaches a layer."""
    seen: list[Tensor] = []
    with layer.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
        yield seen
