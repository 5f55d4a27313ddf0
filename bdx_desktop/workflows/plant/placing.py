"""Finds a route's files, and works out each one's point and date from its path, without opening it."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

from bdx_desktop.domain.errors import ReadError, SettingError
from bdx_desktop.domain.plant import Point, Target, name_key
from bdx_desktop.domain.run import RunSettings
from bdx_desktop.readers.run_names import dates_in, natural_key
from bdx_desktop.workflows.plant.patterns import DATE_MARK, Fields, Pattern
from bdx_desktop.workflows.plant.runs import COPIED_WITHIN_S

MAX_FILES = 200_000
_NO_READINGS = re.compile(
    r"^(\.|~|__)|\.(bdx(-journal)?|md|pdf|png|jpe?g|ini|db|json|log|zip|docx?|tdms_index|tmp|temp|part|partial"
    r"|filepart|crdownload|lock|bak)$",
    re.IGNORECASE,
)
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}$")
_UNIX_TIME = re.compile(r"(?<!\d)1\d{9}(\d{3})?(?!\d)")
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-_.])(\d\d?)\2(19|20)\d\d(?![-_.]\d\d[-_.]\d\d$)")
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
class RouteFile:
    """`name` is its path from the folder that was given, and `label` how the user would name it."""

    path: Path
    name: str
    label: str
    saved_at: datetime | None
    size: int = 0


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


def find_files(paths: Iterable[str | Path]) -> list[RouteFile]:
    """Files as given, and those below each folder, less documents and files that are still being copied."""
    found: dict[Path, RouteFile] = {}
    for given in paths:
        root = Path(os.path.normpath(Path(given).absolute()))
        is_folder = root.is_dir()
        for path in _below(root) if is_folder else (root,):
            label = str(Path(given) / path.relative_to(root)) if is_folder else str(given)
            name = path.relative_to(root.parent if is_folder else root.parent.parent).as_posix()
            try:
                stat = path.stat()
                found[path] = RouteFile(
                    path, name, label, datetime.fromtimestamp(stat.st_mtime), stat.st_size
                )
            except (OSError, ValueError, OverflowError):
                found[path] = RouteFile(path, name, label, None)
            if len(found) > MAX_FILES:
                raise ReadError(f"That is over {MAX_FILES:,} files. Import a folder at a time.")
    return list(found.values())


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


def _below(folder: Path) -> Iterator[Path]:
    """A folder that cannot be listed is given as if it were a file, so that it is reported."""
    closed: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=closed.append):
        folders[:] = sorted((name for name in folders if not name.startswith((".", "__"))), key=natural_key)
        yield from (
            Path(parent, name) for name in sorted(names, key=natural_key) if not _NO_READINGS.search(name)
        )
    yield from (Path(error.filename) for error in closed)


def _dated(files: Sequence[RouteFile]) -> Iterator[tuple[Placement, str]]:
    """Each file with the date nearest to it in its path, and that path as a pattern sees it."""
    paths = [_SUFFIX.sub("", file.path.as_posix()).split("/") for file in files]
    tails = [path[-1 - file.name.count("/") :] for file, path in zip(files, paths, strict=True)]
    dates, unclear = _dates_of({part for tail in tails for part in tail})
    for file, path, tail in zip(files, paths, tails, strict=True):
        placement = Placement(file)
        if nearest := next((part for part in reversed(tail) if dates[part][0]), None):
            problem = f"“{nearest}” could be day first or month first" if nearest in unclear else ""
            placement = Placement(file, named_at=None if problem else dates[nearest][0], date_problem=problem)
        yield placement, "/".join([*path[: -len(tail)], *(dates[part][1] for part in tail)])


def _dates_of(names: set[str]) -> tuple[dict[str, tuple[datetime | None, str]], set[str]]:
    """Each name's date and the name with a mark in its place; and the names whose date is unclear."""
    lower = {name: "".join(c.lower() if c.isascii() else c for c in name) for name in names}
    found = {}
    for name in names:
        with suppress(ReadError):
            found[name] = dates_in([lower[name]], True)[0]
    unclear = names - found.keys()
    # Dates such as 25-03-2024 settle the order of day and month for the others, if they agree on it.
    written = [match for name in found if found[name][0] and (match := _YEAR_LAST.search(name))]
    orders = {int(m[1]) > 12 for m in written if max(int(m[1]), int(m[3])) > 12}
    example = "01-31-2000" if orders == {False} else "31-01-2000"
    for name in unclear:
        found[name] = dates_in([lower[name], example], False)[0]
    marked = {
        name: (date, _marked(name, lower[name], rest) if date else name)
        for name, (date, rest) in found.items()
    }
    return marked, set() if len(orders) == 1 else unclear


def _marked(name: str, lower: str, rest: str) -> str:
    if rest == lower:
        return _UNIX_TIME.sub(DATE_MARK, name)
    start = next(i for i, (one, other) in enumerate(zip(lower, rest, strict=False)) if one != other)
    return name[:start] + DATE_MARK + name[len(name) - (len(rest) - start - 1) :]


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
