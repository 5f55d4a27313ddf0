"""What the names of a folder's files say: which belong to the run, in what order, and from when."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from bdx_desktop.domain.errors import ReadError

SECONDS_IN = {
    word: seconds
    for seconds, words in {
        0.001: "ms",
        1.0: "s sec secs second seconds",
        60.0: "min mins minute minutes",
        3600.0: "h hr hrs hour hours",
        86400.0: "d day days",
        604800.0: "wk week weeks",
        2629800.0: "month months",
    }.items()
    for word in words.split()
}
UNIX_EPOCH = datetime(1970, 1, 1)

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_CLOCK = (
    r"(?:(?:[-_. t]+|[-_ ]at[-_ ])?(?P<hour>[01]\d|2[0-3]|\d(?=[-_.:h]))[-_.:h]?(?P<minute>[0-5]\d)"
    r"(?:[-_.:m]?(?P<second>[0-5]\d)(?:\d{3})?)?(?:[-_ ]?(?P<half>[ap])m)?)?(?!\d)"
)
_DATES = [
    re.compile(pattern + _CLOCK)
    for pattern in (
        rf"(?<!\d){_YEAR}[-_. ](?P<month>\d\d?|{_MONTH})[-_. ](?P<day>\d\d?)",
        rf"(?<!\d){_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?<!\d)(?P<day>\d\d?)[-_. ]?(?P<month>{_MONTH})[-_. ]?{_YEAR}",
        rf"(?P<month>{_MONTH})[-_. ]?(?P<day>\d\d?)[-_., ]+{_YEAR}",
    )
]
_DAY_OR_MONTH_FIRST = re.compile(
    rf"(?<!\d)(?P<day>\d\d?)(?P<mark>[-_.])(?P<month>\d\d?)(?P=mark){_YEAR}{_CLOCK}"
)
_UNIX_TIME = re.compile(r"(?<!\d)(1\d{9})(?:\d{3})?(?!\d)")
_NUMBER = re.compile(r"\d+")
_MIN_SERIES = 3


@dataclass(frozen=True)
class Entry:
    """`number` is the file's place in a numbered series; `elapsed_s` comes from a name like `day_12`."""

    path: Path
    date: datetime | None
    number: int | None
    elapsed_s: float | None

    @property
    def place(self) -> datetime | int | None:
        return self.date or self.number


def natural_key(name: str) -> list[tuple[str, int]]:
    """Sorts `9.csv` before `10.csv`."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", name.casefold())]


def series(paths: Sequence[Path], dates_matter: bool) -> tuple[list[Entry], list[Path]]:
    """The files that form the run, in order, and the strays.

    The commonest form of name is the run. Files of another form join it only where they fill places of
    their own: a second series over the same stretch is another sensor, such as a thermometer.
    """
    paths = sorted(paths, key=lambda path: natural_key(path.name))
    dated = _dates([path.name.casefold() for path in paths], dates_matter)
    forms: dict[str, list[tuple[Path, datetime | None]]] = defaultdict(list)
    for path, (date, rest) in zip(paths, dated, strict=True):
        forms[_NUMBER.sub("#", rest)].append((path, date))
    ranked = sorted(forms.items(), key=lambda form: (-len(form[1]), "#" not in form[0], len(form[0])))
    main_form = ranked[0][0]
    counter = _counter_position([path for path, _ in forms[main_form]])
    kept = [_entry(path, date, counter) for path, date in forms[main_form]]
    places = {entry.place for entry in kept} - {None}
    strays: list[Path] = []
    for form, members in ranked[1:]:
        entries = [_entry(path, date, counter) for path, date in members]
        if len(kept) < _MIN_SERIES <= len(ranked) - 2 or _fills_in(entries, form, kept[0], main_form, places):
            kept += entries
        else:
            strays += [path for path, _ in members]
    if all(entry.date for entry in kept):
        return sorted(kept, key=lambda entry: entry.date or UNIX_EPOCH), strays
    return sorted(kept, key=lambda entry: natural_key(entry.path.name)), strays


def _fills_in(entries: list[Entry], form: str, first: Entry, main_form: str, places: set) -> bool:
    if any(type(entry.place) is not type(first.place) or entry.place in places for entry in entries):
        return False
    if not first.date and form.partition("#")[0] != main_form.partition("#")[0]:
        return False
    return len(entries) < _MIN_SERIES or not any(min(places) < entry.place < max(places) for entry in entries)


def _counter_position(paths: Sequence[Path]) -> int:
    """Which of the numbers in the names counts the files: the one that takes the most values."""
    columns = list(zip(*(_NUMBER.findall(path.stem) for path in paths), strict=False))
    return max(range(len(columns)), key=lambda place: (len(set(columns[place])), place), default=0)


def _entry(path: Path, date: datetime | None, counter: int) -> Entry:
    stem = path.stem.casefold()
    found = list(_NUMBER.finditer(stem))
    if counter >= len(found):
        return Entry(path, date, None, None)
    number = found[counter]
    after = re.match(r"[-_ ]?([a-z]+)", stem[number.end() :])
    before = re.search(r"(hour|day|week|month)[-_ ]?$", stem[: number.start()])
    unit_s = SECONDS_IN.get(after[1] if after else "") or SECONDS_IN.get(before[1] if before else "")
    is_whole = not re.search(r"\d[.,]$", stem[: number.start()])
    return Entry(path, date, int(number[0]), int(number[0]) * unit_s if unit_s and is_whole else None)


def _dates(names: Sequence[str], must_be_clear: bool) -> list[tuple[datetime | None, str]]:
    """Each name's date, and the name with the date taken out."""
    unclear = [match for name in names if (match := _DAY_OR_MONTH_FIRST.search(name))]
    month_first = any(int(match["month"]) > 12 for match in unclear)
    day_first = any(int(match["day"]) > 12 or match["mark"] == "." for match in unclear)
    if len(unclear) > len(names) / 2 and not (day_first or month_first):
        if must_be_clear:
            raise ReadError(
                f"the date in “{unclear[0].string}” could be day first or month first. "
                "Write the dates in the names as year-month-day, or give the interval"
            )
        return [(None, name) for name in names]
    return [_date(name, month_first) for name in names]


def _date(name: str, month_first: bool) -> tuple[datetime | None, str]:
    for pattern in (*_DATES, _DAY_OR_MONTH_FIRST):
        if match := pattern.search(name):
            day, month = match["day"], match["month"]
            if month_first and pattern is _DAY_OR_MONTH_FIRST:
                day, month = month, day
            hour = int(match["hour"] or 0)
            with suppress(ValueError):
                date = datetime(
                    int(match["year"]),
                    int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1,
                    int(day),
                    hour % 12 + 12 * (match["half"] == "p") if match["half"] else hour,
                    int(match["minute"] or 0),
                    int(match["second"] or 0),
                )
                return date, name.replace(match[0], "#")
    if match := _UNIX_TIME.search(name):
        return UNIX_EPOCH + timedelta(seconds=int(match[1])), name
    return None, name
