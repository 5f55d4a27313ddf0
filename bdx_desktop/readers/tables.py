"""Small headed tables as people save them: manifests, bearing lists and trend tables."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.signal import Array
from bdx_desktop.readers.dates import readings
from bdx_desktop.readers.decoding import decode
from bdx_desktop.readers.failures import reading
from bdx_desktop.readers.formats.xlsx import is_workbook, sheets_as_text
from bdx_desktop.readers.headings import is_unit
from bdx_desktop.readers.limits import MAX_TABLE_BYTES, check_size
from bdx_desktop.readers.numbers import BLANKS, decimal_mark, is_number, parse_number
from bdx_desktop.readers.text.headed import bare_heading, find_table

if TYPE_CHECKING:
    import pandas as pd

_UNIT_IN_BRACKETS = re.compile(r"\s*[(\[][^(\[]*[)\]]$")


def read_table(path: Path | str, known_headings: Collection[str] = ()) -> pd.DataFrame:
    """The table's cells as stripped text, indexed by line number. Read columns with the helpers below.

    A row with one of `known_headings` is taken for the heading row before any other.
    """
    import pandas as pd

    path = Path(path)
    with reading(path):
        headings, body, separator = find_table(_text(path), known_headings)
    table = pd.DataFrame(list(body.values()), index=list(body), columns=headings, dtype=object)
    table.attrs.update(name=path.name, **_decimal_marks(table, separator))
    return table


def column_key(heading: str) -> str:
    """`Sample Rate (Hz)` gives `sample_rate_hz`."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


def find_column(table: pd.DataFrame, *names: str) -> str | None:
    """The heading of the first of `names` that the table has, whatever its case, spaces and unit."""
    headings = {
        bare_heading(_UNIT_IN_BRACKETS.sub("", heading)): heading for heading in reversed(table.columns)
    }
    headings |= {bare_heading(heading): heading for heading in reversed(table.columns)}
    return next((headings[key] for key in map(bare_heading, names) if key in headings), None)


def read_known_columns(
    path: Path, headings: Mapping[str, Sequence[str]]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table, and its heading for each key that it has under one of that key's `headings`."""
    table = read_table(path, [name for names in headings.values() for name in names])
    return table, {key: found for key, names in headings.items() if (found := find_column(table, *names))}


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


def _decimal_marks(table: pd.DataFrame, separator: str) -> dict[str, object]:
    """What settles `1,234`: the column's other cells, then the whole table's, then the separator."""
    by_column = {heading: decimal_mark(set(cells)) for heading, cells in table.items()}
    proven = set(by_column.values()) - {None}
    if len(proven) == 1:
        return {"decimal": proven.pop(), "column_decimals": by_column}
    marks = {mark for cell in table.to_numpy().flat for mark in ".," if mark in cell and is_number(cell)}
    usual = {",": ".", ";": ","}.get(separator, ".")
    return {"decimal": usual if marks <= {usual} else None, "column_decimals": by_column}
