import h5py
import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPointF, Qt

from bdx_desktop.gui.report_dialog import ReportDialog

LEVELS = 8.0 ** np.clip((np.arange(80) - 45) / 34, 0, None)


@pytest.fixture
def matrix(tmp_path):
    with h5py.File(tmp_path / "pump.h5", "w") as file:
        file["x"] = LEVELS[:, None] * np.random.default_rng(0).normal(size=(80, 2048))
        file["x"].attrs.update(sample_rate_hz=12000, unit="g")
    return tmp_path / "pump.h5"


@pytest.fixture
def page(qtbot, window, settle, matrix):
    window.open_paths([matrix])
    settle()
    page = window.workspace.life_page
    assert page.status.isVisible() and "Give the interval" in page.status.message.text()
    qtbot.keyClicks(page.strip.interval, "2 days\r")
    settle()
    return page


def point_at(plot, x):
    low, high = plot.canvas.box.viewRange()[1]
    return plot.canvas.mapFromScene(plot.canvas.box.mapViewToScene(QPointF(x, (low + high) / 2)))


def test_a_matrix_opens_as_a_history_once_it_has_an_interval(window, page):
    assert window.workspace.files.count() == 1
    assert page.card.heading.text().startswith("Degrading")
    assert {marker.label for marker in page.tab.health.chart.markers} == {
        "Onset (FPT)",
        "Now",
        "Projected failure",
    }
    assert page.tab.remaining.chart.band and page.tab.waterfall.chart.heatmap


def test_the_forecast_follows_the_dragged_onset(qtbot, page, settle):
    found, viewport = page.history.forecast, page.tab.health.canvas.viewport()
    start = point_at(page.tab.health, 2 * found.onset.index)
    qtbot.mouseMove(viewport, start)
    qtbot.mousePress(viewport, Qt.MouseButton.LeftButton, pos=start)
    for day in (80, 70, 60):
        qtbot.wait(30)
        qtbot.mouseMove(viewport, point_at(page.tab.health, day))
    qtbot.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=point_at(page.tab.health, 60))
    settle()
    assert (page.history.forecast.onset.index, page.strip.onset.text()) == (30, "30")
    assert page.history.forecast.rul_hours[-1] > found.rul_hours[-1]
    page.strip.automatic.click()
    settle()
    assert page.history.forecast.onset == found.onset


def test_the_plots_share_one_time_axis(page, settle):
    def spans():
        return [pytest.approx(plot.canvas.span) for plot in page.tab.plots]

    assert [page.tab.charts.span] * 3 == spans()
    page.tab.remaining.canvas.set_span(100, 120)
    assert spans() == [(100, 120)] * 3
    page.tab.close_up.click()
    low, high = page.tab.waterfall.canvas.span
    assert spans() == [(low, high)] * 3
    assert 50 < low < 2 * page.history.forecast.onset.index


def test_an_outdated_outlook_says_so(window, page, settle):
    page.strip.place_onset(30)
    assert (page.history.status[2], page.card.provisional[:17]) == ("Forecasting…", "Forecasting again")
    settle()
    assert (page.history.status[2][:9], page.card.provisional) == ("Degrading", "")


def test_half_typed_text_survives_a_click_elsewhere_and_dies_with_its_history(qtbot, window, page, settle):
    page.strip.interval.selectAll()
    qtbot.keyClicks(page.strip.interval, "9 h")
    page.strip.interval.editingFinished.emit()
    page.tab.measure.advance()
    page.tab.close_up.click()
    settle()
    assert page.history.run.time_h[1] == 9
    qtbot.keyClicks(page.strip.rate, "0")
    window.workspace.close_current()
    page.strip.rate.editingFinished.emit()
    assert (window.workers.idle, window.workspace.histories.all) == (True, [])


def test_the_page_fits_a_small_screen(window, page):
    assert window.minimumSizeHint().width() <= 960


def test_replay_shows_only_what_was_known(page):
    page.tab.transport.seek(5)
    assert page.card.heading.text() == "No degradation seen"
    assert page.tab.remaining.chart.is_empty
    assert page.tab.health.chart.series[0].x[-1] < 70
    assert np.isnan(page.tab.waterfall.chart.heatmap.decibels[:, 300:]).all()


def test_a_finished_run_shows_its_true_line_as_time_and_as_share(page, settle):
    page.strip.failed.click()
    settle()
    onset_day = 2 * page.history.forecast.onset.index
    assert list(page.tab.remaining.chart.series[-1].y) == [158 - onset_day, 0]
    page.tab.measure.advance()
    assert list(page.tab.remaining.chart.series[-1].y) == [100, 0]


def test_a_click_opens_the_snapshot(qtbot, window, page):
    viewport = page.tab.health.canvas.viewport()
    qtbot.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=point_at(page.tab.health, 140))
    qtbot.waitUntil(
        lambda: bool(window.workspace.current and window.workspace.current.inspection), timeout=60_000
    )
    assert window.workspace.current.name == "pump.h5, reading 70"
    assert window.workspace.current.diagnosis.levels.rms == pytest.approx(LEVELS[70], rel=0.05)


def test_the_report(window, page, settle, dialog, save_as, tmp_path):
    path = save_as(tmp_path / "life.pdf")
    window.workspace.export_report()
    dialog(ReportDialog).machine.setText("Pump <b>7")
    dialog(ReportDialog).accept()
    settle()
    first_page = PdfReader(path).pages[0].extract_text()
    assert all(
        words in first_page for words in ("Pump <b>7", page.card.heading.text(), "80% interval", "Signature")
    )


def test_a_folder_is_drawn_while_it_is_read(window, settle, tmp_path, monkeypatch):
    monkeypatch.setattr("bdx_desktop.readers.runs._PARTIAL_EVERY_S", 0)
    monkeypatch.setattr("bdx_desktop.readers.runs._MOST_TIME_ON_PARTIALS", np.inf)
    for day in range(1, 13):
        np.savetxt(tmp_path / f"2024-05-{day:02}.csv", np.random.default_rng(day).normal(size=512))
    drawn = set()
    window.open_paths([tmp_path])
    window.workspace.histories.changed.connect(lambda _: drawn.add(window.workspace.life_page.tab.count))
    settle()
    assert drawn >= {1, 6, 12}
    window.workspace.close_current()
    assert window.welcome.isVisible()


def test_a_table_of_several_points_asks_which(window, settle, tmp_path):
    rows = "".join(f"{day},DE,{level}\n{day},NDE,1\n" for day, level in enumerate(LEVELS))
    (tmp_path / "route.csv").write_text("day,point,rms\n" + rows)
    window.open_paths([tmp_path / "route.csv"])
    settle()
    page = window.workspace.life_page
    page.strip.channel.setCurrentText("NDE")
    page.strip.channel.activated.emit(1)
    settle()
    assert page.card.heading.text() == "No degradation seen"
    assert not page.tab.waterfall.isVisible()
