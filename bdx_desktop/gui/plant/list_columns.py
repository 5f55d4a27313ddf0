"""The columns of the plant's list."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import Any

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QStyledItemDelegate

from bdx_desktop.charts import plant_wording as words
from bdx_desktop.charts import wording
from bdx_desktop.domain.standing import Standing
from bdx_desktop.gui import style
from bdx_desktop.gui.plant.tables import Column, Index, Table

_LONG_AGO = datetime.min
TREND = 5


def _change_tone(standing: Standing) -> str:
    change, point = standing.change or 0.0, standing.point
    return "danger" if change >= point.danger_ratio else "warning" if change >= point.alert_ratio else ""


# Each column, and what puts its worst first.
COLUMNS: tuple[tuple[Column, Callable[[Standing], Any]], ...] = (
    (
        Column("Machine and point", lambda each: f"{each.point.machine.name} · {each.point.name}"),
        lambda each: each.point.path.casefold(),
    ),
    (
        Column(
            "Verdict",
            lambda each: words.standing_words(each, with_worse=True),
            280,
            lambda each: each.concern.tone,
            icon=True,
            tip=lambda each: each.judgement.reason if each.judgement else "",
        ),
        lambda _: 0,
    ),
    (
        Column(
            "Zone",
            lambda each: each.zone or words.NOTHING,
            50,
            lambda each: wording.ZONE_TONES[each.zone] if each.zone in ("C", "D") else "",
            tip=words.zone_note,
            spare=1,
        ),
        lambda each: (-ord(each.zone or " "), -(each.velocity_mm_s or 0)),
    ),
    (
        Column("Velocity", lambda each: words.velocity_words(each.velocity_mm_s), 80, spare=5),
        lambda each: -(each.velocity_mm_s or 0),
    ),
    (
        Column("× baseline", lambda each: words.change_words(each.change), 80, _change_tone, spare=2),
        lambda e: -(e.change or 0),
    ),
    (Column("RMS trend", lambda _: "", 90, spare=3), lambda each: -(each.change or 0)),
    (
        Column(
            "Life left",
            lambda each: words.life_words(each, datetime.now()),
            78,
            tip=lambda each: each.life_note,
        ),
        lambda each: each.life_ends or datetime.max,
    ),
    (
        Column("Measured", lambda each: words.day(each.measured_at), 88, spare=4),
        lambda each: each.measured_at or _LONG_AGO,
    ),
    (
        Column(
            "Next reading",
            lambda each: words.due_words(each, datetime.now()),
            126,
            lambda each: "warning" if each.overdue_days(datetime.now()) else "",
        ),
        lambda each: each.measure_by or _LONG_AGO,
    ),
)


class Sparkline(QStyledItemDelegate):
    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        """From zero to at least the alert level, so that a steady machine looks steady."""
        super().paint(painter, option, index)
        standing = self._table.items[index.row()]
        if len(values := standing.trend) < 2:
            return
        box, top = option.rect.adjusted(4, 5, -10, -5), max(*values, standing.point.alert_ratio * min(values))
        points = [
            QPointF(
                box.left() + box.width() * i / (len(values) - 1), box.bottom() - box.height() * value / top
            )
            for i, value in enumerate(values)
        ]
        ink = QColor(style.palette().inks[_change_tone(standing) or "trace"])
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(ink, 1.3))
        painter.drawPolyline(points)
        painter.setBrush(ink)
        painter.drawEllipse(points[-1], 1.6, 1.6)
        painter.restore()
