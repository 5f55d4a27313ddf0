"""One open history: its settings, its outlook, and the Life tab."""

from __future__ import annotations

from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QScrollArea, QSplitter, QStackedWidget, QTabWidget, QWidget

from bdx_desktop.charts import wording
from bdx_desktop.domain.forecast import Forecast
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.run import Run
from bdx_desktop.domain.signal import Recording
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.histories import Histories, History
from bdx_desktop.gui.life_strip import LifeStrip
from bdx_desktop.gui.life_tab import LifeTab
from bdx_desktop.gui.report_dialog import ReportDialog
from bdx_desktop.gui.status_page import StatusPage
from bdx_desktop.gui.widgets import (
    STRETCH,
    IconLabel,
    ShortLabel,
    button,
    card,
    column,
    figures,
    frame,
    label,
    row,
    scrolling,
)
from bdx_desktop.report.details import ReportDetails
from bdx_desktop.workflows.outlook import duration_text, outlook_of


class OutlookCard(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(250)
        self.heading, self.provisional = label(), ""

    def show_forecast(self, forecast: Forecast, provisional: str = "") -> None:
        """`provisional` says why this is not the outlook at the last reading."""
        self.provisional = provisional
        outlook = outlook_of(forecast, None if provisional else datetime.now())
        self.heading = label(outlook.heading, "verdict", outlook.tone, wrap=True)
        cards = [
            card(
                *([label(provisional, "caption", wrap=True)] if provisional else []),
                row(IconLabel(outlook.tone, outlook.tone, 28), self.heading, spacing=10),
                label(outlook.action, wrap=True),
                tone=outlook.tone,
                spacing=8,
            ),
            card(figures(outlook.facts, 1)),
        ]
        if outlook.notes:
            cards.append(
                card(label("Notes", "strong"), *(label(n, "caption", wrap=True) for n in outlook.notes))
            )
        if old := self.takeWidget():
            old.setParent(self)
            old.deleteLater()
        self.setWidget(frame(column(*cards, STRETCH)))


class LifePage(QWidget):
    """`snapshot_opened` carries a recording to diagnose, and the index of the history's channel in it."""

    snapshot_opened = Signal(object, int)

    def __init__(self, histories: Histories, context: Context) -> None:
        super().__init__()
        self._histories, self._context = histories, context
        self.history: History | None = None
        self._shown: Forecast | None = None
        self.title, self._facts = ShortLabel(role="title"), ShortLabel(role="caption")
        self.simulated = label("Simulated", "pill", "warning")
        self.simulated.setToolTip(wording.SIMULATED)
        self.report_button = button("Export report…", self.ask_for_report, "primary", "report")
        self.strip, self.card, self.status = LifeStrip(histories), OutlookCard(), StatusPage()
        self.tab = LifeTab(context)
        tabs = QTabWidget()
        tabs.addTab(scrolling(self.tab), "Life")
        tabs.setCornerWidget(frame(row(self.tab.transport)))
        tabs.setMinimumWidth(505)
        self.result = QSplitter(handleWidth=10, childrenCollapsible=False)
        self.result.addWidget(self.card)
        self.result.addWidget(tabs)
        self.result.setStretchFactor(1, 1)
        self.result.setSizes([300, 815])
        self._body = QStackedWidget()
        self._body.addWidget(self.status)
        self._body.addWidget(self.result)
        header = row(
            column(row(self.title, self.simulated, STRETCH), self._facts, spacing=0), self.report_button
        )
        header.setStretch(0, 1)
        layout = column(header, self.strip, self._body)
        layout.setStretchFactor(self._body, 1)
        self.setLayout(layout)

        histories.changed.connect(self._history_changed)
        self.status.retry_requested.connect(self.reload)
        self.tab.onset_dragged.connect(self.strip.place_onset)
        self.tab.replayed.connect(self._show_outlook)
        self.tab.snapshot_chosen.connect(self._open_snapshot)

    def show_history(self, history: History | None) -> None:
        self.history = history
        forecast = history.forecast if history else None
        if forecast is None:
            self.tab.clear()
            self._shown = None
        self.strip.show_history(history)
        if history is None:
            return
        self._show_header(history)
        if forecast is None:
            self.status.show_document(history)
        else:
            if forecast is not self._shown:
                self._shown = forecast
                self.tab.show_forecast(forecast, interactive=history.run is not None)
                if history.run is None and self._body.currentWidget() is self.status:
                    # The first plots, the card and their first painting together would stall the window.
                    QTimer.singleShot(5, self, lambda: self.show_history(self.history))
                    return
            self._show_outlook(forecast.head(self.tab.count))
        self._body.setCurrentWidget(self.result if forecast else self.status)

    def reload(self) -> None:
        if self.history:
            self._histories.reload(self.history)

    def play(self) -> None:
        self.tab.transport.toggle()

    def reset_views(self) -> None:
        self.tab.reset_views()

    def ask_for_report(self) -> None:
        if (history := self.history) and history.forecast and history.has_result:
            dialog = ReportDialog(
                history.name, history.report_draft, None, 1, self._context.preferences, self
            )
            dialog.chosen.connect(partial(self._export, history, history.forecast))
            dialog.open()

    def _export(self, history: History, forecast: Forecast, answer: tuple[ReportDetails, bool, Path]) -> None:
        history.report_draft, _, path = answer
        banner = self._context.banner
        self._context.preferences.set_folder("export", path.parent)
        self._context.workers.background.submit(
            partial(_write_pdf, forecast, path, history.report_draft),
            lambda _: banner.show_saved(path),
            banner.show_error,
            f"Writing {path.name}",
        )

    def _show_header(self, history: History) -> None:
        run = history.run
        self._context.subject = Path(history.name).stem
        self.title.setText(history.name)
        self.simulated.setVisible(history.path is None)
        self.report_button.setEnabled(history.has_result)
        if run is None:
            self._facts.setText(str(history.path or ""))
        else:
            kind = "snapshots" if run.snapshots else "rows of overall values"
            self._facts.setText(f"{len(run):,} {kind} over {duration_text(run.time_h[-1] - run.time_h[0])}")

    def _show_outlook(self, forecast: Forecast) -> None:
        assert self.history
        if self.history.run is None:
            provisional = f"Still reading: {len(forecast.run):,} so far"
        elif self.history.task:
            provisional = "Forecasting again. This is the earlier result."
        else:
            provisional = "Replay: as it stood then" if len(forecast.run) < len(self.history.run) else ""
        self.card.show_forecast(forecast, provisional)

    def _history_changed(self, history: History) -> None:
        if history is self.history:
            self.show_history(history)

    def _open_snapshot(self, index: int) -> None:
        if self._shown is None:
            return
        run = self._shown.run
        self._context.workers.analysis.submit(
            partial(_load_snapshot, run, index),
            lambda recording: self.snapshot_opened.emit(recording, run.snapshots[index].channel),
            self._context.banner.show_error,
            f"Opening {run.snapshots[index].name}",
        )


def _load_snapshot(run: Run, index: int, progress: Progress) -> Recording:
    from bdx_desktop.workflows.forecast import snapshot_recording

    return snapshot_recording(run, index)


def _write_pdf(forecast: Forecast, path: Path, details: ReportDetails, progress: Progress) -> None:
    from bdx_desktop.report.life_pages import write_life_report

    write_life_report([forecast], path, details, progress)
