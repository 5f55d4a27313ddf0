"""Reads delimited text."""

from __future__ import annotations

import io
import re
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import TextIO

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.readers.content import Content, Hints, Series
from bdx_desktop.readers.decoding import encoding_of
from bdx_desktop.readers.limits import MAX_CHANNELS, check_channels
from bdx_desktop.readers.text.body import Body, read_body
from bdx_desktop.readers.text.dialect import (
    NUMBER,
    Dialect,
    NoTable,
    find_dialect,
    find_separator,
    kind_of,
    split,
)
from bdx_desktop.readers.text.preamble import facts_in_lines, read_preamble

_HEAD_CHARS = 2**16
_HEAD_LINES = 200
_LONGEST_HEAD_CHARS = 2**22
_TAIL_BYTES = 2048
_SENSOR_HEADINGS = ("channel", "ch", "axis", "sensor", "sensor_id", "channel_id")


def read_text_file(path: Path, hints: Hints, progress: Progress) -> Content:
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_HEAD_CHARS)
        while size > _HEAD_CHARS and head[-1:] >= b"\x80":
            # Stop between characters, in whichever encoding.
            head = head[:-4]
        encoding = encoding_of(head)
        file.seek(max(size - _TAIL_BYTES, 0) // 4 * 4)
        tail = (head[:4] + file.read()).decode(encoding, "replace")
    with path.open(encoding=encoding, errors="replace") as stream:
        return read_text(stream, size, hints, progress, tail)


def read_text(stream: TextIO, size: int, hints: Hints, progress: Progress, tail: str = "\n") -> Content:
    """`size` is roughly the text's length, and `tail` its last lines."""
    lines, is_whole = _head(stream)
    if re.match(r"\s*[\[{]", lines[0]) and re.search(r"[\d\]}\"]\s*[\]}]\s*$", tail):
        raise ReadError("it is JSON, which BDX does not read. Export the samples as CSV.")
    separator = hints.separator or find_separator(lines)
    if _runs_along_rows(lines, separator, is_whole):
        return _read_transposed(stream, separator, progress)
    dialect = find_dialect(lines, separator)
    preamble = read_preamble(lines, dialect)
    _refuse_interleaved(lines, dialect, preamble.names)
    stream.seek(0)
    for _ in range(dialect.first_row):
        stream.readline()
    expected_rows = round(1.02 * size * len(lines) / (sum(map(len, lines)) + len(lines)))
    body = read_body(
        stream, dialect, preamble.names, expected_rows, lambda done: progress.report(done, "Reading")
    )
    if body.rows < 2:
        raise NoTable("it has only one row of numbers, so it holds no waveform")
    content = Content("Text", facts=preamble.facts, form=str(dialect))
    _read_ending(tail, dialect, body, content)
    by_column = _series(body, preamble.names, preamble.units)
    content.series = list(by_column.values())
    content.facts += [
        replace(fact, scope=by_column[n].path) for n, fact in preamble.column_facts if n in by_column
    ]
    return content


def _head(stream: TextIO) -> tuple[list[str], bool]:
    """The first lines, and whether they are all."""
    text = stream.read(_HEAD_CHARS)
    while text.count("\n") < _HEAD_LINES or _is_mostly_words(text[-2048:]):
        more = stream.read(len(text)) if len(text) < _LONGEST_HEAD_CHARS else ""
        if not more:
            break
        text += more
    if "\0" in text.rstrip("\0"):
        raise ReadError(
            "it is damaged, or neither text nor a format that BDX reads. Export it as CSV, MAT or WAV."
        )
    is_whole = not stream.read(1)
    lines = text.split("\n")
    return (lines if is_whole or len(lines) < 3 else lines[:-1]), is_whole


def _is_mostly_words(text: str) -> bool:
    return sum(map(text.count, "0123456789")) < len(text) / 8


def _refuse_interleaved(lines: list[str], dialect: Dialect, names: dict[int, str]) -> None:
    """Rows that take turns between sensors would read as one channel at a multiple of the rate."""
    rows = [split(line, dialect.separator) for line in lines[dialect.first_row :][:24] if line.strip()]
    for column, cells in enumerate(zip(*rows, strict=False)):
        is_label = column not in dialect.columns or names.get(column, "").lower() in _SENSOR_HEADINGS
        period = len(set(cells))
        if (
            is_label
            and "" not in cells
            and 1 < period <= len(cells) / 3
            and cells[period:] == cells[:-period]
        ):
            raise ReadError(
                f"its rows take turns between sensors ({', '.join(cells[:period])}). "
                "Export it with one column for each channel."
            )


def _runs_along_rows(lines: list[str], separator: str, is_whole: bool) -> bool:
    """Whether each channel is a row."""
    longest = max(lines[:_HEAD_LINES], key=len)
    cells = split(longest[: 64 * MAX_CHANNELS], separator) if len(longest) > 64 else []
    numbers = sum(kind_of(cell) == NUMBER for cell in cells)
    return numbers > MAX_CHANNELS or (is_whole and numbers >= 32 and numbers > 4 * len(lines))


def _read_transposed(stream: TextIO, separator: str, progress: Progress) -> Content:
    stream.seek(0)
    rows, remarks = [], []
    for line in stream:
        cells = split(line, separator)
        if sum(map(bool, cells)) >= 16:
            rows.append(cells)
            check_channels(len(rows))
        elif line.strip():
            remarks.append(line.strip())
        progress.report(0, "Reading")
    if not rows:
        raise NoTable
    text = "\n".join(["\t".join(cells) for cells in zip_longest(*rows, fillvalue="")])
    del rows
    content = read_text(io.StringIO(text), len(text), Hints(separator="\t"), progress)
    content.facts += facts_in_lines(remarks[:_HEAD_LINES], separator, "," if "comma" in content.form else ".")
    content.form = "one channel in each row"
    return content


def _read_ending(tail: str, dialect: Dialect, body: Body, content: Content) -> None:
    """Take settings from a footer, and drop a last row that stops halfway."""
    lines = tail.splitlines()[1:]
    footer = []
    while lines and not _is_data(lines[-1], dialect):
        footer.append(lines.pop())
    content.facts += facts_in_lines(footer, dialect.separator, dialect.decimal)
    if footer or len(lines) < 2 or tail.endswith(("\n", "\r")):
        return
    last, before = (
        len([cell for cell in split(line, dialect.separator) if cell]) for line in (lines[-1], lines[-2])
    )
    if last < before:
        body.columns = {column: values[:-1] for column, values in body.columns.items()}
        content.notes.append("The file is cut off in the middle of a row, which was left out.")


def _is_data(line: str, dialect: Dialect) -> bool:
    cells = split(line, dialect.separator)
    column, kind = next(iter(dialect.columns.items()))
    return column < len(cells) and kind_of(cells[column]) == kind


def _series(body: Body, names: dict[int, str], units: dict[int, str]) -> dict[int, Series]:
    columns = dict(body.columns)
    dates, clocks = ([n for n, values in columns.items() if values.dtype.kind == kind] for kind in "Mm")
    if len(dates) == len(clocks) == 1:
        columns[clocks[0]] = columns.pop(dates[0]).astype("datetime64[D]") + columns[clocks[0]]
    for column, values in columns.items():
        if body.dates_in_doubt and values.dtype.kind == "M":
            columns[column] = values - np.fmin.reduce(values)
    return {
        column: Series(
            names.get(column, str(place + 1)),
            values,
            units.get(column, ""),
            column=place,
            named=column in names,
        )
        for place, (column, values) in enumerate(columns.items())
    }
