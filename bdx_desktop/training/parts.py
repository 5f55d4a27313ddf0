"""Runs the parts of a study that a job asks for."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress

Part = Callable[[Job, Progress], Iterator[dict[str, Any]]]


def run_parts(parts: Mapping[str, Part], job: Job, progress: Progress) -> Iterator[dict[str, Any]]:
    if unknown := set(job.parts) - set(parts):
        raise SettingError(f"This study has no part “{min(unknown)}”. Its parts: {', '.join(parts)}.")
    chosen = job.parts or tuple(parts)
    for index, name in enumerate(chosen):
        for row in parts[name](job, progress.step(index, len(chosen))):
            yield {"part": name, **row, "seed": job.seed}
