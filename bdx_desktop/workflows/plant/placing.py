"""Works out each route file's point and date from its path, without opening it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.plant import Point, Target, name_key
from bdx_desktop.domain.run import RunSettings
from bdx_desktop.readers.run_names import natural_key
from bdx_desktop.workflows.plant.finding import RouteFile
from bdx_desktop.workflows.plant.name_dates import dates_of
from bdx_desktop.workflows.plant.patterns import Fields, Pattern
from bdx_desktop.workflows.plant.runs import COPIED_WITHIN_S

_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}$")
_GUESS_FILES = 60
_USUAL_PATTERNS = tuple(
    Pattern.parse(text)
    for text in (
        *(f"{{machine}}{joint}{{point}}{joint}{{date}}" for joint in ("_", " - ", "-", " ")),
        "{machine}/{point}_{date}",
        "{machine}/{point}/*",
        *(f"{{machine}}{joint}{{point}}{joint}{{n}}" for joint in "_- "),
        "{machine}/{point}_{n}",
        "{area}_{machine}_{point}_{date}",
    )
)


@dataclass(frozen=True)
class Placement:
    """`named_at` is the date in the path, which the file's own can refine; `fixed_at` is the user's.

    A file with a `problem` cannot be imported. A `guessed` point gives way to one that has the file already.
    """

    file: RouteFile
    target: Target | None = None
    named_at: datetime | None = None
    fixed_at: datetime | None = None
    shaft_rpm: float | None = None
    load_percent: float | None = None
    guessed: bool = False
    problem: str = ""
    date_problem: str = ""


def place_on(files: Sequence[RouteFile], target: Target, interval_s: float | None = None) -> list[Placement]:
    """With an interval, the files are a series in order of name, which ends when the last was saved."""
    placements = [replace(placement, target=target) for placement, _ in _dated(files)]
    if RunSettings(interval_s=interval_s).interval_s is None:
        return _in_order(placements)
    placements.sort(key=lambda each: (each.named_at or datetime.min, natural_key(each.file.name)))
    last = max(
        (each.named_at or each.file.saved_at or datetime.now() for each in placements), default=datetime.now()
    )
    try:
        steps = [timedelta(seconds=(interval_s or 0) * count) for count in reversed(range(len(placements)))]
        return [replace(each, fixed_at=last - step) for each, step in zip(placements, steps, strict=True)]
    except OverflowError as error:
        raise SettingError("That interval puts the first file off the calendar.", "interval_s") from error


def place_by_name(files: Sequence[RouteFile], points: Sequence[Point], pattern: str = "") -> list[Placement]:
    """A path that fits the pattern may name a new point. Any other must name one that the plant has."""
    known, chosen = _Known(points), Pattern.parse(pattern) if pattern.strip() else None
    placements = []
    for placement, path in _dated(files):
        fitting = chosen.readings(path) if chosen else []
        usual = (f for each in _USUAL_PATTERNS for f in each.readings(path))
        targets, fields, problem = known.choose(fitting or [each for each in usual if known.points_for(each)])
        numbers = {key: float(fields[key]) if key in fields else None for key in ("rpm", "load")}
        placement = replace(placement, shaft_rpm=numbers["rpm"], load_percent=numbers["load"], guessed=True)
        placements += [replace(placement, target=each) for each in targets] or [
            replace(placement, problem=problem)
        ]
    return _in_order(placements)


def suggest_pattern(files: Sequence[RouteFile], points: Sequence[Point]) -> str:
    """The usual pattern that finds the most known points or, for a new plant, that places the most files."""
    known = _Known(points)
    sample = files[:: max(len(files) // _GUESS_FILES, 1)]
    dated = [(placement.file.name, path) for placement, path in _dated(sample)]

    def merit(pattern: Pattern) -> tuple[int, int]:
        # The folder that was dropped is the route's, unless it has a known machine's name.
        depth = pattern.text.count("/")
        fits = [(name, *known.choose(pattern.readings(path))[:2]) for name, path in dated]
        found = sum(bool(targets and known.points_for(fields)) for _, targets, fields in fits)
        new = [targets[0] for name, targets, _ in fits if targets and (not depth or name.count("/") > depth)]
        return found, sum(not each.point.isdigit() for each in new)

    best = max(_USUAL_PATTERNS, key=merit)
    return best.text if any(merit(best)) else ""


class _Known:
    def __init__(self, points: Sequence[Point]) -> None:
        self._by_machine: dict[str, list[Point]] = defaultdict(list)
        for point in points:
            self._by_machine[name_key(point.machine.name)].append(point)

    def points_for(self, fields: Fields) -> list[Point]:
        """A name without a point is a logger's file, with a channel for each point that names one."""
        return [
            point
            for point in self._by_machine.get(name_key(fields["machine"]), ())
            if (name_key(point.name) == name_key(fields["point"]) if "point" in fields else point.channel)
            and ("area" not in fields or name_key(point.machine.area) in (name_key(fields["area"]), ""))
        ]

    def choose(self, readings: list[Fields]) -> tuple[list[Target], Fields, str]:
        if not readings:
            return [], {}, "its name fits neither the pattern nor a point of this plant"
        if found := {tuple(points): each for each in readings if (points := self.points_for(each))}:
            (points_found, fields), *others = found.items()
            if not others and len({point.machine.id for point in points_found}) == 1:
                return [Target.of(point) for point in points_found], fields, ""
            rivals = " or ".join(str(Target.of(point)) for each in found for point in each)
            return [], {}, f"its name could mean {rivals}"
        if "point" not in readings[0]:
            return [], {}, "the pattern has no {point}, and no point of that machine names a channel"
        readings = [each for each in readings if name_key(each["machine"]) in self._by_machine] or readings
        new = {Target(each["machine"], each["point"], each.get("area", "")): each for each in readings}
        if len(new) > 1:
            return [], {}, "its name could mean " + " or ".join(map(str, islice(new, 2)))
        return list(new), readings[0], ""


def _dated(files: Sequence[RouteFile]) -> Iterator[tuple[Placement, str]]:
    """Each file with the date nearest to it in its path, and that path as a pattern sees it."""
    paths = [_SUFFIX.sub("", file.path.as_posix()).split("/") for file in files]
    tails = [path[-1 - file.name.count("/") :] for file, path in zip(files, paths, strict=True)]
    dates, unclear = dates_of({part for tail in tails for part in tail})
    for file, path, tail in zip(files, paths, tails, strict=True):
        placement = Placement(file)
        if nearest := next((part for part in reversed(tail) if dates[part][0]), None):
            problem = f"“{nearest}” could be day first or month first" if nearest in unclear else ""
            placement = Placement(file, named_at=None if problem else dates[nearest][0], date_problem=problem)
        yield placement, "/".join([*path[: -len(tail)], *(dates[part][1] for part in tail)])


def _in_order(placements: list[Placement]) -> list[Placement]:
    """Oldest first. Numbered files that were copied together take their times in order of number."""
    series: dict[tuple[Target | None, str], list[Placement]] = defaultdict(list)
    for each in sorted(placements, key=lambda each: each.file.saved_at or datetime.min):
        series[each.target, re.sub(r"\d+", "#", each.file.name)].append(each)
    ordered = []
    for members in series.values():
        times = [each.file.saved_at or datetime.min for each in members]
        gaps = [
            i for i in range(1, len(times)) if (times[i] - times[i - 1]).total_seconds() >= COPIED_WITHIN_S
        ]
        for start, stop in zip([0, *gaps], [*gaps, len(times)], strict=True):
            by_number = sorted(members[start:stop], key=lambda each: natural_key(each.file.name))
            for each, earlier in zip(by_number, members[start:stop], strict=True):
                ordered.append(replace(each, file=replace(each.file, saved_at=earlier.file.saved_at)))
    place = {each.file.path: index for index, each in enumerate(placements)}
    return sorted(
        ordered, key=lambda each: (each.named_at or each.file.saved_at or datetime.min, place[each.file.path])
    )
