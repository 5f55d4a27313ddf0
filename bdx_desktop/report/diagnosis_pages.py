"""One recording's pages: what the planner needs, then the evidence, then how it was measured."""

from __future__ import annotations

from datetime import date, timedelta

from reportlab.platypus import Flowable, PageBreak, Spacer

from bdx_desktop.charts import wording
from bdx_desktop.charts.palette import LIGHT
from bdx_desktop.charts.signal_charts import close_up, signal_charts
from bdx_desktop.charts.spectrogram import Method, spectrogram_chart
from bdx_desktop.domain.diagnosis import Diagnosis, Inspection, Verdict
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Signal
from bdx_desktop.domain.units import unit_label
from bdx_desktop.report.blocks import callout, facts, section, signature, table
from bdx_desktop.report.details import ReportDetails
from bdx_desktop.report.document import Bookmark, fits_one_page
from bdx_desktop.report.figure import Figure
from bdx_desktop.report.text import paragraph, printable
from bdx_desktop.workflows.advice import advice_for

_CURSOR_KEY = (
    "Solid lines mark the shaft speed (1×) and each element's fault frequency, dashed lines their harmonics, "
    "and dotted lines the sidebands. A damaged element puts peaks on its own lines."
)


def diagnosis_pages(inspection: Inspection, details: ReportDetails, progress: Progress) -> list[Flowable]:
    return [
        Bookmark(inspection.recording.name),
        *_summary(inspection, details),
        PageBreak(),
        *_evidence(inspection, progress),
        *_record(inspection, details),
    ]


def finding(diagnosis: Diagnosis) -> list[str | Flowable]:
    """The cells under "Finding", "Severity" and "Confidence"."""
    ink = LIGHT.inks[wording.tone(diagnosis.verdict, diagnosis.severity)]
    return [
        paragraph(diagnosis.verdict.heading, "strong", ink),
        wording.severity_word(diagnosis.verdict, diagnosis.severity),
        wording.percent(diagnosis.confidence),
    ]


def _summary(inspection: Inspection, details: ReportDetails) -> list[Flowable]:
    recording, diagnosis = inspection.recording, inspection.headline
    measured = f"{recording.recorded_at:%Y-%m-%d %H:%M}" if recording.recorded_at else "Not in the file"
    shares = (3, 2)
    story: list[Flowable] = [
        facts([("Machine", details.machine), ("Measurement point", details.point)], shares),
        facts(
            [
                ("Recording", f"{recording.name}, {diagnosis.signal.label}"),
                ("Measured", measured),
                ("Reported", date.today().isoformat()),
            ],
            (3, 1.2, 0.8),
        ),
    ]
    if recording.simulated:
        story.append(paragraph(f"{wording.SIMULATED}.", "strong", LIGHT.inks["warning"]))
    story += _finding_and_action(inspection, details)
    story += section(
        "Vibration levels",
        facts(wording.level_rows(diagnosis)),
        paragraph(wording.zone_sentence(diagnosis), "caption"),
    )
    extras: list[Flowable] = []
    if len(inspection.diagnoses) > 1:
        extras += _channels(inspection)
    if details.notes.strip():
        extras += section("Analyst's notes", paragraph(details.notes))
    # The signature belongs on page one, so whatever would push it off comes after it.
    signed = [signature(details.analyst)]
    return story + (extras + signed if fits_one_page(story + extras + signed, details) else signed + extras)


def _channels(inspection: Inspection) -> list[Flowable]:
    rows = [[each.signal.label, *finding(each)] for each in inspection.diagnoses]
    unclear: dict[str, list[str]] = {}
    for each in inspection.diagnoses:
        if each.verdict is Verdict.INCONCLUSIVE and each is not inspection.headline:
            unclear.setdefault(each.reason, []).append(each.signal.label)
    return section(
        "Channels",
        table(rows, (4, 4, 2, 2), ("Channel", "Finding", "Severity", "Confidence")),
        Spacer(0, 4),
        *(paragraph(f"{wording.listed(names)}: {reason}", "caption") for reason, names in unclear.items()),
    )


def _finding_and_action(inspection: Inspection, details: ReportDetails) -> list[Flowable]:
    diagnosis, override = inspection.headline, details.override
    if override:
        verdict, severity = override.verdict, override.severity
        advice, basis = advice_for(verdict, severity, diagnosis.levels.zone), "Analyst's judgement"
        why = [
            f"The analyst overrode the automatic finding, “{diagnosis.verdict.heading}”: {override.reason}"
        ]
    else:
        verdict, severity = diagnosis.verdict, diagnosis.severity
        advice, basis = diagnosis.advice, wording.percent(diagnosis.confidence)
        why = [diagnosis.reason, wording.other_faults(diagnosis), wording.disagreement(diagnosis)]
    tone, measured = wording.tone(verdict, severity), inspection.recording.recorded_at

    def due(days: int | None) -> str:
        if days is None:
            return "No deadline"
        day = (measured.date() if measured else date.today()) + timedelta(days)
        return f"{day.isoformat()} ({'overdue' if day < date.today() else wording.within(days).lower()})"

    return [
        callout(
            tone,
            paragraph("Finding", "caption"),
            paragraph(verdict.heading, "title", LIGHT.inks[tone]),
            *(paragraph(sentence, "lead") for sentence in why if sentence),
            *(paragraph(caution, "caption") for caution in wording.cautions(diagnosis)),
            Spacer(0, 2),
            facts([("Severity", wording.severity_word(verdict, severity)), ("Confidence", basis)]),
        ),
        *section(
            "What to do",
            paragraph(advice.action, "lead"),
            Spacer(0, 6),
            facts(
                [
                    ("Act by", due(advice.deadline_days)),
                    ("Next measurement", due(advice.next_measurement_days)),
                ]
            ),
            paragraph(
                f"Days count from the {'measurement' if measured else 'date of this report'}.", "caption"
            ),
        ),
    ]


def _evidence(inspection: Inspection, progress: Progress) -> list[Flowable]:
    diagnosis = inspection.headline
    signal = diagnosis.signal
    charts = signal_charts(diagnosis, progress.part(0, 0.4))
    spectrogram = spectrogram_chart(
        signal, Method(), (0.0, signal.duration_s or 0.0), 900, progress=progress.part(0.4, 1)
    )
    story = section(
        f"Evidence: {inspection.recording.name}, {signal.label}",
        Figure(charts.envelope, 170),
        paragraph(_CURSOR_KEY if charts.envelope.markers else "", "caption"),
        Figure(charts.acceleration if charts.velocity.is_empty else charts.velocity, 118),
        *(Figure(chart, 102) for chart in (charts.waveform, close_up(charts)) if chart),
        Figure(spectrogram, 124),
    )
    for other in inspection.diagnoses:
        if other is not diagnosis and other.verdict.is_fault:
            envelope = Figure(signal_charts(other, progress.part(1, 1)).envelope, 135)
            bearing = f" Bearing: {other.signal.bearing.name}." if other.signal.bearing else ""
            why = paragraph(f"{other.verdict.heading}. {other.reason}{bearing}")
            story += section(f"Evidence: {other.signal.label}", why, envelope, room=210)
    return story


def _record(inspection: Inspection, details: ReportDetails) -> list[Flowable]:
    recording, diagnosis = inspection.recording, inspection.headline
    signal = diagnosis.signal
    story = section(
        "Measurement settings", table(_settings(signal), (2, 4, 4), ("Setting", "Value", "Source")), room=150
    )
    if bearing := signal.bearing:
        shaft_hz = (signal.shaft_rpm or 0) / 60
        rows = [
            [symbol, meaning, f"{order:.4f}", f"{order * shaft_hz:.2f}" if shaft_hz else "–"]
            for symbol, meaning, order in wording.order_rows(bearing)
        ]
        story += section(
            "Bearing orders",
            table(rows, (2, 4, 2, 2), ("Symbol", "Meaning", "Order", "Hz at the stated speed")),
            Spacer(0, 4),
            paragraph(f"{bearing.name}. Source: {bearing.source}", "caption"),
            room=170,
        )
    notes = wording.quality_notes(inspection, diagnosis) or ["No problem with the data was noted."]
    story += section("Data quality", *map(paragraph, notes))
    if details.override:
        rows = [
            ["Automatic finding", f"{diagnosis.verdict.heading}. {diagnosis.reason}"],
            ["Analyst's finding", details.override.verdict.heading],
            ["Reason", details.override.reason],
        ]
        story += section("Override", table(rows, (2, 8)))
    if diagnosis.opinions:
        rows = [
            [
                f"{wording.model_name(opinion)}\nversion {opinion.version}",
                f"{wording.opinion_finding(opinion)}\n{opinion.detail}",
                f"{'Counted' if opinion.counted else 'Set aside'}. {opinion.reason}",
            ]
            for opinion in diagnosis.opinions
        ]
        story += section(
            "Models", table(rows, (2.4, 3.2, 4.4), ("Model", "Opinion", "Weight in the finding"))
        )
    rows = [
        ["Name", recording.name],
        ["Format", recording.format or "–"],
        ["SHA-256", recording.sha256 or "–"],
    ]
    story += section("File", table(rows, (2, 8)))
    typed = [details.machine, details.point, details.analyst, details.notes, recording.name, signal.label]
    if "[U+" in printable("".join([*typed, details.override.reason if details.override else ""])):
        note = "A code in square brackets is the Unicode number of a character that the report's font lacks."
        story += [Spacer(0, 8), paragraph(note, "caption")]
    return story


def _settings(signal: Signal) -> list[list[str]]:
    machine, unit = signal.machine, unit_label(signal.unit)
    limits = " / ".join(f"{limit:g}" for limit in machine.limits_mm_s) if machine else ""
    values = {
        "sample_rate_hz": f"{signal.sample_rate_hz:.8g} Hz" if signal.sample_rate_hz else "",
        "unit": unit if signal.unit else "",
        **({"sensitivity": f"{signal.sensitivity:g} {unit}/g"} if signal.sensitivity else {}),
        "shaft_rpm": "" if signal.shaft_rpm is None else f"{signal.shaft_rpm:.6g} rpm",
        "bearing": signal.bearing.name if signal.bearing else "",
        "machine": f"{machine.name} ({limits} mm/s)" if machine else "",
    }
    return [
        ["Channel", signal.label, ""],
        ["Length", wording.length(signal), ""],
        *(
            [
                wording.SETTING_NAMES[name].capitalize(),
                value or "Not given",
                str(signal.sources.get(name, "")) if value else "",
            ]
            for name, value in values.items()
        ),
    ]
