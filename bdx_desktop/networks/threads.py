"""How many threads torch gives to one operation."""

import torch


def use_one_thread() -> None:
    """For the calling thread. Whole batches are spread over the cores instead.

    On a busy PC, threads that wait for each other make such small networks several times slower.
    """
    if torch.get_num_threads() > 1:
        torch.set_num_threads(1)
