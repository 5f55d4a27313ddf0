"""Shows where a route's files will land, and lets the user correct that before anything is imported."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from bdx_desktop.charts.plant_wording import counted, moment_words
from bdx_desktop.domain.errors import BdxError, SettingError
from bdx_desktop.domain.plant import Point, Target, name_key
from bdx_desktop.gui.dialog import Dialog
from bdx_desktop.gui.plant.asset_dialogs import PointDialog
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.plant.fields import MomentField, PointField
from bdx_desktop.gui.plant.tables import Column, Table
from bdx_desktop.gui.widgets import button, frame, label, row
from bdx_desktop.gui.worker import Task
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant import editing
from bdx_desktop.workflows.plant.finding import RouteFile, find_files
from bdx_desktop.workflows.plant.placing import (
    Placement,
    place_by_name,
    suggest_pattern,
)

PATTERN_HELP = (
    "Fields: {area} {machine} {point} {date} {rpm} {load}; {n} is any number, * anything, and / a folder. "
    "Files named after the plant's own points need no pattern."
)
_TYPING_MS = 300


class RouteDialog(Dialog):
    """Its answer is the placements, and the pattern if it placed any.

    A `target` takes the files if none of their names gives a point.
    """

    def __init__(
        self, desk: PlantDesk, paths: Sequence[Path], target: Target | None, parent: QWidget
    ) -> None:
        super().__init__("Import readings", "Import", parent)
        self._desk, self._plant, self._default = desk, desk.file, target
        self._files: list[RouteFile] = []
        self._placed: list[Placement] = []
        self._corrections: dict[Path, dict[str, Any]] = {}
        self._left_out: set[Path] = set()
        self._known: set[tuple[str, ...]] = set()
        self._task: Task | None = None
        self.pattern = QLineEdit(placeholderText="Such as {machine}/{point}_{date}", readOnly=True)
        columns = (
            Column("File", lambda each: each.file.name),
            Column("Point", lambda each: str(each.target or "–"), 240),
            Column("Taken", _taken, 130),
            Column("Status", lambda e: self._state(e)[1], 230, lambda e: self._state(e)[0], icon=True),
        )
        self.table = Table("Files", columns, 26, many=True)
        self.point, self.moment = PointField(()), MomentField(datetime.now())
        self.summary = label("Looking for files…", "strong")
        set_point, set_date, leave_out, settings = (
            button(text, partial(self._guarded, act))
            for text, act in (
                ("Set point", self._set_point),
                ("Set date", self._set_date),
                ("Leave out", self._leave_out),
                ("Point settings…", self._edit_point),
            )
        )
        tools = row(self.point, set_point, self.moment, set_date, leave_out, settings)
        tools.setStretch(0, 1)
        self._selection = frame(tools)
        self._selection.setEnabled(False)
        self.fill(
            row(label("Name pattern"), self.pattern),
            label(PATTERN_HELP, "caption", wrap=True),
            self.table,
            self._selection,
            self.summary,
        )
        self.confirm.setEnabled(False)
        self.resize(1120, 600)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self._place)
        self.pattern.textEdited.connect(self._pattern_edited)
        self.table.selectionModel().selectionChanged.connect(self._selected)
        self.finished.connect(self._stop)
        self._start(partial(_survey, paths), self._surveyed)

    def answer(self) -> tuple[list[Placement], str | None]:
        chosen = [each for each in self.table.items if each.file.path not in self._left_out]
        if not any(each.target for each in chosen):
            raise SettingError(
                "No file has a point yet. Type a pattern, or select files and set their point."
            )
        return chosen, self.pattern.text().strip() if any(each.target for each in self._placed) else None

    def _start(self, job: Callable[[Plant], object], done: Callable) -> None:
        self._stop()
        plant, worker = self._plant, self._desk.context.workers.plots
        self._task = worker.submit(lambda progress: job(plant.during(progress)), done, self.complain)

    def _stop(self) -> None:
        self._typing.stop()
        self._desk.context.workers.plots.drop(self._task)

    def _surveyed(self, found: tuple[list[RouteFile], str]) -> None:
        self._files = found[0]
        self.pattern.setText(found[1])
        self.pattern.setReadOnly(False)
        self._place()

    def _pattern_edited(self) -> None:
        self.confirm.setEnabled(False)
        self._typing.start()

    def _place(self) -> None:
        self._start(partial(_placed, self._files, self.pattern.text()), self._show_placed)

    def _show_placed(self, found: tuple[list[Placement], list[Point]]) -> None:
        self._placed, points = found
        self._known = {key for each in points for key in (_key(Target.of(each)), _key(Target.of(each))[:2])}
        self.point.show_points(points)
        self._show()

    def _show(self) -> None:
        placed = self._placed
        if self._default and not any(each.target for each in placed):
            placed = [replace(each, target=self._default, guessed=False) for each in placed]
        shown = [replace(e, **fix) if (fix := self._corrections.get(e.file.path)) else e for e in placed]
        rows = self.table.selected_rows
        self.table.show_items(shown, lambda each: each.file.path)
        if len(rows) > 1:
            self.table.clearSelection()
        self._selected()
        kept = [each for each in shown if each.file.path not in self._left_out]
        targets = {each.target for each in kept if each.target}
        landing = sum(bool(each.target) for each in kept)
        facts = [f"{counted(landing, 'reading')} for {counted(len(targets), 'point')}"]
        if new := sum(_key(each) not in self._known for each in targets):
            facts.append(f"{counted(new, 'new point')} will be made")
        if lost := sum(not each.target for each in kept):
            facts.append(f"{counted(lost, 'file')} without a point")
        advice = ". Select files to correct them."
        self.summary.setText("; ".join(facts) + advice if shown else "There are no readings here.")
        self.confirm.setEnabled(bool(shown))

    def _state(self, placement: Placement) -> tuple[str, str]:
        if placement.file.path in self._left_out:
            return "neutral", "Left out"
        if placement.target is None:
            return "danger", "No point: select it and set one"
        if placement.date_problem and not placement.fixed_at:
            return "warning", "Day or month first? Set the date"
        return (
            ("good", "Ready")
            if _key(placement.target) in self._known
            else ("warning", "New point: give its settings")
        )

    def _selected(self) -> None:
        self._selection.setEnabled(bool(self.table.selected_rows))
        self.complain(None)
        for placement in self.table.selected[:1]:
            if placement.target is None:
                self.complain(SettingError(f"{placement.file.path.name}: {placement.problem}."))
            if placement.target:
                self.point.setEditText(str(placement.target))
            if moment := placement.fixed_at or placement.named_at or placement.file.saved_at:
                self.moment.show_moment(moment)

    def _guarded(self, change: Callable[[], None]) -> None:
        try:
            change()
        except BdxError as error:
            self.complain(error)

    def _correct(self, **changes: Any) -> None:
        for each in self.table.selected:
            self._corrections.setdefault(each.file.path, {}).update(changes)
            self._left_out.discard(each.file.path)
        self._show()

    def _set_point(self) -> None:
        self._correct(target=self.point.target, guessed=False)

    def _set_date(self) -> None:
        self._correct(fixed_at=self.moment.value)

    def _leave_out(self) -> None:
        self._left_out ^= {each.file.path for each in self.table.selected}
        self._show()

    def _edit_point(self) -> None:
        target = self.table.selected[0].target or self.point.target
        self._start(partial(editing.point_named, target=target), self._ask_for_settings)

    def _ask_for_settings(self, point: Point) -> None:
        dialog = PointDialog(self._desk, point, self)
        dialog.chosen.connect(self._place)
        dialog.open()


def _key(target: Target) -> tuple[str, ...]:
    names = name_key(target.machine), name_key(target.point)
    return (*names, name_key(target.area)) if target.area else names


def _taken(placement: Placement) -> str:
    moment = placement.fixed_at or placement.named_at
    return moment_words(moment) if moment else "From the file"


def _survey(paths: Sequence[Path], plant: Plant) -> tuple[list[RouteFile], str]:
    files = find_files(paths)
    return files, plant.get("pattern") or suggest_pattern(files, editing.points(plant))


def _placed(files: list[RouteFile], pattern: str, plant: Plant) -> tuple[list[Placement], list[Point]]:
    points = editing.points(plant)
    return place_by_name(files, points, pattern), points
