"""Universal files: data sets 58 and 58b, each with eleven fixed-width lines before its values."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.readers.content import Content, Fact, Hints, Series
from bdx_desktop.readers.failures import CUT_OFF
from bdx_desktop.readers.headings import SECONDS_PER, unit_key

_DELIMITER = b"    -1"
_PADDING = b"\x1a\0 \r\n"
_FUNCTION = re.compile(rb" {4}58([bB]|\s*$)")
_END_OF_SET = re.compile(rb"    -1[\x1a\0\s]*(    -1|$)")
_GENERAL, _TIME_RESPONSE = 0, 1
_TIME_AXIS, _FREQUENCY_AXIS = 17, 18
_SINGLE, _DOUBLE = 2, 4
_DIRECTIONS = {"1": "X", "2": "Y", "3": "Z"}
_CR_ONLY = re.compile(rb" {4}-1 *\r[ \d]{5}\d *\r[^\n]*[A-Za-z]{4}")
_LINE_WIDTH = 80
# A thread that keeps making tiny reads wins the interpreter straight back, and starves the window.
_BUFFER_BYTES = 2**20
_LINES_AT_ONCE = 8192


@dataclass(frozen=True)
class _Header:
    """`lines` are numbered as the format's records; line 0 holds the data set's number."""

    lines: list[str]

    def text(self, record: int, start: int = 0, end: int = _LINE_WIDTH) -> str:
        text = self.lines[record][start:end].strip()
        return "" if text.upper() == "NONE" else text

    def whole(self, record: int, start: int, end: int) -> int:
        return int(self.text(record, start, end) or 0)

    @property
    def name(self) -> str:
        return self.text(6, 30, 41) or self.text(1)

    @property
    def place(self) -> str:
        return self.text(6, 41, 51).lstrip("0") + _DIRECTIONS.get(self.text(6, 51, 55).lstrip("-"), "")

    @property
    def time_unit(self) -> str:
        return unit if unit_key(unit := self.text(8, 46, 67)) in SECONDS_PER else ""

    @property
    def is_waveform(self) -> bool:
        function, axis = self.whole(6, 0, 5), self.whole(8, 0, 10)
        over_time = function == _TIME_RESPONSE or (
            function == _GENERAL and (axis == _TIME_AXIS or self.time_unit)
        )
        return bool(over_time) and axis != _FREQUENCY_AXIS and self.whole(7, 0, 10) in (_SINGLE, _DOUBLE)


def is_uff(head: bytes) -> bool:
    """A one-column recording may also start with -1, so no lone numbers may follow the data set's."""
    opening = rb"(\xef\xbb\xbf)?\s*? {4}-1 *\r*\n[ \d]{5}\d"
    lone_numbers = rb"\s*[-+\d.,eE]+\s*\n[-+\d.,eE]* *[-+\d.,eE]+\r*\n"
    return bool(re.match(opening + rb"(b.*| *\r*\n(?!" + lone_numbers + rb"))", head) or _CR_ONLY.match(head))


def read_uff(path: Path, hints: Hints, progress: Progress) -> Content:
    content, size = Content("UFF 58"), path.stat().st_size
    functions: list[tuple[_Header, np.ndarray | None]] = []
    with path.open("rb", _BUFFER_BYTES) as file:
        if _CR_ONLY.match(file.read(512)):
            raise ReadError(
                "its lines end in a lone carriage return. Save it with Windows or Unix line ends."
            )
        file.seek(max(size - 512, 0))
        if not _ends_in_delimiter(file.read()):
            raise ReadError(CUT_OFF)
        file.seek(0)
        while header := _next_function(file):
            progress.report(file.tell() / size, f"Reading {path.name}")
            functions.append((header, _points(file, header, size) if header.is_waveform else None))
    if not functions:
        raise ReadError(
            "it is a universal file with no data set 58, so it holds no waveform. Export the time data."
        )
    names = Counter(header.name for header, _ in functions)
    for number, (header, points) in enumerate(functions, 1):
        is_plain = header.name and names[header.name] == 1
        name = header.name if is_plain else f"{header.name} {header.place}".strip() or str(number)
        if points is None:
            content.spectra.append(header.text(1) or name)
        else:
            _add_waveform(header, points, name, (str(number),), content)
    return content


def _ends_in_delimiter(line: bytes) -> bool:
    """A set's last values need not end their line."""
    return line.rstrip(_PADDING).endswith(_DELIMITER)


def _next_function(file: BinaryIO) -> _Header | None:
    for before, line in pairwise(file):
        if _FUNCTION.match(line) and _ends_in_delimiter(before):
            return _Header([record.decode("utf-8", "replace") for record in (line, *islice(file, 11))])
    return None


def _points(file: BinaryIO, header: _Header, file_bytes: int) -> np.ndarray:
    """Rows of times, where they are unevenly spaced, and of samples."""
    count, is_even = header.whole(7, 10, 20), header.whole(7, 20, 30)
    is_double = header.whole(7, 0, 10) == _DOUBLE
    if not 0 <= count <= file_bytes // 4:
        raise ReadError(CUT_OFF)
    if header.text(0, 6, 7).lower() != "b":
        widths = [13] * (not is_even) + [20 if is_double else 13]
        return _written_points(file, np.dtype([("", f"S{width}") for width in widths]), count)
    order = "<" if header.whole(0, 7, 13) == 1 else ">"
    sample = f"{order}f{8 if is_double else 4}"
    # The format stores times in single precision, but some programs store them as the samples.
    time = f"{order}f4" if header.whole(0, 31, 43) == 12 * count else sample
    return _binary_points(file, np.dtype([("", time)] * (not is_even) + [("", sample)]), count)


def _binary_points(file: BinaryIO, point: np.dtype, count: int) -> np.ndarray:
    start, size = file.tell(), count * point.itemsize
    stored = file.read(size + 2 * _LINE_WIDTH)
    if len(stored) < size or ((end := _END_OF_SET.search(stored)) and end.start() < size):
        raise ReadError(CUT_OFF)
    file.seek(start + size)
    return _as_rows(np.frombuffer(stored, point, count))


def _written_points(file: BinaryIO, point: np.dtype, count: int) -> np.ndarray:
    parts, lines = [], _whole_fields(file, point.itemsize)
    while batch := list(islice(lines, _LINES_AT_ONCE)):
        parts.append(_as_rows(np.frombuffer(b"".join(batch).upper().replace(b"D", b"E"), point)))
    if sum(part.shape[1] for part in parts) < count:
        raise ReadError(CUT_OFF)
    return np.concatenate(parts, axis=1)[:, :count]


def _whole_fields(file: BinaryIO, width: int) -> Iterator[bytes]:
    """A set's lines of values, each cut or padded to whole fields. Some programs pass the line's width."""
    usual = _LINE_WIDTH // width * width
    for line in file:
        if is_last := _ends_in_delimiter(line):
            line = line.rstrip(_PADDING).removesuffix(_DELIMITER)
        line = line[: len(line) // width * width if len(line) > _LINE_WIDTH else usual].rstrip()
        yield line + b" " * (-len(line) % width)
        if is_last:
            return


def _as_rows(points: np.ndarray) -> np.ndarray:
    return np.array([points[name].astype(np.float64) for name in points.dtype.names or ()])


def _add_waveform(
    header: _Header, points: np.ndarray, name: str, scope: tuple[str, ...], content: Content
) -> None:
    series = Series(name, points[-1], scope=scope, column=1, declared=True)
    time_unit = header.time_unit or "s"
    content.series.append(series)
    content.facts.append(Fact("unit label", header.text(9, 46, 67), scope=series.path))
    content.facts.append(Fact("date", header.text(3), scope=series.path))
    if len(points) == 1:
        step = float(header.text(7, 43, 56).upper().replace("D", "E") or 0)
        content.facts.append(Fact("time increment", step, time_unit, series.path))
    else:
        content.series.append(Series("time", points[0], time_unit, scope, column=0))
