"""The finding in plain words, then what to do, the levels, and what each model said."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QLayout, QScrollArea, QWidget

from bdx_desktop.charts import wording
from bdx_desktop.domain.diagnosis import Diagnosis, Opinion, Verdict
from bdx_desktop.domain.errors import Cancelled
from bdx_desktop.gui.documents import Document, diagnosis_status, needs_settings
from bdx_desktop.gui.widgets import STRETCH, IconLabel, Part, button, card, column, figures, frame, label, row

_QUESTIONS = {
    "sample_rate_hz": "How many samples per second were recorded?",
    "unit": "What unit are the values in?",
    "sensitivity": "What is the sensor's sensitivity?",
    "shaft_rpm": "How fast was the shaft turning?",
    "bearing": "Which bearing is it?",
    "machine": "What class of machine is it?",
}


def _sentences(*texts: str, role: str = "", tone: str = "") -> list[QLabel]:
    return [label(text, role, tone, wrap=True) for text in texts if text]


class VerdictCard(QScrollArea):
    setting_requested = Signal(str)
    channel_requested = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(280)
        self.heading = label()

    def show_document(self, document: Document, diagnosis: Diagnosis) -> None:
        position = self.verticalScrollBar().value()
        if old := self.takeWidget():
            old.setParent(self)
            old.deleteLater()
        self.setWidget(frame(column(*self._cards(document, diagnosis), STRETCH)))
        self.verticalScrollBar().setValue(position)

    def _cards(self, document: Document, diagnosis: Diagnosis) -> Iterator[QWidget]:
        assert document.inspection
        worst = document.inspection.headline
        if worst.verdict.is_fault and not diagnosis.verdict.is_fault:
            index = document.inspection.diagnoses.index(worst)
            yield card(
                *_sentences(f"{worst.signal.label} in this file shows: {worst.verdict.heading.lower()}."),
                button("Show that channel", lambda: self.channel_requested.emit(index), "link"),
                tone="warning",
            )
        yield self._finding(diagnosis)
        if diagnosis.needs:
            yield self._questions(diagnosis)
        if not needs_settings(diagnosis):
            yield _advice(diagnosis)
        yield _levels(diagnosis)
        if diagnosis.opinions or document.error:
            yield _opinions(document, diagnosis)
        notes = wording.quality_notes(document.inspection, diagnosis)
        if notes := [note for note in notes if note not in wording.cautions(diagnosis)]:
            yield card(label("About the data", "strong"), *_sentences(*notes, role="caption"))

    def _finding(self, diagnosis: Diagnosis) -> QWidget:
        icon, tone, words = diagnosis_status(diagnosis)
        self.heading = label(words, "verdict", tone, wrap=True)
        parts: list[Part] = [
            row(IconLabel(icon, tone, 28), self.heading, spacing=10),
            *_sentences(diagnosis.reason, wording.other_faults(diagnosis)),
            *_sentences(wording.disagreement(diagnosis), role="strong", tone="warning"),
            *_sentences(*wording.cautions(diagnosis), role="caption"),
        ]
        if diagnosis.verdict is not Verdict.INCONCLUSIVE:
            severity = wording.severity_word(diagnosis.verdict, diagnosis.severity)
            parts.append(
                figures([("Severity", severity), ("Confidence", wording.percent(diagnosis.confidence))], 2)
            )
        if diagnosis.verdict is Verdict.UNLOCATED and diagnosis.signal.bearing is None:
            parts.append(self._answer("bearing"))
        return card(*parts, tone=tone, spacing=8)

    def _questions(self, diagnosis: Diagnosis) -> QWidget:
        parts: list[Part] = [label("BDX needs to know", "strong")]
        for setting in diagnosis.needs:
            parts += [*_sentences(_QUESTIONS[setting]), self._answer(setting)]
        return card(*parts, tone="warning")

    def _answer(self, setting: str) -> QLayout:
        verb = "Choose" if setting in ("bearing", "unit", "machine") else "Enter"
        text = f"{verb} the {wording.SETTING_NAMES[setting]}"
        return row(button(text, partial(self.setting_requested.emit, setting)), STRETCH)


def _advice(diagnosis: Diagnosis) -> QWidget:
    advice = diagnosis.advice
    deadline = "No deadline" if advice.deadline_days is None else wording.within(advice.deadline_days)
    dates = [("Act", deadline), ("Measure again", wording.within(advice.next_measurement_days))]
    return card(label("What to do", "strong"), *_sentences(advice.action), figures(dates, 2))


def _levels(diagnosis: Diagnosis) -> QWidget:
    tones = {"Zone": wording.ZONE_TONES.get(diagnosis.levels.zone or "", "")}
    return card(
        label("Vibration levels", "strong"),
        figures(wording.level_rows(diagnosis), 3, tones),
        *_sentences(wording.zone_sentence(diagnosis), role="caption"),
    )


def _opinion(opinion: Opinion) -> QLayout:
    badge = label("Counted", "pill", "good") if opinion.counted else label("Set aside", "pill", "neutral")
    finding = f"{wording.opinion_finding(opinion)}. {opinion.detail}".strip()
    return column(
        row(label(wording.model_name(opinion), "strong"), STRETCH, badge),
        *_sentences(finding, role="" if opinion.counted else "muted"),
        *_sentences(opinion.reason, role="caption"),
        spacing=1,
    )


def _opinions(document: Document, diagnosis: Diagnosis) -> QWidget:
    if isinstance(document.error, Cancelled):
        pending = "The other models were cancelled. Press F5 to ask them again."
    elif document.error:
        pending = f"The other models could not answer. {document.error}"
    else:
        pending = "" if document.has_opinions else "Asking the other models…"
    return card(
        label("What each model says", "strong"),
        *map(_opinion, diagnosis.opinions),
        *_sentences(pending, role="caption"),
        spacing=8,
    )
