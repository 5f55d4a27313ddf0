"""LabVIEW measurement files: a header for the file, then a header and rows for each segment."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.readers.content import Content, Fact, Hints, Series
from bdx_desktop.readers.dates import parse_moment
from bdx_desktop.readers.decoding import open_text
from bdx_desktop.readers.failures import CUT_MID_ROW, CUT_OFF
from bdx_desktop.readers.text.body import read_body
from bdx_desktop.readers.text.dialect import BLANK, NUMBER, Dialect, stops_mid_row

_TIMES = "X_Value"
_HEADER_LINE = re.compile(r"(?!NaN|Inf)[A-Z*]")
_ROWS_AT_ONCE = 2**14


@dataclass
class _Segment:
    """`header` has each line's cells under the first of them, so that they line up with the columns."""

    header: dict[str, list[str]]
    names: dict[int, str]
    parts: list[dict[int, np.ndarray]] = field(default_factory=list)
    rows: int = 0

    def text(self, key: str, column: int = 1) -> str:
        return "".join(self.header.get(key, [])[column : column + 1])

    def number(self, key: str, column: int = 1) -> float:
        return float(self.text(key, column).replace(",", ".") or "nan")

    @property
    def started_at(self) -> datetime | None:
        return parse_moment(f"{self.text('Date')} {self.text('Time')}")


def is_lvm(head: bytes) -> bool:
    return b"LabVIEW Measurement" in head[:96].replace(b"\0", b"")


def read_lvm(path: Path, hints: Hints, progress: Progress) -> Content:
    content = Content("LabVIEW LVM")
    with open_text(path) as stream:
        separator = "," if re.search(r"^Separator,", stream.read(1024), re.M) else "\t"
        stream.seek(0)
        lines = _whole_lines(stream, separator, content.notes)
        segments = _segments(lines, separator, path.stat().st_size, content.notes, progress)
    by_channels: dict[tuple[tuple[int, str], ...], list[_Segment]] = {}
    for segment in segments:
        if segment.rows:
            by_channels.setdefault(tuple(segment.names.items()), []).append(segment)
    if not by_channels:
        raise ReadError(CUT_OFF)
    last = segments[-1]
    if last.rows < (declared := np.fmax.reduce([0, *(last.number("Samples", n) for n in last.names if n)])):
        content.notes.append(
            f"The file is cut off: its last segment has {last.rows:,} of its {declared:,.0f} rows."
        )
    for number, alike in enumerate(by_channels.values(), 1):
        _add_channels(alike, (str(number),), content)
    return content


def _whole_lines(lines: Iterable[str], separator: str, notes: list[str]) -> Iterator[str]:
    """The lines that are neither blank nor a last row that stops halfway."""
    previous = ""
    for line in lines:
        if not line.strip(BLANK):
            continue
        if (
            line[-1] != "\n"
            and not _HEADER_LINE.match(line)
            and stops_mid_row([previous, line], separator, 1)
        ):
            notes.append(CUT_MID_ROW)
            return
        yield (previous := line)


def _segments(
    lines: Iterable[str], separator: str, size: int, notes: list[str], progress: Progress
) -> list[_Segment]:
    segments, header, done = list[_Segment](), dict[str, list[str]](), 0
    first_column = 0
    for is_header, run in groupby(lines, lambda line: bool(_HEADER_LINE.match(line))):
        for line in run if is_header else ():
            cells = line.rstrip("\n").split(separator)
            header[cells[0]] = cells
            if cells[:2] == ["X_Columns", "No"]:
                first_column = 1
            if cells[0] == _TIMES and "Channels" in header and line[-1] == "\n":
                names = {n: name for n, name in enumerate(cells) if n >= first_column and name != "Comment"}
                segments.append(_Segment(header, {n: name for n, name in names.items() if name}))
                header = {}
        while segments and "Channels" not in header and (rows := "".join(islice(run, _ROWS_AT_ONCE))):
            progress.report(min((done := done + len(rows)) / size, 1), "Reading")
            _add_rows(rows, separator, segments[-1])
    if "Channels" in header:
        notes.append("The file is cut off in the header of its last segment.")
    return segments


def _add_rows(rows: str, separator: str, segment: _Segment) -> None:
    """Many files have decimal commas without saying so."""
    dialect = Dialect(separator, ".", dict.fromkeys(segment.names, NUMBER), first_row=0, quoted=False)
    body = read_body(io.StringIO(rows if separator == "," else rows.replace(",", ".")), dialect)
    segment.parts.append(body.columns)
    segment.rows += body.rows


def _add_channels(segments: list[_Segment], scope: tuple[str, ...], content: Content) -> None:
    first = segments[0]
    for column, name in first.names.items():
        values = np.concatenate([part.pop(column) for each in segments for part in each.parts])
        # A time column is described together with the channel after it.
        entry = column + (name == _TIMES)
        step, dimension = first.number("Delta_X", entry), first.text("X_Dimension", entry)
        if name != _TIMES:
            series = Series(name, values, scope=scope, column=column, declared=True)
            stated = {"Y_Unit_Label": first.text("Y_Unit_Label", entry), "X_Dimension": dimension}
            facts = [*(Fact(*each) for each in stated.items()), Fact("Delta_X", step)]
            content.series.append(series)
            content.facts += [replace(fact, scope=series.path) for fact in facts]
        elif step != 1:
            # A step of 1 is LabVIEW's default, written when the waveform was given no timing.
            content.series.append(
                Series(name, values, "s" if dimension in ("Time", "") else "Hz", scope, column)
            )
    content.recorded_at = content.recorded_at or first.started_at
    starts = [start for each in segments if (start := each.started_at)]
    if 1 < len(segments) == len(starts) and _TIMES not in first.names.values() and first.text("Delta_X"):
        offsets_s = [(start - starts[0]).total_seconds() for start in starts]
        content.series.append(Series("segment times", _times_s(segments, offsets_s), "s", scope, 0))


def _times_s(segments: list[_Segment], offsets_s: list[float]) -> np.ndarray:
    """Segments follow on from each other, unless their own start times show a pause."""
    step_s = segments[0].number("Delta_X")
    times_s, next_s, previous = [], 0.0, None
    for segment, offset_s in zip(segments, offsets_s, strict=True):
        start_s = offset_s + (segment.number("X0") if segment.text("X0") else 0)
        if previous is not None:
            pause_s = start_s - previous[0] - previous[1]
            # Stamps come from the computer's clock, and X0 may or may not repeat them.
            next_s += pause_s if pause_s > 1.1 * previous[1] else 0
        duration_s = segment.rows * step_s
        times_s.append(next_s + np.arange(segment.rows) * step_s)
        next_s, previous = next_s + duration_s, (start_s, duration_s)
    return np.concatenate(times_s)
