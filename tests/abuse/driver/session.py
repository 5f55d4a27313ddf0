"""Starts the window as its launcher does, sets the user to work, and collects what goes wrong."""

import faulthandler
import logging
import random
import signal
import sys
import threading
import traceback

from PySide6.QtCore import QEvent, QThread, QTimer
from PySide6.QtWidgets import QApplication

from bdx_desktop.gui.app import run
from bdx_desktop.gui.main_window import MainWindow
from bdx_desktop.logs import LOG, start_logging

from . import leaks
from .controls import Coverage, open_windows
from .results import Results
from .stand_ins import FileDialogs, SoundCard
from .user import ERRANDS, PATIENCE_S, User
from .workshop import Workshop

_ERRANDS_A_SITTING = 4
_SITTINGS_TO_WARM_UP = 4
_MOST_GROWTH_MB = 200
_HARMLESS = ("This plugin does not support", "outside target window")


class Session(logging.Handler):
    """A sitting lasts from opening the window to closing it."""

    def __init__(self, folder, seed, actions):
        super().__init__(logging.WARNING)
        self._folder, self._random, self._actions = folder, random.Random(seed), actions
        self._workshop, self.coverage = Workshop(folder, self._random), Coverage()
        self.results = Results(self._workshop)
        self._dialogs = FileDialogs(self._workshop, self._random, self.results.note_saving)
        self._sound_card = SoundCard(self._workshop.damaged, self._random)
        self.user = User(self._random, self._workshop, self._dialogs, self._sound_card, self.coverage)
        self._errands = self._all_errands()
        self._between_errands = min(actions // len(ERRANDS), 100)
        self.faults, self.resident_mb, self._checked_at = [], [], 0

    def run(self):
        start_logging()
        logging.getLogger().addHandler(self)
        # A click that opens a menu or a box may not return until that closes, so a second timer works those.
        rescuer = QTimer(interval=20, timeout=self._rescue)
        rescuer.start()
        while self.user.count < self._actions:
            self._steps = self._sitting()
            QTimer.singleShot(0, self._step)
            run(self._random.sample(self._workshop.everything, self._random.randint(0, 3)))
            self._forget_window()
            self._workshop.bring_back()
            self._report(leaks.after_window(self._folder, self._sound_card))
            self.resident_mb.append(leaks.resident_mb())
        if (warm := self.resident_mb[_SITTINGS_TO_WARM_UP:]) and warm[-1] > warm[0] + _MOST_GROWTH_MB:
            self._fail(f"Memory keeps growing: {self.resident_mb} MB.")
        faulthandler.cancel_dump_traceback_later()

    def emit(self, record):
        if record.exc_info:
            self._fail("".join(traceback.format_exception(record.exc_info[1])))
        elif not any(words in record.getMessage() for words in _HARMLESS):
            self._fail(f"{record.name}: {record.getMessage()}")

    def _all_errands(self):
        """Each in turn, and then any, with or without distractions."""
        yield from ((name, False) for name in ERRANDS)
        while True:
            yield self._random.choice(list(ERRANDS)), self._random.random() < 0.6

    def _sitting(self):
        user = self.user
        user.window = self.results.window = next(
            each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow)
        )
        for number in range(_ERRANDS_A_SITTING):
            if number == _ERRANDS_A_SITTING - 1:
                yield from user.put_everything_away()
                self._report(leaks.in_empty_window(user.window, self._folder))
            until = user.count + self._between_errands
            yield from user.run_errand(*next(self._errands))
            while user.count < until:
                yield from user.act()

    def _step(self):
        faulthandler.dump_traceback_later(PATIENCE_S, exit=True)
        try:
            wait_ms = next(self._steps)
        except Exception as error:
            if not isinstance(error, StopIteration):
                self._fail(traceback.format_exc())
            print("-- close the window", flush=True)
            self.user.window.close()
            return
        try:
            if self.user.count > self._checked_at or self.user.window.workers.idle:
                self.coverage.note_classes()
            self._checked_at = self.user.count
            self.results.check()
        except Exception:
            self._fail(traceback.format_exc())
        QTimer.singleShot(wait_ms, self._step)

    def _rescue(self):
        is_held = QThread.currentThread().loopLevel() > 1 and not self._dialogs.showing
        if is_held and (windows := open_windows()) and self.user.window not in windows:
            self.user.use_something(windows[0])

    def _forget_window(self):
        """A real process would end here, and take the error hooks with it."""
        LOG.handlers.clear()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.excepthook, threading.excepthook = sys.__excepthook__, threading.__excepthook__
        self.user.window.deleteLater()
        self.user.window = self.results.window = None
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _report(self, found):
        for each in found:
            self._fail(each)

    def _fail(self, fault):
        if fault not in self.faults:
            self.faults.append(fault)
            print(f"FAULT: {fault}", flush=True)
