"""Gives each core a batch of its own, in place of splitting every operation between the cores."""

from collections.abc import Callable

import torch
from torch import Tensor

from bdx_desktop.domain.cores import with_progress
from bdx_desktop.domain.progress import SILENT, Progress


def use_threads(count: int = 1) -> None:
    """For the calling thread's operations.

    On a busy PC, threads that wait for each other make such small networks several times slower.
    """
    if torch.get_num_threads() != count:
        torch.set_num_threads(count)


def in_batches(
    work: Callable[[slice], Tensor], count: int, size: int, progress: Progress = SILENT, message: str = ""
) -> Tensor:
    """The results for `count` items, taken `size` at a time on every core, without gradients."""

    def run(start: int, _: Progress) -> Tensor:
        use_threads()
        with torch.no_grad():
            return work(slice(start, start + size))

    return torch.cat(list(with_progress(run, range(0, count, size), progress, lambda _: message)))
