"""What must be gone once everything in the window is closed, and once the window is."""

import ctypes
import gc
import os
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QDialog, QGraphicsView
from shiboken6 import isValid

from bdx_desktop.domain.diagnosis import Inspection
from bdx_desktop.domain.run import Run
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.gui.documents import Document
from bdx_desktop.gui.histories import History

_RESULTS = (Recording, Signal, Run, Inspection, Document, History)
# No page or menu has so many parts of one kind, so they can only have piled up.
_MOST_ALIKE = 40


def in_empty_window(window, folder):
    held = {type(each): _holders(each) for each in _survivors()}
    still = set(map(type, _survivors()))
    for kind, holder in held.items():
        how = "outlives the closing of everything" if kind in still else "was frozen in a cycle"
        yield f"A {kind.__name__}, held by {holder}, {how}."
    for parent in (window, *window.findChildren(QObject)):
        children = parent.scene().items() if isinstance(parent, QGraphicsView) else parent.children()
        for kind, count in Counter(map(type, children)).items():
            if count > (1 if issubclass(kind, QDialog) else _MOST_ALIKE):
                yield f"{kind.__name__} piles up in {type(parent).__name__}."
    yield from _open_files(folder)


def after_window(folder, sound_card):
    gc.unfreeze()
    _collect()
    yield from {f"A {type(each).__name__} outlives the window." for each in QApplication.topLevelWidgets()}
    for thread in threading.enumerate():
        if thread is not threading.main_thread():
            yield f"The thread {thread.name} outlives the window."
    if sound_card.streams:
        yield "The sound card is still open."
    yield from _open_files(folder)
    yield from (f"{path.parent.name} has a half-written file." for path in folder.rglob(".bdx-*"))


def resident_mb():
    """After the allocator has handed back what is free."""
    ctypes.CDLL(None).malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20


def _survivors():
    """The window freezes what is alive after a library has loaded, and frozen garbage is a leak too."""
    _collect()
    gc.unfreeze()
    found = (each for each in gc.get_objects() if issubclass(type(each), (*_RESULTS, QDialog, QGraphicsView)))
    return list({type(each): each for each in found if _holds_data(each)}.values())


def _holds_data(thing):
    return isinstance(thing, _RESULTS) or (not isValid(thing) and bool(vars(thing)))


def _collect():
    while gc.collect():
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _holders(thing, depth=9):
    """The kinds of thing that lead to `thing`, nearest first, as far as one of the window's objects."""
    level, seen, names = [thing], set(), []
    for _ in range(depth):
        seen.add(id(level))
        level = [each for each in gc.get_referrers(*level) if id(each) not in seen]
        seen.update(map(id, level))
        names += sorted(
            {type(each).__name__ for each in level}
            - {"dict", "list", "tuple", "cell", "list_iterator", *names}
        )
        if not level or any(isinstance(each, QObject) for each in level):
            break
    return " < ".join(names)


def _open_files(folder):
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if (path := link.readlink()).is_relative_to(folder):
                yield f"{path.name} is still open."
