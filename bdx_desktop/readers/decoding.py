"""Bytes to text."""

import math
from pathlib import Path
from typing import TextIO

import charset_normalizer

from bdx_desktop.domain.errors import ReadError

# The library gives a tie to the first name in the alphabet, and a lone "²" among figures is a tie. So
# Windows-1251 is asked for as kz1048, which has the same Russian letters and comes after cp1252.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "kz1048"]
_HEADING_BYTES = 2048
_HEAD_BYTES = 2**16


def encoding_of(raw: bytes) -> str:
    matches = charset_normalizer.from_bytes(
        raw, cp_isolation=_ENCODINGS, steps=1, chunk_size=_HEADING_BYTES, threshold=math.inf
    )
    # They come best first, but the library counts the joiner inside an emoji against UTF-8.
    match = min(
        matches, key=lambda each: not (each.encoding == "utf_8" and each.multi_byte_usage), default=None
    )
    if match is None:
        raise ReadError("it is neither text nor a format that BDX reads. Export it as CSV, MAT, WAV or UFF.")
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def open_text(path: Path) -> TextIO:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    while len(head) < path.stat().st_size and head[-1:] >= b"\x80":
        # Stop between characters, in whichever encoding.
        head = head[:-4]
    return path.open(encoding=encoding_of(head), errors="replace")


def decode(raw: bytes) -> str:
    return raw.decode(encoding_of(raw))
