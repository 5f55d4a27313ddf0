"""What is shown or saved under a name belongs to that name, and to the settings on show."""

import re
from pathlib import Path

import numpy as np
from pypdf import PdfReader
from PySide6.QtWidgets import QLabel

from bdx_desktop.charts.signal_charts import signal_charts
from bdx_desktop.gui.documents import diagnosis_status
from bdx_desktop.gui.histories import History

_SETTINGS = ("name", "unit", "sensitivity", "bearing", "machine", "sample_rate_hz", "shaft_rpm")


class Results:
    def __init__(self, workshop):
        self._workshop = workshop
        self._names = [*(path.name for path in workshop.recordings + workshop.histories), "snapshots"]
        self._reports, self._charted = {}, None
        self.window, self.suggestions, self.reports_read = None, [], 0

    def check(self):
        window = self.window
        assert not self.suggestions, self.suggestions.pop()
        if "workspace" in vars(window):
            for document in window.workspace.documents.all:
                self._check_document(document)
            for history in window.workspace.histories.all:
                self._check_history(history)
        if window.views.current == "Files":
            shown = window.workspace.files.current
            assert window.workspace.shown_page.title.text() == shown.name
            assert window.windowTitle().startswith(shown.name)
            (self._check_life_page if isinstance(shown, History) else self._check_recording_page)(shown)
        if window.views.current == "Plant" and "point_page" in vars(window.plant_view):
            self._check_point_page(window.plant_view.point_page)
        self._check_reports()

    def note_saving(self, dialog, path):
        """A file dialog has been asked for a place to save."""
        asker, suggested = dialog.parentWidget().window(), dialog.property("suggested")
        titles = [each.text() for each in asker.findChildren(QLabel) if each.isVisible()]
        on_show = " ".join([asker.windowTitle(), *titles])
        if scope := getattr(asker, "scope", None):
            on_show += scope.itemText(0)
            if not scope.currentData():
                self._reports[path] = scope.itemText(0).partition(": ")[2]
        for word in (*(Path(name).stem for name in self._names), "Pump", "Fan", "Crusher"):
            if suggested.startswith(word) and word not in on_show:
                self.suggestions.append(f"“{suggested}” was suggested, but {word} is not what is on show.")

    def _check_document(self, document):
        assert document.task or document.error or document.has_opinions, "A file waits for nothing."
        if document.inspection:
            for diagnosis, now in zip(document.inspection.diagnoses, document.signals, strict=True):
                for name in _SETTINGS:
                    assert getattr(diagnosis.signal, name) == getattr(now, name), f"An outdated {name}."
                self._check_samples(document.name, diagnosis.signal.samples)

    def _check_history(self, history):
        assert history.task or history.error or history.forecast, "A history waits for nothing."
        if history.has_result:
            forecast, run = history.forecast, history.forecast.run
            assert run.failed == history.failed, "An outdated outcome."
            assert history.onset_index is None or forecast.onset.by_user, "An outdated onset."
            assert history.model in (None, forecast.model), "An outdated model."
            if history.settings.interval_s and history.path and len(run) > 1:
                assert np.allclose(np.diff(run.time_s), history.settings.interval_s), "An outdated interval."
            if known := self._workshop.trends.get(history.name):
                assert _is_among(run.indicators["rms"], known), f"Another's trend under {history.name}."

    def _check_recording_page(self, document):
        page, diagnosis = self.window.workspace.page, document.diagnosis
        for plot in (page.diagnosis_tab.waveform, page.spectrogram_tab.waveform):
            if plot.isVisible() and plot.chart.series:
                self._check_samples(document.name, plot.chart.series[0].levels.values)
        if not self.window.workers.idle or diagnosis is None:
            return
        due = diagnosis_status(diagnosis)[2]
        assert page.card.heading.text() == due, "The card shows another verdict."
        for name, editor in page.strip.numbers.items():
            if not editor.isModified() and (value := getattr(diagnosis.signal, name)) is not None:
                assert np.isclose(float(editor.text()), value), f"The strip shows another {name}."
        plotted = page.diagnosis_tab.envelope.chart
        if plotted.series and id(plotted) != self._charted:
            self._charted = id(plotted)
            shown, due = (
                each.series[0].levels.values for each in (plotted, signal_charts(diagnosis).envelope)
            )
            assert _is_among(shown, [due]), "The envelope spectrum is not that of the verdict."

    def _check_life_page(self, history):
        tab = self.window.workspace.life_page.tab
        if tab.isVisible() and history.has_result:
            assert tab.charts.forecast is history.forecast, "The Life tab shows another forecast."

    def _check_point_page(self, page):
        if page.isVisible() and page.history:
            point = page.history.point
            assert (page.history.plant, point.id) == (self.window.plant_desk.plant, page.standing.point.id)
            assert all(each.measurement.point_id == point.id for each in filter(None, [page.reading]))

    def _check_samples(self, name, samples):
        if known := self._workshop.waveforms.get(name):
            assert _is_among(samples, known), f"Another file's samples are shown under {name}."

    def _check_reports(self):
        for path in [each for each in self._reports if each.exists()]:
            name = self._reports.pop(path)
            text = re.sub(r"\s", "", "".join(page.extract_text() for page in PdfReader(path).pages))
            self.reports_read += 1
            named = [each for each in self._names if "." in each and each.replace(" ", "") in text]
            assert set(named) <= {name}, f"The report on {name} speaks of {named}."
            assert name not in self._names or Path(name).stem.replace(" ", "") in text, (
                f"{name} is not named."
            )


def _is_among(values, known):
    return any(len(each) == len(values) and np.allclose(values, each, equal_nan=True) for each in known)
