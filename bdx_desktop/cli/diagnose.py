"""`bdx diagnose`: a verdict for each channel."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bdx_desktop.cli import options
from bdx_desktop.cli.output import option_for, print_failure, print_json, progress_bar
from bdx_desktop.domain.errors import BdxError, SettingError

if TYPE_CHECKING:
    from bdx_desktop.domain.diagnosis import Diagnosis


def diagnose(
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE...")] = None,
    manifest: Annotated[
        Path | None, typer.Option(metavar="LIST.csv", help="Files and their settings.")
    ] = None,
    channel: options.Channel = None,
    rate: options.Rate = None,
    rpm: options.Rpm = None,
    unit: options.Unit = None,
    sensitivity: options.Sensitivity = None,
    bearing: options.BearingName = None,
    orders: options.Orders = None,
    geometry: options.Geometry = None,
    machine_class: options.Machine = None,
    model: options.Model = None,
    report: options.Report = None,
    machine: options.ReportMachine = "",
    point: options.ReportPoint = "",
    analyst: options.Analyst = "",
    letter: options.Letter = False,
    logo: options.Logo = None,
    as_json: options.AsJson = False,
) -> None:
    """Say whether each channel's bearing is damaged, and where."""
    if bool(files) == bool(manifest):
        raise SettingError("Name the files to diagnose, or give --manifest, but not both.")
    settings = options.settings_from(rate, rpm, unit, sensitivity, bearing, orders, geometry, machine_class)

    from bdx_desktop.charts.wording import quality_notes
    from bdx_desktop.workflows.batch import diagnose_rows, rows_of_files, rows_of_manifest

    details = options.details_from(analyst, letter, logo, machine, point)
    rows = rows_of_manifest(manifest) if manifest else rows_of_files(files or ())
    inspections, failed = [], False
    with progress_bar() as progress:
        for outcome in diagnose_rows(rows, settings, channel, model, progress):
            if isinstance(outcome.result, BdxError):
                print_failure(outcome.row.file, outcome.result, as_json)
                failed = True
                continue
            for diagnosis in (outcome.result.headline,) if manifest else outcome.result.diagnoses:
                notes = quality_notes(outcome.result, diagnosis)
                if as_json:
                    print_json({"file": outcome.row.file, **_described(diagnosis), "notes": notes})
                else:
                    print(_in_words(outcome.row.file, diagnosis, notes))
            if report:
                inspections.append(outcome.result)
    if report and inspections:
        from bdx_desktop.report.pdf import write_report

        write_report(inspections, report, details)
    raise typer.Exit(int(failed))


def _action(diagnosis: "Diagnosis") -> str:
    missing = " and ".join(map(option_for, diagnosis.needs))
    return diagnosis.advice.action + (f" Use {missing}." if missing else "")


def _described(diagnosis: "Diagnosis") -> dict[str, Any]:
    signal, levels, evidence = diagnosis.signal, diagnosis.levels, diagnosis.evidence
    return {
        "channel": signal.name,
        "verdict": diagnosis.verdict,
        "confidence": diagnosis.confidence,
        "faults": diagnosis.faults,
        "severity": diagnosis.severity.name.lower() if diagnosis.verdict.is_fault else None,
        "reason": diagnosis.reason,
        "action": _action(diagnosis),
        "deadline_days": diagnosis.advice.deadline_days,
        "bearing": signal.bearing.name if signal.bearing else None,
        "shaft_rpm": evidence.shaft_hz * 60 if evidence and evidence.shaft_hz else signal.shaft_rpm,
        "unit": signal.unit,
        **{
            name: getattr(levels, name)
            for name in ("rms", "peak", "crest_factor", "kurtosis", "velocity_rms_mm_s", "zone")
        },
        "opinions": [
            {name: getattr(opinion, name) for name in ("model", "verdict", "confidence", "counted", "reason")}
            for opinion in diagnosis.opinions
        ],
    }


def _in_words(file: str, diagnosis: "Diagnosis", notes: list[str]) -> str:
    from bdx_desktop.charts import wording

    heading = diagnosis.verdict.heading
    if diagnosis.verdict.is_fault:
        heading += f", {diagnosis.severity.name.lower()}"
    if diagnosis.confidence is not None:
        heading += f" ({wording.percent(diagnosis.confidence)} confidence)"
    deadline_days = diagnosis.advice.deadline_days
    lines = [
        diagnosis.reason,
        wording.other_faults(diagnosis),
        wording.disagreement(diagnosis),
        _action(diagnosis)
        if deadline_days is None
        else f"{wording.within(deadline_days)}: {_action(diagnosis)}",
        ", ".join(f"{name} {value}" for name, value in wording.level_rows(diagnosis) if value != "–"),
        f"Bearing: {diagnosis.signal.bearing.name}" if diagnosis.signal.bearing else "",
        *notes,
    ]
    return "\n  ".join([f"{file}, {diagnosis.signal.label}: {heading}", *filter(None, lines)]) + "\n"
