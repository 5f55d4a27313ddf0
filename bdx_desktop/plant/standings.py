"""Each point's standing, kept so that a large plant lists at once. Losing one loses nothing."""

import json
from contextlib import suppress
from dataclasses import asdict, fields
from datetime import datetime
from sqlite3 import Connection
from typing import Any

from bdx_desktop import __version__
from bdx_desktop.domain.diagnosis import Advice, Severity, Verdict
from bdx_desktop.domain.plant import Judgement, Point
from bdx_desktop.domain.standing import Concern, Standing
from bdx_desktop.plant.failures import GARBLED
from bdx_desktop.plant.file import insert

_TIMES = ("judged_at", "measured_at", "replaced_at")
_FIELDS = {field.name for field in fields(Standing)} - {"point"}


def saved_standings(db: Connection, points: list[Point], outdated_too: bool = False) -> dict[int, Standing]:
    """By point, for those that have not changed since, under this release."""
    by_id, found = {point.id: point for point in points}, {}
    query = "SELECT point_id, revision, CAST(release AS BLOB), CAST(summary AS BLOB) FROM standings"
    for point_id, revision, release, summary in db.execute(query):
        point = by_id.get(point_id)
        if point and (outdated_too or (revision, release) == (point.revision, __version__.encode())):
            with suppress(*GARBLED):
                if (values := json.loads(summary)).keys() == _FIELDS:
                    found[point_id] = _standing(point, values)
    return found


def save_standing(db: Connection, standing: Standing) -> None:
    summary = {name: getattr(standing, name) for name in sorted(_FIELDS)}
    summary["judgement"] = standing.judgement and asdict(standing.judgement)
    values = {
        "point_id": standing.point.id,
        "revision": standing.point.revision,
        "release": __version__,
        "summary": json.dumps(summary, default=datetime.isoformat),
    }
    insert(db, "standings", values, "OR REPLACE")


def _standing(point: Point, values: dict[str, Any]) -> Standing:
    values |= {name: datetime.fromisoformat(values[name]) for name in _TIMES if values[name]}
    if told := values["judgement"]:
        values["judgement"] = Judgement(
            Verdict(told["verdict"]),
            Severity(told["severity"]),
            told["confidence"],
            told["reason"],
            Advice(**told["advice"]),
        )
    values |= {"concern": Concern(values["concern"]), "trend": tuple(values["trend"])}
    return Standing(point, **values)
