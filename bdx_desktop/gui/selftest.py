"""Drives the real window from the demo to a PDF, to check an installation."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QDeadlineTimer, QEventLoop, QTimer

from bdx_desktop.domain.errors import BdxError, ExportError
from bdx_desktop.gui.app import show_window

_PATIENCE_MS = 180_000


def wait_until(condition: Callable[[], object]) -> None:
    """Run the window's events until the condition holds."""
    deadline, loop, poll = QDeadlineTimer(_PATIENCE_MS), QEventLoop(), QTimer(interval=5)
    poll.timeout.connect(loop.quit)
    poll.start()
    while not condition():
        if deadline.hasExpired():
            raise BdxError("The window did not finish its work within three minutes.")
        loop.exec()


def exercise_window(out_dir: Path) -> None:
    """Writes report.pdf and window.png, or raises a `BdxError` that says what failed."""
    from bdx_desktop.gui.reporting import export_report
    from bdx_desktop.report.details import ReportDetails

    out_dir.mkdir(parents=True, exist_ok=True)
    window = show_window()
    try:
        window.open_demo()
        wait_until(lambda: window.workers.idle)
        workspace = window.workspace
        documents = workspace.documents.all
        for document in documents:
            if document.error:
                raise document.error
        if not any(each.inspection and each.inspection.headline.verdict.is_fault for each in documents):
            raise BdxError(f"The demo's faults were not found. {window.banner.message.text()}")
        if workspace.page.diagnosis_tab.envelope.chart.is_empty:
            raise BdxError(f"The plots stayed empty. {workspace.page.diagnosis_tab.envelope.chart.caption}")
        if not window.grab().save(str(out_dir / "window.png")):
            raise ExportError(f"Could not save the screenshot in {out_dir}.")
        export_report(
            documents[:1], out_dir / "report.pdf", ReportDetails(machine="Self-test"), workspace.context
        )
        wait_until(lambda: window.workers.idle)
        if window.banner.property("tone") != "good":
            raise ExportError(window.banner.message.text())
    finally:
        window.close()
