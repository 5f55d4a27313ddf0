"""The settings that a forecast rests on."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.run import ChannelNeeded, Run, RunSettings
from bdx_desktop.gui.histories import Histories, History
from bdx_desktop.gui.typed_numbers import RATE_SUFFIXES, optional_number
from bdx_desktop.gui.widgets import Field, Picker, button, column, label, row, set_tone
from bdx_desktop.readers.run_names import SECONDS_IN
from bdx_desktop.workflows.forecast import life_models
from bdx_desktop.workflows.outlook import duration_text

_INTERVAL_UNITS = dict(sorted(SECONDS_IN.items(), key=lambda unit: -len(unit[0])))
_DEFAULT_MODEL = "Default"


class LifeStrip(QFrame):
    def __init__(self, histories: Histories) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._histories = histories
        self._history: History | None = None
        self.channel = Picker()
        self.interval = QLineEdit()
        self.rate = QLineEdit(placeholderText="Not set")
        self.model = Picker()
        self.list_models()
        self.onset = QLineEdit(placeholderText="Automatic")
        self.onset.setValidator(QRegularExpressionValidator("[0-9]{0,7}", self))
        self.automatic = button("Detect it again", lambda: self.place_onset(None), "link")
        self.failed = QCheckBox("Ran to failure")
        self.failed.setToolTip("The last reading is the end of this bearing's life: show the true line")
        self.fields = {
            "channel": Field("Channel", self.channel),
            "interval_s": Field("Time between readings", self.interval),
            "sample_rate_hz": Field("Sample rate (Hz)", self.rate),
            "model": Field("Model", self.model),
            "onset": Field("Onset at reading", self.onset),
        }
        self.problem = label(tone="danger", wrap=True)
        self.problem.hide()
        fields = row(spacing=12)
        for field in self.fields.values():
            fields.addWidget(field, 1)
        fields.addLayout(column(self.failed, self.automatic, spacing=0))
        self.setLayout(column(fields, self.problem, spacing=2, margins=(14, 7)))
        self.channel.activated.connect(self._channel_chosen)
        self.interval.editingFinished.connect(self._number_typed)
        self.rate.editingFinished.connect(self._number_typed)
        self.model.activated.connect(self._forecast_again)
        self.onset.editingFinished.connect(self._onset_typed)
        self.failed.clicked.connect(self._forecast_again)

    def list_models(self) -> None:
        self.model.clear()
        for name in (None, *life_models()):
            self.model.addItem(name or _DEFAULT_MODEL, name)

    def show_history(self, history: History | None) -> None:
        same, self._history = history is self._history, history
        if history is None:
            return
        run, settings = history.run, history.settings
        asked = history.error.setting if isinstance(history.error, SettingError) else ""
        choices = history.error.choices if isinstance(history.error, ChannelNeeded) else ()
        if run or choices or not same:
            self.channel.clear()
            self.channel.addItems(run.channels if run else choices)
            self.channel.setCurrentIndex(self.channel.findText(run.channel if run else ""))
        rate_hz = settings.signal.sample_rate_hz or (run and run.sample_rate_hz)
        texts = {
            self.interval: f"{settings.interval_s:g} s" if settings.interval_s else "",
            self.rate: f"{rate_hz:g}" if rate_hz else "",
            self.onset: "" if history.onset_index is None else str(history.onset_index),
        }
        for editor, text in texts.items():
            if not (same and editor.isModified()):
                editor.setText(text)
        self.interval.setPlaceholderText(interval_hint(run))
        self.problem.setVisible(same and not self.problem.isHidden())
        self.model.setCurrentIndex(max(self.model.findData(history.model), 0))
        self.automatic.setVisible(history.onset_index is not None)
        self.failed.setChecked(history.failed)
        is_table = bool(run and not run.snapshots)
        self.channel.setEnabled(self.channel.count() > 1)
        self.interval.setEnabled(history.path is not None)
        self.rate.setEnabled(history.path is not None and not is_table)
        onset = history.forecast and history.forecast.onset
        sources = {
            "interval_s": f"From {run.timed_by}" if run else "",
            "sample_rate_hz": "A trend table has none" if is_table else "",
            "model": f"Using {history.forecast.model}" if history.forecast else "",
            "onset": ("Set by hand" if onset.by_user else f"Found at reading {onset.index}") if onset else "",
        }
        for name, field in self.fields.items():
            field.source.setText("Needs your answer" if name == asked else sources.get(name, ""))
            set_tone(field.editor, "warning" if name == asked else "")

    def place_onset(self, index: int | None) -> None:
        """None hands it back to the detector."""
        if self._history and index != self._history.onset_index:
            self._history.onset_index = index
            self._histories.update(self._history)

    def _onset_typed(self) -> None:
        if self.onset.isModified():
            self.onset.setModified(False)
            self.place_onset(int(self.onset.text()) if self.onset.text() else None)

    def _forecast_again(self) -> None:
        if history := self._history:
            history.model, history.failed = self.model.currentData(), self.failed.isChecked()
            self._histories.update(history)

    def _channel_chosen(self) -> None:
        if self._history and self.channel.currentText():
            self._read_again(replace(self._history.settings, channel=self.channel.currentText()))

    def _number_typed(self) -> None:
        if not (self._history and (self.interval.isModified() or self.rate.isModified())):
            return
        settings = self._history.settings
        try:
            if self.interval.isModified():
                settings = replace(settings, interval_s=typed_interval(self.interval))
            if self.rate.isModified():
                rate_hz = typed_rate(self.rate)
                settings = replace(settings, signal=replace(settings.signal, sample_rate_hz=rate_hz))
        except SettingError as error:
            self.problem.setText(f"{error} The result below still uses the earlier value.")
            self.problem.show()
            return
        self.problem.hide()
        for editor in (self.interval, self.rate):
            editor.setModified(False)
        self._read_again(settings)

    def _read_again(self, settings: RunSettings) -> None:
        assert self._history
        self._history.settings = settings
        self._histories.reload(self._history)


def interval_hint(run: Run | None) -> str:
    """The usual interval of a run that has its own times."""
    return duration_text(float(np.median(np.diff(run.time_h)))) if run and len(run) > 1 else "Such as 10 min"


def typed_interval(editor: QLineEdit) -> float | None:
    return optional_number(editor.text(), _INTERVAL_UNITS)


def typed_rate(editor: QLineEdit) -> float | None:
    return optional_number(editor.text(), RATE_SUFFIXES)
