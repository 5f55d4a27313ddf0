"""Spreads a batch over every core."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from threading import current_thread
from typing import TypeVar

from bdx_desktop.domain.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_MOST_BYTES_AHEAD = 200_000_000
_THREAD_NAME = "bdx-core"


def keep_cores_for_batches() -> None:
    """Before NumPy loads: its linear algebra would otherwise leave idle threads spinning on every core."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def on_every_core(
    work: Callable[[Item], Result], items: Iterable[Item], bytes_of: Callable[[Item], int] = lambda _: 0
) -> Generator[Result]:
    """Like `map`, in order. It keeps only a few items ahead of its reader, and takes huge ones one by one.

    Threads suffice, because NumPy, SciPy and torch let go of the interpreter while they compute.
    """
    is_lone = isinstance(items, Sized) and len(items) == 1
    if is_lone or CORES == 1 or current_thread().name.startswith(_THREAD_NAME):
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(CORES, _THREAD_NAME)
    ahead: deque[tuple[Future[Result], int]] = deque()
    try:
        for item in items:
            size = bytes_of(item)
            while ahead and (
                len(ahead) >= 4 * CORES or size + sum(held for _, held in ahead) > _MOST_BYTES_AHEAD
            ):
                yield ahead.popleft()[0].result()
            ahead.append((pool.submit(work, item), size))
        while ahead:
            yield ahead.popleft()[0].result()
    finally:
        pool.shutdown(cancel_futures=True)


def with_progress(
    work: Callable[[Item, Progress], Result],
    items: Sequence[Item],
    progress: Progress,
    words_for: Callable[[Item], str],
    bytes_of: Callable[[Item], int] = lambda _: 0,
) -> Generator[Result]:
    """`on_every_core`, reporting each item in turn. The work can be cancelled; a lone item's also reports."""
    inner = progress if len(items) == 1 else replace(progress, listener=None)
    with closing(on_every_core(lambda item: work(item, inner), items, bytes_of)) as results:
        for index, item in enumerate(items):
            progress.report(index / len(items), words_for(item))
            yield next(results)


def size_of(path: str | Path) -> int:
    """A file's bytes. If it cannot be read, that is for its reader to explain."""
    try:
        return Path(path).stat().st_size
    except (OSError, ValueError):
        return 0
