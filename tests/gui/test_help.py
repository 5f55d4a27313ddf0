import re
import subprocess
import sys
import textwrap

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QTextDocument
from PySide6.QtWidgets import QMenu

from bdx_desktop import logs
from bdx_desktop.gui.about import About
from bdx_desktop.gui.manual import Manual, pages
from bdx_desktop.locations import DOCS_DIR


@pytest.fixture
def choose(window):
    return lambda text: next(each for each in window.menus.help.actions() if text in each.text()).trigger()


@pytest.fixture
def manual(choose, dialog):
    choose("Manual")
    yield (found := dialog(Manual))
    found.close()


def run_python(code):
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_manual_shows_every_page_with_its_pictures(manual):
    assert manual.contents.count() == len(list(DOCS_DIR.glob("*.md"))) + 1
    for index, markdown in enumerate(pages().values()):
        manual.contents.setCurrentRow(index)
        assert manual.page.toPlainText().strip().startswith(manual.contents.currentItem().text())
        pictures = re.findall(r'<img src="([^"]+)"', manual.page.toHtml())
        assert len(pictures) == markdown.count("![")
        for name in pictures:
            assert manual.page.document().resource(QTextDocument.ResourceType.ImageResource, name).width() > 0


def test_links_lead_to_other_pages_and_their_headings(manual, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    manual.page.anchorClicked.emit(QUrl("report.md"))
    assert manual.contents.currentItem().text() == "The report"
    manual.page.anchorClicked.emit(QUrl("installing.md#signing"))
    assert manual.page.verticalScrollBar().value() > 0
    manual.page.anchorClicked.emit(QUrl("../README.md"))
    assert manual.contents.currentRow() == manual.contents.count() - 1
    manual.page.anchorClicked.emit(QUrl("run.py"))
    assert manual.page.source().fileName() == "README.md" and opened == []


def test_search_finds_the_page_and_the_words(manual):
    manual.search.setText("SMARTSCREEN")
    assert manual.page.source().fileName() == "installing.md"
    assert manual.page.textCursor().selectedText() == "SmartScreen"
    assert manual.contents.isRowHidden(0)
    manual.search.clear()
    assert not manual.contents.isRowHidden(0)


def test_about_shows_the_licences_of_what_bdx_needs(choose, dialog, settle):
    choose("About")
    settle()
    about, texts = dialog(About), {}
    for index in range(about.names.count()):
        about.names.setCurrentRow(index)
        settle()
        texts[about.names.currentItem().text().split()[0].lower()] = about.text.toPlainText()
    about.close()
    assert "SIL OPEN FONT LICENSE" in texts["fira"]
    assert "NumPy Developers" in texts["numpy"] and "LGPL" in texts["pyside6_essentials"]
    assert "sympy" in texts and "pytest" not in texts


def test_an_unexpected_error_is_shown_once_and_logged_and_the_window_goes_on(user_home):
    printed = run_python(
        """
        import threading
        from PySide6.QtCore import QTimer
        from PySide6.QtWidgets import QApplication
        from bdx_desktop.gui.launch import main
        from bdx_desktop.gui.main_window import MainWindow
        from bdx_desktop.gui.selftest import wait_until
        from bdx_desktop.gui.unexpected import ErrorDialog

        def fail(name):
            raise KeyError(name)

        def use(window, paths):
            for _ in range(3):
                QTimer.singleShot(0, lambda: fail("in a click"))
            threading.Thread(target=fail, args=["in a thread"]).start()
            window.workers.analysis.submit(lambda progress: fail("in a job"), print, lambda error: None)
            wait_until(lambda: window.findChild(ErrorDialog))
            (dialog,) = window.findChildren(ErrorDialog)
            wait_until(lambda: dialog.details.toPlainText().count("KeyError: ") >= 3)
            dialog.copy.click()
            print(QApplication.clipboard().text(), "still open:", window.isVisible())
            dialog.close()
            window.close()

        MainWindow.open_paths = use
        main()
        """
    )
    log = logs.log_file().read_text()
    for place in ("click", "thread", "job"):
        assert printed.count(f"KeyError: 'in a {place}'") == 1 and f"KeyError: 'in a {place}'" in log
    assert printed.startswith("BDX ") and "still open: True" in printed


def test_the_log_rotates(user_home):
    run_python(
        """
        from bdx_desktop import logs
        logs.start_logging()
        for number in range(60):
            logs.LOG.warning("%s record %d", "µ" * 25_000 + "x" * 50_000, number)
        """
    )
    files = sorted(logs.log_file().parent.iterdir())
    assert [file.name for file in files] == ["bdx.log", "bdx.log.1", "bdx.log.2", "bdx.log.3"]
    assert max(file.stat().st_size for file in files) < 1.1 * logs.MAX_LOG_BYTES
    assert files[0].read_text(encoding="utf-8").endswith("record 59\n")


def test_a_log_that_cannot_be_written_stops_nothing(user_home):
    (user_home / "logs").write_text("a file in the folder's place")
    code = "from bdx_desktop import logs; logs.start_logging(); logs.log_unexpected(KeyError()); print('on')"
    assert run_python(code) == "on\n"


def test_the_main_job_makes_no_network_connection(tmp_path):
    printed = run_python(
        f"""
        import sys
        from pathlib import Path
        calls = []
        network = ("socket.__new__", "socket.getaddrinfo", "socket.gethostby", "urllib.Request")
        sys.addaudithook(lambda event, _: calls.append(event) if event.startswith(network) else None)
        from bdx_desktop.gui.selftest import exercise_window
        exercise_window(Path({str(tmp_path)!r}))
        print(calls, "PySide6.QtNetwork" in sys.modules)
        """
    )
    assert printed == "[] False\n"


def test_the_manual_lists_the_windows_shortcuts(window):
    table = (DOCS_DIR / "window.md").read_text(encoding="utf-8").partition("## Shortcuts")[2]
    listed = re.findall(r"(?:Ctrl|Shift)\+[\w+]+|\bF\d\b|Esc", table)
    actions = (action for menu in window.findChildren(QMenu) for action in menu.actions())
    assert {*listed} == {action.shortcut().toString() for action in actions} - {""}
