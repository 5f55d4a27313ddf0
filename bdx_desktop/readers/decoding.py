"""Bytes to text."""

import charset_normalizer

from bdx_desktop.domain.errors import ReadError

# Left to choose among every code page, the detector takes a lone "²" or "é" for some rare script.
_USUAL_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251"]


def decode(raw: bytes) -> str:
    match = charset_normalizer.from_bytes(raw, cp_isolation=_USUAL_ENCODINGS, threshold=1.0).best()
    if match is None:
        raise ReadError("it is not text in any usual encoding.")
    return str(match)
