"""LabVIEW measurement files."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.readers.content import Content, Fact, Hints, Series
from bdx_desktop.readers.dates import parse_moment
from bdx_desktop.readers.decoding import decode
from bdx_desktop.readers.failures import CUT_MID_ROW, CUT_OFF
from bdx_desktop.readers.text.dialect import stops_mid_row

Segment = dict[str, Any]

_SEGMENT_START = re.compile(r"\n[\t,]?\n[A-Z*]")


def is_lvm(head: bytes) -> bool:
    return b"LabVIEW Measurement" in head[:96].replace(b"\0", b"")


def read_lvm(path: Path, hints: Hints, progress: Progress) -> Content:
    import lvm_read

    # The library's own `read` would unpickle a file beside this one.
    text, notes = _whole_part(_normalised(decode(path.read_bytes())))
    lvm = lvm_read.read_str(text)
    segments = [lvm[n] for n in range(lvm["Segments"]) if len(lvm[n].get("data", ()))]
    if not segments:
        raise ReadError(CUT_OFF)
    last = lvm[lvm["Segments"] - 1]
    rows, declared = len(last["data"]), np.fmax.reduce([0, *last.get("Samples", ())])
    if rows < declared:
        notes.append(f"The file is cut off: its last segment has {rows:,} of its {declared:,.0f} rows.")
    content = Content("LabVIEW LVM", notes=notes)
    by_channels: dict[tuple[str, ...], list[Segment]] = {}
    for segment in segments:
        by_channels.setdefault(tuple(segment["Channel names"]), []).append(segment)
    for number, (names, parts) in enumerate(by_channels.items(), 1):
        _add_channels(names, parts, str(number), content)
    return content


def _normalised(text: str) -> str:
    """Mends what the library misreads: undeclared decimal commas, and blank rows among the data."""
    text = re.sub(r"\r+\n?", "\n", text)
    if "Decimal_Separator" not in text[:1024] and re.search(r"^(X0|Delta_X)\t+-?\d+,\d", text[:65536], re.M):
        text = text.replace("\n", "\nDecimal_Separator\t,\n", 1)
    return re.sub(r"\n(?:[\t,]*\n)+(?=[\t,]*[-\d])", "\n", text)


def _whole_part(text: str) -> tuple[str, list[str]]:
    """The text without a last segment header or row that stops halfway, and a note of that."""
    names = list(re.finditer(r"^X_Value[\t,].*\n", text, re.M))
    if not names:
        raise ReadError(CUT_OFF)
    rows_start = names[-1].end()
    if header := _SEGMENT_START.search(text, rows_start):
        return text[: header.start() + 1], ["The file is cut off in the header of its last segment."]
    last_rows = text[max(rows_start, len(text) - 2**16) :].split("\n")[-2:]
    separator = names[-1][0][len("X_Value")]
    if last_rows[-1] and (len(last_rows) < 2 or stops_mid_row(last_rows, separator, 1)):
        return text[: -len(last_rows[-1])], [CUT_MID_ROW]
    return text, []


def _add_channels(names: tuple[str, ...], segments: list[Segment], group: str, content: Content) -> None:
    header = segments[0]
    has_times = names[0] == "X_Value"
    # With one time column or none, the header has an entry per channel; else one per column after the first.
    offset = int(has_times)
    for column, name in enumerate(names):
        if name == "Comment" or not name or any(column >= each["data"].shape[1] for each in segments):
            continue
        values = np.concatenate([each["data"][:, column] for each in segments])
        entry = column + (name == "X_Value") - offset
        stated = {
            key: header[key][entry]
            for key in ("Y_Unit_Label", "X_Dimension", "Delta_X")
            if entry < len(header.get(key, ()))
        }
        if name == "X_Value" and stated.get("Delta_X") == 1:
            # LabVIEW's default, written when the waveform was given no timing.
            continue
        if name == "X_Value":
            over_time = stated.get("X_Dimension", "Time") in ("Time", "")
            content.series.append(Series(name, values, "s" if over_time else "Hz", (group,), column))
            continue
        series = Series(name, values, scope=(group,), column=column, declared=True)
        content.series.append(series)
        content.facts += [Fact(key, value, scope=series.path) for key, value in stated.items()]
    starts = [parse_moment(f"{each.get('Date', [''])[0]} {each.get('Time', [''])[0]}") for each in segments]
    content.recorded_at = content.recorded_at or starts[0]
    if len(segments) > 1 and not has_times and all(starts) and "Delta_X" in header:
        offsets_s = [(start - starts[0]).total_seconds() for start in starts if start and starts[0]]
        content.series.append(Series("segment times", _times_s(segments, offsets_s), "s", (group,), 0))


def _times_s(segments: list[Segment], offsets_s: list[float]) -> np.ndarray:
    """Segments follow on from each other, unless their own start times show a pause."""
    step_s = segments[0]["Delta_X"][0]
    times_s, next_s, previous = [], 0.0, None
    for segment, offset_s in zip(segments, offsets_s, strict=True):
        start_s = offset_s + segment.get("X0", [0.0])[0]
        if previous is not None:
            pause_s = start_s - previous[0] - previous[1]
            # Stamps come from the computer's clock, and X0 may or may not repeat them.
            next_s += pause_s if pause_s > 1.1 * previous[1] else 0
        duration_s = len(segment["data"]) * step_s
        times_s.append(next_s + np.arange(len(segment["data"])) * step_s)
        next_s, previous = next_s + duration_s, (start_s, duration_s)
    return np.concatenate(times_s)
