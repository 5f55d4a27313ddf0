"""Dates and clock times as people and loggers spell them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import numpy as np

_CLOCK = re.compile(
    r"(?<![\d:])(?P<first>\d+):(?P<second>\d\d?)(?::(?P<third>\d\d?))?(?:[.,:](?P<fraction>\d+))?"
    r"\s*(?P<half>[AP]M)?\s*(?:Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<zone_h>\d\d):?(?P<zone_min>\d\d)?)?$",
    re.IGNORECASE,
)
_FRACTION = re.compile(r":\d\d[.,]")
_LONGEST_MOMENT = 64
_NUMERIC_DATE = re.compile(r"(\d{1,4})([-./])(\d\d?)\2(\d{1,4})\.?")
_WORDED_DATE = re.compile(
    r"(?:[^\W\d]+,? )?(\d\d?\.?[- /]?[^\W\d]{3,}\.?|[^\W\d]{3,}\.? \d\d?),?[- /]?\d{2,4}"
)
_MONTHS = (
    "jan ene gen", "feb fév fev", "mar mär mrz", "apr avr abr", "may mai mag mei", "jun juin giu",
    "jul juil lug", "aug aoû aou ago", "sep set", "oct okt ott out", "nov", "dec dez déc dic",
)  # fmt: skip
_NOT_A_TIME = np.iinfo(np.int64).min
_NS = 10**9


def is_moment(text: str) -> bool:
    """Whether `text` has the form of a date, a clock time, or both."""
    date, clock = _split(text)
    return bool(_NUMERIC_DATE.fullmatch(date) or _WORDED_DATE.fullmatch(date) or (clock and not date))


def readings(cells: Sequence[str] | np.ndarray) -> list[np.ndarray]:
    """Each way to read a column: one, or two (day first, month first) where `01/02/2024` leaves it open.

    Dates give datetime64[ns], and clock times alone timedelta64[ns]. What cannot be read is NaT.
    """
    wholes, repeats, fractions = _whole_seconds(cells)
    parts = [_split(cell) for cell in wholes]
    clocks = np.array([_clock_ns(clock) if clock else 0 for _, clock in parts], dtype="timedelta64[ns]")
    is_dated = np.array([bool(date) for date, _ in parts], bool)
    is_clock_alone = np.array([bool(clock) for _, clock in parts], bool) & ~is_dated
    if repeats[is_clock_alone].sum() > repeats[is_dated].sum():
        clocks[~is_clock_alone] = np.timedelta64("NaT")
        return [clocks.repeat(repeats) + fractions]
    days = (np.array([_date_ns(date, order) for date, _ in parts], np.int64) for order in (True, False))
    day_first, month_first = ((each.view("M8[ns]") + clocks).repeat(repeats) + fractions for each in days)
    unread = [int(np.isnat(reading).sum()) for reading in (day_first, month_first)]
    if unread[0] != unread[1] or np.array_equal(day_first, month_first, equal_nan=True):
        return [month_first if unread[1] < unread[0] else day_first]
    return [day_first, month_first]


def parse_moment(text: str) -> datetime | None:
    """The date and time that `text` gives beyond doubt."""
    first, *others = readings([text])
    return None if others else as_datetime(first[0])


def as_datetime(moment: np.generic) -> datetime | None:
    if not isinstance(moment, np.datetime64):
        return None
    converted = moment.astype("datetime64[us]").item()
    # Instruments with no clock write the epoch of their software: 1904 or 1970.
    return converted if isinstance(converted, datetime) and converted.year > 1970 else None


def _whole_seconds(cells: Sequence[str] | np.ndarray) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The cells with their fractions of a second zeroed, how often each then repeats, and those fractions.

    A waveform's stamps differ in little else, so that leaves about one cell a second to be parsed.
    """
    fractions_ns = np.zeros(len(cells), np.int64)
    fraction = _FRACTION.search(cells[len(cells) // 2]) if len(cells) > 1 else None
    if not fraction or (width := max(map(len, cells))) > _LONGEST_MOMENT:
        return list(cells), np.ones(len(cells), np.intp), fractions_ns.view("m8[ns]")
    texts = np.array(cells, f"U{width}")
    codes, start = texts.view(np.uint32).reshape(-1, width), fraction.end()
    within = (codes[:, start - 4] == ord(":")) & np.isin(codes[:, start - 1], (ord("."), ord(",")))
    for place, column in enumerate(codes.T[start : start + 9]):
        within &= column - ord("0") < 10
        digits = (column - ord("0")) * within
        fractions_ns += digits * 10 ** (8 - place)
        column -= digits
    firsts = np.flatnonzero(np.r_[True, texts[1:] != texts[:-1]])
    return texts[firsts].tolist(), np.diff(firsts, append=len(cells)), fractions_ns.view("m8[ns]")


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    text = text.strip().replace("\u00a0", " ").replace("\u202f", " ")
    clock = _CLOCK.search(text)
    return (text[: clock.start()].rstrip(" ,T_-") if clock else text), clock


def _clock_ns(clock: re.Match[str]) -> int:
    first, second, third, fraction, half, sign, zone_h, zone_min = clock.groups()
    if third is None and fraction is not None:
        hours, minutes, seconds = 0, int(first), int(second)
    else:
        hours, minutes, seconds = int(first), int(second), int(third or 0)
    if half:
        hours = hours % 12 + 12 * (half.upper() == "PM")
    if sign:
        minutes -= int(f"{sign}1") * (int(zone_h) * 60 + int(zone_min or 0))
    total_ns = (hours * 3600 + minutes * 60 + seconds) * _NS + int((fraction or "").ljust(9, "0")[:9])
    return total_ns if total_ns < 2**62 else _NOT_A_TIME


@lru_cache(maxsize=4096)
def _date_ns(text: str, day_first: bool) -> int:
    if numeric := _NUMERIC_DATE.fullmatch(text):
        first, mark, second, third = numeric.groups()
        if len(first) > 2:
            year, month, day = int(first), int(second), int(third)
        elif day_first or mark == ".":
            day, month, year = int(first), int(second), int(third)
        else:
            month, day, year = int(first), int(second), int(third)
    elif _WORDED_DATE.fullmatch(text):
        day, year = map(int, (re.findall(r"\d+", text) * 2)[:2])
        name = re.findall(r"[^\W\d]+", text)[-1].lower()
        month = next((n for n, forms in enumerate(_MONTHS, 1) if name.startswith(tuple(forms.split()))), 0)
    else:
        return _NOT_A_TIME
    if year < 100:
        year += 2000 if year < 70 else 1900
    try:
        elapsed = datetime(year, month, day) - datetime(1970, 1, 1)
    except ValueError:
        return _NOT_A_TIME
    return elapsed.days * 86400 * _NS if 1700 < year < 2200 else _NOT_A_TIME
