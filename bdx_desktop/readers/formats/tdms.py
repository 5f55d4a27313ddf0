"""National Instruments TDMS files."""

import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.readers.content import Content, Fact, Hints, Scope, Series
from bdx_desktop.readers.failures import CUT_OFF, DAMAGED
from bdx_desktop.readers.headings import heading_unit
from bdx_desktop.readers.limits import check_channels, check_samples

_LEAD_IN_BYTES = 28
_BIG_ENDIAN_FLAG = 0x40
_NEVER_CLOSED = 2**64 - 1


def is_tdms(head: bytes) -> bool:
    return head.startswith(b"TDSm")


def read_tdms(path: Path, hints: Hints, progress: Progress) -> Content:
    from nptdms import TdmsFile

    content = Content("TDMS")
    if not _was_closed(path):
        content.notes.append("The logger never closed this file, so the end of the recording may be missing.")
    # Given an open file, the library leaves any stale index file beside it alone.
    with path.open("rb") as file, TdmsFile.open(file) as tdms:
        channels = [channel for group in tdms.groups() for channel in group.channels() if len(channel) > 1]
        check_channels(len(channels))
        check_samples(sum(map(len, channels)), path.stat().st_size)
        content.facts += _facts(tdms.properties, ())
        for group in tdms.groups():
            content.facts += _facts(group.properties, (group.name,))
        for index, channel in enumerate(channels):
            progress.report(index / len(channels), f"Reading {path.name}")
            if channel.dtype.kind not in "fiucM":
                continue
            properties = dict(channel.properties)
            if properties.get("wf_increment") == 1:
                # LabVIEW's default, written when the waveform was given no timing.
                del properties["wf_increment"]
            unit = "" if properties.get("unit_string") else heading_unit(channel.name)
            series = Series(channel.name, channel[:], unit, (channel.group_name,))
            content.series.append(series)
            content.facts += _facts(properties, series.path)
    return content


def _facts(properties: Mapping[str, Any], scope: Scope) -> list[Fact]:
    return [
        Fact(name, float(value) if isinstance(value, int | float | np.number) else str(value), scope=scope)
        for name, value in properties.items()
    ]


def _was_closed(path: Path) -> bool:
    """Follows the segments to the end. The library would read a cut-off file with only a line in its log."""
    size, offset = path.stat().st_size, 0
    with path.open("rb") as file:
        while offset + _LEAD_IN_BYTES <= size:
            file.seek(offset)
            lead_in = file.read(_LEAD_IN_BYTES)
            length, metadata_length = struct.unpack_from(
                ">2Q" if lead_in[4] & _BIG_ENDIAN_FLAG else "<2Q", lead_in, 12
            )
            if not is_tdms(lead_in) or metadata_length > min(length, size):
                raise ReadError(DAMAGED)
            if length == _NEVER_CLOSED:
                return False
            offset += _LEAD_IN_BYTES + length
    if offset != size:
        raise ReadError(CUT_OFF)
    return True
