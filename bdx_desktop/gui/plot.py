"""A chart in a card, with its title, tools and export."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QStackedWidget, QToolButton, QWidget

from bdx_desktop.charts.chart import Chart
from bdx_desktop.gui import style
from bdx_desktop.gui.canvas import BLANK, Canvas
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.plot_export import export_picture, export_table
from bdx_desktop.gui.widgets import STRETCH, ShortLabel, clear, column, frame, label, row, tool

_HEADER_GAPS = 44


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
        self._entries = row(spacing=10)
        self._legend = frame(self._entries)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(self.canvas)
        self._pages.setMinimumHeight(72)
        self._fit, self._save = tool("fit", "Reset the zoom (double-click)"), tool("save", "Export this plot")
        self._fit.clicked.connect(self.canvas.double_clicked)
        self.canvas.double_clicked.connect(self.reset_view)
        menu = QMenu(self)
        menu.addAction("Save picture (PNG)…", self.export_picture)
        menu.addAction("Save the data in view (CSV)…", self.export_table)
        menu.addAction("Copy picture", self._copy)
        self._save.setMenu(menu)
        self._save.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        buttons = row(self._fit, self._save, spacing=0)
        self._names, self._tools = row(self.title, self.caption, STRETCH), row(*tools, buttons)
        self._beside, self._below = row(), row(STRETCH, margins=(10, 0))
        header = row(self._names, self._beside, self._tools, margins=(6, 0))
        header.setStretch(0, 1)
        layout = column(header, self._below, self._pages, spacing=0, margins=(6, 4))
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)
        for each in (self._fit, self._save):
            each.setEnabled(False)
        self._place_legend()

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

    def export_picture(self) -> None:
        export_picture(self, self.chart.title, self._context)

    def export_table(self) -> None:
        export_table(self, self.chart, self.canvas.span, self._context)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_legend()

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
            clear(self._entries)
            for name, ink in entries:
                entry = ShortLabel(f"— {name}", "small")
                entry.setStyleSheet(f"color: {ink}")
                self._entries.addWidget(entry)
                entry.show()
            self._place_legend()

    def _place_legend(self) -> None:
        """In the header where that is wide enough, since height is what small screens lack."""
        needed = sum(each.sizeHint().width() for each in (self._names, self._entries, self._tools))
        place = self._beside if needed + _HEADER_GAPS < self.width() else self._below
        if place.indexOf(self._legend) < 0:
            for each in (self._beside, self._below):
                each.removeWidget(self._legend)
            place.addWidget(self._legend)
        self._legend.setVisible(bool(self._legend_entries))

    def _copy(self) -> None:
        QApplication.clipboard().setPixmap(self.grab())
