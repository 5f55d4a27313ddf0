"""Bytes to text."""

import charset_normalizer

from bdx_desktop.domain.errors import ReadError

# The library gives a tie to the first name in the alphabet, and a lone "²" among figures is a tie. So
# Windows-1251 is asked for as kz1048, which has the same Russian letters and comes after cp1252.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "kz1048"]
_HEADING_BYTES = 2048


def encoding_of(raw: bytes) -> str:
    match = charset_normalizer.from_bytes(
        raw, cp_isolation=_ENCODINGS, steps=1, chunk_size=_HEADING_BYTES, threshold=1.0
    ).best()
    if match is None:
        raise ReadError("it is neither text nor a format that BDX reads. Export it as CSV, MAT, WAV or UFF.")
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def decode(raw: bytes) -> str:
    return raw.decode(encoding_of(raw))
