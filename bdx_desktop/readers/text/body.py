"""Parses a block of data in chunks. Clean chunks cost no more than pandas itself."""

from __future__ import annotations

import csv
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, TextIO

import numpy as np

from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.readers.dates import readings
from bdx_desktop.readers.limits import check_samples
from bdx_desktop.readers.numbers import decimal_mark, parse_number
from bdx_desktop.readers.text.dialect import COMMENT, EMPTY, MOMENT, NUMBER, TEXT, Dialect, kind_of

if TYPE_CHECKING:
    import pandas as pd

_CHUNK_CELLS = 2**18
_FOOTER_NUMBER_ROWS = 3


@dataclass
class Body:
    """`text_rows` began with words. `dates_in_doubt` is set if day and month may be swapped.

    `first_words_row` is where a comment, heading or other text first stood among the rows.
    `spare_numbers` counts the numbers in the columns that were only watched.
    """

    columns: dict[int, np.ndarray] = field(default_factory=dict)
    rows: int = 0
    text_rows: list[int] = field(default_factory=list)
    dates_in_doubt: bool = False
    first_words_row: int | None = None
    spare_numbers: Counter[int] = field(default_factory=Counter)
    footer_rows: int = 0

    @property
    def has_words_inside(self) -> bool:
        return self.first_words_row is not None and self.first_words_row < self.rows

    def runs_on(self) -> bool:
        """Whether a clock or counter rises through all the rows."""
        known = (values[np.isfinite(values)] for values in self.columns.values())
        return any(len(v) and (v[1:] >= v[:-1]).all() and np.mean(v[1:] > v[:-1]) > 0.01 for v in known)

    def drop_text_rows(self) -> None:
        inside = [row for row in self.text_rows if row < self.rows]
        self.columns = {column: np.delete(values, inside) for column, values in self.columns.items()}
        self.rows -= len(inside)

    def append(self, chunk: dict[int, np.ndarray], expected_rows: int) -> None:
        """Arrays grow in place, so that a long file is never held twice."""
        end = self.rows + len(next(iter(chunk.values())))
        for column, values in chunk.items():
            if column not in self.columns:
                self.columns[column] = np.empty(max(end, expected_rows), values.dtype)
            elif end > len(self.columns[column]):
                self.columns[column].resize(end + end // 8, refcheck=False)
            self.columns[column][self.rows : end] = values
        self.rows = end

    def finish(self) -> None:
        """Cut off the footer: the words at the end, with any few figures among them."""
        end = self.rows
        for later_text_rows, row in enumerate(reversed(self.text_rows)):
            if self.rows - 1 - row - later_text_rows > min(_FOOTER_NUMBER_ROWS, row // 8):
                break
            end = row
        self.rows, self.footer_rows = end, self.rows - end
        for values in self.columns.values():
            values.resize(end, refcheck=False)


def read_body(
    stream: TextIO,
    dialect: Dialect,
    headings: Mapping[int, str] = MappingProxyType({}),
    spare_columns: Sequence[int] = (),
    expected_rows: int = 0,
    progress: Progress = SILENT,
) -> Body:
    import pandas as pd

    body = Body()
    width = max([*dialect.columns, *spare_columns]) + 1
    chunks = pd.read_csv(
        _Padded(stream, dialect.separator, width),
        sep=r"\s+" if dialect.separator == " " else dialect.separator,
        decimal="," if dialect.decimal == "," else ".",
        header=0,
        names=range(width),
        usecols=[*dialect.columns, *spare_columns],
        index_col=False,
        dtype={column: object for column, kind in dialect.columns.items() if kind == MOMENT} or None,
        na_filter=False,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        skipinitialspace=dialect.quoted,
        low_memory=False,
        chunksize=max(_CHUNK_CELLS // len(dialect.columns), 1),
    )
    with chunks:
        for chunk in chunks:
            progress.report(min(body.rows / max(expected_rows, 1), 1), "Reading")
            for column in spare_columns:
                body.spare_numbers[column] += _count_numbers(chunk.pop(column).to_numpy())
            body.append(_parse_chunk(chunk, dialect, headings, body), expected_rows)
            check_samples(body.rows * len(dialect.columns), body.rows * len(dialect.columns))
    body.finish()
    return body


class _Padded:
    """A stream behind a heading of full width. Without one, pandas goes by each chunk's own rows."""

    def __init__(self, stream: TextIO, separator: str, width: int) -> None:
        self._stream = stream
        self._heading = separator.join(map(str, range(width))) + "\n"

    def read(self, size: int = -1) -> str:
        heading, self._heading = self._heading, ""
        return heading + self._stream.read(size)

    def __iter__(self) -> TextIO:
        return self._stream


def _count_numbers(cells: np.ndarray) -> int:
    if cells.dtype.kind in "fiu":
        return int(np.isfinite(cells).sum())
    return sum(kind_of(str(cell).strip()) == NUMBER for cell in cells[cells != ""])


def _parse_chunk(
    chunk: pd.DataFrame, dialect: Dialect, headings: Mapping[int, str], body: Body
) -> dict[int, np.ndarray]:
    cells = {column: values.to_numpy() for column, values in chunk.items()}
    if all(values.dtype.kind in "fiu" for values in cells.values()):
        return {column: values.astype(np.float64, copy=False) for column, values in cells.items()}
    parsed = {
        column: _moments(values, body)
        if dialect.columns[column] == MOMENT
        else _numbers(values, dialect.decimal)
        for column, values in cells.items()
    }
    first = next(iter(cells))
    keep = np.ones(len(chunk), bool)
    text_rows = []
    for row in np.flatnonzero(~np.isfinite(parsed[first])):
        written = [str(values[row]).strip() for values in cells.values()]
        kinds = [kind_of(cell.strip("\x1a")) for cell in written]
        if TEXT in kinds and body.first_words_row is None:
            body.first_words_row = body.rows + int(keep[:row].sum())
        if (
            {*kinds} == {EMPTY}
            or written[0] == headings.get(first)
            or (COMMENT.match(written[0]) and kinds[0] == TEXT)
        ):
            keep[row] = False
        elif kinds[0] == TEXT or (kinds[0] == EMPTY and NUMBER not in kinds and TEXT in kinds):
            text_rows.append(row)
    body.text_rows += (body.rows + np.cumsum(keep)[text_rows] - 1).tolist()
    return {column: values[keep] for column, values in parsed.items()}


def _numbers(cells: np.ndarray, decimal: str | None) -> np.ndarray:
    import pandas as pd

    if cells.dtype.kind in "fiu":
        return cells.astype(np.float64)
    texts = [str(cell) for cell in cells]
    # With a decimal comma, a point groups thousands; making it unreadable leaves it to parse_number.
    plain = [text.replace(".", "#").replace(",", ".") for text in texts] if decimal == "," else texts
    values = np.array(pd.to_numeric(np.array(plain, dtype=object), errors="coerce"), dtype=np.float64)
    rows = [row for row in np.flatnonzero(np.isnan(values)) if kind_of(texts[row].strip()) == NUMBER]
    # The first lines may have held whole numbers only, or another column's decimal mark.
    own_decimal = decimal_mark(texts[row] for row in rows[:1000]) or decimal or ","
    values[rows] = [parse_number(texts[row], own_decimal) for row in rows]
    return values


def _moments(cells: np.ndarray, body: Body) -> np.ndarray:
    """Of two ways to read a date, the right one makes a recording last the shorter time."""
    possible = readings(cells)
    body.dates_in_doubt |= len(possible) > 1
    return min(possible, key=lambda moments: np.ptp(moments[~np.isnat(moments)]) if len(possible) > 1 else 0)
