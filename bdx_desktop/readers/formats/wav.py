"""WAV files, with the calibration that Digiducer USB accelerometers embed."""

import io
import re
import struct
from pathlib import Path

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.units import STANDARD_GRAVITY
from bdx_desktop.readers.content import Content, Fact, Hints, Series
from bdx_desktop.readers.failures import CUT_OFF
from bdx_desktop.readers.limits import check_channels, check_samples

# Format 1, a serial number, then each channel's sensitivity in 24-bit counts per m/s², then the date.
_DIGIDUCER = re.compile(rb"\s1\d{6}(\d{5})(\d{5})\d{6}(?!\d)")
_FULL_SCALE_COUNTS = 2**23
_OPEN_ENDED = (0, 0x7FFFFFFF, 0xFFFFFFFF)
_BLOCK_FRAMES = 2**18


def is_wav(head: bytes) -> bool:
    return head[:4] in (b"RIFF", b"RIFX", b"RF64") and head[8:12] == b"WAVE"


def read_wav(path: Path, hints: Hints, progress: Progress) -> Content:
    import soundfile

    calibration = _calibration_chunk(path)
    with soundfile.SoundFile(path) as sound:
        check_channels(sound.channels)
        check_samples(sound.frames * sound.channels, path.stat().st_size)
        rows = np.empty(
            (sound.channels, sound.frames), np.float64 if sound.subtype == "DOUBLE" else np.float32
        )
        for start in range(0, sound.frames, _BLOCK_FRAMES):
            progress.report(start / sound.frames, f"Reading {path.name}")
            rows[:, start : start + _BLOCK_FRAMES] = sound.read(
                _BLOCK_FRAMES, rows.dtype.name, always_2d=True
            ).T
        content = Content("WAV", facts=[Fact("sample rate", float(sound.samplerate))])
    content.series = [Series(str(n), row, declared=True) for n, row in enumerate(rows, 1) if len(row)]
    match = _DIGIDUCER.search(calibration)
    if match and len(rows) == 2 and all(map(int, match.groups())):
        for row, counts_per_m_s2 in zip(rows, match.groups(), strict=True):
            row *= _FULL_SCALE_COUNTS / int(counts_per_m_s2) / STANDARD_GRAVITY
        content.facts.append(Fact("Digiducer calibration unit", "g"))
    elif calibration:
        content.notes.append("Its calibration does not fit a two-channel Digiducer, and was not applied.")
    return content


def _calibration_chunk(path: Path) -> bytes:
    """The CAL1 chunk, if any. Also finds a cut-off file, which libsndfile would read without a word."""
    size, calibration = path.stat().st_size, b""
    with path.open("rb") as file:
        order = ">" if file.read(12).startswith(b"RIFX") else "<"
        while len(header := file.read(8)) == 8:
            name, length = struct.unpack(f"{order}4sI", header)
            if name == b"data" and length in _OPEN_ENDED:
                break
            if name == b"data" and file.tell() + length > size:
                raise ReadError(CUT_OFF)
            body = file.read(min(length, 256))
            calibration = body if name == b"CAL1" else calibration
            file.seek(length - len(body) + length % 2, io.SEEK_CUR)
    return calibration
