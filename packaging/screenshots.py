"""Makes the manual's pictures in docs/images from the simulated demo.

    xvfb-run -s "-screen 0 1600x1000x24" python packaging/screenshots.py

The report's picture needs pdftoppm, from poppler-utils.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QDeadlineTimer

from bdx_desktop.gui.app import show_window
from bdx_desktop.gui.reporting import export_report
from bdx_desktop.gui.selftest import wait_until
from bdx_desktop.gui.style import Theme
from bdx_desktop.report.details import ReportDetails

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"


def save_small(picture: Image.Image, name: str) -> None:
    small = picture.convert("RGB").quantize(
        256, Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE
    )
    small.save(IMAGES / name, optimize=True)


def main(scratch: Path) -> None:
    os.environ["BDX_HOME"] = str(scratch)
    IMAGES.mkdir(exist_ok=True)
    window = show_window()
    window.resize(1366, 800)

    def capture(name: str) -> None:
        wait_until(lambda: window.workers.idle)
        laid_out = QDeadlineTimer(500)
        wait_until(lambda: laid_out.hasExpired() and window.workers.idle)
        window.grab().save(str(scratch / name))
        save_small(Image.open(scratch / name), name)

    window.set_theme(Theme.LIGHT)
    window.open_demo()
    capture("window.png")

    workspace = window.workspace
    window.set_theme(Theme.DARK)
    workspace.page.tabs.setCurrentIndex(1)
    live = workspace.page.spectrogram_tab
    live.transform.advance()
    live.spectrogram.canvas.set_span(0, 0.2)
    live.transport.seek(3.0)
    capture("spectrogram.png")

    details = ReportDetails("Feed pump", "Motor drive end, horizontal")
    export_report(workspace.documents.all[:1], scratch / "report.pdf", details, workspace.context)
    wait_until(lambda: window.workers.idle)
    window.close()
    subprocess.run(["pdftoppm", "-r", "76", "-l", "2", "-png", "report.pdf", "page"], cwd=scratch, check=True)
    first, second = (Image.open(path) for path in sorted(scratch.glob("page-*.png")))
    spread = Image.new("RGB", (2 * first.width + 36, first.height + 24), "#dbe0e8")
    spread.paste(first, (12, 12))
    spread.paste(second, (first.width + 24, 12))
    save_small(spread, "report.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
