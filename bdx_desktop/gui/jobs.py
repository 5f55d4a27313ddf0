"""What the workers run. Each job imports its own workflow, which the pages need not wait for."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bdx_desktop.domain.diagnosis import Inspection
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.run import HoldsRun
from bdx_desktop.domain.signal import NO_SETTINGS, Recording, Settings, Signal
from bdx_desktop.report.details import ReportDetails

if TYPE_CHECKING:
    from bdx_desktop.workflows.importing import Answers

Typed = dict[int, Settings]


def with_typed(recording: Recording, typed: Typed) -> tuple[Signal, ...]:
    return tuple(
        signal.with_settings(typed.get(i, NO_SETTINGS)) for i, signal in enumerate(recording.signals)
    )


def simulate_demo(progress: Progress) -> list[Recording]:
    from bdx_desktop.workflows.demo import demo_recordings

    return demo_recordings()


def analyse(
    path: Path | None, answers: Answers | None, known: Recording | None, typed: Typed, progress: Progress
) -> tuple[Recording, Typed, Inspection]:
    """Reads `path` if there is one. Settings typed for a file's earlier content do not carry over."""
    from bdx_desktop.readers.runs import holds_run
    from bdx_desktop.workflows.diagnose import first_verdict
    from bdx_desktop.workflows.importing import open_with_answers

    if path and known is None and answers is None and holds_run(path):
        raise HoldsRun(f"{path.name} holds a bearing's history.")
    original = open_with_answers(path, answers, progress.part(0, 0.5)) if path else known
    assert original is not None
    if known and _content(original) != _content(known):
        typed = {}
    recording = replace(original, signals=with_typed(original, typed))
    return original, typed, first_verdict(recording, progress.part(0.5, 1))


def _content(recording: Recording) -> tuple[str, list[str]]:
    return recording.sha256, [signal.name for signal in recording.signals]


def ask_other_models_from(start_s: float, inspection: Inspection, progress: Progress) -> Inspection:
    """Waits until `time.monotonic()` reaches `start_s`."""
    progress.cancelled.wait(start_s - time.monotonic())
    progress.report(0)
    return ask_other_models(inspection, progress)


def ask_other_models(inspection: Inspection, progress: Progress) -> Inspection:
    from bdx_desktop.workflows.diagnose import add_opinions
    from bdx_desktop.workflows.tuning.library import chosen_for_files

    own = chosen_for_files("diagnose")
    return add_opinions(inspection, progress, (own,)) if own else add_opinions(inspection, progress)


def write_pdf(
    results: list[tuple[Inspection, bool]], path: Path, details: ReportDetails, progress: Progress
) -> None:
    """Each result says whether it has all the opinions yet; the report always does."""
    from bdx_desktop.report.pdf import write_report

    asking = progress.part(0, 0.3)
    inspections = [
        inspection if complete else ask_other_models(inspection, asking.step(index, len(results)))
        for index, (inspection, complete) in enumerate(results)
    ]
    write_report(inspections, path, details, progress.part(0.3, 1))
