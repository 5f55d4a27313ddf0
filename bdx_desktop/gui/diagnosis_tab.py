"""The evidence: envelope spectrum, spectrum and waveform."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QToolButton

from bdx_desktop.charts.frequency import FrequencyUnit, in_unit
from bdx_desktop.charts.signal_charts import SignalCharts
from bdx_desktop.charts.wording import FAMILY_MEANINGS
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.plot import Plot
from bdx_desktop.gui.widgets import Choice, ShortLabel, chip, clear, frame, row


class DiagnosisTab(QSplitter):
    def __init__(self, context: Context) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._charts: SignalCharts | None = None
        self._unit = FrequencyUnit.HZ
        self.families: dict[str, QToolButton] = {}
        self._family_row = row(spacing=2)
        self.quantity = Choice(("Acceleration", "Velocity"), context.preferences.get("quantity", ""))
        self.quantity.changed.connect(self._show_spectrum)
        self.envelope = Plot(context, frame(self._family_row))
        self.spectrum = Plot(context, self.quantity)
        self.waveform = Plot(context)
        self.plots = (self.envelope, self.spectrum, self.waveform)
        self.envelope.setMinimumHeight(180)
        self.setHandleWidth(8)
        for plot in self.plots:
            self.addWidget(plot)
        self.setSizes([440, 290, 260])

    def show_message(self, text: str = "") -> None:
        self._charts = None
        clear(self._family_row)
        for plot in self.plots:
            plot.show_message(text)

    def show_charts(self, charts: SignalCharts) -> None:
        self._charts = charts
        clear(self._family_row)
        names = dict.fromkeys(marker.family for marker in charts.envelope.markers)
        self.families = {family: chip(family) for family in names}
        if names:
            self._family_row.addWidget(ShortLabel("Harmonics of ", "caption"))
        for family, switch in self.families.items():
            switch.setChecked(family in charts.envelope.expanded)
            meaning = f": {FAMILY_MEANINGS[family].lower()}" if family in FAMILY_MEANINGS else ""
            switch.setToolTip(f"Show the harmonics and sidebands of {family}{meaning}")
            switch.clicked.connect(self._cursors_switched)
            self._family_row.addWidget(switch)
        self.waveform.show_chart(charts.waveform)
        self.set_unit(self._unit)

    def set_unit(self, unit: FrequencyUnit) -> None:
        self._unit = unit
        if self._charts:
            self._show_envelope(keep_view=False)
            self._show_spectrum()

    def _cursors_switched(self) -> None:
        self._show_envelope(keep_view=True)

    def _show_envelope(self, keep_view: bool) -> None:
        assert self._charts
        expanded = frozenset(family for family, switch in self.families.items() if switch.isChecked())
        chart = replace(self._charts.envelope, expanded=expanded)
        self.envelope.show_chart(in_unit(chart, self._unit, self._charts.shaft_hz), keep_view)

    def _show_spectrum(self) -> None:
        if charts := self._charts:
            # Without a unit, nothing says which of the two the spectrum is.
            self.quantity.setVisible(not charts.velocity.is_empty)
            is_velocity = self.quantity.value == "Velocity" and not charts.velocity.is_empty
            chart = charts.velocity if is_velocity else charts.acceleration
            self.spectrum.show_chart(in_unit(chart, self._unit, charts.shaft_hz))
