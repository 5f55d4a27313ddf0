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
_ROW = re.compile(r"[\t, ]*+(?:[-+.0-9]++(?! [a-z]{3})|(?i:nan|inf)\b)")
_ROWS_AT_ONCE = 2**14


@dataclass
class _Segment:
    """`header` has each line's cells under the first of them, so that they line up with the columns."""

    header: dict[str, list[str]]
    names: dict[int, str]
    rows: int = 0

    def text(self, key: str, column: int = 1) -> str:
        return "".join(self.header.get(key, [])[column : column + 1])

    def number(self, key: str, column: int = 1) -> float:
        return float(self.text(key, column).replace(",", ".") or "nan")

    @property
    def started_at(self) -> datetime | None:
        return parse_moment(f"{self.text('Date')} {self.text('Time')}")

    @property
    def layout(self) -> tuple[object, ...]:
        """What segments must share to be joined. A time column speaks for itself, whatever the step."""
        steps = () if _TIMES in self.names.values() else self.header.get("Delta_X", ())
        return (*self.names.items(), *filter(None, (*self.header.get("Y_Unit_Label", ()), *steps)))


@dataclass
class _Joined:
    """Segments of one layout. Their rows are parsed together, since many files have short segments."""

    separator: str
    segments: list[_Segment] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)
    parts: list[dict[int, np.ndarray]] = field(default_factory=list)

    def add(self, segment: _Segment, rows: list[str]) -> None:
        if not segment.rows:
            self.segments.append(segment)
        segment.rows += len(rows)
        self.waiting += rows
        if len(self.waiting) >= _ROWS_AT_ONCE:
            self._parse()

    def take(self, column: int) -> np.ndarray:
        if self.waiting:
            self._parse()
        return np.concatenate([part.pop(column) for part in self.parts])

    def _parse(self) -> None:
        """Many files have decimal commas without saying so."""
        text, self.waiting = "".join(self.waiting), []
        columns = dict.fromkeys(self.segments[0].names, NUMBER)
        dialect = Dialect(self.separator, ".", columns, first_row=0, quoted=False)
        stream = io.StringIO(text if self.separator == "," else text.replace(",", "."))
        self.parts.append(read_body(stream, dialect).columns)


def is_lvm(head: bytes) -> bool:
    return b"LabVIEW Measurement" in head[:96].replace(b"\0", b"")


def read_lvm(path: Path, hints: Hints, progress: Progress) -> Content:
    content, size, done = Content("LabVIEW LVM"), path.stat().st_size, 0
    by_layout: dict[tuple[object, ...], _Joined] = {}
    with open_text(path) as stream:
        separator = "," if re.search(r"^Separator,", stream.read(1024), re.M) else "\t"
        stream.seek(0)
        lines = _whole_lines(stream, separator, content.notes)
        for last, rows in _segments(lines, separator, content.notes):
            progress.report(min((done := done + sum(map(len, rows))) / size, 1), "Reading")
            if rows:
                by_layout.setdefault(last.layout, _Joined(separator)).add(last, rows)
    if not by_layout:
        raise ReadError(CUT_OFF)
    if last.rows < (declared := np.fmax.reduce([0, *(last.number("Samples", n) for n in last.names if n)])):
        content.notes.append(
            f"The file is cut off: its last segment has {last.rows:,} of its {declared:,.0f} rows."
        )
    for number, joined in enumerate(by_layout.values(), 1):
        _add_channels(joined, (str(number),), content)
    return content


def _whole_lines(lines: Iterable[str], separator: str, notes: list[str]) -> Iterator[str]:
    """The lines without blank ones, special blocks and a last row that stops halfway."""
    previous, is_special = "", False
    for line in lines:
        if line[0] == "*":
            is_special = line.startswith("***Start_Special")
        if is_special or not line.strip(BLANK):
            continue
        if line[-1] != "\n" and _ROW.match(line) and stops_mid_row([previous, line], separator, 1):
            notes.append(CUT_MID_ROW)
            return
        yield (previous := line)


def _segments(lines: Iterable[str], separator: str, notes: list[str]) -> Iterator[tuple[_Segment, list[str]]]:
    """Each segment as it begins, and again with each batch of its rows."""
    segment, header, first_column = None, dict[str, list[str]](), 0
    for is_header, run in groupby(lines, lambda line: _ROW.match(line) is None):
        for line in run if is_header else ():
            cells = line.rstrip(BLANK).split(separator)
            header[cells[0]] = cells
            if cells[:2] == ["X_Columns", "No"]:
                first_column = 1
            if cells[0] == _TIMES and "Channels" in header and line[-1] == "\n":
                columns = range(first_column, len(cells) - (cells[-1] == "Comment"))
                segment = _Segment(header, {n: cells[n] or str(n) for n in columns})
                header = {}
                yield segment, []
        while segment and "Channels" not in header and (rows := list(islice(run, _ROWS_AT_ONCE))):
            yield segment, rows
    if "Channels" in header:
        notes.append("The file is cut off in the header of its last segment.")


def _add_channels(joined: _Joined, scope: tuple[str, ...], content: Content) -> None:
    segments, first = joined.segments, joined.segments[0]
    for column, name in first.names.items():
        values = joined.take(column)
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
