"""The report's embedded font and text styles. Whatever is typed prints as typed."""

from __future__ import annotations

import unicodedata
from functools import cache
from html import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

from bdx_desktop.charts.palette import FONT_FILES, LIGHT

REGULAR, BOLD = "Regular", "SemiBold"
_FONTS = {name: TTFont(name, str(path)) for name, path in FONT_FILES.items()}
for _font in _FONTS.values():
    pdfmetrics.registerFont(_font)

# name: (font, size, colour)
_STYLES = {
    "title": (BOLD, 20, LIGHT.text),
    "heading": (BOLD, 12, LIGHT.text),
    "value": (BOLD, 11, LIGHT.text),
    "lead": (REGULAR, 10.5, LIGHT.text),
    "body": (REGULAR, 9, LIGHT.text),
    "strong": (BOLD, 9, LIGHT.text),
    "caption": (REGULAR, 8, LIGHT.muted),
}


def printable(text: str) -> str:
    """Spell a character that the font lacks as its code, such as [U+8F74], so that it cannot vanish."""
    known = _FONTS[REGULAR].face.charToGlyph
    return "".join(
        character if character.isspace() or known.get(ord(character)) else f"[U+{ord(character):04X}]"
        for character in unicodedata.normalize("NFC", text)
    )


@cache
def _style(name: str, colour: str | None) -> ParagraphStyle:
    font, size, usual = _STYLES[name]
    style = ParagraphStyle(
        name,
        fontName=font,
        bulletFontName=font,
        fontSize=size,
        leading=size * 1.35,
        textColor=HexColor(colour or usual),
    )
    if name == "heading":
        style.spaceBefore, style.spaceAfter = 14, 5
    return style


def paragraph(text: str, style: str = "body", colour: str | None = None) -> Paragraph:
    lines = (escape(" ".join(line.split()), quote=False) for line in printable(text).splitlines())
    return Paragraph("<br/>".join(lines), _style(style, colour))
