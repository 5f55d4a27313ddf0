"""The manual: the pages of docs/, shown in a window of BDX's own, so that it needs no browser or network."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QKeySequence, QShortcut, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from bdx_desktop.gui import style
from bdx_desktop.gui.widgets import column, row
from bdx_desktop.locations import DOCS_DIR

_README = DOCS_DIR.parent / "README.md"
_LIST_WIDTH = 220
_MARGINS_WIDTH = 104


def pages() -> dict[Path, str]:
    """Each page's Markdown, in the order in which the README last names them, which is its tables."""
    readme = _README.read_text(encoding="utf-8")
    paths = sorted(DOCS_DIR.glob("*.md"), key=lambda path: readme.rfind(f"docs/{path.name}"))
    return {path: path.read_text(encoding="utf-8") for path in (*paths, _README)}


def contents_list(names: Iterable[str], purpose: str) -> QListWidget:
    result = QListWidget()
    result.setAccessibleName(purpose)
    result.setProperty("role", "contents")
    result.setFixedWidth(_LIST_WIDTH)
    result.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    result.ensurePolished()
    result.addItems(list(names))
    return result


class Page(QTextBrowser):
    def __init__(self, texts: dict[Path, str], picture_width: int) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page")
        self._texts, self._picture_width = texts, picture_width
        self.document().setDocumentMargin(22)
        self.anchorClicked.connect(self.follow)

    def follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        elif _path(target := self.source().resolved(link)) in self._texts:
            self.setSource(target, QTextDocument.ResourceType.HtmlResource)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        path = _path(QUrl(name))
        if path in self._texts:
            return _html(self._texts[path], path.parent, self._texts)
        picture, ratio = QImage(str(path)), self.devicePixelRatio()
        if picture.width() > self._picture_width:
            # Qt's own scaling of a picture in text is too coarse to read a screenshot.
            smooth = Qt.TransformationMode.SmoothTransformation
            picture = picture.scaledToWidth(round(self._picture_width * ratio), smooth)
            picture.setDevicePixelRatio(ratio)
        return picture

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and not self.source().isEmpty():
            self.reload()


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("BDX manual")
        self.resize(QSize(1180, 800).boundedTo(self.screen().availableSize() - QSize(16, 60)))
        self._texts = pages()
        self._paths = list(self._texts)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search")
        self.search.setFixedWidth(_LIST_WIDTH)
        titles = (text.partition("\n")[0].lstrip("# ").replace("`", "") for text in self._texts.values())
        self.contents = contents_list(titles, "Pages")
        self.page = Page(self._texts, self.width() - _LIST_WIDTH - _MARGINS_WIDTH)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.contents.currentRowChanged.connect(self._open)
        self.page.sourceChanged.connect(self._mark_current)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        QShortcut(QKeySequence.StandardKey.Back, self, self.page.backward)
        self.setLayout(row(column(self.search, self.contents), self.page, spacing=12, margins=(12, 12)))
        self.contents.setCurrentRow(0)

    def _open(self, index: int) -> None:
        if index >= 0:
            self.page.follow(QUrl.fromLocalFile(self._paths[index]))
            self._find_next()

    def _mark_current(self, source: QUrl) -> None:
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(self._paths.index(_path(source)))

    def _filter(self, words: str) -> None:
        holds = [words.casefold() in " ".join(text.split()).casefold() for text in self._texts.values()]
        if any(holds) and not holds[self.contents.currentRow()]:
            self.contents.setCurrentRow(holds.index(True))
        for index, shown in enumerate(holds):
            self.contents.setRowHidden(index, not shown)
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self._find_next()

    def _find_next(self) -> None:
        if (words := self.search.text()) and not self.page.find(words):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(words)


def show_manual(window: QWidget) -> None:
    manual = window.findChild(Manual) or Manual(window)
    manual.showNormal()
    manual.activateWindow()


def anchor_of(heading: str) -> str:
    """The same as on GitHub."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _path(url: QUrl) -> Path:
    return Path(url.toLocalFile())


def _html(markdown: str, folder: Path, known: Iterable[Path]) -> str:
    parser = MarkdownIt("js-default")
    tokens = parser.parse(markdown)
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", anchor_of(following.content))
        if following.type == "fence":
            following.content = following.content.rstrip()
        for child in following.children or ():
            _fix_address(child, folder, known)
    return f"<html><style>{_style_sheet()}</style>{parser.renderer.render(tokens, parser.options, {})}</html>"


def _fix_address(token: Token, folder: Path, known: Iterable[Path]) -> None:
    """A link to a file outside the manual, such as source code, is left as plain text."""
    if token.type == "image":
        token.attrSet("src", QUrl.fromLocalFile(folder / str(token.attrs["src"])).toString())
    elif token.type == "link_open":
        link = QUrl(str(token.attrs["href"]))
        if link.isRelative() and link.path() and (folder / link.path()).resolve() not in known:
            del token.attrs["href"]


def _style_sheet() -> str:
    colours = style.palette()
    shade = colours.tint(colours.text, 0.06)
    return f"""
        li {{ margin-bottom: 4px; }}
        h1, h2, h3, strong {{ font-weight: 600; }}
        h2, h3 {{ margin-top: 22px; }}
        pre, code {{ font-family: Consolas, 'DejaVu Sans Mono', monospace; font-size: 12px; }}
        pre, code {{ background-color: {shade}; }}
        pre {{ white-space: pre-wrap; }}
        img {{ max-width: 100%; }}
        table {{ border-collapse: collapse; margin: 6px 0; }}
        th, td {{ border: 1px solid {colours.border}; padding: 4px 8px; }}
        th {{ background-color: {shade}; text-align: left; font-weight: 600; }}
    """
