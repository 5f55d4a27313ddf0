"""The window. It shows before plotting, numerics and the model are loaded, so it imports none of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QCloseEvent, QCursor, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QApplication, QFileDialog, QMainWindow, QMenu

from bdx_desktop.gui import style
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.interpreter import SharedInterpreter
from bdx_desktop.gui.loading import in_turns, load_groundwork, load_model, load_networks, page_imports
from bdx_desktop.gui.menus import Menus
from bdx_desktop.gui.notices import Activity, Banner
from bdx_desktop.gui.preferences import Preferences
from bdx_desktop.gui.style import Theme
from bdx_desktop.gui.views import Views
from bdx_desktop.gui.welcome import Welcome
from bdx_desktop.gui.widgets import column, frame, scrolling
from bdx_desktop.gui.worker import Workers

if TYPE_CHECKING:
    from bdx_desktop.domain.plant import Target
    from bdx_desktop.domain.signal import Recording
    from bdx_desktop.gui.pages import LiveView, ModelDesk, PlantDesk, PlantView, Workspace

MAX_FILES_AT_ONCE = 200


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self._interpreter = SharedInterpreter(self)
        self.preferences = Preferences()
        stored = self.preferences.get("theme", "")
        self.set_theme(next((theme for theme in Theme if theme == stored), Theme.SYSTEM))
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        self.workers = Workers(self)
        self.banner, self.activity, self.welcome = Banner(), Activity(self.workers), Welcome()
        self.context = Context(self.workers, self.preferences, self.banner)
        self.welcome.open_requested.connect(self.ask_for_files)
        self.welcome.history_requested.connect(self.ask_for_history)
        self.welcome.demo_requested.connect(self.try_demo)
        self.welcome.recent_chosen.connect(self._open_recent)
        self.welcome.show_recent(self.preferences.recent_files)
        self.views = Views(scrolling(self.welcome))
        self._layout = column(self.views, self.banner, spacing=0)
        self._layout.setStretchFactor(self.views, 1)
        self.setCentralWidget(frame(self._layout))
        self.statusBar().addWidget(self.activity, 1)
        self.statusBar().setSizeGripEnabled(False)
        self.menus = Menus(self)
        self.welcome.new_plant_requested.connect(self.menus.plant.ask_for_new)
        self.welcome.plant_requested.connect(self.menus.plant.ask_for_existing)
        self.views.changed.connect(self._refresh)
        self.setWindowTitle("BDX")
        self.setWindowIcon(QIcon(str(style.APP_ICON)))
        self.setAcceptDrops(True)
        if not self.restoreGeometry(self.preferences.get_state("geometry")):
            room = self.screen().availableGeometry()
            self.resize(min(room.width(), 1440), min(room.height() - 40, 900))

    @cached_property
    def workspace(self) -> Workspace:
        from bdx_desktop.gui.pages import Workspace

        workspace = Workspace(self.context)
        workspace.open_requested.connect(self.ask_for_files)
        workspace.history_requested.connect(self.ask_for_history)
        workspace.changed.connect(self._offer_files)
        workspace.files.selected.connect(self._show_files)
        return workspace

    @cached_property
    def plant_desk(self) -> PlantDesk:
        from bdx_desktop.gui.pages import PlantDesk

        desk = PlantDesk(replace(self.context), self)
        desk.changed.connect(self._offer_plant)
        return desk

    @cached_property
    def plant_view(self) -> PlantView:
        from bdx_desktop.gui.pages import PlantView

        view = PlantView(self.plant_desk)
        view.wanted.connect(self._show_plant)
        view.commands.recording_opened.connect(self.workspace.open_recording)
        self._layout.insertWidget(1, view.alerts)
        return view

    @cached_property
    def live_view(self) -> LiveView:
        from bdx_desktop.gui.pages import LiveView

        view = LiveView(self.plant_desk)
        view.recorded.connect(self._keep_recording)
        view.closed.connect(lambda: self.views.offer("Live", view, False))
        return view

    @cached_property
    def model_desk(self) -> ModelDesk:
        from bdx_desktop.gui.pages import ModelDesk

        return ModelDesk(self)

    def start(self, paths: Sequence[str | Path]) -> None:
        """Get the pages and the models ready without a stall, and open the command line's files."""

        def open_and_load() -> None:
            self.open_paths(paths)
            # Whatever stops a model from loading is reported with the first file that needs it.
            for load in () if paths else (load_model, load_networks):
                self.workers.background.submit(load, lambda _: None, lambda _: None, "Loading the models")

        def build(_: object) -> None:
            in_turns(self, *page_imports(), lambda: self.workspace, self._offer_files, open_and_load)

        self.workers.analysis.submit(load_groundwork, build, build, "Starting")

    def open_paths(self, paths: Iterable[str | Path]) -> None:
        workspace = self.workspace
        files = list(dict.fromkeys(Path(path).absolute() for path in paths))
        if plants := [path for path in files if _is_plant(path)]:
            files = [path for path in files if path not in plants]
            self.open_plant(plants[0])
        if len(files) > MAX_FILES_AT_ONCE:
            self.banner.tell(
                f"That is {len(files):,} files, and the window opens up to {MAX_FILES_AT_ONCE} at once. "
                "Choose fewer, open their folder as one bearing's history, or use “bdx diagnose”.",
                "warning",
            )
        else:
            workspace.open_paths(files)

    def open_demo(self) -> None:
        self.workspace.open_demo()

    def try_demo(self) -> None:
        """The simulated files, and the simulated plant unless that would close one of the user's."""
        desk = self.plant_desk
        with_plant = desk.plant is None or desk.simulated
        if with_plant:
            # Before the simulations start, beside which the view takes twice as long to build.
            self.views.offer("Plant", self.plant_view)
            self._show_plant()
            desk.open_demo()
        self.workspace.open_demo(bring_up=not with_plant)

    def open_plant(self, path: Path, new: bool = False) -> None:
        self.preferences.set_folder("plant", path.parent)
        self.plant_desk.open(path, new)
        self._show_plant()

    def show_live(self) -> None:
        self.views.offer("Live", self.live_view)
        self.views.bring_up("Live")

    def ask_for_files(self) -> None:
        from bdx_desktop.gui.pages import FILE_PATTERNS

        kinds = f"Vibration files and plants ({' '.join(FILE_PATTERNS)} *.bdx);;All files (*)"
        names, _ = QFileDialog.getOpenFileNames(self, "Open", str(self.preferences.folder("open")), kinds)
        if names:
            self.preferences.set_folder("open", Path(names[0]).parent)
            self.open_paths(names)

    def ask_for_history(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("A folder of snapshots…", self.ask_for_run_folder)
        menu.addAction("A trend table, or an HDF5 or MAT matrix…", self.ask_for_run_file)
        menu.popup(QCursor.pos())

    def ask_for_run_folder(self) -> None:
        start = str(self.preferences.folder("open"))
        self._open_history(QFileDialog.getExistingDirectory(self, "Open a folder of snapshots", start))

    def ask_for_run_file(self) -> None:
        start = str(self.preferences.folder("open"))
        kinds = "Histories (*.csv *.tsv *.txt *.xlsx *.h5 *.hdf5 *.mat);;All files (*)"
        self._open_history(QFileDialog.getOpenFileName(self, "Open a history", start, kinds)[0])

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.preferences.set("theme", theme.value)
        style.apply_theme(theme, self)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.welcome.highlight(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.welcome.highlight(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.welcome.highlight(False)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        paths = [Path(name) for name in _local_files(event.mimeData())]
        if self.views.current == "Plant" and not (self.plant_desk.opening or any(map(_is_plant, paths))):
            self.plant_view.commands.import_paths(paths)
        else:
            self.open_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.preferences.set_state("geometry", self.saveGeometry())
        if "model_desk" in vars(self):
            self.model_desk.close()
        if "live_view" in vars(self):
            self.live_view.stop()
        if "plant_desk" in vars(self):
            self.plant_desk.close()
        if "workspace" in vars(self):
            self.workspace.remember()
        self.preferences.save()
        self.hide()
        self.workers.shut_down()
        self._interpreter.release()

    def _follow_system_theme(self) -> None:
        style.apply_theme(self.theme, self)

    def _open_history(self, name: str) -> None:
        if name:
            self.preferences.set_folder("open", Path(name).parent)
            self.workspace.open_history(Path(name))

    def _open_recent(self, path: Path) -> None:
        self.open_paths([path])

    def _show_files(self) -> None:
        self.views.bring_up("Files")

    def _show_plant(self) -> None:
        self.views.bring_up("Plant")

    def _offer_files(self) -> None:
        self.views.offer("Files", self.workspace, self.workspace.files.current is not None)

    def _offer_plant(self) -> None:
        desk = self.plant_desk
        self.menus.plant.enable(desk.plant is not None and not desk.opening)
        if desk.plant or desk.opening or "plant_view" in vars(self):
            self.views.offer("Plant", self.plant_view, bool(desk.plant or desk.opening))

    def _keep_recording(self, recording: Recording, target: Target | None) -> None:
        if self.plant_desk.plant:
            self.plant_view.commands.add_recording(recording, target)
        else:
            self.workspace.open_recording(recording)
            self.banner.tell(
                "To keep this recording, open or make a plant, then add it from the Plant menu.", "warning"
            )

    def _refresh(self) -> None:
        view = self.views.current
        document = self.workspace.files.current if view == "Files" else None
        shown = self.plant_desk.plant if view == "Plant" else document
        self.setWindowTitle(f"{shown.name} – BDX" if shown else "BDX")
        self.menus.enable(has_file=document is not None, has_result=bool(document and document.has_result))
        if not view:
            self.welcome.show_recent(self.preferences.recent_files)


def _is_plant(path: Path) -> bool:
    return path.suffix.lower() == ".bdx"


def _local_files(data: QMimeData) -> list[str]:
    return [url.toLocalFile() for url in data.urls() if url.isLocalFile()]
