"""A chart in a card, with its title, tools and export."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QIODevice, Qt
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QStackedWidget, QToolButton, QWidget

from bdx_desktop.charts.chart import Chart
from bdx_desktop.charts.export import write_csv
from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.saving import replacing
from bdx_desktop.gui import style
from bdx_desktop.gui.canvas import BLANK, Canvas
from bdx_desktop.gui.notices import Banner
from bdx_desktop.gui.preferences import Preferences
from bdx_desktop.gui.widgets import STRETCH, ShortLabel, ask_save_path, clear, column, label, row, tool
from bdx_desktop.gui.worker import Workers


@dataclass
class Context:
    """What every tab works with. `subject` names what is on show, for exported files."""

    workers: Workers
    preferences: Preferences
    banner: Banner
    subject: str = ""


class Plot(QFrame):
    def __init__(self, context: Context, *tools: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._context = context
        self._colours = style.palette()
        self._legend_entries: list[tuple[str, str]] = []
        self.canvas = Canvas()
        self.title, self.caption = label(role="strong"), ShortLabel(role="caption")
        self.placeholder = label(role="muted", wrap=True)
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._legend = row(spacing=10)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(self.canvas)
        self._pages.setMinimumHeight(72)
        self._fit, self._save = tool("fit", "Reset the zoom (double-click)"), tool("save", "Export this plot")
        self._fit.clicked.connect(self.canvas.double_clicked)
        self.canvas.double_clicked.connect(self.reset_view)
        menu = QMenu(self)
        menu.addAction("Save picture (PNG)…", partial(self._export, "png"))
        menu.addAction("Save the data in view (CSV)…", partial(self._export, "csv"))
        menu.addAction("Copy picture", self._copy)
        self._save.setMenu(menu)
        self._save.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        buttons = row(self._fit, self._save, spacing=0)
        header = row(self.title, self.caption, STRETCH, *tools, buttons, margins=(6, 0))
        self.setLayout(
            column(
                header, row(STRETCH, self._legend, margins=(10, 0)), self._pages, spacing=0, margins=(6, 4)
            )
        )
        self.layout().setStretchFactor(self._pages, 1)  # type: ignore[union-attr]

    @property
    def chart(self) -> Chart:
        return self.canvas.chart

    def show_chart(self, chart: Chart, keep_view: bool = False) -> None:
        self.title.setText(chart.title or self.title.text())
        self.caption.setText("" if chart.is_empty else chart.caption)
        self.placeholder.setText(chart.caption)
        self._pages.setCurrentWidget(self.placeholder if chart.is_empty else self.canvas)
        for each in (self._fit, self._save):
            each.setEnabled(not chart.is_empty)
        self.canvas.set_chart(chart)
        self._show_legend()
        if not keep_view:
            low, high = chart.x_extent
            self.canvas.set_limits((min(low, chart.opening_span[0]), max(high, chart.opening_span[1])))
            self.reset_view()

    def show_message(self, text: str = "") -> None:
        self.show_chart(replace(BLANK, caption=text), keep_view=True)

    def reset_view(self) -> None:
        self.canvas.set_span(*self.chart.opening_span)

    def save_png(self, path: Path) -> None:
        buffer = QBuffer()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        self.grab().save(buffer, "PNG")
        try:
            with replacing(path) as scratch:
                scratch.write_bytes(buffer.data().data())
        except BdxError as error:
            self._context.banner.show_error(error)
        else:
            self._context.banner.show_saved(path)

    def save_csv(self, path: Path) -> None:
        banner = self._context.banner
        job = partial(write_csv, self.chart, self.canvas.span, path)
        self._context.workers.background.submit(
            job, lambda _: banner.show_saved(path), banner.show_error, f"Saving {path.name}"
        )

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._colours is not style.palette():
            self._colours = style.palette()
            self.canvas.restyle()
            self._show_legend()

    def _show_legend(self) -> None:
        inks = self._colours.inks
        entries = [(each.name, inks[each.ink]) for each in self.chart.series if len(self.chart.series) > 1]
        if entries != self._legend_entries:
            self._legend_entries = entries
            clear(self._legend)
            for name, ink in entries:
                entry = ShortLabel(f"— {name}", "small")
                entry.setStyleSheet(f"color: {ink}")
                self._legend.addWidget(entry)

    def _copy(self) -> None:
        QApplication.clipboard().setPixmap(self.grab())

    def _export(self, suffix: str) -> None:
        preferences = self._context.preferences
        name = f"{self._context.subject} {self.chart.title.lower()}.{suffix}"
        if path := ask_save_path(self, "Export the plot", preferences.folder("export") / name):
            preferences.set_folder("export", path.parent)
            (self.save_png if suffix == "png" else self.save_csv)(path)
