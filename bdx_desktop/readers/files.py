"""Opens a recording of any supported format, which is told from the file's bytes and never from its name."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Recording
from bdx_desktop.readers.channels import Channels, find_channels
from bdx_desktop.readers.content import NO_HINTS, Content, Hints
from bdx_desktop.readers.failures import reading
from bdx_desktop.readers.formats import hdf5, lvm, mat, tdms, uff, wav, xlsx
from bdx_desktop.readers.layouts import recognise_layout
from bdx_desktop.readers.limits import MAX_FILE_BYTES, check_size
from bdx_desktop.readers.text.reader import read_text_file

FILE_PATTERNS = tuple(
    f"*.{suffix}"
    for suffix in "mat csv tsv txt dat asc h5 hdf5 hdf wav uff unv tdms lvm xlsx".split()  # noqa: SIM905
)

_FORMATS: tuple[tuple[Callable[[bytes], bool], Callable[[Path, Hints, Progress], Content]], ...] = (
    (mat.is_mat, mat.read_mat),
    (hdf5.is_hdf5, hdf5.read_hdf5),
    (wav.is_wav, wav.read_wav),
    (tdms.is_tdms, tdms.read_tdms),
    (xlsx.is_workbook, xlsx.read_workbook),
    (uff.is_uff, uff.read_uff),
    (lvm.is_lvm, lvm.read_lvm),
)
_FOREIGN = {
    b"%PDF": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "a compressed archive",
    b"\xd0\xcf\x11\xe0": "an old Office document; save it as xlsx or CSV",
    b"SQLite format": "a database",
    b"\x93NUMPY": "a NumPy array",
    b"TDSh": "the index of a TDMS file; open the .tdms file beside it",
    b"version https://git-lfs": "a Git LFS pointer; download the file that it stands for",
}
_STAMP_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-._]?(\d\d)[-._]?(\d\d)"
    r"(?:[-._T ]?(\d\d)[-._:h]?(\d\d)(?:[-._:m]?(\d\d))?)?(?!\d)"
)


@dataclass(frozen=True)
class Survey:
    """A recording together with how it was found, for the import dialog."""

    recording: Recording
    content: Content
    channels: Channels


def read_recording(path: Path | str, progress: Progress = SILENT, hints: Hints = NO_HINTS) -> Recording:
    return survey_file(Path(path), hints, progress).recording


def survey_file(path: Path, hints: Hints = NO_HINTS, progress: Progress = SILENT) -> Survey:
    progress.report(0, f"Reading {path.name}")
    with reading(path), np.errstate(all="ignore"):
        content = _read_content(path, hints, progress.part(0, 0.9))
        progress.report(0.9, f"Finding the channels of {path.name}")
        channels = find_channels(content, hints)
        layout = recognise_layout(content, channels, path.name)
    recording = Recording(
        name=path.name,
        signals=tuple(channels.signals.values()),
        path=path,
        format=f"{content.format}, {layout} layout" if layout else content.format,
        recorded_at=_more_exact(channels.recorded_at, _moment_in_name(path.name)),
        notes=tuple(channels.notes),
    )
    return Survey(recording, content, channels)


def _read_content(path: Path, hints: Hints, progress: Progress) -> Content:
    check_size(path.stat().st_size, MAX_FILE_BYTES)
    with path.open("rb") as file:
        head = file.read(4104)
    for signature, kind in _FOREIGN.items():
        if head.startswith(signature):
            raise ReadError(f"it is not a recording that BDX reads, but {kind}.")
    read = next((read for matches, read in _FORMATS if matches(head)), read_text_file)
    return read(path, hints, progress)


def _more_exact(stated: datetime | None, named: datetime | None) -> datetime | None:
    return (
        named
        if named and (stated is None or (stated.time() == time() and stated.date() == named.date()))
        else stated
    )


def _moment_in_name(name: str) -> datetime | None:
    if stamp := _STAMP_IN_NAME.search(name):
        year, month, day, hour, minute, second = (int(part or 0) for part in stamp.groups())
        with suppress(ValueError):
            return datetime(year, month, day, hour, minute, second)
    return None
