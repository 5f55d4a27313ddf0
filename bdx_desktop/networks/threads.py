"""Gives each core a batch of its own, in place of splitting every operation between the cores."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import torch
from torch import Tensor

from bdx_desktop.domain.cores import on_every_core
from bdx_desktop.domain.progress import SILENT, Progress

Batch = TypeVar("Batch")


def use_threads(count: int = 1) -> None:
    """For the calling thread's operations.

    On a busy PC, threads that wait for each other make such small networks several times slower.
    """
    if torch.get_num_threads() != count:
        torch.set_num_threads(count)


def in_batches(
    load: Callable[[slice], Batch],
    network: Callable[[Batch], Tensor],
    count: int,
    size: int,
    progress: Progress = SILENT,
    message: str = "",
) -> Tensor:
    """The outputs for `count` items, taken `size` at a time, without gradients.

    Loading is mostly Python, which threads would only contend for. So this thread loads, and others compute.
    """

    def batches() -> Iterator[Batch]:
        for start in range(0, count, size):
            progress.report(start / count, message)
            yield load(slice(start, start + size))

    def run(batch: Batch) -> Tensor:
        use_threads()
        with torch.no_grad():
            return network(batch)

    use_threads()
    return torch.cat(list(on_every_core(run, batches())))
