"""The route report: a summary, a page for each machine that needs action, and then every other point."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from reportlab.platypus import Flowable, PageBreak, Spacer

from bdx_desktop.charts import plant_wording as words
from bdx_desktop.charts import wording
from bdx_desktop.charts.chart import Chart
from bdx_desktop.charts.palette import LIGHT
from bdx_desktop.charts.plant_charts import VELOCITY, Trend, overlay
from bdx_desktop.domain.cores import with_progress
from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import ExportError, ReadError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.standing import Standing
from bdx_desktop.plant.file import Plant
from bdx_desktop.report.blocks import callout, facts, section, signature, table
from bdx_desktop.report.details import NO_DETAILS, ReportDetails
from bdx_desktop.report.document import Bookmark, fits_one_page, save_document
from bdx_desktop.report.figure import Figure
from bdx_desktop.report.text import paragraph
from bdx_desktop.workflows.plant.history import Reading
from bdx_desktop.workflows.plant.runs import History, point_history

_SHOWN_NOTES = 3
_COLOURS = {"good": "Green", "warning": "Amber", "danger": "Red"}


def write_route_report(
    plant: Plant,
    standings: Sequence[Standing],
    path: str | Path,
    details: ReportDetails = NO_DETAILS,
    progress: Progress = SILENT,
) -> None:
    """`standings` are worst first. If it fails, an existing file stays as it was."""
    path, today = Path(path), datetime.now()
    plant.protect(path)
    if not standings:
        raise ExportError("There is nothing to report: no point is listed.")
    machines: dict[int, list[Standing]] = {}
    for standing in standings:
        machines.setdefault(standing.point.machine.id, []).append(standing)
    acting = [each for each in machines.values() if each[0].needs_action]
    story = _summary(plant, standings, details, today)
    for page in with_progress(
        lambda points, step: _machine_page(plant, points, today, step),
        acting,
        progress.part(0, 0.6),
        lambda points: f"Drawing {points[0].point.machine.name}",
    ):
        story += [PageBreak(), *page]
    if quiet := [each for each in standings if not each.needs_action]:
        story += [PageBreak(), Bookmark("Other points"), *_inconclusive(quiet)]
        story += section("Other points", _points_table(quiet, today, with_machine=True))
    save_document(story, path, "Route report", details, progress.part(0.6, 1))


def _finding(standing: Standing) -> Flowable:
    return paragraph(
        words.standing_words(standing, with_worse=True), "strong", LIGHT.inks[standing.concern.tone]
    )


def _summary(
    plant: Plant, standings: Sequence[Standing], details: ReportDetails, today: datetime
) -> list[Flowable]:
    machines = len({each.point.machine.id for each in standings})
    story: list[Flowable] = [
        Bookmark("Summary"),
        facts([("Plant", plant.name), ("Reported", words.day(today))], (4, 1)),
        facts(
            [
                ("Machines", f"{machines:,}"),
                *((name, f"{n:,}") for name, n in words.tallies(standings, today)),
            ]
        ),
    ]
    if plant.get("simulated"):
        story.append(paragraph(f"{wording.SIMULATED}.", "strong", LIGHT.inks["warning"]))
    rows: list[list[str | Flowable]] = [
        [
            f"{each.point.machine.name}\n{each.point.name}",
            _finding(each),
            each.judgement.advice.action,
            words.life_words(each, today),
            words.day(each.act_by),
        ]
        for each in standings
        if each.needs_action and each.judgement
    ]
    header = ("Machine and point", "Finding", "What to do", "Life left", "Act by")
    body = section(
        "Needs action, worst first",
        table(rows, (5, 5.5, 8.6, 2.6, 2.9), header) if rows else paragraph("Nothing."),
    )
    if late := [each for each in standings if each.overdue_days(today)]:
        rows = [[each.point.path, words.day(each.measured_at), words.due_words(each, today)] for each in late]
        body += section("Overdue for a reading", table(rows, (6, 2, 2), ("Point", "Last measured", "Due")))
    if details.notes.strip():
        body += section("Analyst's notes", paragraph(details.notes))
    signed = [signature(details.analyst)]
    return story + (body + signed if fits_one_page(story + body + signed, details) else signed + body)


def _inconclusive(standings: Sequence[Standing]) -> list[Flowable]:
    rows: list[list[str | Flowable]] = [
        [each.point.path, each.judgement.reason, each.judgement.advice.action]
        for each in standings
        if each.judgement and each.verdict is Verdict.INCONCLUSIVE
    ]
    return (
        section("Could not be judged", table(rows, (3, 5, 4), ("Point", "Why", "What to do"))) if rows else []
    )


def _points_table(standings: Sequence[Standing], today: datetime, with_machine: bool = False) -> Flowable:
    rows: list[list[str | Flowable]] = [
        [
            each.point.path if with_machine else each.point.name,
            _finding(each),
            each.zone or words.NOTHING,
            words.velocity_words(each.velocity_mm_s),
            words.change_words(each.change),
            words.day(each.measured_at),
            words.due_words(each, today),
        ]
        for each in standings
    ]
    header = ("Point", "Finding", "Zone", "Velocity", "RMS over baseline", "Measured", "Next reading")
    return table(
        rows, (7.5 if with_machine else 4.2, 5.5 if with_machine else 7.8, 1.6, 2.8, 2.5, 3, 4), header
    )


def _machine_page(
    plant: Plant, points: Sequence[Standing], today: datetime, progress: Progress
) -> list[Flowable]:
    worst = points[0]
    machine, judgement, tone = worst.point.machine, worst.judgement, worst.concern.tone
    assert judgement is not None
    history = point_history(plant, worst.point.id, progress)
    reading = next((each for each in history.readings if each.measurement.id == worst.measurement_id), None)
    bearing = worst.point.settings.bearing
    return [
        Bookmark(machine.name),
        facts(
            [
                ("Machine", machine.name),
                ("Point", worst.point.name),
                ("Area", machine.area),
                ("Bearing", bearing.name if bearing else ""),
            ],
            (3, 3, 2, 2),
        ),
        callout(
            tone,
            paragraph(words.standing_words(worst), "title", LIGHT.inks[tone]),
            paragraph(judgement.reason),
            paragraph(judgement.advice.action, "lead"),
            facts(
                [
                    ("Act by", words.day(worst.act_by)),
                    ("Next reading", words.due_words(worst, today)),
                    ("Confidence", words.basis_words(worst)),
                    ("Life left (80% interval)", words.life_words(worst, today, with_interval=True)),
                ],
                (2, 2.4, 1.7, 4.4),
            ),
        ),
        *(_evidence(history, reading) if reading else []),
        Spacer(0, 4),
        _points_table(points, today),
        *(_record(history, reading, worst) if reading else []),
    ]


def _evidence(history: History, reading: Reading) -> list[Flowable]:
    trend, is_fault = Trend(history, reading), reading.judgement.verdict.is_fault
    has_grown = (reading.change or 1.0) >= history.point.alert_ratio
    by_velocity = not (is_fault or has_grown) and reading.measurement.result.velocity_mm_s is not None
    first = trend.readings[0]
    try:
        spectra = overlay(
            history, reading, first if first is not reading and first.group == reading.group else None
        )
    except ReadError as error:
        return [Figure(trend.chart(), 140), paragraph(str(error), "strong", LIGHT.inks["danger"])]
    spectrum = spectra.velocity if by_velocity else spectra.envelope
    spectrum = spectra.acceleration if spectrum.is_empty else spectrum
    charts = trend.chart(VELOCITY if by_velocity else "rms"), spectrum
    return [part for chart in charts for part in (Figure(chart, 165), _key(chart))]


def _key(chart: Chart) -> Flowable:
    names = [f"{_COLOURS[each.ink]}: {each.name[:1].lower()}{each.name[1:]}" for each in chart.series[1:]]
    return paragraph(". ".join(names), "caption")


def _record(history: History, reading: Reading, standing: Standing) -> list[Flowable]:
    measurement = reading.measurement
    models = ", ".join(f"{name} {version}" for name, version in measurement.result.models.items())
    events = [
        (each.measurement.taken_at, each.measurement.note)
        for each in history.readings
        if each.measurement.note
    ]
    events += [
        (s.replacement.replaced_at, words.replacement_words(s.replacement))
        for s in history.services
        if s.replacement
    ]
    lines = [
        history.point.machine.note,
        *(f"{words.day(moment)}: {text}" for moment, text in sorted(events)[-_SHOWN_NOTES:]),
        f"Automatic finding: {words.finding_words(reading.automatic)}. {reading.automatic.reason}"
        if reading.ruling
        else "",
        standing.life_note,
        f"Judged on {measurement.file_name}, taken {words.moment_words(measurement.taken_at)}.",
        f"Versions: {models}.",
    ]
    return [Spacer(0, 6), *(paragraph(line, "caption") for line in lines if line)]
