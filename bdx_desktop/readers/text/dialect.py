"""Finds the separator, the decimal mark and the block of data in a text's first lines."""

from __future__ import annotations

import csv
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.readers.dates import is_moment
from bdx_desktop.readers.numbers import BLANKS, decimal_mark, is_number

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
NUMBER, MOMENT, MISSING, EMPTY, TEXT = "nm?_t"
BLANK = " \t,;\n"
COMMENT = re.compile(r"\s*\"?(#(?![A-Z/0]+[!?A]\b)|%|//|!|\*|;\s*[^\W\d])")

_SAMPLE_LINES = 16
_SAMPLE_CHARS = 2000
_PLAIN_NUMBER = re.compile(r"[-+]?\d+\.?\d*([eE][-+]?\d+)?")
_FAILED_READING = re.compile(
    r"[-+]?(inf(inity)?|∞|nan(\(ind\))?|1\.#\w+)|#\w+[/0]*[!?]|err(or)?|over(flow|load)?|ovl|ol|\?|\*+", re.I
)
_INTEGER_PAIR = re.compile(r"\s*([-+]?\d+),(\d+)([eE][-+]?\d+)?\s*")


class NoTable(ReadError):
    """The text has no block of numbers."""

    def __init__(
        self, cause: str = "it has no rows of numbers, and is in no other format that BDX reads"
    ) -> None:
        super().__init__(f"{cause}. Export the samples as CSV, MAT, WAV or UFF.")


@dataclass(frozen=True)
class Dialect:
    """`columns` maps each data column to NUMBER or MOMENT. `first_row` counts lines from 0."""

    separator: str
    decimal: str | None
    columns: dict[int, str]
    first_row: int
    quoted: bool

    def __str__(self) -> str:
        split = f"separated by {SEPARATORS[self.separator]}" if max(self.columns) else "one column"
        mark = "comma" if self.decimal == "," else "point"
        return f"{split}, decimal {mark}, data from line {self.first_row + 1}"


def split(line: str, separator: str) -> list[str]:
    if '"' in line:
        line = line.replace("\t", " ").strip() if separator == " " else line
        cells = next(csv.reader([line.replace("\0", "")], delimiter=separator, skipinitialspace=True), [])
    else:
        cells = line.split(None if separator == " " else separator)
    return [cell.strip() for cell in cells]


@lru_cache(maxsize=1024)
def kind_of(cell: str) -> str:
    if not cell:
        return EMPTY
    if _PLAIN_NUMBER.fullmatch(cell):
        return NUMBER
    if cell.lower() in BLANKS or _FAILED_READING.fullmatch(cell):
        return MISSING
    if len(cell) > 64:
        return TEXT
    if is_number(cell):
        return NUMBER
    return MOMENT if is_moment(cell) else TEXT


def find_separator(lines: list[str]) -> str:
    """The separator that leaves the most cells readable. With either decimal mark, that settles `1,5;2,5`."""
    sample = sample_lines(lines)
    present = [separator for separator in SEPARATORS if any(separator in line.strip() for line in sample)]
    scores = {s: sum(_score(split(line, s), s) for line in sample) for s in present}
    separator = max(scores, key=scores.__getitem__, default=";")
    pairs = sum(bool(_INTEGER_PAIR.fullmatch(line)) for line in sample)
    if pairs > len(sample) / 2 or (pairs and pairs >= scores[separator] / 2):
        return ";" if _is_one_column_with_decimal_commas(lines) else ","
    return separator


def find_dialect(lines: list[str], separator: str) -> Dialect:
    rows = [split(line, separator) for line in sample_lines(lines)]
    shapes: Counter[tuple[tuple[int, str], ...]] = Counter()
    for row in rows:
        shape = tuple((n, kind) for n, kind in enumerate(map(kind_of, row)) if kind in (NUMBER, MOMENT))
        shapes[shape] += (
            round(100 * _score(row, separator)) if any(kind == NUMBER for _, kind in shape) else 0
        )
    if not any(shapes.values()):
        raise NoTable
    columns = dict(shapes.most_common(1)[0][0])
    first_row = _first_row(lines, separator, columns)
    top = [split(line, separator) for line in lines[first_row : first_row + 24] if line.strip()]
    for column in range(min(map(len, top))):
        # A channel that stops early, or has many holes, still has its column.
        kinds = [kind_of(row[column]) for row in top] if column not in columns else []
        if kinds.count(NUMBER) > len(top) / 3 and TEXT not in kinds:
            columns[column] = NUMBER
    cells = [row[n] for row in (*rows, *top[:8]) for n in columns if n < len(row)]
    if separator == "," and len(columns) % 2 == 0 and _are_halves_of_decimals(cells):
        raise ReadError(
            "it uses commas both between columns and as the decimal mark, so its numbers are unclear. "
            "Export it with semicolons or decimal points."
        )
    quoted = any('"' in line for line in (*sample_lines(lines), *lines[first_row : first_row + 24]))
    return Dialect(separator, _decimal(cells, separator), dict(sorted(columns.items())), first_row, quoted)


def stops_mid_row(lines: list[str], separator: str, least_rows: int) -> bool:
    """Whether a last line with no line end lacks cells, or figures that `least_rows` before it all have."""
    *before, last = ([cell for cell in split(line, separator) if cell] for line in lines)
    if len(last) < len(before[-1]):
        return True
    *decimals, last_decimals = (len(re.sub(r"^[-+]?\d*", "", row[-1])) for row in (*before, last) if row)
    if all(re.search(r"\d[eE][-+]\d", row[-1]) for row in before if row):
        least_rows = 1
    return len(decimals) >= least_rows and len(set(decimals)) == 1 and last_decimals < decimals[0]


def sample_lines(lines: list[str]) -> list[str]:
    """Lines spread out, and well down, so that neither a preamble nor a footer decides."""
    lines = lines[len(lines) * 3 // 4 :] if len(lines) > 16 * _SAMPLE_LINES else lines
    stride = max(len(lines) // _SAMPLE_LINES, 1) if len(lines) > 4 * _SAMPLE_LINES else 1
    picked = (
        next((line for line in lines[n : n + 4] if line.strip(" \t,;")), "")
        for n in range(0, len(lines), stride)
    )
    return [line[:_SAMPLE_CHARS] for line in picked if line]


def _score(row: list[str], separator: str) -> float:
    kinds = [kind_of(cell) for cell in row if cell]
    # "100 200" is two numbers, unless another separator is at work.
    if separator != " " and len(row) == 1 and " " in row[0]:
        return 0.0
    return ((kinds.count(NUMBER) + kinds.count(MOMENT)) / len(kinds)) ** 2 if kinds else 0.0


def _is_one_column_with_decimal_commas(lines: list[str]) -> bool:
    """`12,345` may be one number or two. Only decimals have leading zeros, or a minus before a zero."""
    pairs = [(n, pair) for n, line in enumerate(lines[:2000]) if (pair := _INTEGER_PAIR.fullmatch(line))]
    if any(pair[1] == "-0" or pair[3] or (pair[2][0] == "0" and len(pair[2]) > 1) for _, pair in pairs):
        return True
    if any(re.fullmatch(r"\s*-?\d+,-\d+\s*", line) for line in lines[:2000]):
        return False
    above = [line for line in lines[: pairs[0][0]] if line.strip()]
    if above:
        return "," not in above[-1]
    wholes = [int(pair[1]) for _, pair in pairs]
    if wholes == sorted(set(wholes)) or any(len(pair[2]) > 1 for _, pair in pairs):
        return False
    raise ReadError(
        f"“{pairs[0][1][0].strip()}” could be one number or two. Add a heading, or use decimal points."
    )


def _are_halves_of_decimals(cells: list[str]) -> bool:
    if not all(cell.lstrip("-").isdigit() for cell in cells) or any(cell[0] == "-" for cell in cells[1::2]):
        return False
    return "-0" in cells or (
        sum(cell[0] == "0" and len(cell) > 3 for cell in cells[1::2]) > 1 and "0" in cells[::2]
    )


def _decimal(cells: list[str], separator: str) -> str | None:
    if proven := decimal_mark(cells[:24]) or decimal_mark(cells):
        return proven
    # Every value has three decimals or none. Whole thousands would be very odd in a waveform.
    marks = {mark for cell in cells if kind_of(cell) == NUMBER for mark in ".," if mark in cell}
    if marks == {","} and (separator == "," or any(re.fullmatch(r"-?\d{2,3}", cell) for cell in cells)):
        return "." if separator in ",\t" else ","
    return marks.pop() if len(marks) == 1 else None


def _first_row(lines: list[str], separator: str, columns: dict[int, str]) -> int:
    def kinds(line: str) -> list[str]:
        row = split(line, separator) if not COMMENT.match(line) else []
        return [kind_of(row[n]) if n < len(row) else EMPTY for n in columns]

    def is_heading(line: str) -> bool:
        found = kinds(line)
        return TEXT in found and NUMBER not in found

    # Some recorders keep the first column for the labels of a preamble that lines up with the data.
    has_margin = min(columns) == 1 and not any(
        split(line, separator)[0] for line in sample_lines(lines)[-8:] if NUMBER in kinds(line)
    )
    for index, line in enumerate(lines):
        if has_margin and kind_of("".join(split(line, separator)[:1])) == TEXT:
            continue
        found = kinds(line)
        fits = all(
            kind in (wanted, MISSING, EMPTY) for kind, wanted in zip(found, columns.values(), strict=True)
        )
        fits = fits or _has_one_spoilt_cell(split(line, separator), found, columns)
        if (
            not fits
            or not {NUMBER, MOMENT, MISSING} & {*found}
            or len(split(line, separator)) <= max(columns)
        ):
            continue
        following = [later for later in lines[index + 1 : index + 9] if later.strip()][:4]
        if EMPTY in found or MISSING in found:
            # "Rate,100" above columns 1 and 2 fits too, but has a label where the data has none.
            labels = [
                sum(kind_of(cell) == TEXT for cell in split(each, separator))
                for each in (line, *following[:1])
            ]
            if labels[0] > labels[-1] or ({*found} <= {MISSING, EMPTY} and not line.lower().count("nan")):
                continue
        if len(lines) - index < 8 or not any(map(is_heading, following)):
            return index + _numbers_the_columns(line, following, separator, columns)
    raise NoTable


def _has_one_spoilt_cell(cells: list[str], kinds: list[str], columns: dict[int, str]) -> bool:
    """Whether a row is data with one unreadable cell, as against `Rate,100` or the heading `x-axis,1,2`."""
    if kinds.count(TEXT) != 1 or EMPTY in kinds:
        return False
    fractions = [
        n for n, kind in zip(columns, kinds, strict=True) if kind == NUMBER and not cells[n].isdigit()
    ]
    return bool(fractions) and (
        kinds[0] != TEXT
        or (len({cells[n] for n in fractions}) > 1 and bool(re.search(r"\d", cells[min(columns)])))
    )


def _numbers_the_columns(line: str, following: list[str], separator: str, columns: dict[int, str]) -> bool:
    """Whether a line is the heading `0,1,2` that pandas writes for unnamed columns."""
    cells = split(line, separator)
    labels = [cell for cell in cells if cell]
    if len(cells) < 2 or labels not in (
        [str(n) for n in range(first, first + len(labels))] for first in (0, 1)
    ):
        return False
    if not cells[0]:
        return 0 in columns
    below = [split(later, separator) for later in following]
    if not below or any(row[-1].lstrip("-").isdigit() or kind_of(row[0]) != NUMBER for row in below):
        return False
    firsts = [float(re.sub(r"[^-\d.eE]", "", row[0].replace(",", ".", 1)) or 0) for row in below]
    return len(cells) > 2 or firsts != sorted(firsts) or firsts[0] <= 0
