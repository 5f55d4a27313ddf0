import subprocess
import sys

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

from bdx_desktop.gui.bearing_dialog import BearingDialog
from bdx_desktop.gui.report_dialog import ReportDialog
from bdx_desktop.gui.selftest import exercise_window


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPoint(600, 400), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier)
        QApplication.sendEvent(window, event)
        assert event.isAccepted()


def shown(widget):
    return " ".join(each.text() for each in widget.findChildren(QLabel) if each.isVisibleTo(widget))


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def test_a_dropped_cwru_file_becomes_a_verdict_and_a_report(
    window, settle, dialog, save_as, data_dir, tmp_path
):
    drop(window, data_dir / "files/cwru/105.mat")
    page = settle()
    assert page.card.heading.text() == "Inner race fault"
    assert page.channel.currentText().startswith("Drive end")
    assert page.strip.numbers["sample_rate_hz"].text() == "12000"
    assert "6205" in page.strip.bearing.text()
    cursor = next(m for m in page.diagnosis_tab.envelope.chart.markers if m.label == "BPFI")
    assert cursor.x == pytest.approx(162, abs=1)

    path = save_as(tmp_path / "out.pdf")
    page.report_button.click()
    dialog(ReportDialog).confirm.click()
    settle()
    assert "Inner race fault" in pdf_text(path)
    assert page.document.original.sha256 in pdf_text(path)
    _, fan_end, base = page.document.inspection.diagnoses
    assert f"{fan_end.signal.label} and {base.signal.label}: {fan_end.reason}" in pdf_text(path)


def test_a_bare_file_asks_for_what_is_missing_and_ends_in_a_report(
    window, settle, enter, dialog, save_as, damaged, tmp_path
):
    np.savetxt(tmp_path / "pump.csv", damaged)
    drop(window, tmp_path / "pump.csv")
    page = settle()
    assert page.document.status[2] == page.card.heading.text() == "Needs settings"
    assert "How many samples per second" in shown(page.card)
    assert page.diagnosis_tab.waveform.chart.x.name == "Sample"
    assert page.diagnosis_tab.spectrum.chart.is_empty

    enter("sample_rate_hz", "12 kHz")
    assert "How many samples per second" not in shown(page.card)
    assert "How fast was the shaft turning?" in shown(page.card)
    enter("shaft_rpm", "1800")
    assert page.card.heading.text() == "Bearing fault, element unknown"
    next(each for each in page.card.widget().findChildren(QPushButton) if "bearing" in each.text()).click()
    dialog(BearingDialog).search.setText("6205 skf")
    dialog(BearingDialog).confirm.click()
    settle()
    assert page.card.heading.text() == "Outer race fault"
    assert page.strip.fields["sample_rate_hz"].source.text() == "Typed"

    path = save_as(tmp_path / "out.pdf")
    page.report_button.click()
    form = dialog(ReportDialog)
    form.machine.setText("Насос <b>2</b> & café")
    form.overriding.click()
    form.verdict.setCurrentText("Cage fault")
    form.confirm.click()
    assert "Give the reason" in form.problem.text()
    form.reason.setText("Seen with a borescope")
    form.confirm.click()
    settle()
    for text in (
        "Насос <b>2</b> & café",
        "Cage fault",
        "Outer race fault",
        "Seen with a borescope",
        "12000 Hz",
    ):
        assert text in pdf_text(path)
    assert window.banner.message.text() == f"Saved {path}"


def test_a_bad_file_is_explained_and_the_others_still_open(
    window, settle, dialog, save_as, hdf5, sound, tmp_path
):
    (tmp_path / "broken.mat").write_bytes(b"MATLAB 5.0" + bytes(200))
    window.open_paths([tmp_path / "broken.mat", hdf5("a.h5", x=sound), hdf5("b.h5", x=sound)])
    page = settle()
    assert page.status.isVisible() and "broken.mat" in page.status.message.text()
    assert not page.report_button.isEnabled()

    window.workspace.files.step(1)
    assert page.title.text() == "a.h5" and page.card.isVisible()
    path = save_as(tmp_path / "all.pdf")
    page.report_button.click()
    dialog(ReportDialog).scope.setCurrentIndex(1)
    dialog(ReportDialog).confirm.click()
    settle()
    assert "a.h5" in pdf_text(path) and "b.h5" in pdf_text(path)
    assert "Left out, having no result: broken.mat" in window.banner.message.text()


def test_the_demo_is_labelled_simulated_and_opens_once(window, settle):
    for _ in range(2):
        window.open_demo()
        page = settle()
    assert page.simulated.isVisible()
    statuses = [document.status[2] for document in window.workspace.documents.all]
    assert statuses == ["Inner race fault", "Outer race fault", "No bearing fault found"]
    window.workspace.close_all()
    assert window.welcome.isVisible()


def test_the_next_file_opens_on_its_finding_however_far_the_card_was_scrolled(window, settle):
    window.resize(1366, 500)
    window.open_demo()
    scroll = settle().card.verticalScrollBar()
    scroll.setValue(scroll.maximum())
    assert scroll.value() > 0
    window.workspace.files.step(1)
    assert scroll.value() == 0


def test_no_label_reads_its_text_as_markup(window, settle, hdf5, sound):
    window.open_paths([hdf5("a&b.h5", **{"<h1>x": sound, "y": sound})])
    page = settle()
    assert page.channel.itemText(0).startswith("<h1>x")
    assert {each.textFormat() for each in window.findChildren(QLabel)} == {Qt.PlainText}


def test_the_selftest_leaves_a_report_and_a_screenshot(new_window, tmp_path):
    exercise_window(tmp_path)
    assert "Simulated data" in pdf_text(tmp_path / "report.pdf")
    assert (tmp_path / "window.png").stat().st_size > 20_000


def test_a_launch_opens_its_files_and_a_close_during_it_starts_nothing(qtbot, new_window, hdf5, sound):
    closed, window = new_window(), new_window()
    path = hdf5("a.h5", x=sound)
    for each in (closed, window):
        each.start([path])
    closed.close()
    qtbot.waitUntil(lambda: window.windowTitle() == "a.h5 – BDX" and window.workers.idle, timeout=60_000)
    assert window.workspace.current.has_result and "workspace" not in vars(closed)


def test_the_pages_and_the_first_verdict_load_neither_torch_nor_pandas():
    code = (
        "import sys; from bdx_desktop.gui import loading, pages; loading.load_model(None);"
        "print({'torch', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_what_a_worker_imports_at_launch_holds_no_qt():
    code = "import sys, bdx_desktop.gui.groundwork; print('PySide6' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_demo_can_be_asked_for_while_the_pages_still_load():
    code = """
import sys, time
from bdx_desktop.gui.app import show_window
window = show_window()
window.start([])
while "numpy" not in sys.modules:
    time.sleep(0.001)
window.try_demo()
window.close()
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)


def test_the_window_shows_before_anything_heavy_is_imported():
    code = (
        "import sys; from bdx_desktop.gui.app import show_window; window = show_window();"
        "print(window.isVisible(), {'torch', 'scipy', 'pandas', 'pyqtgraph'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "True set()"
