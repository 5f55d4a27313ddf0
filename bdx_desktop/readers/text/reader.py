"""Reads delimited text."""

from __future__ import annotations

import io
import re
from itertools import islice, zip_longest
from pathlib import Path
from typing import TextIO

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.readers.content import Content, Hints
from bdx_desktop.readers.decoding import open_text
from bdx_desktop.readers.limits import MAX_CHANNELS, check_channels
from bdx_desktop.readers.text.cells import have_units, rewriter_for, take_units, without_units
from bdx_desktop.readers.text.columns import HEAD_LINES, first_lines, read_columns
from bdx_desktop.readers.text.dialect import (
    NUMBER,
    NoTable,
    find_dialect,
    find_separator,
    kind_of,
    sample_lines,
    split,
)
from bdx_desktop.readers.text.preamble import facts_in_lines

_TAIL_BYTES = 2048


def read_text_file(path: Path, hints: Hints, progress: Progress) -> Content:
    size = path.stat().st_size
    with open_text(path) as stream, path.open("rb") as file:
        byte_order_mark = file.read(4)
        file.seek(max(size - _TAIL_BYTES, 0) // 4 * 4)
        tail = (byte_order_mark + file.read()).decode(stream.encoding, "replace")
        return read_text(stream, size, hints, progress, tail)


def read_text(stream: TextIO, size: int, hints: Hints, progress: Progress, tail: str = "\n") -> Content:
    """`size` is roughly the text's length, and `tail` its last lines."""
    lines, is_whole = first_lines(stream)
    if re.match(r"\s*[\[{]", lines[0]) and re.search(r"[\d\]}\"]\s*[\]}]\s*$", tail):
        raise ReadError("it is JSON, which BDX does not read. Export the samples as CSV.")
    sample = sample_lines(lines)
    if rewrite := rewriter_for(sample):
        stream.seek(0)
        text = "".join(rewrite(stream))
        stream, size, tail = io.StringIO(text), len(text), text[-_TAIL_BYTES:]
        lines, is_whole = first_lines(stream)
        sample = sample_lines(lines)
    if have_units(sample):
        bare = list(map(without_units, lines))
        dialect = find_dialect(bare, hints.separator or find_separator(bare))
        stream.seek(0)
        above = "".join(islice(stream, dialect.first_row))
        rows, units = take_units(stream, dialect)
        stream = io.StringIO(above + rows)
        return read_columns(
            stream, first_lines(stream)[0], dialect.separator, len(rows), progress, rows[-_TAIL_BYTES:], units
        )
    separator = hints.separator or find_separator(lines)
    if not (hints.separator or is_whole or separator in "".join(sample)):
        # One column so far; a second may begin further down.
        ending = tail.splitlines()[1:17]
        separator = next(
            (s for s in "\t;," if ending and all(_are_two_fractions(line, s) for line in ending)), separator
        )
    if _runs_along_rows(lines, separator, is_whole):
        return _read_transposed(stream, separator, progress)
    return read_columns(stream, lines, separator, size, progress, tail, {})


def _are_two_fractions(line: str, separator: str) -> bool:
    return sum(kind_of(cell) == NUMBER and "." in cell for cell in split(line, separator)) > 1


def _runs_along_rows(lines: list[str], separator: str, is_whole: bool) -> bool:
    """Whether each channel is a row."""
    longest = max(lines[:HEAD_LINES], key=len)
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
    content.facts += facts_in_lines(remarks[:HEAD_LINES], separator, "," if "comma" in content.form else ".")
    content.form = "one channel in each row"
    return content
