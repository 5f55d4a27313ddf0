"""The settings with which the selected run or recording is read."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.run import RunSettings
from bdx_desktop.domain.tuning import Goal
from bdx_desktop.gui.life_strip import interval_hint, typed_interval, typed_rate
from bdx_desktop.gui.tuning.shelf import Entry, Shelf
from bdx_desktop.gui.widgets import STRETCH, Picker, label, row, set_tone


class EntryStrip(QWidget):
    """A typed value also goes to every other entry that could not be read for want of it."""

    refused = Signal(object)

    def __init__(self, shelf: Shelf) -> None:
        super().__init__()
        self._shelf = shelf
        self._entry: Entry | None = None
        self.channel = Picker(name="Channel")
        self.interval = QLineEdit()
        self.rate = QLineEdit(placeholderText="Not set")
        self._interval_caption = label("Time between readings", "muted")
        for editor in (self.channel, self.interval, self.rate):
            editor.setFixedWidth(140)
        channel, rate = label("Channel", "muted"), label("Sample rate (Hz)", "muted")
        self.setLayout(
            row(
                channel,
                self.channel,
                self._interval_caption,
                self.interval,
                rate,
                self.rate,
                STRETCH,
                spacing=10,
            )
        )
        self.channel.activated.connect(self._channel_chosen)
        self.interval.editingFinished.connect(self._typed)
        self.rate.editingFinished.connect(self._typed)

    def show_entry(self, entry: Entry | None) -> None:
        same, self._entry = entry is self._entry, entry
        for part in (self._interval_caption, self.interval):
            part.setVisible(self._shelf.goal is Goal.LIFE)
        self.setEnabled(bool(entry and entry.path))
        settings = entry.settings if entry else RunSettings()
        run, signal = (entry.run, entry.signal) if entry else (None, None)
        self.channel.clear()
        self.channel.addItems(entry.channels if entry else ())
        self.channel.setCurrentText(run.channel if run else signal.name if signal else "")
        rate_hz = settings.signal.sample_rate_hz or getattr(run or signal, "sample_rate_hz", None)
        self.interval.setPlaceholderText(interval_hint(run))
        for editor, text, setting in (
            (self.interval, f"{settings.interval_s:g} s" if settings.interval_s else "", "interval_s"),
            (self.rate, f"{rate_hz:g}" if rate_hz else "", "sample_rate_hz"),
        ):
            if not (same and editor.isModified()):
                editor.setText(text)
            set_tone(editor, "warning" if entry and _lacks(entry, setting) else "")

    def _channel_chosen(self) -> None:
        if self._entry and self.channel.currentText():
            self._entry.settings = replace(self._entry.settings, channel=self.channel.currentText())
            self._shelf.reload(self._entry)

    def _typed(self) -> None:
        editor = self.interval if self.interval.isModified() else self.rate
        if not editor.isModified():
            return
        setting = "interval_s" if editor is self.interval else "sample_rate_hz"
        entries = [e for e in self._shelf.entries if e is self._entry or (e.path and _lacks(e, setting))]
        try:
            value = typed_interval(editor) if editor is self.interval else typed_rate(editor)
            for entry in entries:
                old = entry.settings
                entry.settings = (
                    replace(old, interval_s=value)
                    if editor is self.interval
                    else replace(old, signal=replace(old.signal, sample_rate_hz=value))
                )
        except SettingError as error:
            self.refused.emit(error)
            return
        editor.setModified(False)
        for entry in entries:
            self._shelf.reload(entry)


def _lacks(entry: Entry, setting: str) -> bool:
    if entry.signal is not None:
        return setting == "sample_rate_hz" and not entry.signal.sample_rate_hz
    return isinstance(entry.error, SettingError) and entry.error.setting == setting
