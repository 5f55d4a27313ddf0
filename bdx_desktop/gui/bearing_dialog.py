"""Chooses a bearing from the table, from its geometry, or from its orders."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QWidget,
)

from bdx_desktop.charts import wording
from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.errors import BdxError, SettingError
from bdx_desktop.gui.dialog import Dialog, form
from bdx_desktop.gui.typed_numbers import typed_small_number
from bdx_desktop.gui.widgets import (
    STRETCH,
    Part,
    Picker,
    ShortLabel,
    button,
    card,
    column,
    frame,
    label,
    plain_tip,
    row,
)
from bdx_desktop.gui.worker import Worker
from bdx_desktop.workflows.bearings import import_bearings, save_bearing, search_bearings

_TABLE, _GEOMETRY, _ORDERS = range(3)
_MOST_ROWS = 300
_PREVIEW = ("BPFO\nouter race", "BPFI\ninner race", "BSF\nball spin", "2×BSF\ntwice ball spin", "FTF\ncage")


class BearingDialog(Dialog):
    def __init__(self, current: Bearing | None, shaft_rpm: float | None, parent: QWidget) -> None:
        super().__init__("Choose the bearing", "Use this bearing", parent)
        self._shaft_hz = (shaft_rpm or 0) / 60
        self._found: list[Bearing] = []
        self.worker = Worker("bearings", self)
        self.search = QLineEdit(
            placeholderText="Search by designation, maker or type", clearButtonEnabled=True
        )
        self.table = self._make_table()
        self._count = label(role="caption")
        self.geometry_fields = [QLineEdit(), QLineEdit(), QLineEdit(), QLineEdit("0")]
        self.order_fields = [
            QLineEdit(f"{o:.4f}" if current else "") for o in (current.orders if current else [0] * 4)
        ]
        self.ball_meaning = Picker([("is the ball spin (BSF)", 1), ("is twice the ball spin (2×BSF)", 2)])
        self.save_as = QLineEdit(placeholderText="Optional: a designation, to keep this bearing in the table")
        self.tabs = QTabWidget()
        self._add_tabs()
        self.preview = [label(role="value") for _ in _PREVIEW]
        self._preview_hz = [label(role="caption") for _ in _PREVIEW]
        self._source = ShortLabel(role="caption")
        cells = zip(_PREVIEW, self.preview, self._preview_hz, strict=True)
        summary = row(*(column(label(name, "caption"), order, hz, spacing=0) for name, order, hz in cells))
        self.fill(self.tabs, self.save_as, card(summary, self._source))
        self.resize(700, 520)

        self.search.textChanged.connect(self._list)
        self.table.itemSelectionChanged.connect(self._update_preview)
        self.table.itemDoubleClicked.connect(self.accept)
        self.tabs.currentChanged.connect(self._update_preview)
        self.ball_meaning.currentIndexChanged.connect(self._update_preview)
        for editor in (*self.geometry_fields, *self.order_fields):
            editor.textChanged.connect(self._update_preview)
        self._list()
        if current in self._found:
            self.table.selectRow(self._found.index(current))
        elif current:
            self.tabs.setCurrentIndex(_ORDERS)
        self.search.setFocus()

    def answer(self) -> Bearing:
        bearing = self._described()
        if self.tabs.currentIndex() != _TABLE and self.save_as.text().strip():
            bearing = replace(bearing, designation=self.save_as.text().strip())
            save_bearing(bearing)
        return bearing

    def import_list(self, path: Path) -> None:
        self._set_busy(True)
        self._count.setText(f"Reading {path.name}…")
        self.worker.submit(lambda _: import_bearings(path), partial(self._imported, path), self._refused)

    def done(self, result: int) -> None:
        self.worker.shut_down()
        super().done(result)

    def _imported(self, path: Path, added: list[Bearing]) -> None:
        self._set_busy(False)
        with QSignalBlocker(self.search):
            self.search.clear()
        self._list()
        self._count.setText(f"Added {len(added):,} from {path.name}.")

    def _refused(self, error: BdxError) -> None:
        self._set_busy(False)
        self._count.clear()
        self.complain(error)

    def _set_busy(self, is_busy: bool) -> None:
        for part in (self.tabs, self.confirm):
            part.setDisabled(is_busy)

    def _make_table(self) -> QTableWidget:
        table = QTableWidget(0, 8)
        table.setHorizontalHeaderLabels(
            ["Designation", "Maker", "Type", "BPFO", "BPFI", "BSF", "2×BSF", "FTF"]
        )
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.setTabKeyNavigation(False)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(26)
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setDefaultSectionSize(56)
        for index in range(3):
            header.setSectionResizeMode(index, QHeaderView.ResizeMode.Stretch)
        return table

    def _add_tabs(self) -> None:
        search = row(self.search, button("Import CSV…", self._ask_for_list))
        self.tabs.addTab(frame(column(search, self.table, self._count)), "Table")
        names = (
            "Balls or rollers in a row",
            "Their diameter (mm)",
            "Pitch diameter (mm)",
            "Contact angle (°)",
        )
        dimensions = form(dict(zip(names, self.geometry_fields, strict=True)))
        hint = label("For a turning inner ring. The pitch circle runs through the balls' centres.", "muted")
        self.tabs.addTab(frame(column(hint, dimensions, STRETCH)), "Geometry")
        outer, inner, ball, cage = self.order_fields
        orders: dict[str, Part] = {
            "Outer race (BPFO)": outer,
            "Inner race (BPFI)": inner,
            "Rolling element": row(ball, self.ball_meaning),
            "Cage (FTF)": cage,
        }
        hint = label(
            "Multiples of the shaft speed, not Hz. Catalogues list either the ball spin or twice that, "
            "so say which you have. A damaged ball strikes at twice its spin.",
            "muted",
            wrap=True,
        )
        self.tabs.addTab(frame(column(hint, form(orders), STRETCH)), "Orders")

    def _ask_for_list(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self, "Import bearings", "", "Bearing lists (*.csv *.txt *.xlsx)"
        )
        if name:
            self.import_list(Path(name))

    def _list(self) -> None:
        try:
            found = search_bearings(self.search.text())
        except BdxError as error:
            self.complain(error)
            return
        self.table.setRowCount(0)
        self._found = found[:_MOST_ROWS]
        self.table.setRowCount(len(self._found))
        for line, bearing in enumerate(self._found):
            orders = (f"{order:.3f}" for _, _, order in wording.order_rows(bearing))
            for place, text in enumerate((bearing.designation, bearing.maker, bearing.kind, *orders)):
                cell = QTableWidgetItem(text)
                if text == bearing.maker:
                    cell.setToolTip(plain_tip(text))
                self.table.setItem(line, place, cell)
        if not found:
            self._count.setText("No match. Import a list, or use the Geometry or Orders tab.")
        else:
            self._count.setText(
                f"Showing {len(self._found)} of {len(found):,}. Geometry differs between makers."
            )
            if self.search.text():
                self.table.selectRow(0)
        self._update_preview()

    def _described(self) -> Bearing:
        tab = self.tabs.currentIndex()
        if tab == _TABLE:
            rows = self.table.selectionModel().selectedRows()
            if not rows:
                raise SettingError("Select a bearing in the table.")
            return self._found[rows[0].row()]
        texts = [
            editor.text() for editor in (self.geometry_fields if tab == _GEOMETRY else self.order_fields)
        ]
        if not all(text.strip() for text in texts):
            raise SettingError("Fill in all four values.")
        first, second, third, fourth = map(typed_small_number, texts)
        if tab == _ORDERS:
            return Bearing(first, second, third / self.ball_meaning.currentData(), fourth)
        if not first.is_integer():
            raise SettingError("The number of balls or rollers must be a whole number.")
        return Bearing.from_geometry(int(first), second, third, fourth)

    def _update_preview(self) -> None:
        self.complain(None)
        self.save_as.setVisible(self.tabs.currentIndex() != _TABLE)
        try:
            bearing = self._described()
            orders = [order for _, _, order in wording.order_rows(bearing)]
            self._source.setText(f"Source: {bearing.source}")
        except SettingError as error:
            orders = [0.0] * len(_PREVIEW)
            self._source.setText(str(error))
        for order, shown, hz in zip(orders, self.preview, self._preview_hz, strict=True):
            shown.setText(f"{order:.4f}" if order else "–")
            hz.setText(f"{order * self._shaft_hz:.1f} Hz" if order and self._shaft_hz else "")
