"""What the names of a folder's files say: which belong to the run, in what order, and from when."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.readers.headings import SECONDS_PER

# A history also runs to weeks and months.
SECONDS_IN = SECONDS_PER | {
    "d": 86400.0,
    "week": 604800.0,
    "weeks": 604800.0,
    "month": 2629800.0,
    "months": 2629800.0,
}
UNIX_EPOCH = datetime(1970, 1, 1)

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_CLOCK = (
    r"(?:(?:[-_. t]+|[-_ ]at[-_ ])?(?P<hour>[01]\d|2[0-3]|\d(?=[-_.:h]))[-_.:h]?(?P<minute>[0-5]\d)"
    r"(?:[-_.:m]?(?P<second>[0-5]\d)(?:\d{3})?)?(?:[-_ ]?(?P<half>[ap])m)?)?(?!\d)"
)
_DAY_FIRST = re.compile(rf"(?<!\d)(?P<day>\d\d?)([-_.])(?P<month>\d\d?)\2{_YEAR}{_CLOCK}")
_MONTH_FIRST = re.compile(rf"(?<!\d)(?P<month>\d\d?)([-_])(?P<day>\d\d?)\2{_YEAR}{_CLOCK}")
_DATES = [
    re.compile(rf"(?<!\d){_YEAR}([-_. ])(?P<month>\d\d?|{_MONTH})\2(?P<day>\d\d?){_CLOCK}"),
    re.compile(rf"(?<!\d){_YEAR}(?P<month>\d\d)(?P<day>\d\d){_CLOCK}"),
    re.compile(rf"(?<!\d)(?P<day>\d\d?)[-_. ]?(?P<month>{_MONTH})[-_. ]?{_YEAR}{_CLOCK}"),
    re.compile(rf"(?P<month>{_MONTH})[-_. ]?(?P<day>\d\d?)[-_., ]+{_YEAR}{_CLOCK}"),
    _DAY_FIRST,
    _MONTH_FIRST,
]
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
    dated = dates_in([path.name.casefold() for path in paths], dates_matter)
    forms: dict[str, list[tuple[Path, datetime | None]]] = defaultdict(list)
    for path, (date, rest) in zip(paths, dated, strict=True):
        forms[_NUMBER.sub("#", rest)].append((path, date))
    kinds = Counter(Path(form).suffix for form in forms)
    ranked = sorted(
        forms.items(), key=lambda form: (-len(form[1]), -kinds[Path(form[0]).suffix], len(form[0]))
    )
    main_form = ranked[0][0]
    counter = _counter_position([path for path, _ in forms[main_form]])
    kept = [_entry(path, date, counter) for path, date in forms[main_form]]
    places = {entry.place for entry in kept} - {None}
    # Where no two names are alike, only the kind of file can tell strays.
    suffix = kept[0].path.suffix if len(places) < 2 and not kept[0].date else ""
    strays: list[Path] = []
    for form, members in ranked[1:]:
        entries = [_entry(path, date, counter) for path, date in members]
        joins = (
            members[0][0].suffix == suffix if suffix else _fills_in(entries, form, kept[0], main_form, places)
        )
        if joins:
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
    return (
        len(entries) < _MIN_SERIES
        or not places
        or not any(min(places) < entry.place < max(places) for entry in entries)
    )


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


def dates_in(names: Sequence[str], must_be_clear: bool) -> list[tuple[datetime | None, str]]:
    """Each name's date, and the name with the date taken out.

    The spelling that tells the most names apart is the folder's own; others fill in where it finds none.
    """
    found = {pattern: [_date(name, pattern) for name in names] for pattern in _DATES}
    distinct = {pattern: len({date for date, _ in dated if date}) for pattern, dated in found.items()}
    ranked = sorted(_DATES, key=lambda pattern: -distinct[pattern])
    if ranked[:2] == [_DAY_FIRST, _MONTH_FIRST] and distinct[_DAY_FIRST] == distinct[_MONTH_FIRST]:
        pairs = zip(names, found[_DAY_FIRST], found[_MONTH_FIRST], strict=True)
        unclear = [name for name, one, other in pairs if one[0] and other[0] and one[0] != other[0]]
        if unclear and must_be_clear:
            raise ReadError(
                f"the date in “{unclear[0]}” could be day first or month first. "
                "Write the dates in the names as year-month-day, or give the interval"
            )
        if unclear:
            return [(None, name) for name in names]
    return [
        next((found[pattern][row] for pattern in ranked if found[pattern][row][0]), _unix_date(name))
        for row, name in enumerate(names)
    ]


def _date(name: str, pattern: re.Pattern[str]) -> tuple[datetime | None, str]:
    if match := pattern.search(name):
        month, hour = match["month"], int(match["hour"] or 0)
        with suppress(ValueError):
            date = datetime(
                int(match["year"]),
                int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1,
                int(match["day"]),
                hour % 12 + 12 * (match["half"] == "p") if match["half"] else hour,
                int(match["minute"] or 0),
                int(match["second"] or 0),
            )
            return date, name.replace(match[0], "#")
    return None, name


def _unix_date(name: str) -> tuple[datetime | None, str]:
    match = _UNIX_TIME.search(name)
    return UNIX_EPOCH + timedelta(seconds=int(match[1])) if match else None, name
