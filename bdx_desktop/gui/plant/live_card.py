"""The verdict and the levels of a live input."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtWidgets import QBoxLayout, QWidget

from bdx_desktop.charts import wording
from bdx_desktop.domain.diagnosis import Diagnosis
from bdx_desktop.gui.widgets import (
    STRETCH,
    IconLabel,
    card,
    clear,
    column,
    figures,
    label,
    row,
)


class LiveCard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heading, self._cards = label(), column()
        self.setLayout(column(self._cards, STRETCH))

    def show_waiting(self, text: str) -> None:
        clear(self._cards)
        self._cards.addWidget(card(self._title(text, "neutral"), tone="neutral"))

    def show_verdict(self, diagnosis: Diagnosis, is_calibrated: bool) -> None:
        clear(self._cards)
        tone = wording.tone(diagnosis.verdict, diagnosis.severity)
        # The levels stand above the reasons, so that they hold still while those change.
        rated = [
            ("Severity", wording.severity_word(diagnosis.verdict, diagnosis.severity)),
            ("Confidence", wording.percent(diagnosis.confidence)),
        ]
        uncalibrated = replace(diagnosis, signal=replace(diagnosis.signal, unit=None))
        levels = wording.level_rows(diagnosis if is_calibrated else uncalibrated)
        sentences = diagnosis.reason, *wording.cautions(diagnosis), diagnosis.advice.action
        self._cards.addWidget(
            card(self._title(diagnosis.verdict.heading, tone), figures(rated, 2), tone=tone)
        )
        self._cards.addWidget(card(figures(levels, 3)))
        self._cards.addWidget(card(*(label(each, wrap=True) for each in sentences)))

    def _title(self, text: str, tone: str) -> QBoxLayout:
        self.heading = label(text, "verdict", tone, wrap=True)
        return row(IconLabel(tone, tone, 28), self.heading, spacing=10)
