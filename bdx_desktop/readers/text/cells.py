"""Rewrites what no table parser takes: numbers with units or labels, run together, or quoted by the row."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.units import scale_of
from bdx_desktop.readers.headings import HERTZ_PER, SECONDS_PER, is_unit, unit_key, vibration_unit
from bdx_desktop.readers.numbers import is_number, parse_number
from bdx_desktop.readers.text.dialect import Dialect, split

_UNIT = r"(?![eEdD][-+]?\d)(?:[^\W\d]|[°%])[^\s,;|\"]*"
_UNIT_AFTER_FIGURE = re.compile(rf"(?<=\d)[ \u00a0\u202f]?({_UNIT})")
_MEASURE = re.compile(rf"(.*?\d)({_UNIT})")
_RUN_TOGETHER = re.compile(r"(\.\d+(?:[eEdD][-+]\d\d)?)(?=-\d*\.\d)")
_FIXED_WIDTH_ROW = re.compile(r"[-+.\deEdD\s]+")
_QUOTED_ROW = re.compile(r'"((?:[^"]|"")*)"[;,\s]*')
_LABELLED = re.compile(
    rf"(?<!\w)([^\W\d]\w{{0,30}}) ?[:=]\s*([-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?(?: ?(?!\w+ ?[:=]){_UNIT})?)"
)
_VOLTS_PER = {"v": 1.0, "mv": 1e-3, "uv": 1e-6, "μv": 1e-6}


def rewriter_for(sample: list[str]) -> Callable[[Iterable[str]], Iterator[str]] | None:
    """What turns lines like these into an ordinary table, if they are none yet."""
    if _are_plain(sample):
        return None
    if any(_RUN_TOGETHER.search(line) and _FIXED_WIDTH_ROW.fullmatch(line) for line in sample):
        return _spaced
    if sum(map(_is_quoted_row, sample)) > len(sample) / 2:
        return _unquoted
    labels, count = Counter(_labelled(line)[0] for line in sample).most_common(1)[0] if sample else ((), 0)
    return partial(_tabulated, labels) if labels and count > max(len(sample) / 2, 2) else None


def _spaced(lines: Iterable[str]) -> Iterator[str]:
    """In fixed-width output, a minus sign takes the place of the space before it."""
    return (_RUN_TOGETHER.sub(r"\1 ", line) if _FIXED_WIDTH_ROW.fullmatch(line) else line for line in lines)


def _is_quoted_row(line: str) -> bool:
    row = _QUOTED_ROW.fullmatch(line)
    return row is not None and bool(re.search(r"\d[,;\t]", row[1])) and not is_number(row[1])


def _unquoted(lines: Iterable[str]) -> Iterator[str]:
    """A spreadsheet that took each row for one cell saves it in quotes."""
    for line in lines:
        row = _QUOTED_ROW.fullmatch(line)
        yield row[1].replace('""', '"') + "\n" if row else line


def _labelled(line: str) -> tuple[tuple[str, ...], list[str]]:
    """The labels and values of a serial monitor's line, such as `10:00:00.125 -> ax=0.12, ay=0.03`."""
    stamp, _, line = line.rpartition("->") if "->" in line else ("", "", line)
    pairs = _LABELLED.findall(line) if ":" in line or "=" in line else []
    if not pairs or _LABELLED.sub("", line).strip(" ,;|\t\n"):
        return (), []
    labels, values = zip(*([("time", stamp.strip())] if stamp else []), *pairs, strict=True)
    return labels, list(values)


def _tabulated(labels: tuple[str, ...], lines: Iterable[str]) -> Iterator[str]:
    has_heading = False
    for line in lines:
        found, values = _labelled(line)
        if found == labels and not has_heading:
            yield "\t".join(labels) + "\n"
            has_heading = True
        if found == labels:
            yield "\t".join(values) + "\n"
        else:
            # A garbled line is a missing sample.
            is_garbled = (
                has_heading and any(label in line for label in labels) and "=" in line.replace(":", "=")
            )
            yield "\t".join(["nan"] * len(labels)) + "\n" if is_garbled else line


def _are_plain(sample: list[str]) -> bool:
    return not re.search(r"[^-+.,;0-9eE \t]|\d-", " ".join(sample))


def have_units(sample: list[str]) -> bool:
    return not _are_plain(sample) and sum(without_units(line) != line for line in sample) > len(sample) / 2


def without_units(line: str) -> str:
    return _UNIT_AFTER_FIGURE.sub(lambda unit: "" if _is_unit(unit[1]) else unit[0], line)


def take_units(rows: Iterable[str], dialect: Dialect) -> tuple[str, dict[int, str]]:
    """The rows as bare numbers, and each column's unit: its first, to which later ones are converted."""
    text, units = io.StringIO(), dict[int, str]()
    writer = csv.writer(text, delimiter=dialect.separator, lineterminator="\n")
    for row in rows:
        joined = _UNIT_AFTER_FIGURE.sub(lambda unit: unit[1] if _is_unit(unit[1]) else unit[0], row)
        cells = split(joined, dialect.separator)
        measures = {n: _MEASURE.fullmatch(cells[n]) for n in dialect.columns if n < len(cells)}
        first = min(dialect.columns)
        if first not in measures or not re.match(r"[-+−]?\.?\d|$", cells[first]):
            text.write(row)
            continue
        for column, measure in measures.items():
            if measure and is_number(measure[1]) and _is_unit(measure[2]):
                unit = units.setdefault(column, measure[2])
                cells[column] = _converted(measure[1], measure[2], unit, dialect.decimal or ".")
        writer.writerow(cells)
    return text.getvalue(), units


def _is_unit(text: str) -> bool:
    return is_unit(text) or unit_key(text) in _VOLTS_PER


def _converted(number: str, unit: str, wanted: str, decimal: str) -> str:
    if unit == wanted:
        return number
    (kind, size), (wanted_kind, wanted_size) = _size(unit), _size(wanted)
    if kind != wanted_kind:
        raise ReadError(f"one of its columns mixes {wanted} and {unit}. Give each unit a column of its own.")
    return f"{parse_number(number, decimal) * size / wanted_size:.14e}".replace(".", decimal)


def _size(unit: str) -> tuple[str, float]:
    if scale := scale_of(vibration_unit(unit)):
        return scale.quantity, scale.to_si
    tables = {"s": SECONDS_PER, "v": _VOLTS_PER, "hz": HERTZ_PER}
    key = unit_key(unit)
    return next(((kind, table[key]) for kind, table in tables.items() if key in table), (key, 1.0))
