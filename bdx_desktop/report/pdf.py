"""The condition report."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from reportlab.platypus import Flowable, PageBreak

from bdx_desktop.domain.diagnosis import Inspection
from bdx_desktop.domain.errors import ExportError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.report.blocks import section, table
from bdx_desktop.report.details import NO_DETAILS, ReportDetails
from bdx_desktop.report.diagnosis_pages import diagnosis_pages, finding
from bdx_desktop.report.document import save_document


def write_report(
    inspections: Sequence[Inspection],
    path: str | Path,
    details: ReportDetails = NO_DETAILS,
    progress: Progress = SILENT,
) -> None:
    """One PDF for all the inspections, worst first. If it fails, an existing file stays as it was."""
    path = Path(path)
    if not inspections:
        raise ExportError("There is nothing to report: no recording was diagnosed.")
    if details.override and len(inspections) > 1:
        raise ExportError("An override belongs to one recording. Export that recording on its own.")
    ranked = sorted(inspections, key=lambda inspection: inspection.headline.urgency, reverse=True)
    story = _overview(ranked) if len(ranked) > 1 else []
    for index, inspection in enumerate(ranked):
        story += [PageBreak()] if story else []
        story += diagnosis_pages(inspection, details, progress.part(0, 0.5).step(index, len(ranked)))
    save_document(story, path, "Bearing condition report", details, progress.part(0.5, 1))


def _overview(inspections: Sequence[Inspection]) -> list[Flowable]:
    rows = [
        [each.recording.name, each.headline.signal.label, *finding(each.headline)] for each in inspections
    ]
    header = ("Recording", "Worst channel", "Finding", "Severity", "Confidence")
    return section(f"{len(rows)} recordings, worst first", table(rows, (4, 4, 4, 2, 2), header))
