"""Bytes to text."""

import charset_normalizer

from bdx_desktop.domain.errors import ReadError

# A lone "²" or "é" among numbers is no evidence for any code page, so the usual ones get a head start.
_HANDICAPS = {
    "utf_8": -0.5,
    "utf_16": 0,
    "utf_32": 0,
    "cp1252": 0,
    "cp1251": 0.05,
    "utf_16_le": 0.2,
    "utf_16_be": 0.2,
}
# The detector takes rows of figures for noise, so it sees the letters alone.
_WITHOUT_FIGURES = bytes.maketrans(bytes(range(0x21, 0x40)), b" " * 0x1F)


def encoding_of(raw: bytes) -> str:
    matches = charset_normalizer.from_bytes(
        raw.translate(_WITHOUT_FIGURES), cp_isolation=list(_HANDICAPS), threshold=1.0
    )
    scores = {
        name: match.chaos + _HANDICAPS.get(name, 0)
        for match in matches
        for name in match.could_be_from_charset
    }
    if not scores:
        raise ReadError("it is neither text nor a format that BDX reads. Export it as CSV, MAT, WAV or UFF.")
    return min(scores, key=scores.__getitem__).replace("utf_8", "utf_8_sig")


def decode(raw: bytes) -> str:
    return raw.decode(encoding_of(raw))
