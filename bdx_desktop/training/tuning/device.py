"""Where and how a network is tuned."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.networks.threads import use_threads
from bdx_desktop.training.steps import take_step
from bdx_desktop.training.tuning.rounds import Round

_WARM_UP = 0.15


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def descend(
    network: nn.Module,
    parameters: Iterable[nn.Parameter],
    loss: Callable[[float, np.random.Generator], Tensor],
    learning_rate: float,
    steps: int,
    round_: Round,
) -> None:
    """`loss` is told the share of the steps that is done."""
    use_threads(round_.threads)
    rng = np.random.default_rng(round_.options.seed)
    _load_optimisers()
    optimiser = torch.optim.Adam(parameters, learning_rate, fused=True)
    with _seeded_dropout(network, round_.options.seed):
        for step in range(steps):
            done = (step + 0.5) / steps
            optimiser.param_groups[0]["lr"] = learning_rate * min(
                done / _WARM_UP, (1 - done) / (1 - _WARM_UP)
            )
            value = loss(done, rng)
            if not value.isfinite():
                raise SettingError(
                    "Training broke down. Look for a recording or run with absurd values, and remove it."
                )
            take_step(optimiser, value)
            round_.report(step, steps, value.item())


def _load_optimisers() -> None:
    """The first optimiser imports modules that tie their callers' frames, data and all, into a cycle.

    The window would freeze that along with the modules, so they are loaded where no caller holds anything.
    """
    with ThreadPoolExecutor(1) as bare_thread:
        bare_thread.submit(torch.optim.Adam, [torch.zeros(1)]).result()


@contextmanager
def _seeded_dropout(network: nn.Module, seed: int) -> Iterator[None]:
    """All threads draw on torch's own generator, so under it a seed would not fix the result."""
    generator = torch.Generator(best_device()).manual_seed(seed)

    def drop(layer: nn.Dropout, _inputs: object, output: Tensor) -> Tensor:
        return output * torch.empty_like(output).bernoulli_(1 - layer.p, generator=generator).div_(
            1 - layer.p
        )

    with ExitStack() as hooks:
        for layer in network.modules():
            if isinstance(layer, nn.Dropout):
                hooks.enter_context(layer.eval().register_forward_hook(drop))
        yield
