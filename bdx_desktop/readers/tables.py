"""Small headed tables as people save them: manifests, bearing lists and trend tables."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.signal import Array
from bdx_desktop.readers.dates import is_moment, readings
from bdx_desktop.readers.decoding import decode
from bdx_desktop.readers.failures import reading
from bdx_desktop.readers.formats.xlsx import is_workbook, sheets_as_text
from bdx_desktop.readers.headings import is_unit
from bdx_desktop.readers.limits import MAX_TABLE_BYTES, check_size
from bdx_desktop.readers.numbers import BLANKS, decimal_mark, is_number, parse_number
from bdx_desktop.readers.text.dialect import SEPARATORS

if TYPE_CHECKING:
    import pandas as pd

Rows = dict[int, list[str]]

_HEAD_ROWS = 100
_REMARK = re.compile(r"#\s|#$|//\s|sep=|```")
_UNIT_IN_BRACKETS = re.compile(r"\s*[(\[][^(\[]*[)\]]$")
_SUMMARY = re.compile(
    r"((grand )?totals?|sum|summe|mean|average|mittelwert|max(imum)?|min(imum)?|count)\W*$"
    r"|(end of|generated|exported|printed|created|page|source:|note:) ",
    re.IGNORECASE,
)


def read_table(path: Path | str, known_headings: Collection[str] = ()) -> pd.DataFrame:
    """The table's cells as stripped text, indexed by line number. Read columns with the helpers below.

    A row with one of `known_headings` is taken for the heading row before any other.
    """
    import pandas as pd

    path = Path(path)
    known = {_bare(heading) for heading in known_headings}
    with reading(path):
        text = _text(path)
        separator = max(SEPARATORS, key=lambda each: _fit(_rows(text, each, _HEAD_ROWS), known, each))
        rows = _rows(text, separator)
        line = _heading_line(dict(islice(rows.items(), _HEAD_ROWS)), known)
        if line is None:
            raise ReadError("it has no row of headings. Add one above the values.")
        headings, body = _headings_and_body(rows, line, separator)
    table = pd.DataFrame(list(body.values()), index=list(body), columns=headings, dtype=object)
    table.attrs.update(name=path.name, **_decimal_marks(table, separator))
    return table


def column_key(heading: str) -> str:
    """`Sample Rate (Hz)` gives `sample_rate_hz`."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


def find_column(table: pd.DataFrame, *names: str) -> str | None:
    """The heading of the first of `names` that the table has, whatever its case, spaces and unit."""
    headings = {_bare(_UNIT_IN_BRACKETS.sub("", heading)): heading for heading in reversed(table.columns)}
    headings |= {_bare(heading): heading for heading in reversed(table.columns)}
    return next((headings[key] for key in map(_bare, names) if key in headings), None)


def number_at(table: pd.DataFrame, line: int, column: str) -> float | None:
    """One cell's number; None if it is blank."""
    return _number(table.attrs, line, column, table.at[line, column])


def numbers(table: pd.DataFrame, column: str) -> Array:
    """A column's numbers; NaN where it is blank."""
    return np.array([_number(table.attrs, line, column, cell) for line, cell in table[column].items()], float)


def holds_numbers(table: pd.DataFrame, column: str) -> bool:
    filled = [cell for cell in table[column] if cell.lower() not in BLANKS]
    return sum(map(is_number, filled)) > len(filled) / 2


def dates(table: pd.DataFrame, column: str) -> np.ndarray:
    """A column's dates and times as datetime64[ns]; NaT where it is blank."""
    cells = list(table[column])
    possible = readings(cells)
    for line, cell, moment in zip(table.index, cells, possible[0], strict=True):
        if cell.lower() not in BLANKS and (np.isnat(moment) or possible[0].dtype.kind != "M"):
            raise ReadError(
                f"{_place(table.attrs, line, column)}: “{cell}” is not a date. Write it as 2024-03-31 14:05."
            )
    if len(possible) == 1 or table.attrs["decimal"] == ",":
        # Wherever the decimal mark is a comma, the day comes before the month.
        return possible[0]
    steps = [np.diff(moments[~np.isnat(moments)]).astype(np.float64) for moments in possible]
    if np.array_equal(*steps):
        return possible[0]
    # The wrong way round, the dates run backwards somewhere, or leap a month between close readings.
    orderly = [(each >= 0).all() or (each <= 0).all() for each in steps]
    leaps = [np.abs(each).max() / max(float(np.median(np.abs(each))), 1) for each in steps]
    for own, other in ((0, 1), (1, 0)):
        if orderly[own] and (not orderly[other] or leaps[other] > 10 * leaps[own]):
            return possible[own]
    row = int(np.flatnonzero((possible[0] != possible[1]) & ~np.isnat(possible[0]))[0])
    raise ReadError(
        f"{_place(table.attrs, table.index[row], column)}: “{cells[row]}” could be day first or month first. "
        "Write the dates as year-month-day."
    )


def _bare(heading: str) -> str:
    return column_key(heading).replace("_", "")


def _place(attrs: dict, line: int, column: str) -> str:
    return f"{attrs['name']}, line {line}, column “{column}”"


def _number(attrs: dict, line: int, column: str, cell: str) -> float | None:
    if cell.lower() in BLANKS:
        return None
    figure, _, unit = cell.rpartition(" ")
    if figure and is_unit(unit) and f"_{column_key(unit)}_" in f"_{column_key(column)}_":
        cell = figure
    try:
        return parse_number(cell, attrs["column_decimals"].get(column) or attrs["decimal"])
    except ValueError as error:
        raise ReadError(f"{_place(attrs, line, column)}: {error}.") from error


def _text(path: Path) -> str:
    check_size(path.stat().st_size, MAX_TABLE_BYTES)
    raw = path.read_bytes()
    text = max(sheets_as_text(path).values(), key=len) if is_workbook(raw) else decode(raw)
    if "\0" in text:
        raise ReadError("it is not a table. Save it as CSV or xlsx.")
    return text.rstrip("\x1a")


def _rows(text: str, separator: str, limit: int | None = None) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    stripped = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    return dict(islice(((line, row) for line, row in stripped if any(row)), limit))


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _values(row: list[str]) -> int:
    return sum(is_number(cell) or is_moment(cell) for cell in row)


def _heading_line(rows: Rows, known: set[str]) -> int | None:
    """The fullest row of words. Of equals, the one that values follow, since a title may be as wide."""
    usual_values = max(
        Counter(filter(None, map(_values, rows.values()))).items(), key=lambda item: item[1], default=(0,)
    )[0]
    below = [row for row in rows.values() if not _is_unit_row(row)]
    heads_values = {id(row) for row, after in pairwise(below) if 0 < usual_values <= _values(after)}

    def merit(line: int) -> tuple[int, int, bool]:
        return (
            sum(_bare(cell) in known for cell in rows[line]),
            _filled(rows[line]),
            id(rows[line]) in heads_values,
        )

    return max((line for line, row in rows.items() if not _values(row)), key=merit, default=None)


def _fit(rows: Rows, known: set[str], separator: str) -> tuple[int, int]:
    """How well a separator works: the known headings it finds, then the rows as wide as the heading."""
    line = _heading_line(rows, known)
    if line is None:
        return -1, 0
    width = _filled(rows[line])
    fitting = [row for later, row in rows.items() if later > line and len(row) >= width >= _filled(row)]
    if separator == " ":
        fitting = [row for row in fitting if _values(row) == width]
    return sum(_bare(cell) in known for cell in rows[line]) * bool(fitting or separator != " "), len(
        fitting
    ) * (width > 1)


def _is_unit_row(row: list[str]) -> bool:
    cells = [cell for cell in row if cell.strip("-[]() ")]
    return all(map(is_unit, cells))


def _headings_and_body(rows: Rows, heading_line: int, separator: str) -> tuple[list[str], Rows]:
    written = rows[heading_line]
    body = {
        n: row for n, row in rows.items() if n > heading_line and row != written and not _REMARK.match(row[0])
    }
    headings = [written[0].lstrip("# ") or written[0], *written[1:]]
    if body and _is_unit_row(body[first := min(body)]):
        for column, unit in enumerate(body.pop(first)[: len(headings)]):
            headings[column] += f" ({unit.strip('[]()')})" if is_unit(unit) else ""
    while body and _is_footer(body):
        body.popitem()
    width = len(headings)
    for line, row in body.items():
        if separator == "," and any(map(is_number, row[width:])):
            raise ReadError(
                f"line {line} has more cells than there are headings. If a comma is the decimal mark or "
                "part of a name, put the cell in quotes, or separate the cells with semicolons."
            )
    kept = [column for column, heading in enumerate(headings) if heading]
    repeats: Counter[str] = Counter()
    names = []
    for column in kept:
        repeats[name := headings[column]] += 1
        names.append(name if repeats[name] == 1 else f"{name} {repeats[name]}")
    return names, {line: [row[n] if n < len(row) else "" for n in kept] for line, row in body.items()}


def _is_footer(body: Rows) -> bool:
    """Whether the last row is a total, or words in a column of numbers or dates."""
    last, top = body[next(reversed(body))], body[next(iter(body))]
    column, cell = next((column, cell) for column, cell in enumerate(last) if cell)
    return bool(_SUMMARY.match(cell)) or (
        _filled(last) == 1 and not _values(last) and bool(_values(top[column : column + 1]))
    )


def _decimal_marks(table: pd.DataFrame, separator: str) -> dict[str, object]:
    """What settles `1,234`: the column's other cells, then the whole table's, then the separator."""
    by_column = {heading: decimal_mark(set(cells)) for heading, cells in table.items()}
    proven = set(by_column.values()) - {None}
    if len(proven) == 1:
        return {"decimal": proven.pop(), "column_decimals": by_column}
    marks = {mark for cell in table.to_numpy().flat for mark in ".," if mark in cell and is_number(cell)}
    usual = {",": ".", ";": ","}.get(separator, ".")
    return {"decimal": usual if marks <= {usual} else None, "column_decimals": by_column}
