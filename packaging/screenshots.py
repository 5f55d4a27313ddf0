"""Makes the manual's pictures in docs/images from the simulated demo.

    xvfb-run -s "-screen 0 1600x1000x24" python packaging/screenshots.py

The report's picture needs pdftoppm, from poppler-utils.
"""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QDeadlineTimer
from PySide6.QtWidgets import QWidget

from bdx_desktop.gui.app import show_window
from bdx_desktop.gui.main_window import MainWindow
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


def simulated_runs(folder: Path) -> Path:
    """A list of pumps whose vibration grows late in a long decline; one is listed twice."""
    rng, rows = np.random.default_rng(3), ["path,failed"]
    for number, (onset, days) in enumerate([(150, 90), (210, 110), (120, 80), (260, 120), (180, 100)], 1):
        failed = number < 5
        day = np.arange(onset + (days if failed else days // 2))
        age = np.clip((day - onset) / days, 0, None)
        rms = 0.4 * rng.uniform(9, 14) ** (age**0.7) * rng.lognormal(0, 0.05, len(day))
        name = f"Pump {number} (simulated).csv"
        np.savetxt(folder / name, np.c_[day * 86400, rms], "%g", ",", header="time_s,rms_g", comments="")
        rows.append(f"{name},{'yes' if failed else 'no'}")
    (folder / "runs.csv").write_text("\n".join([*rows, rows[2]]), encoding="utf-8")
    return folder / "runs.csv"


def walk_through_the_wizard(
    window: MainWindow, scratch: Path, capture: Callable[[str, QWidget], None]
) -> None:
    desk = window.model_desk
    desk.fine_tune()
    wizard = desk.wizard
    wizard.resize(1080, 560)
    for step in ("goal", "data", "review", "train", "result"):
        if step == "data":
            wizard.data_page.add_list(simulated_runs(scratch))
        capture(f"tuning-{step}.png", wizard)
        wizard.next()
    wizard.save_page.name.setText("Feed pumps")
    capture("tuning-save.png", wizard)
    wizard.accept()
    wait_until(lambda: window.workers.idle)
    desk.show_models()
    desk.models_page.resize(1080, 560)
    capture("models.png", desk.models_page)
    desk.close()
    window.banner.hide()


def main(scratch: Path) -> None:
    os.environ["BDX_HOME"] = str(scratch)
    IMAGES.mkdir(exist_ok=True)
    window = show_window()
    window.resize(1366, 800)

    def capture(name: str, shown: QWidget = window) -> None:
        wait_until(lambda: window.workers.idle)
        laid_out = QDeadlineTimer(500)
        wait_until(lambda: laid_out.hasExpired() and window.workers.idle)
        shown.grab().save(str(scratch / name))
        save_small(Image.open(scratch / name), name)

    window.set_theme(Theme.LIGHT)
    walk_through_the_wizard(window, scratch, capture)
    window.open_demo()
    wait_until(lambda: window.workers.idle)
    workspace = window.workspace
    workspace.files.setCurrentRow(workspace.files.count() - 1)
    capture("life.png")
    workspace.files.setCurrentRow(0)
    capture("window.png")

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
    window.banner.hide()
    window.set_theme(Theme.LIGHT)
    window.try_demo()
    capture("plant.png")
    window.plant_view.show_point(window.plant_desk.standings[0].point.id)
    capture("point.png")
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
