"""The pieces that a report's pages are made of."""

from __future__ import annotations

from collections.abc import Sequence

from reportlab.platypus import CondPageBreak, Flowable, Table

from bdx_desktop.charts.palette import LIGHT
from bdx_desktop.report.text import REGULAR, paragraph

_FLUSH = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("LEFTPADDING", (0, 0), (-1, -1), 0)]


def _table(rows: Sequence[Sequence[object]], shares: Sequence[float], style: list, **options: int) -> Table:
    widths = [f"{100 * share / sum(shares)}%" for share in shares]
    font = ("FONTNAME", (0, 0), (-1, -1), REGULAR)
    return Table(rows, widths, style=[font, *style], splitInRow=1, **options)


def section(title: str, *content: Flowable, room: float = 90) -> list[Flowable]:
    """Starts on a new page if fewer than `room` points are left."""
    return [CondPageBreak(room), paragraph(title, "heading"), *content]


def table(
    rows: Sequence[Sequence[str | Flowable]], shares: Sequence[float], header: Sequence[str] = ()
) -> Table:
    """Ruled rows, with columns as wide as their `shares` say."""
    cells = [[paragraph(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    if header:
        cells.insert(0, [paragraph(title, "caption") for title in header])
    rules = ("LINEBELOW", (0, 0), (-1, -1), 0.4, LIGHT.border)
    return _table(cells, shares, [*_FLUSH, rules], repeatRows=int(bool(header)))


def facts(items: Sequence[tuple[str, str]], shares: Sequence[float] = ()) -> Table:
    """Values side by side, each under its caption."""
    row = [[paragraph(caption, "caption"), paragraph(value or "–", "value")] for caption, value in items]
    return _table([row], shares or [1] * len(row), [*_FLUSH, ("BOTTOMPADDING", (0, 0), (-1, -1), 6)])


def callout(tone: str, *content: Flowable) -> Table:
    """A tinted box with a coloured edge."""
    ink, whole = LIGHT.inks[tone], ((0, 0), (-1, -1))
    style = [
        ("BACKGROUND", *whole, LIGHT.tint(ink, 0.07)),
        ("LINEBEFORE", *whole, 3, ink, "butt"),
        *((f"{side}PADDING", *whole, 14) for side in ("LEFT", "RIGHT")),
        *((f"{side}PADDING", *whole, 2) for side in ("TOP", "BOTTOM")),
        ("TOPPADDING", (0, 0), (-1, 0), 10),
        ("BOTTOMPADDING", (0, -1), (-1, -1), 10),
    ]
    box = _table([[item] for item in content], [1], style)
    box.spaceBefore = box.spaceAfter = 5
    return box


def signature(analyst: str) -> Table:
    rows = [
        [paragraph(analyst, "lead"), "", "", "", ""],
        [paragraph(caption, "caption") for caption in ("Analyst", "", "Signature", "", "Date")],
    ]
    lines = [("LINEBELOW", (column, 0), (column, 0), 0.6, LIGHT.muted) for column in (0, 2, 4)]
    block = _table(rows, [8, 1, 8, 1, 4], [*_FLUSH, *lines, ("NOSPLIT", (0, 0), (-1, -1))])
    block.spaceBefore = 26
    return block
