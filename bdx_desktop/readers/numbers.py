"""Numbers as people and spreadsheets spell them."""

import re
import unicodedata
from collections.abc import Iterable

BLANKS = frozenset({"", "nan", "na", "n/a", "#n/a", "#nv", "null", "none", "-", "--", "---", "—", "–"})

_GROUPING = str.maketrans({"\u2212": "-", "\u00a0": "", "\u202f": "", "\u2009": "", "'": "", "’": ""})
_BOOKKEEPERS_MINUS = re.compile(r"\((\d+[.,][\d.,]+)\)|([\d.,]+)-")
_SPACED = re.compile(r"[+-]?\d{1,3}( \d{3})+([.,]\d+)?")
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_FORTRAN_EXPONENT = re.compile(r"(?<=[\d.])[dD](?=[+-]\d+$)")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.strip().translate(_GROUPING))
    text = _FORTRAN_EXPONENT.sub("e", text)
    if negative := _BOOKKEEPERS_MINUS.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    return text.replace(" ", "") if _SPACED.fullmatch(text) else text


def is_number(text: str) -> bool:
    text = _tidy(text)
    return bool(_PLAIN.fullmatch(text)) or any(pattern.fullmatch(text) for pattern in _GROUPED.values())


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most cells prove. `1,234` proves nothing: it may be a thousand and more."""
    votes = {".": 0, ",": 0}
    for cell in map(_tidy, cells):
        if _EITHER_WAY.fullmatch(cell):
            continue
        for mark in votes:
            votes[mark] += bool((mark in cell and _PLAIN.fullmatch(cell)) or _GROUPED[mark].fullmatch(cell))
    if votes["."] == votes[","]:
        return None
    return max(votes, key=votes.__getitem__)


def unmistakable(written: str) -> str:
    """With a fourth decimal, 1.234 cannot be read as a thousand and more."""
    return f"{written}0" if written[-4:-3] == "." else written


def parse_number(text: str, decimal: str | None = None) -> float:
    """The value of `text`. `decimal` settles `1,234`; without it, that raises ValueError as words do."""
    plain = _tidy(text)
    if _EITHER_WAY.fullmatch(plain):
        if decimal is None:
            raise ValueError(
                f"“{text.strip()}” could be {plain.replace(',', '.').rstrip('0').rstrip('.')} or "
                f"{re.sub('[.,]', '', plain)}; leave out the thousands separator, or add a fourth decimal"
            )
        return float(plain.replace(decimal, "#").replace(",", "").replace(".", "").replace("#", "."))
    if _PLAIN.fullmatch(plain):
        return float(plain.replace(",", "."))
    for mark, grouping in (".,", ",."):
        if _GROUPED[mark].fullmatch(plain):
            return float(plain.replace(grouping, "").replace(mark, "."))
    raise ValueError(f"“{text.strip()}” is not a number")
