"""What the Plant menu and buttons do: ask, call one workflow, and say what came of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from bdx_desktop.charts.plant_wording import counted, day, moment_words
from bdx_desktop.domain.plant import Machine, Point, Replacement, Target, name_key
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Recording
from bdx_desktop.domain.standing import Standing
from bdx_desktop.gui.dialog import Dialog
from bdx_desktop.gui.documents import Document
from bdx_desktop.gui.plant import jobs
from bdx_desktop.gui.plant.asset_dialogs import MachineDialog, PointDialog
from bdx_desktop.gui.plant.case_dialogs import (
    DeletedDialog,
    OverruleDialog,
    Question,
    ReadingDialog,
    ReplacedDialog,
)
from bdx_desktop.gui.plant.conclusions import Conclusions
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.plant.route_dialog import RouteDialog
from bdx_desktop.gui.plant.source_dialogs import AddDialog, RouteReportDialog, WatchDialog
from bdx_desktop.gui.widgets import ask_save_path
from bdx_desktop.plant.deleting import Table
from bdx_desktop.plant.file import Plant
from bdx_desktop.report.details import ReportDetails
from bdx_desktop.workflows.plant import editing
from bdx_desktop.workflows.plant.history import Reading
from bdx_desktop.workflows.plant.placing import Placement

_LIST_KINDS = "Tables (*.csv *.tsv *.txt *.xlsx);;All files (*)"
_READING_KINDS = {"CSV files (*.csv)": ".csv", "MATLAB files (*.mat)": ".mat", "HDF5 files (*.h5)": ".h5"}


class Commands(QObject):
    """`target` is the point on show, which takes files whose names say nothing."""

    recording_opened = Signal(object)

    def __init__(self, desk: PlantDesk, parent: QWidget) -> None:
        super().__init__(parent)
        self._desk, self._parent = desk, parent
        self._banner, self._preferences = desk.context.banner, desk.context.preferences
        self._tell = Conclusions(self._banner, parent)
        self.target: Target | None = None

    def ask_for_folder(self) -> None:
        start = str(self._preferences.folder("route"))
        if name := QFileDialog.getExistingDirectory(self._parent, "Import a folder of readings", start):
            self._preferences.set_folder("route", Path(name).parent)
            self.import_paths([Path(name)])

    def ask_for_files(self) -> None:
        if names := QFileDialog.getOpenFileNames(
            self._parent, "Import files", str(self._preferences.folder("route"))
        )[0]:
            self.import_paths([Path(name) for name in names])

    def import_paths(self, paths: Sequence[Path]) -> None:
        def start(answer: tuple[list[Placement], str | None]) -> None:
            job = partial(jobs.import_route, *answer)
            self._run(job, self._tell.imported, "Importing", self._tell.import_stopped, plant=plant)

        plant = self._desk.file
        self._ask(RouteDialog(self._desk, paths, self.target, self._parent), start)

    def add_document(self, document: Document | None) -> None:
        if document and document.inspection:
            self.add_recording(document.inspection.recording)
        else:
            self._banner.tell("Open a recording first. It can then be added to the plant.", "neutral")

    def add_recording(self, recording: Recording, target: Target | None = None) -> None:
        def start(answer: tuple[Target, datetime, str]) -> None:
            job = partial(jobs.add_one, recording, answer)
            self._run(job, self._tell.added, f"Adding {recording.name}", plant=plant)

        plant = self._desk.file
        self._ask(
            AddDialog(recording, self._desk.points, target or self.target, self._parent.window()), start
        )

    def import_machine_list(self) -> None:
        start = str(self._preferences.folder("route"))
        if name := QFileDialog.getOpenFileName(self._parent, "Import a machine list", start, _LIST_KINDS)[0]:
            self._run(partial(jobs.import_list, Path(name)), self._tell.listed, "Reading the list")

    def watch_folder(self) -> None:
        self._ask(WatchDialog(self._desk, self._parent))

    def edit_machine(self, machine: Machine | None) -> None:
        self._ask(MachineDialog(self._desk, machine, self._parent), None if machine else self.add_point)

    def add_point(self, machine: Machine, added: Sequence[Point] = ()) -> None:
        """`added` are the points just made. The next starts with the settings of the last."""

        def go_on(point: Point) -> None:
            if dialog.another.isChecked():
                self.add_point(machine, [*added, point])

        taken = {name_key(e.name) for e in (*self._desk.points, *added) if e.machine.id == machine.id}
        names = chain(("Drive end", "Non-drive end"), (f"Point {number}" for number in count(3)))
        name = next(each for each in names if name_key(each) not in taken)
        point = replace(added[-1], name=name, channel="", id=0) if added else Point(machine, name)
        dialog = PointDialog(self._desk, point, self._parent, offers_another=True)
        self._ask(dialog, go_on)

    def edit_point(self, point: Point) -> None:
        self._ask(PointDialog(self._desk, point, self._parent))

    def analyse_again(self, point: Point) -> None:
        self._run(lambda plant, _: editing.analyse_again(plant, [point.id]), message="Saving", is_quick=True)

    def bearing_replaced(self, point: Point) -> None:
        self._ask(ReplacedDialog(self._desk, point, self._parent))

    def overrule(self, reading: Reading) -> None:
        self._ask(OverruleDialog(self._desk, reading, self._parent))

    def edit_reading(self, reading: Reading) -> None:
        self._ask(ReadingDialog(self._desk, reading.measurement, self._parent))

    def open_reading(self, reading: Reading) -> None:
        job = partial(jobs.load_reading, reading.measurement.id)
        self._run(job, self.recording_opened.emit, "Opening", is_quick=True)

    def delete_machine(self, machine: Machine) -> None:
        taken = sum(each.measurements for each in self._desk.standings if each.point.machine.id == machine.id)
        self._delete(
            "machines", machine.id, f"{machine.name}, with its points and {counted(taken, 'reading')}"
        )

    def delete_point(self, point: Point) -> None:
        taken = sum(each.measurements for each in self._desk.standings if each.point.id == point.id)
        self._delete("points", point.id, f"{point.path}, with {counted(taken, 'reading')}")

    def delete_event(self, point: Point, event: Reading | Replacement) -> None:
        if isinstance(event, Reading):
            taken = event.measurement
            self._delete(
                "measurements", taken.id, f"the reading of {moment_words(taken.taken_at)} on {point.path}"
            )
        else:
            self._delete(
                "replacements", event.id, f"the replacement of {day(event.replaced_at)} on {point.path}"
            )

    def undo_deletion(self) -> None:
        self._run(jobs.undo_deletion, self._banner.tell, "Restoring", is_quick=True)

    def show_deleted(self) -> None:
        def ask(chosen: list[int]) -> None:
            text = f"Delete {counted(len(chosen), 'item')} for good? This cannot be undone."
            purge = partial(self._run, lambda own, _: editing.purge(own, chosen), plant=plant)
            question = Question("Delete for good", text, "Delete for good", self._parent)
            self._ask(question, lambda _: purge(message="Deleting for good"))

        plant = self._desk.file
        self._ask(DeletedDialog(self._desk, ask, self._parent))

    def route_report(self, shown: Sequence[Standing]) -> None:
        def write(answer: tuple[ReportDetails, Path]) -> None:
            self._save(partial(jobs.write_route_pdf, shown, answer[0]), answer[1], plant)

        plant = self._desk.file
        self._ask(RouteReportDialog(self._desk, len(shown), self._parent), write)

    def export_list(self, shown: Sequence[Standing]) -> None:
        plant = self._desk.file
        if path := self._ask_path("Export the list", f"{plant.name} {date.today()}.csv"):
            self._save(partial(jobs.write_list, shown), path, plant)

    def export_reading(self, reading: Reading) -> None:
        plant = self._desk.file
        name = f"{self._desk.context.subject} {day(reading.measurement.taken_at)}.csv"
        dialog = QFileDialog(self._parent, "Export the reading", str(self._preferences.folder("export")))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilters(list(_READING_KINDS))
        dialog.setDefaultSuffix("csv")
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(_READING_KINDS[kind]))
        dialog.selectFile(name)
        for path in map(Path, dialog.selectedFiles() if dialog.exec() else ()):
            self._save(partial(jobs.write_reading, reading.measurement.id), path, plant)
        dialog.deleteLater()

    def back_up(self) -> None:
        plant = self._desk.file
        if path := self._ask_path("Save a backup", f"{plant.name} backup {date.today()}.bdx"):
            self._save(lambda copy, own, _: own.back_up(copy), path, plant)

    def _ask(self, dialog: Dialog, then: Callable[[Any], object] | None = None) -> None:
        dialog.chosen.connect(self._desk.refresh)
        if then:
            dialog.chosen.connect(then)
        dialog.open()

    def _ask_path(self, title: str, name: str) -> Path | None:
        return ask_save_path(self._parent, title, self._preferences.folder("export") / name)

    def _run(
        self,
        job: Callable[[Plant, Progress], object],
        done: Callable = lambda _: None,
        message: str = "",
        failed: Callable | None = None,
        plant: Plant | None = None,
        is_quick: bool = False,
    ) -> None:
        """`plant` is the one that was open when the user was asked. A quick job waits for no import."""

        def finish(show: Callable, outcome: object) -> None:
            self._desk.refresh()
            show(outcome)

        own, workers = plant or self._desk.file, self._desk.context.workers
        (workers.analysis if is_quick else workers.background).submit(
            jobs.after_painting(lambda progress: job(own.during(progress), progress)),
            partial(finish, done),
            partial(finish, failed or self._banner.show_error),
            message,
        )

    def _save(self, write: Callable[[Path, Plant, Progress], object], path: Path, plant: Plant) -> None:
        self._preferences.set_folder("export", path.parent)
        saved = self._banner.show_saved
        self._run(partial(write, path), lambda _: saved(path), f"Writing {path.name}", plant=plant)

    def _delete(self, table: Table, row_id: int, what: str) -> None:
        def delete(_: object) -> None:
            self._run(
                lambda own, _: editing.delete(own, table, [row_id], what),
                lambda _: self._banner.tell(f"Deleted {what}. To undo it: Plant, Undo the last deletion."),
                "Deleting",
                plant=plant,
                is_quick=True,
            )

        plant, text = self._desk.file, f"Delete {what}? It can be restored from Recently deleted."
        self._ask(Question("Delete", text, "Delete", self._parent), delete)
