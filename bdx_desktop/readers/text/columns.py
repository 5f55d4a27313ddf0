"""Reads a text with a row for each sample, once its separator is known."""

from __future__ import annotations

import io
import re
from dataclasses import replace
from itertools import islice, zip_longest
from typing import TextIO

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.readers.blocks import block_name, stacked_note
from bdx_desktop.readers.content import Content, Series
from bdx_desktop.readers.failures import CUT_MID_ROW
from bdx_desktop.readers.headings import SECONDS_PER, unit_key
from bdx_desktop.readers.limits import MAX_CHANNELS
from bdx_desktop.readers.probes import direction_of
from bdx_desktop.readers.text.body import Body, read_body
from bdx_desktop.readers.text.dialect import (
    EMPTY,
    MISSING,
    NUMBER,
    TEXT,
    Dialect,
    NoTable,
    find_dialect,
    kind_of,
    split,
    stops_mid_row,
)
from bdx_desktop.readers.text.folds import unfolded
from bdx_desktop.readers.text.preamble import facts_in_lines, read_preamble
from bdx_desktop.readers.text.stacks import (
    Block,
    are_recordings,
    find_blocks,
    have_one_heading,
    last_filled_line,
)

_HEAD_CHARS = 2**16
HEAD_LINES = 200
_LONGEST_HEAD_CHARS = 2**22
_LEAST_LATE_VALUES = 16
_ROWS_TO_PROVE_A_FORMAT = 48
_SENSOR_HEADINGS = ("channel", "ch", "axis", "sensor", "sensor_id", "channel_id")


def first_lines(stream: TextIO) -> tuple[list[str], bool]:
    """The first lines, and whether they are all."""
    text = stream.read(_HEAD_CHARS)
    while text.count("\n") < HEAD_LINES or _is_mostly_words(text[-2048:]):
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


def read_columns(
    stream: TextIO,
    lines: list[str],
    separator: str,
    size: int,
    progress: Progress,
    tail: str,
    cell_units: dict[int, str],
) -> Content:
    dialect = find_dialect(lines, separator)
    preamble = read_preamble(lines, dialect)
    top, heading = _top_rows(lines, dialect), _heading_row(lines, dialect)
    _refuse_interleaved(top, dialect, preamble.names)
    expected_rows = round(1.02 * size * len(lines) / (sum(map(len, lines)) + len(lines)))

    def read_rows(spare_columns: list[int]) -> Body:
        stream.seek(0)
        for _ in range(dialect.first_row):
            stream.readline()
        return read_body(stream, dialect, preamble.names, spare_columns, expected_rows, progress)

    spare_columns = _spare_columns(top, heading, dialect)
    body = read_rows(spare_columns)
    label_column = _label_column(top, tail, dialect, preamble.names)
    if body.has_words_inside or label_column is not None:
        blocks = find_blocks(stream, dialect, label_column)
        is_sensor = label_column is not None and _names_sensors(heading, label_column)
        if blocks and (is_sensor or not (body.runs_on() and have_one_heading(blocks))):
            return _read_blocks(stream, blocks, separator, progress, cell_units)
    notes = []
    has_clock = any(map(direction_of, body.columns.values()))
    if not has_clock and last_filled_line(stream) > dialect.first_row + body.rows + body.footer_rows:
        blocks = find_blocks(stream, dialect, at_blank_lines=True)
        if blocks and are_recordings(blocks):
            return _read_blocks(stream, blocks, separator, progress, cell_units)
        notes = [f"Blank lines part the rows into {len(blocks)} pages, which were joined."] if blocks else []
    if late := [column for column, count in body.spare_numbers.items() if count >= _LEAST_LATE_VALUES]:
        dialect = replace(
            dialect, columns=dict(sorted((dialect.columns | dict.fromkeys(late, NUMBER)).items()))
        )
        preamble = read_preamble(lines, dialect)
        body = read_rows([])
    if body.has_words_inside and body.runs_on():
        # The clock shows whether a sample is missing there, and a remark's figures are no samples.
        body.drop_text_rows()
    if body.rows < 2:
        raise NoTable("it has only one row of numbers, so it holds no waveform")
    content = Content("Text", facts=preamble.facts, notes=notes, form=str(dialect))
    lines_up = preamble.names and preamble.names.items() <= dict(enumerate(heading)).items()
    only_names = heading if lines_up and NUMBER not in map(kind_of, heading) else []
    content.notes += _unread_columns(top, only_names, spare_columns, dialect)
    _read_ending(tail, dialect, body, content)
    by_column = _series(body, preamble.names, preamble.units | cell_units)
    content.series = unfolded(list(by_column.values()), content)
    content.facts += [
        replace(fact, scope=by_column[n].path) for n, fact in preamble.column_facts if n in by_column
    ]
    return content


def _top_rows(lines: list[str], dialect: Dialect) -> list[list[str]]:
    top = lines[dialect.first_row : dialect.first_row + 24]
    return [split(line, dialect.separator) for line in top if line.strip()]


def _heading_row(lines: list[str], dialect: Dialect) -> list[str]:
    above = [line for line in lines[: dialect.first_row] if line.strip()]
    return split(above[-1], dialect.separator) if above else []


def _spare_columns(rows: list[list[str]], heading: list[str], dialect: Dialect) -> list[int]:
    """Columns with nothing in their first rows, where a channel may yet begin."""
    width = max(map(len, rows if dialect.separator == " " else [*rows, heading]))
    return [
        column
        for column in range(min(width, MAX_CHANNELS))
        if column not in dialect.columns
        and all(kind_of(row[column]) in (EMPTY, MISSING) for row in rows if column < len(row))
    ]


def _unread_columns(
    top: list[list[str]], heading: list[str], spare: list[int], dialect: Dialect
) -> list[str]:
    """Notes on the columns that look meant for a channel, and hold none."""
    notes = [
        f"Left out: column {n + 1}, “{heading[n]}”, which is empty."
        for n in spare
        if n not in dialect.columns and n < len(heading) and re.fullmatch(r"[^:=]+", heading[n])
    ]
    for n, cells in enumerate(zip(*top, strict=False)):
        if n not in dialect.columns and len(set(cells)) > 1 and all(re.search(r"\d[.,]\d", c) for c in cells):
            notes.append(f"Left out: column {n + 1}, whose cells are not numbers (“{cells[0][:40]}”).")
    return notes


def _names_sensors(heading: list[str], column: int) -> bool:
    return "".join(heading[column : column + 1]).lower() in _SENSOR_HEADINGS


def _label_column(top: list[list[str]], tail: str, dialect: Dialect, names: dict[int, str]) -> int | None:
    """A column that says one thing beside the first rows and another beside the last."""
    for column in range(min(map(len, top))):
        if kind_of(top[0][column]) == TEXT or names.get(column, "").lower() in _SENSOR_HEADINGS:
            ending = [
                split(line, dialect.separator) for line in tail.splitlines()[1:-1] if _is_data(line, dialect)
            ]
            first, last = ({row[column] for row in rows if column < len(row)} for rows in (top, ending))
            if len(first) == len(last) == 1 and first != last:
                return column
    return None


def _refuse_interleaved(top: list[list[str]], dialect: Dialect, names: dict[int, str]) -> None:
    """Rows that take turns between sensors would read as one channel at a multiple of the rate."""
    for column, cells in enumerate(zip(*top, strict=False)):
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


def _read_blocks(
    stream: TextIO, blocks: list[Block], separator: str, progress: Progress, cell_units: dict[int, str]
) -> Content:
    """Each block is read as a file of its own. What it does not state, it takes from the first."""
    stream.seek(0)
    content, parts = Content("Text", notes=[stacked_note(len(blocks))]), list[Content]()
    labels = [block.label for block in blocks]
    for index, (block, following) in enumerate(zip_longest(blocks, blocks[1:])):
        text = "".join(islice(stream, following.first_line - block.first_line if following else None))
        part_stream, step = io.StringIO(text), progress.step(index, len(blocks))
        try:
            part = read_columns(
                part_stream, first_lines(part_stream)[0], separator, len(text), step, "\n", cell_units
            )
        except NoTable:
            continue
        if parts and len(part.series) == len(parts[0].series) and not any(s.named for s in part.series):
            part.series = [
                replace(first, values=own.values, unit=own.unit or first.unit)
                for first, own in zip(parts[0].series, part.series, strict=True)
            ]
        parts.append(part)
        name = block.label if len(set(labels)) == len(labels) else block_name(index + 1)
        content.series += [replace(series, scope=(name, *series.scope)) for series in part.series]
        content.facts += [replace(fact, scope=(name, *fact.scope)) for fact in part.facts]
    content.facts += [fact for part in parts[:1] for fact in part.facts if not fact.scope]
    content.form = f"{len(blocks)} blocks, {parts[0].form}" if parts else ""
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
    if stops_mid_row(lines, dialect.separator, _ROWS_TO_PROVE_A_FORMAT):
        body.columns = {column: values[:-1] for column, values in body.columns.items()}
        content.notes.append(CUT_MID_ROW)


def _is_data(line: str, dialect: Dialect) -> bool:
    cells = split(line, dialect.separator)
    column, kind = next(iter(dialect.columns.items()))
    return column < len(cells) and kind_of(cells[column]) == kind


def _join_fraction(columns: dict[int, np.ndarray], column: int, next_heading: str) -> None:
    """Loggers whose clock shows whole seconds give the rest in a column of its own."""
    unit_s = SECONDS_PER.get(unit_key(next_heading), 1.0)
    moments, parts = columns[column], columns[column + 1]
    if unit_s < 1 and parts.dtype.kind == "f" and np.nanmax(parts) * unit_s < 1:
        known = moments[~np.isnat(moments)]
        if not (known.astype(np.int64) % 10**9).any():
            columns[column] = moments + (columns.pop(column + 1) * unit_s * 1e9).round().astype("m8[ns]")


def _series(body: Body, names: dict[int, str], units: dict[int, str]) -> dict[int, Series]:
    columns = dict(body.columns)
    dates, clocks = ([n for n, values in columns.items() if values.dtype.kind == kind] for kind in "Mm")
    if len(dates) == len(clocks) == 1:
        columns[clocks[0]] = columns.pop(dates[0]).astype("datetime64[D]") + columns[clocks[0]]
    for column in [n for n in columns if columns[n].dtype.kind in "mM" and n + 1 in columns]:
        _join_fraction(columns, column, names.get(column + 1, ""))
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
