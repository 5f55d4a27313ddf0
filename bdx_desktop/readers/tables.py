"""Small headed tables as people save them: manifests, bearing lists and trend tables."""

from __future__ import annotations

import csv
import io
import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.signal import Array
from bdx_desktop.readers.decoding import decode
from bdx_desktop.readers.failures import reading
from bdx_desktop.readers.numbers import decimal_mark, is_number, parse_number

if TYPE_CHECKING:
    import pandas as pd

BLANKS = frozenset({"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "—", "–"})


def read_table(path: Path | str) -> pd.DataFrame:
    """The table's cells as stripped text, indexed by line number. Read columns with the helpers below."""
    import pandas as pd

    path = Path(path)
    with reading(path):
        text = decode(path.read_bytes())
        separator = max(
            ";\t,",
            key=lambda s: sum(len(r) > 1 for r in csv.reader(io.StringIO(text, newline=None), delimiter=s)),
        )
        rows = {
            n: [c.strip() for c in r]
            for n, r in enumerate(csv.reader(io.StringIO(text, newline=None), delimiter=separator), 1)
            if any(r)
        }
        widest = max(sum(map(bool, r)) for r in rows.values())
        first = next(n for n, r in rows.items() if sum(map(bool, r)) > widest / 2)
        head = rows[first]
        body = {n: (r + [""] * len(head))[: len(head)] for n, r in rows.items() if n > first}
        table = pd.DataFrame(list(body.values()), index=list(body), columns=head, dtype=object)
        table.attrs.update(name=path.name, decimal=decimal_mark(c for r in body.values() for c in r) or ".")
        return table


def column_key(heading: str) -> str:
    """`Sample Rate (Hz)` gives `sample_rate_hz`."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


def find_column(table: pd.DataFrame, *names: str) -> str | None:
    """The heading of the first of `names` that the table has, whatever its case, spaces and brackets."""
    headings = {column_key(heading).replace("_", ""): heading for heading in reversed(table.columns)}
    return next(
        (headings[key] for name in names if (key := column_key(name).replace("_", "")) in headings), None
    )


def number_at(table: pd.DataFrame, line: int, column: str) -> float | None:
    """One cell's number; None if it is blank."""
    return _number(table, line, column, table.at[line, column])


def numbers(table: pd.DataFrame, column: str) -> Array:
    """A column's numbers; NaN where it is blank."""
    return np.array([_number(table, line, column, cell) for line, cell in table[column].items()], dtype=float)


def holds_numbers(table: pd.DataFrame, column: str) -> bool:
    filled = [cell for cell in table[column] if cell.lower() not in BLANKS]
    return sum(map(is_number, filled)) > len(filled) / 2


def dates(table: pd.DataFrame, column: str) -> np.ndarray:
    """A column's dates and times as datetime64[ns]; NaT where it is blank."""
    import pandas as pd

    return pd.to_datetime(table[column]).to_numpy("datetime64[ns]")


def _number(table: pd.DataFrame, line: int, column: str, cell: str) -> float | None:
    if cell.lower() in BLANKS:
        return None
    try:
        return parse_number(cell, table.attrs["decimal"])
    except ValueError as error:
        raise ReadError(f"{table.attrs['name']}, line {line}, column “{column}”: {error}.") from error
