"""The Plant menu."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QMenu

from bdx_desktop.gui.widgets import ask_save_path

if TYPE_CHECKING:
    from bdx_desktop.gui.main_window import MainWindow
    from bdx_desktop.gui.plant.commands import Commands


class PlantMenu(QMenu):
    def __init__(
        self, window: MainWindow, add: Callable[[QMenu, str, str, Callable[[], object]], QAction]
    ) -> None:
        super().__init__("&Plant", window)
        self._window = window
        add(self, "&New plant…", "Ctrl+N", self.ask_for_new)
        add(self, "&Open plant…", "", self.ask_for_existing)
        self.addSeparator()
        commands: list[tuple[str, str, Callable[[Commands], object]] | None] = [
            ("&Import a folder of readings…", "Ctrl+R", lambda each: each.ask_for_folder()),
            ("Import &files…", "", lambda each: each.ask_for_files()),
            (
                "&Add the open file to the plant…",
                "",
                lambda each: each.add_document(window.workspace.current),
            ),
            ("&Watch a folder…", "", lambda each: each.watch_folder()),
            None,
            ("Add a &machine…", "", lambda each: each.edit_machine(None)),
            ("Import a machine &list…", "", lambda each: each.import_machine_list()),
            ("&Undo the last deletion", "", lambda each: each.undo_deletion()),
            ("Recently &deleted…", "", lambda each: each.show_deleted()),
            None,
            ("Route &report…", "", lambda each: each.route_report(window.plant_view.list_page.shown)),
            (
                "Export the list as &CSV…",
                "",
                lambda each: each.export_list(window.plant_view.list_page.shown),
            ),
            ("Save a &backup…", "", lambda each: each.back_up()),
            ("Clo&se the plant", "", lambda _: window.plant_desk.close()),
        ]
        self._need_plant = []
        for command in commands:
            if command is None:
                self.addSeparator()
            else:
                text, keys, run = command
                self._need_plant.append(add(self, text, keys, self._bound(run)))
        self.addSeparator()
        add(self, "Li&ve input", "Ctrl+L", window.show_live)
        self.enable(False)

    def enable(self, has_plant: bool) -> None:
        for action in self._need_plant:
            action.setEnabled(has_plant)

    def ask_for_new(self) -> None:
        window = self._window
        if path := ask_save_path(window, "New plant", window.preferences.folder("plant") / "My plant.bdx"):
            window.open_plant(path, new=True)

    def ask_for_existing(self) -> None:
        start = str(self._window.preferences.folder("plant"))
        if name := QFileDialog.getOpenFileName(self._window, "Open a plant", start, "Plants (*.bdx)")[0]:
            self._window.open_plant(Path(name))

    def _bound(self, run: Callable[[Commands], object]) -> Callable[[], object]:
        return lambda: run(self._window.plant_view.commands)
