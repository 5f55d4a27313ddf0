"""What the Plant menu and buttons do: ask, call one workflow, and say what came of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from bdx_desktop.charts.plant_wording import counted, day, finding_words
from bdx_desktop.domain.errors import BdxError, Cancelled
from bdx_desktop.domain.plant import Machine, Point, Replacement, Target
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Recording
from bdx_desktop.domain.standing import Standing
from bdx_desktop.gui.dialog import Dialog
from bdx_desktop.gui.documents import Document
from bdx_desktop.gui.plant import jobs
from bdx_desktop.gui.plant.asset_dialogs import MachineDialog, PointDialog
from bdx_desktop.gui.plant.case_dialogs import (
    DeletedDialog,
    Notice,
    OverruleDialog,
    Question,
    ReadingDialog,
    ReplacedDialog,
)
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.widgets import ask_save_path
from bdx_desktop.plant.deleting import Table
from bdx_desktop.workflows.plant import editing, exports
from bdx_desktop.workflows.plant.history import Reading

if TYPE_CHECKING:
    from bdx_desktop.report.details import ReportDetails
    from bdx_desktop.workflows.plant.importing import Landed, Outcome
    from bdx_desktop.workflows.plant.machine_list import Listed

_READING_KINDS = {"CSV files (*.csv)": ".csv", "MATLAB files (*.mat)": ".mat", "HDF5 files (*.h5)": ".h5"}


class Commands(QObject):
    """`target` is the point on show, which takes files whose names say nothing."""

    recording_opened = Signal(object)

    def __init__(self, desk: PlantDesk, parent: QWidget) -> None:
        super().__init__(parent)
        self._desk, self._parent = desk, parent
        self._banner, self._preferences = desk.context.banner, desk.context.preferences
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
        from bdx_desktop.gui.plant.route_dialog import RouteDialog

        def start(placements: list) -> None:
            self._run(
                partial(jobs.import_route, plant, placements),
                self._imported,
                "Importing",
                self._import_stopped,
            )

        plant = self._desk.file
        self._ask(RouteDialog(self._desk, paths, self.target, self._parent), start)

    def add_document(self, document: Document | None) -> None:
        if document and document.inspection:
            self.add_recording(document.inspection.recording)
        else:
            self._banner.tell("Open a recording first. It can then be added to the plant.", "neutral")

    def add_recording(self, recording: Recording, target: Target | None = None) -> None:
        from bdx_desktop.gui.plant.source_dialogs import AddDialog

        job = partial(jobs.add_one, self._desk.file, recording)
        dialog = AddDialog(recording, self._desk.points, target or self.target, self._parent.window())
        self._ask(
            dialog, lambda answer: self._run(partial(job, answer), self._added, f"Adding {recording.name}")
        )

    def import_machine_list(self) -> None:
        start, kinds = (
            str(self._preferences.folder("route")),
            "Tables (*.csv *.tsv *.txt *.xlsx);;All files (*)",
        )
        if name := QFileDialog.getOpenFileName(self._parent, "Import a machine list", start, kinds)[0]:
            self._run(
                partial(jobs.import_list, self._desk.file, Path(name)), self._listed, "Reading the list"
            )

    def watch_folder(self) -> None:
        from bdx_desktop.gui.plant.source_dialogs import WatchDialog

        self._ask_from_file(partial(WatchDialog, self._desk, self._parent))

    def edit_machine(self, machine: Machine | None) -> None:
        areas = sorted({each.area for each in self._desk.machines} - {""})
        self._ask(
            MachineDialog(self._desk.file, machine, areas, self._parent), None if machine else self.add_point
        )

    def add_point(self, machine: Machine) -> None:
        self.edit_point(Point(machine, "Drive end"))

    def edit_point(self, point: Point) -> None:
        self._ask(PointDialog(self._desk.file, point, self._parent))

    def analyse_again(self, point: Point) -> None:
        plant = self._desk.file
        self._run(lambda _: editing.analyse_again(plant, [point.id]), lambda _: None, "Saving")

    def bearing_replaced(self, point: Point) -> None:
        others = [
            each for each in self._desk.points if each.machine.id == point.machine.id and each.id != point.id
        ]
        self._ask(ReplacedDialog(self._desk.file, point, others, self._parent))

    def overrule(self, reading: Reading) -> None:
        self._ask(OverruleDialog(self._desk.file, reading, self._preferences, self._parent))

    def edit_reading(self, reading: Reading) -> None:
        self._ask(ReadingDialog(self._desk.file, reading.measurement, self._desk.points, self._parent))

    def open_reading(self, reading: Reading) -> None:
        job = partial(jobs.load_reading, self._desk.file, reading.measurement.id)
        self._desk.context.workers.analysis.submit(
            job, self.recording_opened.emit, self._banner.show_error, "Opening"
        )

    def delete_machine(self, machine: Machine) -> None:
        count = sum(each.measurements for each in self._desk.standings if each.point.machine.id == machine.id)
        self._delete(
            "machines", machine.id, f"{machine.name}, with its points and {counted(count, 'reading')}"
        )

    def delete_point(self, point: Point) -> None:
        count = sum(each.measurements for each in self._desk.standings if each.point.id == point.id)
        self._delete("points", point.id, f"{point.path}, with {counted(count, 'reading')}")

    def delete_event(self, point: Point, event: Reading | Replacement) -> None:
        if isinstance(event, Reading):
            taken = event.measurement
            self._delete(
                "measurements", taken.id, f"the reading of {taken.taken_at:%Y-%m-%d %H:%M} on {point.path}"
            )
        else:
            self._delete(
                "replacements", event.id, f"the replacement of {day(event.replaced_at)} on {point.path}"
            )

    def undo_deletion(self) -> None:
        def undo(_: Progress) -> str:
            for deletion in editing.deletions(plant)[:1]:
                editing.restore(plant, deletion.id)
                return f"Restored {deletion.description}."
            return "Nothing has been deleted."

        plant = self._desk.file
        self._run(undo, self._banner.tell, "Restoring")

    def show_deleted(self) -> None:
        def ask(chosen: list[int]) -> None:
            text = f"Delete {counted(len(chosen), 'item')} for good? This cannot be undone."
            purge = partial(
                self._run, lambda _: editing.purge(plant, chosen), lambda _: None, "Deleting for good"
            )
            self._ask(Question("Delete for good", text, "Delete for good", purge, self._parent))

        plant = self._desk.file
        self._ask_from_file(partial(DeletedDialog, plant, ask, self._parent))

    def route_report(self, standings: Sequence[Standing]) -> None:
        from bdx_desktop.gui.plant.source_dialogs import RouteReportDialog

        def write(answer: tuple[ReportDetails, Path]) -> None:
            self._save(answer[1], partial(jobs.write_route_pdf, plant, standings, answer[1], answer[0]))

        plant = self._desk.file
        self._ask(RouteReportDialog(self._desk, len(standings), self._parent), write)

    def export_list(self, standings: Sequence[Standing]) -> None:
        plant = self._desk.file
        if path := self._ask_path("Export the list", f"{plant.name} {date.today()}.csv"):
            self._save(path, lambda _: exports.write_status_csv(plant, standings, path))

    def export_reading(self, reading: Reading) -> None:
        name = f"{self._desk.context.subject} {day(reading.measurement.taken_at)}.csv"
        dialog = QFileDialog(self._parent, "Export the reading", str(self._preferences.folder("export")))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilters(list(_READING_KINDS))
        dialog.setDefaultSuffix("csv")
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(_READING_KINDS[kind]))
        dialog.selectFile(name)
        for path in map(Path, dialog.selectedFiles() if dialog.exec() else ()):
            self._save(
                path, partial(exports.export_measurement, self._desk.file, reading.measurement.id, path)
            )
        dialog.deleteLater()

    def back_up(self) -> None:
        plant = self._desk.file
        if path := self._ask_path("Save a backup", f"{plant.name} backup {date.today()}.bdx"):
            self._save(path, lambda _: plant.back_up(path))

    def _ask(self, dialog: Dialog, then: Callable[[Any], object] | None = None) -> None:
        dialog.chosen.connect(self._desk.refresh)
        if then:
            dialog.chosen.connect(then)
        dialog.open()

    def _ask_from_file(self, make: Callable[[], Dialog]) -> None:
        """For a dialog that reads the plant as it opens, when the file may be gone."""
        try:
            self._ask(make())
        except BdxError as error:
            self._banner.show_error(error)

    def _ask_path(self, title: str, name: str) -> Path | None:
        return ask_save_path(self._parent, title, self._preferences.folder("export") / name)

    def _run(
        self, job: Callable[[Progress], object], done: Callable, message: str, failed: Callable | None = None
    ) -> None:
        def finish(show: Callable, outcome: object) -> None:
            self._desk.refresh()
            show(outcome)

        worker = self._desk.context.workers.background
        worker.submit(job, partial(finish, done), partial(finish, failed or self._banner.show_error), message)

    def _save(self, path: Path, job: Callable[[Progress], object]) -> None:
        self._preferences.set_folder("export", path.parent)
        self._run(job, lambda _: self._banner.show_saved(path), f"Writing {path.name}")

    def _delete(self, table: Table, row_id: int, what: str) -> None:
        act = partial(editing.delete, self._desk.file, table, [row_id], what)
        question = Question(
            "Delete", f"Delete {what}? It can be restored from Recently deleted.", "Delete", act, self._parent
        )
        self._ask(
            question,
            lambda _: self._banner.tell(f"Deleted {what}. To undo it: Plant, Undo the last deletion."),
        )

    def _imported(self, outcomes: list[Outcome]) -> None:
        problems = [str(each.result) for each in outcomes if isinstance(each.result, BdxError)]
        landed = [each.result for each in outcomes if not isinstance(each.result, BdxError)]
        known = Counter(each.measurement is None for each in landed if not each.is_new)
        facts = [f"Imported {counted(sum(each.is_new for each in landed), 'reading')}"]
        facts += [
            f"{count:,} {'deleted earlier' if gone else 'already in the plant'}"
            for gone, count in known.items()
        ]
        facts += [f"{counted(len(problems), 'file')} could not be imported"] * bool(problems)
        self._conclude("; ".join(facts) + ".", problems)

    def _import_stopped(self, error: BdxError) -> None:
        rest = "The readings so far are saved; importing again completes it."
        self._banner.tell(f"{error} {rest}", "neutral" if isinstance(error, Cancelled) else "danger")

    def _added(self, landed: Landed) -> None:
        if landed.measurement and landed.is_new:
            self._banner.tell(
                f"Added to {landed.point.path}: {finding_words(landed.measurement.result.judgement).lower()}."
            )
        else:
            where = "" if landed.measurement else ", under Recently deleted"
            self._banner.tell(f"{landed.point.path} already has this reading{where}.", "neutral")

    def _listed(self, listed: Listed) -> None:
        summary = f"Read {counted(len(listed.points), 'point')}, {listed.added:,} of them new."
        skipped = f" Left out: {counted(len(listed.skipped), 'row')}." * bool(listed.skipped)
        self._conclude(summary + skipped, listed.skipped + listed.remarks)

    def _conclude(self, summary: str, problems: list[str]) -> None:
        self._banner.tell(summary, "warning" if problems else "good")
        if problems:
            Notice("Import", summary, problems, self._parent).open()
