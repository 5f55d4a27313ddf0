"""What the plant's commands print."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from bdx_desktop.cli.output import print_failure, print_json, print_rows, print_table
from bdx_desktop.domain.errors import BdxError

if TYPE_CHECKING:
    from bdx_desktop.domain.standing import Standing
    from bdx_desktop.workflows.plant.importing import Outcome
    from bdx_desktop.workflows.plant.machine_list import Listed
    from bdx_desktop.workflows.plant.placing import Placement


def print_outcome(outcome: Outcome, as_json: bool) -> None:
    """The verdict is the reading's own; `bdx status` weighs it against the history."""
    from bdx_desktop.charts.plant_wording import finding_words, moment_words

    file, landed = outcome.placement.file.label, outcome.result
    if isinstance(landed, BdxError):
        print_failure(file, landed, as_json)
        return
    measurement = landed.measurement
    if as_json:
        print_json(
            {
                "file": file,
                "point": landed.point.path,
                "status": landed.state,
                "taken_at": measurement and measurement.taken_at.isoformat(" ", "seconds"),
                "dated": measurement and measurement.dated,
                "verdict": measurement.result.judgement.verdict if measurement and landed.is_new else None,
            }
        )
    elif measurement and landed.is_new:
        when = f"{moment_words(measurement.taken_at)}{'' if measurement.dated else ' (file time)'}"
        judgement = measurement.result.judgement
        why = "" if measurement.result.judged else f". {judgement.reason}"
        print(f"{file}: {landed.point.path}, {when}: {finding_words(judgement)}{why}", flush=True)
    elif measurement:
        print(f"{file}: already on {landed.point.path}")
    else:
        print(f"{file}: was deleted from {landed.point.path}; Recently deleted, in the window, restores it")


def print_preview(placements: Sequence[Placement], as_json: bool) -> None:
    rows = [
        {
            "file": each.file.label,
            "point": str(each.target) if each.target else None,
            "date": str(moment) if (moment := each.fixed_at or each.named_at) else None,
            "problem": each.problem or each.date_problem or None,
        }
        for each in placements
    ]
    print_rows(rows, as_json)


def print_listed(file: str, listed: Listed, as_json: bool) -> None:
    for problem in listed.skipped:
        print_failure(file, BdxError(problem), as_json)
    if as_json:
        print_json(
            {"file": file, "points": len(listed.points), "added": listed.added, "notes": listed.remarks}
        )
    else:
        print(f"{file}: {listed.added} new of {len(listed.points)} listed.", *listed.remarks, sep="\n  ")


def print_alerts(standings: Sequence[Standing], as_json: bool) -> None:
    from bdx_desktop.charts.plant_wording import alert_words
    from bdx_desktop.workflows.plant.exports import status_row

    today = datetime.now()
    for standing in standings:
        if as_json:
            print_json({"alert": alert_words(standing, today), **status_row(standing, today)})
        else:
            print(f"ALERT: {alert_words(standing, today)}", flush=True)


def print_saved(path: Path, as_json: bool) -> None:
    if as_json:
        print_json({"file": str(path)})
    else:
        print(f"Saved {path}")


def print_status(standings: Sequence[Standing], as_json: bool) -> None:
    from bdx_desktop.charts import plant_wording as words
    from bdx_desktop.workflows.plant.exports import status_row

    today = datetime.now()
    if as_json:
        for standing in standings:
            print_json(status_row(standing, today))
        return
    print_table(
        (
            "Point",
            "Verdict",
            "Zone",
            "Velocity",
            "RMS / baseline",
            "Life left",
            "Readings",
            "Last measured",
            "Next reading",
        ),
        [
            (
                each.point.path,
                words.standing_words(each, with_worse=True),
                each.zone,
                words.velocity_words(each.velocity_mm_s),
                words.change_words(each.change),
                words.life_words(each, today),
                each.measurements,
                words.day(each.measured_at),
                words.due_words(each, today),
            )
            for each in standings
        ],
    )
