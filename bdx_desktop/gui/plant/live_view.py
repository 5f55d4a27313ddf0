"""The Live view: a sound card's input as it arrives, with a verdict each second."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from bdx_desktop.charts.live_charts import Scroller
from bdx_desktop.charts.plant_wording import counted
from bdx_desktop.domain.diagnosis import Diagnosis
from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.plant import Target
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.plant.live_card import LiveCard
from bdx_desktop.gui.plant.live_form import LiveForm
from bdx_desktop.gui.plot import Plot
from bdx_desktop.gui.widgets import (
    STRETCH,
    button,
    column,
    label,
    row,
    scrolling,
)
from bdx_desktop.gui.worker import Task
from bdx_desktop.readers.sound_card import Capture, Device, input_devices
from bdx_desktop.workflows.live import JUDGED_S, RECORDED_S, LiveSettings, latest_recording, live_verdict

_FRAME_MS = 15
_VERDICT_MS = 1000


class LiveView(QWidget):
    """`recorded` carries a recording, and the `Target` that it is for or None."""

    recorded = Signal(object, object)
    closed = Signal()

    def __init__(self, desk: PlantDesk) -> None:
        super().__init__()
        self._desk, context = desk, replace(desk.context, subject="Live input")
        self.capture: Capture | None = None
        self.diagnosis: Diagnosis | None = None
        self._scroller: Scroller | None = None
        self._settings = LiveSettings()
        self._task: Task | None = None
        self._finding: Task | None = None
        self._is_framed = False
        self.form = LiveForm(desk)
        self.start_button = button("Start", self._toggle, "primary")
        self.record_button = button("Record…", self._record)
        self.record_button.setToolTip(f"Keeps the last {RECORDED_S:g} s, or 100 turns of a slow shaft")
        self.look_button = button("Look for devices", self.find_devices, "link")
        self.problem, self.dropped = label(tone="danger", wrap=True), label(tone="warning", wrap=True)
        self.card = LiveCard()
        self.spectrogram, self.levels = Plot(context), Plot(context)
        self.spectrogram.title.setText("Spectrogram")
        self.levels.title.setText("Levels")
        self._lay_out()
        self._frames = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._verdicts = QTimer(self, interval=_VERDICT_MS)
        self._frames.timeout.connect(self._draw)
        self._verdicts.timeout.connect(self._judge)
        self.form.edited.connect(self._read_settings)
        self._complain("")
        self.find_devices()

    def find_devices(self) -> None:
        self._find(lambda: None)

    def start(self) -> None:
        """Devices are listed afresh, since one that was plugged in again may have another number."""
        self._find(partial(self._open, self.form.device.currentText()))

    def stop(self) -> None:
        self._frames.stop()
        self._verdicts.stop()
        for task in (self._task, self._finding):
            self._desk.context.workers.plots.drop(task)
        if self.capture:
            self.capture.close()
        self.capture = self._scroller = self._task = self._finding = self.diagnosis = None
        self._show_state()

    def _lay_out(self) -> None:
        plots = column(self.spectrogram, self.levels)
        plots.setStretch(0, 5)
        plots.setStretch(1, 3)
        verdict = scrolling(self.card)
        verdict.setFixedWidth(340)
        header = row(
            label("Live input", "title"),
            self.look_button,
            STRETCH,
            button("Close", self._close),
            self.record_button,
            self.start_button,
        )
        layout = column(
            header, self.form, self.problem, self.dropped, row(verdict, plots, spacing=10), margins=(12, 8)
        )
        layout.setStretch(4, 1)
        self.setLayout(layout)
        self.dropped.hide()

    def _find(self, then: Callable[[], object]) -> None:
        def show(devices: list[Device], problem: str = "") -> None:
            self._finding = None
            self.form.show_devices(devices)
            self._complain(problem)
            if devices:
                self._attempt(then)
            self._show_state()

        if self._finding is None and self.capture is None:
            self._finding = self._desk.context.workers.plots.submit(
                lambda _: input_devices(), show, lambda error: show([], str(error))
            )
            self._show_state()

    def _attempt(self, act: Callable[[], object]) -> None:
        try:
            act()
            self._complain("")
        except BdxError as error:
            self._complain(str(error))

    def _complain(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _open(self, device: str) -> None:
        self._settings = self.form.settings
        self.capture = self.form.open_capture(device)
        self._scroller, self._is_framed = Scroller(self.capture), False
        self.dropped.hide()
        self._frames.start()
        self._verdicts.start()

    def _close(self) -> None:
        self.stop()
        self.closed.emit()

    def _toggle(self) -> None:
        (self.stop if self.capture else self.start)()

    def _show_state(self) -> None:
        is_live = self.capture is not None
        self.start_button.setText("Stop" if is_live else "Start")
        self.start_button.setEnabled(is_live or bool(self.form.devices))
        self.record_button.setEnabled(is_live)
        for each in (self.form.device, self.form.rate, self.form.channel, self.look_button):
            each.setEnabled(not is_live and self._finding is None)
        if self.spectrogram.chart.is_empty:
            self.spectrogram.show_message("Choose the input, then Start.")
        self._show_verdict(None)

    def _read_settings(self) -> None:
        def read() -> None:
            self._settings = self.form.settings

        if self.form.devices:
            self._attempt(read)

    def _draw(self) -> None:
        if self._scroller and self._scroller.advance() and self.isVisible():
            for plot, chart in zip(
                (self.spectrogram, self.levels), self._scroller.charts(self._settings), strict=True
            ):
                plot.show_chart(chart, keep_view=self._is_framed)
            self._is_framed = True

    def _judge(self) -> None:
        assert self.capture is not None
        try:
            self.capture.check()
        except BdxError as error:
            self.stop()
            self._complain(str(error))
            return
        if breaks := self.capture.breaks:
            self.dropped.setText(
                f"Samples were dropped {counted(breaks, 'time')}. Verdicts and recordings use only what "
                "has come since. Close other programs, or choose a lower sample rate."
            )
            self.dropped.show()
        if self._task is None and (recording := latest_recording(self.capture, self._settings, JUDGED_S)):
            self._task = self._desk.context.workers.plots.submit(
                partial(live_verdict, recording), self._show_verdict, self._failed
            )

    def _failed(self, error: BdxError) -> None:
        self._show_verdict(None)
        self._complain(str(error))

    def _show_verdict(self, diagnosis: Diagnosis | None) -> None:
        self._task, self.diagnosis = None, diagnosis
        if diagnosis:
            self.card.show_verdict(diagnosis, bool(self._settings.full_scale_g))
        else:
            self.card.show_waiting("Listening…" if self.capture else "Not listening")

    def _record(self) -> None:
        point = self.form.chosen_point
        if self.capture and (recording := latest_recording(self.capture, self._settings, RECORDED_S)):
            self.recorded.emit(recording, Target.of(point) if point else None)
        else:
            self._complain("There is not yet a second of unbroken signal to keep. Try again in a moment.")
