"""Exports the open files' report."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from bdx_desktop.gui import jobs
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.documents import Document, Documents
from bdx_desktop.gui.report_dialog import ReportDialog
from bdx_desktop.report.details import ReportDetails


def ask_and_export(document: Document, documents: Documents, context: Context, parent: QWidget) -> None:
    assert document.inspection

    def export(answer: tuple[ReportDetails, bool, Path]) -> None:
        details, every_file, path = answer
        document.report_draft = details
        context.preferences.set_folder("export", path.parent)
        export_report(documents.all if every_file else [document], path, details, context)

    count = sum(each.error is None or each.inspection is not None for each in documents.all)
    headline = document.inspection.headline
    dialog = ReportDialog(document.name, document.report_draft, headline, count, context.preferences, parent)
    dialog.chosen.connect(export)
    dialog.open()


def export_report(
    documents: Sequence[Document], path: Path, details: ReportDetails, context: Context
) -> None:
    """Files that have no result are left out, and the banner names them."""
    results = [(each.inspection, each.has_opinions) for each in documents if each.inspection]
    left_out = ", ".join(each.name for each in documents if not each.inspection)
    remark = f"Left out, having no result: {left_out}" if left_out else ""
    context.workers.background.submit(
        partial(jobs.write_pdf, results, path, details),
        lambda _: context.banner.show_saved(path, remark),
        context.banner.show_error,
        f"Writing {path.name}",
    )
