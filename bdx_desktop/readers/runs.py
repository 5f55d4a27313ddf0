"""Opens a run of any supported kind."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.run import NO_RUN_SETTINGS, Run, RunSettings
from bdx_desktop.readers.failures import reading
from bdx_desktop.readers.run_folder import read_folder
from bdx_desktop.readers.run_matrix import has_many_rows, is_matrix_format, read_matrix
from bdx_desktop.readers.run_table import is_trend_table, read_trend_table

_PARTIAL_EVERY_S = 0.4
_MOST_TIME_ON_PARTIALS = 0.1


def read_run(
    path: str | Path,
    settings: RunSettings = NO_RUN_SETTINGS,
    progress: Progress = SILENT,
    on_partial: Callable[[Run], None] | None = None,
) -> Run:
    """While a long run is read, `on_partial` receives what there is of it, a few times a second."""
    path = Path(path)
    if os.path.isdir(path):
        stages = read_folder(path, settings, progress)
    elif is_matrix_format(head := _head(path)):
        stages = read_matrix(path, head, settings, progress)
    else:
        return read_trend_table(path, settings)
    due = time.monotonic() + _PARTIAL_EVERY_S
    for so_far in stages:
        if on_partial and (began := time.monotonic()) > due:
            on_partial(so_far())
            # Each showing takes longer than the last, and must not crowd out the reading.
            due = began + max(_PARTIAL_EVERY_S, (time.monotonic() - began) / _MOST_TIME_ON_PARTIALS)
    return so_far()


def holds_run(path: Path) -> bool:
    """A quick look, to tell a history from one recording. What cannot be read counts as a recording."""
    if os.path.isdir(path):
        return True
    try:
        head = _head(path)
        with reading(path):
            return has_many_rows(path, head) if is_matrix_format(head) else is_trend_table(path, head)
    except ReadError:
        return False


def _head(path: Path) -> bytes:
    with reading(path), path.open("rb") as file:
        return file.read(4104)
