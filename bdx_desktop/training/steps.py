"""What every network's training step shares."""

import torch
from torch import Tensor


def reduced_precision() -> torch.autocast:
    """bfloat16, on the processors that compute it natively. The others would be slower for it."""
    return torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))


def take_step(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
