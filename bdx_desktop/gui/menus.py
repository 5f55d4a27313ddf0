"""The menu bar, which is also where every shortcut is defined."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from bdx_desktop.gui.plant.menu import PlantMenu
from bdx_desktop.gui.style import Theme
from bdx_desktop.gui.widgets import no_mnemonic

if TYPE_CHECKING:
    from bdx_desktop.gui.main_window import MainWindow


class Menus:
    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self._need_file: list[QAction] = []
        self.file, self.view, self.help = (
            window.menuBar().addMenu(name) for name in ("&File", "&View", "&Help")
        )
        self._fill_file()
        self._fill_view()
        self.plant = PlantMenu(window, self.add)
        window.menuBar().insertMenu(self.help.menuAction(), self.plant)
        self.models = QMenu("&Models", window)
        window.menuBar().insertMenu(self.help.menuAction(), self.models)
        self.add(self.models, "&Fine-tune a model…", "Ctrl+T", lambda: window.model_desk.fine_tune())
        self.add(self.models, "&Models…", "Ctrl+M", lambda: window.model_desk.show_models())
        self.add(self.help, "&Manual", "F1", self._show_manual)
        self.add(self.help, "&Keyboard shortcuts", "Shift+F1", self._show_shortcuts)
        self.add(self.help, "&About BDX", "", self._show_about)
        self.enable(has_file=False, has_result=False)

    def add(
        self, menu: QMenu, text: str, keys: str, run: Callable[[], object], needs_file: bool = False
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: run())
        if needs_file:
            self._need_file.append(action)
        return action

    def enable(self, has_file: bool, has_result: bool) -> None:
        for action in self._need_file:
            action.setEnabled(has_file)
        self._report.setEnabled(has_result)

    def _fill_file(self) -> None:
        window, menu = self._window, self.file
        add = partial(self.add, menu, needs_file=True)
        self.add(menu, "&Open…", "Ctrl+O", window.ask_for_files)
        self.add(menu, "Open a &folder of snapshots…", "Ctrl+Shift+O", window.ask_for_run_folder)
        self.add(menu, "Open a &trend table or matrix…", "", window.ask_for_run_file)
        self._recent = menu.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._fill_recent)
        self.add(menu, "Try the &demo (simulated)", "Ctrl+D", window.try_demo)
        menu.addSeparator()
        self._report = add("&Export report…", "Ctrl+E", lambda: window.workspace.export_report())
        add("Give typed &settings to files that lack them", "", lambda: window.workspace.share_settings())
        add("&Import options…", "Ctrl+I", lambda: window.workspace.ask_how_to_import())
        add("Read and analyse a&gain", "F5", lambda: window.workspace.shown_page.reload())
        self.add(menu, "Cancel running &work", "Esc", window.activity.cancel)
        menu.addSeparator()
        add("&Close file", "Ctrl+W", lambda: window.workspace.close_current())
        add("Close &all files", "Ctrl+Shift+W", lambda: window.workspace.close_all())
        self.add(menu, "&Quit", "Ctrl+Q", window.close)

    def _fill_view(self) -> None:
        window, menu = self._window, self.view
        add = partial(self.add, menu, needs_file=True)
        add("&Diagnosis", "Ctrl+1", lambda: window.workspace.page.tabs.setCurrentIndex(0))
        add("&Spectrogram", "Ctrl+2", lambda: window.workspace.page.tabs.setCurrentIndex(1))
        add("&Play or pause", "Ctrl+P", lambda: window.workspace.shown_page.play())
        menu.addSeparator()
        add("&Next file", "Ctrl+PgDown", lambda: window.workspace.files.step(1))
        add("P&revious file", "Ctrl+PgUp", lambda: window.workspace.files.step(-1))
        add("Next &channel", "Ctrl+J", lambda: window.workspace.page.next_channel())
        menu.addSeparator()
        add("Next frequency &unit", "Ctrl+U", lambda: window.workspace.page.unit.advance())
        add("Reset the &zoom", "Ctrl+0", lambda: window.workspace.shown_page.reset_views())
        add("Show or hide the &file list", "Ctrl+B", lambda: window.workspace.toggle_sidebar())
        themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
        for theme in Theme:
            action = group.addAction(self.add(themes, theme.value, "", partial(window.set_theme, theme)))
            action.setCheckable(True)
            action.setChecked(theme is window.theme)

    def _fill_recent(self) -> None:
        self._recent.clear()
        for path in self._window.preferences.recent_files:
            self.add(self._recent, no_mnemonic(str(path)), "", partial(self._window.open_paths, [path]))
        if self._recent.isEmpty():
            self._recent.addAction("No recent files").setEnabled(False)

    def _show_shortcuts(self) -> None:
        from bdx_desktop.gui.shortcuts import Shortcuts

        Shortcuts([[self.file], [self.view], [self.plant, self.models, self.help]], self._window).show()

    def _show_manual(self) -> None:
        from bdx_desktop.gui.manual import show_manual

        show_manual(self._window)

    def _show_about(self) -> None:
        from bdx_desktop.gui.about import About

        About(self._window.workers.plots, self._window).show()
