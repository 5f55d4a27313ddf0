"""Makes the manual's pictures in docs/images from simulated data.

docs/architecture.md has the command.
"""

import os
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QDeadlineTimer
from PySide6.QtWidgets import QApplication, QWidget

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.gui.app import show_window
from bdx_desktop.gui.main_window import MainWindow
from bdx_desktop.gui.reporting import export_report
from bdx_desktop.gui.selftest import wait_until
from bdx_desktop.gui.style import Theme
from bdx_desktop.report.details import ReportDetails
from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING, demo_recordings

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


class Camera:
    def __init__(self, window: MainWindow, scratch: Path) -> None:
        self.window, self.scratch = window, scratch

    def settle(self) -> None:
        wait_until(lambda: self.window.workers.idle)

    def capture(self, name: str, shown: QWidget | None = None) -> None:
        self.settle()
        laid_out = QDeadlineTimer(500)
        wait_until(lambda: laid_out.hasExpired() and self.window.workers.idle)
        (shown or self.window).grab().save(str(self.scratch / name))
        save_small(Image.open(self.scratch / name), name)


def importing(camera: Camera) -> None:
    channels = [motor_waveform(DEMO_BEARING, 1480, 25600, 2, fault) for fault in (Verdict.OUTER_RACE, None)]
    rows = "".join(f"{first:.5f};{second:.5f}\n" for first, second in zip(*channels, strict=True))
    path = camera.scratch / "Pump (simulated).csv"
    path.write_text("Drive end [g];Fan end [g]\n" + rows.replace(".", ","), encoding="utf-8")
    camera.window.open_paths([path])
    wait_until(QApplication.activeModalWidget)
    camera.capture("import.png", dialog := QApplication.activeModalWidget())
    dialog.close()
    camera.window.workspace.close_all()


def measuring(camera: Camera) -> None:
    workspace, recording = camera.window.workspace, demo_recordings()[2]
    signal = replace(recording.signals[0], samples=recording.signals[0].samples[:4096])
    workspace.open_recording(replace(recording, signals=(signal,)))
    camera.capture("inconclusive.png")
    workspace.close_all()


def fine_tuning(camera: Camera) -> None:
    desk = camera.window.model_desk
    desk.fine_tune()
    wizard = desk.wizard
    wizard.resize(1080, 560)
    for step in ("goal", "data", "review", "train", "result"):
        if step == "data":
            wizard.data_page.add_list(simulated_runs(camera.scratch))
        camera.capture(f"tuning-{step}.png", wizard)
        wizard.next()
    wizard.save_page.name.setText("Feed pumps")
    camera.capture("tuning-save.png", wizard)
    wizard.accept()
    camera.settle()
    desk.show_models()
    desk.models_page.resize(1080, 560)
    camera.capture("models.png", desk.models_page)
    desk.close()
    camera.window.banner.hide()


def diagnosing(camera: Camera) -> None:
    window, workspace = camera.window, camera.window.workspace
    window.open_demo()
    camera.settle()
    workspace.files.setCurrentRow(3)
    camera.capture("life.png")
    for row, name in ((2, "sound"), (1, "outer"), (0, "inner")):
        workspace.files.setCurrentRow(row)
        camera.capture(f"envelope-{name}.png", workspace.page.diagnosis_tab.envelope)
    camera.capture("window.png")

    workspace.page.strip.bearing.click()
    dialog = QApplication.activeModalWidget()
    dialog.tabs.setCurrentIndex(0)
    dialog.search.setText("62")
    camera.capture("bearing.png", dialog)
    dialog.close()

    window.set_theme(Theme.DARK)
    workspace.page.tabs.setCurrentIndex(1)
    live = workspace.page.spectrogram_tab
    live.transform.advance()
    live.spectrogram.canvas.set_span(0, 0.2)
    live.transport.seek(3.0)
    camera.capture("spectrogram.png")
    window.set_theme(Theme.LIGHT)


def reporting(camera: Camera) -> None:
    window, scratch = camera.window, camera.scratch
    details = ReportDetails("Feed pump", "Motor drive end, horizontal")
    export_report(window.workspace.documents.all[:1], scratch / "report.pdf", details, window.context)
    camera.settle()
    window.banner.hide()
    subprocess.run(["pdftoppm", "-r", "76", "-l", "2", "-png", "report.pdf", "page"], cwd=scratch, check=True)
    first, second = (Image.open(path) for path in sorted(scratch.glob("page-*.png")))
    spread = Image.new("RGB", (2 * first.width + 36, first.height + 24), "#dbe0e8")
    spread.paste(first, (12, 12))
    spread.paste(second, (first.width + 24, 12))
    save_small(spread, "report.png")


def keeping_a_plant(camera: Camera) -> None:
    window = camera.window
    window.try_demo()
    camera.capture("plant.png")
    window.plant_view.show_point(window.plant_desk.standings[0].point.id)
    camera.capture("point.png")


def main(scratch: Path) -> None:
    os.environ["BDX_HOME"] = str(scratch)
    camera = Camera(show_window(), scratch)
    camera.window.set_theme(Theme.LIGHT)
    camera.window.resize(960, 540)
    camera.capture("welcome.png")
    camera.window.resize(1366, 800)
    for scene in (importing, measuring, fine_tuning, diagnosing, reporting, keeping_a_plant):
        scene(camera)
    camera.window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
