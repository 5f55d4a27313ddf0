"""Shows what was found in a file and from where, and takes the user's corrections."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QGridLayout,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from bdx_desktop.charts.signal_charts import waveform_chart
from bdx_desktop.domain.errors import BdxError, ExportError, SettingError
from bdx_desktop.domain.signal import NO_SETTINGS, Settings, Signal
from bdx_desktop.domain.units import RAW_UNITS, UNITS, unit_label
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.dialog import Dialog
from bdx_desktop.gui.plot import Plot
from bdx_desktop.gui.typed_numbers import RATE_SUFFIXES, optional_number
from bdx_desktop.gui.widgets import Field, Picker, ShortLabel, column, label, row, set_tone
from bdx_desktop.gui.worker import Task
from bdx_desktop.readers.content import NO_HINTS, Hints
from bdx_desktop.readers.numbers import unmistakable
from bdx_desktop.readers.text.dialect import SEPARATORS
from bdx_desktop.workflows import importing
from bdx_desktop.workflows.importing import Answers, Preview

_TIME_UNITS = {
    "Seconds": "s",
    "Milliseconds": "ms",
    "Microseconds": "us",
    "Nanoseconds": "ns",
    "Minutes": "min",
    "Hours": "h",
    "Days": "days",
}
_AS_FOUND = "As found"
_MOST_COLUMNS = 80


class ImportDialog(Dialog):
    """`chosen` carries the `Answers`. With `answers` None, it starts from those remembered, if any."""

    def __init__(self, path: Path, answers: Answers | None, context: Context, parent: QWidget) -> None:
        super().__init__(f"Import {path.name}", "Import", parent)
        self._path, self._worker = path, context.workers.plots
        self._initial = answers
        self._preview: Preview | None = None
        self._layout_key: str | None = None
        self._task: Task | None = None
        self._plot_task: Task | None = None
        self._units: dict[str, str | None] = {}
        self._sensitivities: dict[str, str] = {}
        self._skipped: set[str] = set()

        self.question = label("Reading…", "strong", wrap=True)
        self.summary = ShortLabel(role="caption")
        self.separator = Picker(
            [(_AS_FOUND, None), *((name.capitalize(), s) for s, name in SEPARATORS.items())]
        )
        self.time_column = Picker([(_AS_FOUND, None), ("None", "")])
        self.time_unit = Picker([(_AS_FOUND, None), *_TIME_UNITS.items()])
        self.rate = QLineEdit()
        self.channel, self.unit, self.sensitivity = Picker(), Picker(), QLineEdit()
        self.use = QCheckBox("Import this channel")
        self.fields = {
            "sample_rate_hz": Field("Sample rate (Hz)", self.rate),
            "time_column": Field("Time column", self.time_column),
            "time_unit": Field("Time unit", self.time_unit),
            "separator": Field("Separator", self.separator),
            "channel": Field("Channel", self.channel),
            "unit": Field("Unit", self.unit),
            "sensitivity": Field("Sensitivity", self.sensitivity),
            "use": Field("", self.use),
        }
        self.table, self.plot = _read_only_table(), Plot(context)
        self.notes = label(tone="warning", wrap=True)
        self.remember = QCheckBox("Remember these answers for files of this layout")
        self.remember.setChecked(True)
        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        for place, field in enumerate(self.fields.values()):
            grid.addWidget(field, *divmod(place, 4))
            grid.setColumnStretch(place % 4, 1)
        previews = row(column(self.summary, self.table, spacing=4), self.plot, spacing=12)
        previews.setStretch(0, 1)
        previews.setStretch(1, 1)
        self.fill(self.question, grid, self.notes, previews, self.remember)
        self.plot.setMinimumHeight(170)
        self.resize(940, 540)

        for picker in (self.separator, self.time_column, self.time_unit):
            picker.activated.connect(self._read_again)
        self.channel.activated.connect(self._show_channel)
        self.unit.activated.connect(self._unit_chosen)
        self.sensitivity.textEdited.connect(self._sensitivity_typed)
        self.use.clicked.connect(self._use_toggled)
        self.rate.textEdited.connect(self._show_result)
        self.finished.connect(self._stop)
        self._read(NO_HINTS)

    def answer(self) -> Answers:
        if self._preview is None:
            raise SettingError("The file has not been read with these choices.")
        answers = self._answers()
        if any(
            signal.sample_rate_hz is None for signal in answers.applied_to(self._preview.recording).signals
        ):
            self.rate.setFocus()
            raise SettingError("Enter the sample rate, or choose the time column and its unit.")
        if self._layout_key and self.remember.isChecked() and answers != Answers():
            try:
                importing.remember_answers(self._layout_key, answers)
            except ExportError as error:
                raise ExportError(f"{error} To import without saving, clear “Remember”.") from error
        elif self._layout_key:
            importing.forget_answers(self._layout_key)
        return answers

    @property
    def _hints(self) -> Hints:
        return Hints(
            self.separator.currentData(), self.time_column.currentData(), self.time_unit.currentData()
        )

    @property
    def _signals(self) -> tuple[Signal, ...]:
        return self._preview.recording.signals if self._preview else ()

    def _answers(self) -> Answers:
        rate_hz = optional_number(self.rate.text(), RATE_SUFFIXES)
        settings = {}
        for signal in self._signals:
            unit, typed = self._units.get(signal.name), self._sensitivities.get(signal.name, "").strip()
            sensitivity = optional_number(typed) if (unit or signal.unit) in RAW_UNITS else None
            settings[signal.name] = Settings(sample_rate_hz=rate_hz, unit=unit, sensitivity=sensitivity)
        given = {name: each for name, each in settings.items() if each != NO_SETTINGS}
        return Answers(self._hints, given, tuple(name for name in settings if name in self._skipped))

    def _read(self, hints: Hints) -> None:
        self._stop()
        self._preview = None
        self.confirm.setEnabled(False)
        self._task = self._worker.submit(
            partial(importing.preview_import, self._path, hints),
            partial(self._previewed, hints),
            self._failed,
            f"Reading {self._path.name}",
        )

    def _read_again(self) -> None:
        self._read(self._hints)

    def _stop(self) -> None:
        self._worker.drop(self._task)
        self._worker.drop(self._plot_task)

    def _failed(self, error: BdxError) -> None:
        if self._initial and self._start_from(self._initial):
            return
        self.question.setText("The file cannot be read this way. Try another separator or time column.")
        self.plot.show_message()
        self.complain(error)

    def _previewed(self, hints: Hints, preview: Preview) -> None:
        if hints == NO_HINTS and self._layout_key is None:
            self._layout_key = importing.layout_of(preview.recording)
            if self._start_from(self._initial or importing.recall_answers(self._layout_key) or Answers()):
                return
        self._preview = preview
        self.confirm.setEnabled(True)
        self._show_columns(preview)
        self.channel.clear()
        for signal in self._signals:
            self.channel.addItem(signal.label, signal.name)
        self._show_channel()
        self.rate.setFocus()

    def _start_from(self, answers: Answers) -> bool:
        """Fill in earlier answers. Returns whether the file has to be read again for them."""
        self._initial = None
        self._skipped = set(answers.skipped)
        for name, settings in answers.settings.items():
            self._units[name] = settings.unit
            self._sensitivities[name] = _typed(settings.sensitivity)
            self.rate.setText(_typed(settings.sample_rate_hz))
        hints = answers.hints
        if hints.time_column:
            self.time_column.addItem(hints.time_column, hints.time_column)
        chosen = {
            self.separator: hints.separator,
            self.time_column: hints.time_column,
            self.time_unit: hints.time_unit,
        }
        for picker, value in chosen.items():
            picker.setCurrentIndex(max(picker.findData(value), 0) if value is not None else 0)
        if hints != NO_HINTS:
            self._read(hints)
        return hints != NO_HINTS

    def _show_columns(self, preview: Preview) -> None:
        columns = preview.columns[:_MOST_COLUMNS]
        self.table.clear()
        self.table.setColumnCount(len(columns))
        self.table.setRowCount(max(len(each.cells) for each in columns))
        self.table.setHorizontalHeaderLabels([f"{each.name}\n({each.role})" for each in columns])
        for place, each in enumerate(columns):
            for line, cell in enumerate(each.cells):
                self.table.setItem(line, place, QTableWidgetItem(cell))
            if self.time_column.findData(each.name) < 0:
                self.time_column.addItem(each.name, each.name)
        for place in range(len(columns) - 1):
            self.table.resizeColumnToContents(place)
        self.summary.setText(", ".join(filter(None, (preview.recording.format, preview.form))))
        self.separator.setEnabled(bool(preview.form))
        times = [each.name for each in columns if each.role == "time"]
        self.fields["time_column"].source.setText(", ".join(times) or "None found")
        self.time_unit.setEnabled(bool(times))
        self.question.setText(_question(preview, has_times=bool(times)))

    def _show_channel(self) -> None:
        if not self._signals:
            return
        signal = self._signals[self.channel.currentIndex()]
        self.unit.clear()
        self.unit.addItem(f"As found: {unit_label(signal.unit)}" if signal.unit else "Not known", None)
        for unit in UNITS:
            self.unit.addItem(unit_label(unit), unit)
        typed_unit = self._units.get(signal.name)
        self.unit.setCurrentIndex(self.unit.findData(typed_unit) if typed_unit else 0)
        self.rate.setPlaceholderText(_typed(signal.sample_rate_hz) or "Needed")
        self.sensitivity.setPlaceholderText(_typed(signal.sensitivity))
        self.sensitivity.setText(self._sensitivities.get(signal.name, ""))
        self.use.setChecked(signal.name not in self._skipped)
        self._show_result()

    def _alike(self) -> list[str]:
        """The channel on show and those after it with the same unit, since sensors tend to be alike."""
        units = [(s.unit, self._units.get(s.name)) for s in self._signals]
        first = self.channel.currentIndex()
        return [s.name for n, s in enumerate(self._signals) if n >= first and units[n] == units[first]]

    def _unit_chosen(self) -> None:
        for name in self._alike():
            self._units[name] = self.unit.currentData()
            self._sensitivities.pop(name, None)
        self._show_channel()

    def _sensitivity_typed(self, text: str) -> None:
        self._sensitivities.update(dict.fromkeys(self._alike(), text))
        self._show_result()

    def _use_toggled(self, used: bool) -> None:
        (self._skipped.discard if used else self._skipped.add)(self.channel.currentData())

    def _show_result(self) -> None:
        """The channel as it would be imported."""
        if self._preview is None:
            return
        signal = self._signals[self.channel.currentIndex()]
        try:
            signal = signal.with_settings(self._answers().settings.get(signal.name, NO_SETTINGS))
            self.complain(None)
        except SettingError as error:
            self.complain(error)
        for name in ("sample_rate_hz", "unit", "sensitivity"):
            source = str(signal.sources.get(name, "not in the file"))
            self.fields[name].source.setText(source[:1].upper() + source[1:])
        if signal.unit not in RAW_UNITS:
            self.fields["sensitivity"].source.setText("Only for volts or counts")
        set_tone(self.rate, "" if signal.sample_rate_hz else "warning")
        self.fields["sensitivity"].setEnabled(signal.unit in RAW_UNITS)
        self.fields["sensitivity"].caption.setText(
            f"Sensitivity ({signal.unit}/g)" if signal.unit in RAW_UNITS else "Sensitivity"
        )
        length = f", {signal.duration_s:,.4g} s" if signal.duration_s else ""
        self.fields["channel"].source.setText(f"{len(signal.samples):,} samples{length}")
        self.notes.setText(" ".join((*self._preview.recording.notes, *signal.notes)))
        self.notes.setVisible(bool(self.notes.text()))
        self._worker.drop(self._plot_task)
        self._plot_task = self._worker.submit(
            lambda _: waveform_chart(signal), self.plot.show_chart, self.complain
        )


def _question(preview: Preview, has_times: bool) -> str:
    if not importing.is_unclear(preview.recording):
        return "Check what was found, and correct what is wrong."
    if has_times:
        return "The file's times do not settle its sample rate. Choose their unit, or enter the rate."
    return "The file does not give its sample rate. Enter the rate at which it was recorded."


def _typed(value: float | None) -> str:
    return "" if value is None else unmistakable(f"{value:.10g}")


def _read_only_table() -> QTableWidget:
    table = QTableWidget()
    table.setAccessibleName("The file's first rows")
    table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
    table.setTabKeyNavigation(False)
    table.setShowGrid(False)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(22)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.horizontalHeader().setMinimumSectionSize(140)
    table.horizontalHeader().setStretchLastSection(True)
    table.setMinimumHeight(140)
    return table
