"""Saves a plot as it was when the user asked, whatever arrives while the file dialog is open."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from bdx_desktop.charts.chart import Chart, Range
from bdx_desktop.charts.export import write_csv
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.saving import replacing
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.widgets import ask_save_path


def export_picture(plot: QWidget, title: str, context: Context) -> None:
    _ask_and_save(partial(_write_png, plot.grab().toImage()), f"{title}.png", plot, context)


def export_table(plot: QWidget, chart: Chart, span: Range, context: Context) -> None:
    _ask_and_save(partial(write_csv, chart, span), f"{chart.title}.csv", plot, context)


def _write_png(picture: QImage, path: Path, progress: Progress) -> None:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    picture.save(buffer, "PNG")  # type: ignore[call-overload]
    with replacing(path) as scratch:
        scratch.write_bytes(buffer.data().data())


def _ask_and_save(
    write: Callable[[Path, Progress], None], name: str, plot: QWidget, context: Context
) -> None:
    preferences, banner = context.preferences, context.banner
    suggestion = preferences.folder("export") / f"{context.subject} {name.lower()}".strip()
    if path := ask_save_path(plot, "Export the plot", suggestion):
        preferences.set_folder("export", path.parent)
        context.workers.background.submit(
            partial(write, path), lambda _: banner.show_saved(path), banner.show_error, f"Saving {path.name}"
        )
