"""The remaining-life report: what the planner needs, then the history, then how it was worked out."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path

import numpy as np
from reportlab.platypus import Flowable, PageBreak, Spacer

from bdx_desktop.charts import wording
from bdx_desktop.charts.life_charts import LifeCharts
from bdx_desktop.charts.palette import LIGHT
from bdx_desktop.charts.signal_charts import signal_charts
from bdx_desktop.domain.errors import ExportError, ReadError
from bdx_desktop.domain.forecast import Forecast
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.units import unit_label
from bdx_desktop.report.blocks import callout, facts, section, signature, table
from bdx_desktop.report.details import NO_DETAILS, ReportDetails
from bdx_desktop.report.diagnosis_pages import finding
from bdx_desktop.report.document import Bookmark, save_document
from bdx_desktop.report.figure import Figure
from bdx_desktop.report.text import paragraph
from bdx_desktop.workflows.diagnose import first_verdict
from bdx_desktop.workflows.forecast import snapshot_recording
from bdx_desktop.workflows.outlook import outlook_of

_FACTS_PER_ROW = 3
_READING_THE_CURVE = (
    "A close-up of the time around the damage. Each point is the forecast as it stood at that reading, from "
    "that reading and earlier ones alone. The shaded band is the 80% interval; the replace-by time is its "
    "lower end. Times are calendar time at the machine's usual duty."
)


def write_life_report(
    forecasts: Sequence[Forecast],
    path: str | Path,
    details: ReportDetails = NO_DETAILS,
    progress: Progress = SILENT,
) -> None:
    """One PDF for all the runs. If it fails, an existing file stays as it was."""
    path = Path(path)
    if not forecasts:
        raise ExportError("There is nothing to report: no run could be forecast.")
    story: list[Flowable] = []
    for index, forecast in enumerate(forecasts):
        story += [PageBreak()] if story else []
        story += life_pages(forecast, details, progress.part(0, 0.6).step(index, len(forecasts)))
    save_document(story, path, "Bearing life report", details, progress.part(0.6, 1))


def life_pages(forecast: Forecast, details: ReportDetails, progress: Progress) -> list[Flowable]:
    run, charts = forecast.run, LifeCharts(forecast)
    outlook = outlook_of(forecast, datetime.now())
    rows = [outlook.facts[i : i + _FACTS_PER_ROW] for i in range(0, len(outlook.facts), _FACTS_PER_ROW)]
    remaining = charts.remaining(len(run))
    story: list[Flowable] = [
        Bookmark(run.name),
        facts([("Machine", details.machine), ("Measurement point", details.point)], (3, 2)),
        facts([("History", f"{run.name}, {run.channel}"), ("Reported", date.today().isoformat())], (3, 2)),
        *([paragraph(f"{wording.SIMULATED}.", "strong", LIGHT.inks["warning"])] if run.simulated else []),
        callout(
            outlook.tone,
            paragraph("Outlook", "caption"),
            paragraph(outlook.heading, "title", LIGHT.inks[outlook.tone]),
            paragraph(outlook.action, "lead"),
            Spacer(0, 2),
            *(facts([*row, *[("", " ")] * (_FACTS_PER_ROW - len(row))]) for row in rows),
        ),
        *map(paragraph, outlook.notes),
        Figure(charts.health(len(run)), 150),
        *([] if remaining.is_empty else [Figure(remaining, 150), paragraph(_READING_THE_CURVE, "caption")]),
        *(section("Analyst's notes", paragraph(details.notes)) if details.notes.strip() else []),
        signature(details.analyst),
    ]
    if run.snapshots and forecast.running.any():
        story += [PageBreak(), Figure(charts.waterfall(len(run)), 180), *_last_snapshot(forecast, progress)]
    return story + section("How this was worked out", table(_method(forecast), (2, 8)), room=150)


def _last_snapshot(forecast: Forecast, progress: Progress) -> list[Flowable]:
    index = int(np.flatnonzero(forecast.running)[-1])
    heading = f"Last running snapshot: {forecast.run.snapshots[index].name}"
    try:
        recording = snapshot_recording(forecast.run, index)
    except ReadError as error:
        return section(heading, paragraph(f"It could not be diagnosed. {error}"))
    inspection = first_verdict(recording, progress.part(0, 0.6))
    diagnosis = inspection.diagnoses[forecast.run.snapshots[index].channel]
    envelope = signal_charts(diagnosis, progress.part(0.6, 1)).envelope
    return section(
        heading,
        table([finding(diagnosis)], (4, 2, 2), ("Finding", "Severity", "Confidence")),
        Spacer(0, 4),
        paragraph(diagnosis.reason),
        *([] if envelope.is_empty else [Figure(envelope, 165)]),
    )


def _method(forecast: Forecast) -> list[list[str]]:
    run, onset = forecast.run, forecast.onset
    if onset is None:
        found = "None confirmed"
    elif onset.by_user:
        found = f"Reading {onset.index}, set by hand"
    else:
        found = f"Reading {onset.index}, confirmed at reading {onset.confirmed_index} (the first is 0)"
    rate = f", {run.sample_rate_hz:g} Hz" if run.sample_rate_hz else ""
    return [
        ["Source", run.path.name if run.path else run.name],
        ["Readings", f"{len(run):,} {'snapshots' if run.snapshots else 'rows'}, timed by {run.timed_by}"],
        ["Channel", f"{run.channel}, {unit_label(run.unit)}{rate}"],
        ["Onset", found],
        ["Model", f"{forecast.model}, version {forecast.model_version}"],
    ]
