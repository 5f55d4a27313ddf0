"""One open file: its channel, settings, verdict and evidence."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QSplitter, QStackedWidget, QTabWidget, QWidget

from bdx_desktop.charts import wording
from bdx_desktop.charts.chart import Range
from bdx_desktop.charts.frequency import FrequencyUnit
from bdx_desktop.charts.signal_charts import SignalCharts, signal_charts
from bdx_desktop.domain.diagnosis import Diagnosis
from bdx_desktop.domain.errors import BdxError
from bdx_desktop.gui import style
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.diagnosis_tab import DiagnosisTab
from bdx_desktop.gui.documents import Document, Documents, diagnosis_status
from bdx_desktop.gui.settings_strip import SettingsStrip
from bdx_desktop.gui.spectrogram_tab import SpectrogramTab
from bdx_desktop.gui.status_page import StatusPage
from bdx_desktop.gui.verdict_card import VerdictCard
from bdx_desktop.gui.widgets import (
    STRETCH,
    Choice,
    Picker,
    ShortLabel,
    button,
    column,
    frame,
    label,
    row,
    scrolling,
)
from bdx_desktop.gui.worker import Task

# A quick re-run replaces the old result directly; a slow one must not leave it standing.
_STALE_MS = 300


class RecordingPage(QWidget):
    report_requested = Signal()
    import_requested = Signal()

    def __init__(self, documents: Documents, context: Context) -> None:
        super().__init__()
        self._documents, self._context = documents, context
        self._colours = style.palette()
        self.document: Document | None = None
        self._plotted: Diagnosis | None = None
        self._task: Task | None = None
        self._span_on_entry: Range | None = None
        self._stale = QTimer(self, singleShot=True, interval=_STALE_MS)

        self.title, self._facts = ShortLabel(role="title"), ShortLabel(role="caption")
        self.simulated = label("Simulated", "pill", "warning")
        self.simulated.setToolTip(wording.SIMULATED)
        self.channel = Picker(name="Channel")
        self.channel.setMinimumWidth(200)
        self.channel.setMaximumWidth(380)
        self.channel.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
        self.alike = QCheckBox("Edit matching channels")
        self.alike.setChecked(True)
        self.alike.setToolTip("A changed setting also changes on the channels that had the same value")
        self.report_button = button("Export report…", self.report_requested.emit, "primary", "report")
        self.strip, self.card, self.status = SettingsStrip(), VerdictCard(), StatusPage()
        self.import_button = button("Import options…", self.import_requested.emit)
        self.diagnosis_tab, self.spectrogram_tab = DiagnosisTab(context), SpectrogramTab(context)
        self.unit = Choice(FrequencyUnit, context.preferences.get("frequency_unit", ""))
        self.tabs = QTabWidget()
        self.tabs.setMinimumWidth(494)
        self.tabs.addTab(scrolling(self.diagnosis_tab), "Diagnosis")
        self.tabs.addTab(scrolling(self.spectrogram_tab), "Spectrogram")
        self.tabs.setCornerWidget(frame(row(label("Frequency in", "caption"), self.unit, spacing=6)))
        self.result = QSplitter(handleWidth=10, childrenCollapsible=False)
        self.result.addWidget(self.card)
        self.result.addWidget(self.tabs)
        self.result.setStretchFactor(1, 1)
        self.result.setSizes([335, 780])
        self._body = QStackedWidget()
        self._body.addWidget(self.status)
        self._body.addWidget(self.result)
        names = column(row(self.title, self.simulated, STRETCH), self._facts, spacing=0)
        header = row(names, self.alike, self.channel, self.import_button, self.report_button, spacing=12)
        header.setStretch(0, 1)
        layout = column(header, self.strip, self._body)
        layout.setStretchFactor(self._body, 1)
        self.setLayout(layout)
        self._connect()
        self._unit_changed()

    def _connect(self) -> None:
        self._stale.timeout.connect(self._show_status)
        self._documents.changed.connect(self._document_changed)
        self.channel.activated.connect(self._choose_channel)
        self.card.channel_requested.connect(self._choose_channel)
        self.card.setting_requested.connect(self.strip.ask_for)
        self.strip.edited.connect(self._edit)
        self.status.retry_requested.connect(self.reload)
        self.unit.changed.connect(self._unit_changed)
        self.tabs.currentChanged.connect(self._carry_time_span)

    def show_document(self, document: Document | None) -> None:
        switched, self.document = document is not self.document, document
        if switched:
            self._clear_plots()
            # Their answers would go to the file now on show.
            for dialog in self.strip.findChildren(QDialog):
                dialog.reject()
        if document is None or document.original is None:
            self.strip.forget()
        if document is None:
            return
        self._stale.stop()
        self._show_header(document)
        diagnosis = document.diagnosis
        self.strip.setVisible(document.original is not None)
        if document.original:
            self.strip.show_signal(document.signals[document.channel], diagnosis.needs if diagnosis else ())
        self.report_button.setEnabled(diagnosis is not None)
        recognised = document.original is not None and document.original.format.endswith("layout")
        self.import_button.setVisible(document.path is not None and not recognised)
        if diagnosis:
            self.card.show_document(document, diagnosis)
            self._plot(diagnosis)
            self._body.setCurrentWidget(self.result)
        elif switched or document.error or self._body.currentWidget() is self.status:
            self._show_status()
        else:
            self._stale.start()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self._colours is not style.palette():
            self._colours = style.palette()
            if self.document:
                self._show_header(self.document)

    def reload(self) -> None:
        if self.document:
            self._documents.reload(self.document)

    def next_channel(self) -> None:
        if self.document and self.document.original:
            self._choose_channel((self.document.channel + 1) % self.channel.count())

    def play(self) -> None:
        self.tabs.setCurrentIndex(1)
        self.spectrogram_tab.transport.toggle()

    def reset_views(self) -> None:
        self.spectrogram_tab.reset_view()
        for plot in self.diagnosis_tab.plots:
            plot.reset_view()
        self._span_on_entry = self._time_span(self.tabs.currentIndex())

    def remember(self) -> None:
        preferences = self._context.preferences
        preferences.set("frequency_unit", self.unit.value)
        preferences.set("quantity", self.diagnosis_tab.quantity.value)
        preferences.set("transform", self.spectrogram_tab.transform.value)

    def _show_header(self, document: Document) -> None:
        recording, signals = document.original, document.signals
        self._context.subject = Path(document.name).stem
        self.title.setText(document.name)
        self.simulated.setVisible(bool(recording and recording.simulated))
        facts = [str(document.path or "")]
        if recording:
            measured = f"{recording.recorded_at:%Y-%m-%d %H:%M}" if recording.recorded_at else ""
            facts = [recording.format, wording.length(signals[document.channel]), measured]
        self._facts.setText("  ·  ".join(filter(None, facts)))
        self.channel.clear()
        for index, signal in enumerate(signals):
            if document.inspection:
                icon, tone, words = diagnosis_status(document.inspection.diagnoses[index])
                self.channel.addItem(style.icon(icon, self._colours.inks[tone]), f"{signal.label}: {words}")
            else:
                self.channel.addItem(signal.label)
        self.channel.setCurrentIndex(document.channel)
        for each in (self.channel, self.alike):
            each.setVisible(len(signals) > 1)

    def _show_status(self) -> None:
        if self.document:
            self._clear_plots()
            self.status.show_document(self.document)
            self._body.setCurrentWidget(self.status)

    def _clear_plots(self, message: str = "") -> None:
        self._context.workers.plots.drop(self._task)
        self._task = self._plotted = None
        self.diagnosis_tab.show_message(message)
        self.spectrogram_tab.show_message(message)
        self.spectrogram_tab.show_opinions(())

    def _plot(self, diagnosis: Diagnosis) -> None:
        """Further opinions leave the zoom and the playback alone, unless they change the finding."""
        old = self._plotted
        if not (old and old.signal is diagnosis.signal and old.verdict is diagnosis.verdict):
            self._clear_plots()
            self.card.verticalScrollBar().setValue(0)
            self._task = self._context.workers.plots.submit(
                partial(signal_charts, diagnosis),
                partial(self._show_charts, diagnosis),
                self._plotting_failed,
            )
        self._plotted = diagnosis
        self.spectrogram_tab.show_opinions(diagnosis.opinions)

    def _show_charts(self, diagnosis: Diagnosis, charts: SignalCharts) -> None:
        orders = self.unit.buttons[FrequencyUnit.ORDERS]
        orders.setEnabled(bool(charts.shaft_hz))
        if orders.isChecked() and not charts.shaft_hz:
            self.unit.advance()
        self.diagnosis_tab.show_charts(charts)
        self.spectrogram_tab.show_signal(diagnosis.signal, charts)
        self._span_on_entry = self._time_span(self.tabs.currentIndex())

    def _time_span(self, tab: int) -> Range:
        return (self.diagnosis_tab, self.spectrogram_tab)[tab].waveform.canvas.span

    def _carry_time_span(self, tab: int) -> None:
        """Each tab opens on a span that suits it, and from the first zoom or pan they show the same."""
        span = self._time_span(1 - tab)
        if span != self._span_on_entry:
            (self.diagnosis_tab.waveform.canvas.set_span, self.spectrogram_tab.show_span)[tab](*span)
        self._span_on_entry = self._time_span(tab)

    def _plotting_failed(self, error: BdxError) -> None:
        self._clear_plots(str(error))

    def _document_changed(self, document: Document) -> None:
        if document is self.document:
            self.show_document(document)

    def _choose_channel(self, index: int) -> None:
        assert self.document
        self._documents.choose_channel(self.document, index)

    def _edit(self, setting: str, value: object) -> None:
        if self.document and self.document.original:
            self._documents.edit(self.document, setting, value, self.alike.isChecked())

    def _unit_changed(self) -> None:
        for tab in (self.diagnosis_tab, self.spectrogram_tab):
            tab.set_unit(FrequencyUnit(self.unit.value))
