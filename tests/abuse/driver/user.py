"""Decides what to do next. Steps are generators, which yield the milliseconds that they wait."""

import time
from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QScrollBar,
    QSplitterHandle,
)

from .controls import caption_of, controls_in, name_of, open_windows
from .hands import KEYS, Hands, OutOfReach

PATIENCE_S = 240
PAUSE = "let a timer run"
# Chance alone seldom gets this far in. Each errand lists captions to press, and file names to answer with.
ERRANDS = {
    "report": ("Open…", "pair.h5", "Spectrogram", "Export report…", "Save PDF…"),
    "history": ("Open a folder of snapshots…", "Export report…", "Save PDF…"),
    "route": ("Open plant…", "Import a folder of readings…", "Import", "Route report…", "Save PDF…"),
    "live": ("Live input", "Start", PAUSE, "Record…"),
    "tune life": (
        "Fine-tune a model…",
        "Next",
        "Add a list…",
        "runs.csv",
        "Next",
        "Train",
        "Next",
        "Next",
        "Save",
    ),
    "models": ("Models…", "Import…", "Assign…"),
    "watch": ("Open plant…", "Watch a folder…", "Browse…", "Watch", PAUSE, PAUSE),
    "help": ("About BDX", "Manual"),
    "import": ("Open…", "bare.csv"),
    "point": ("Open plant…", "ListPage: table"),
    "reading": ("Open plant…", "ListPage: table", "PointPage: Edit…"),
    "snapshot": ("Open a folder of snapshots…", "Plot: canvas", PAUSE),
    "review": ("Fine-tune a model…", "Next", "Add a list…", "runs.csv", "Next"),
    "demo": ("Try the demo (simulated)",),
    "tune faults": (
        *("Fine-tune a model…", "Teach the fault classifier this machine", "Next"),
        *("Add a list…", "labelled.csv", "Train"),
    ),
}
_RICH = QLineEdit | QAbstractItemView | QGraphicsView
_LEAVING = ("Cancel", "Close", "Back", "Close file", "Close all files", "Close the plant", "Remove")


def _ignore(_):
    pass


def _dawdle(progress):
    """The workshop's files are small, so without this few results would come after the user has moved on."""
    progress.cancelled.wait(1)


class User:
    def __init__(self, random, workshop, dialogs, sound_card, coverage):
        self._random, self._hands, self._coverage = random, Hands(random), coverage
        self._workshop, self._dialogs, self._sound_card = workshop, dialogs, sound_card
        self.window = None
        self.count, self.errands_done = 0, Counter()

    def act(self):
        windows = open_windows()
        others = [each for each in windows if each is not self.window]
        target = self._random.choice(others if others and self._random.random() < 0.8 else windows)
        chance = self._random.random()
        if chance < 0.78:
            self.use_something(target)
        elif chance < 0.85:
            self._attempt(type(target).__name__, self._hands.press, target, self._random.choice(KEYS))
        elif chance < 0.87:
            self._attempt(type(target).__name__, self._hands.press, target, Qt.Key_Escape)
        elif chance < 0.90 and self.window in windows:
            shop = self._workshop
            paths = self._random.sample(
                [*shop.everything, shop.folder / "snapshots"], self._random.randint(1, 3)
            )
            self._note(f"drop {[path.name for path in paths]}")
            self._hands.drop(self.window, paths)
        elif chance < 0.93:
            self._note(self._random.choice([self._workshop, self._workshop, self._sound_card]).accident())
        elif chance < 0.94 and target.windowTitle():
            size = self._random.choice([(1, 1), (900, 500), (1366, 730), (1366, 730), (1920, 1050)])
            self._note(f"resize {type(target).__name__} to {size}")
            target.resize(*size)
        elif chance < 0.96:
            self._note("a worker falls behind")
            self._random.choice(self.window.workers.all).submit(_dawdle, _ignore, _ignore)
        else:
            self._note("wait")
            yield from self.wait(2)
        yield self._random.choice([0, 0, 1, 10, 30])

    def use_something(self, window):
        """What has been used least is the likeliest."""
        named = [(name_of(each), each) for each in controls_in(window) if caption_of(each) != "Quit"]
        self._coverage.seen.update(name for name, _ in named)
        if named:
            self._use(*self._random.choices(named, [self._appeal(*each) for each in named])[0])
        else:
            self._attempt(type(window).__name__, self._hands.press, window, Qt.Key_Escape)

    def run_errand(self, name, distracted):
        self._note(f"-- errand: {name}")
        if not distracted:
            yield 100
            yield from self.wait(5)
        self.close_dialogs()
        self._workshop.bring_back()
        self._workshop.log_a_reading()
        self._sound_card.state = "plays"
        for caption in ERRANDS[name]:
            while distracted and self._random.random() < 0.6:
                yield from self.act()
            if distracted and self._random.random() < 0.1:
                return
            if caption == PAUSE:
                yield 2200
            elif caption.endswith((".h5", ".csv")):
                continue
            elif found := (yield from self._find(caption)):
                self._dialogs.careful = ERRANDS[name]
                self._use(name_of(found), found, careful=True)
                self._dialogs.careful = ()
                yield 0
            else:
                self._note(f"-- errand given up at {caption}")
                return
        self.errands_done[name] += 1

    def wait(self, seconds=PATIENCE_S):
        deadline = time.monotonic() + seconds
        while not self.window.workers.idle and time.monotonic() < deadline:
            yield 10
        assert seconds < PATIENCE_S or self.window.workers.idle, "The window's work never ended."

    def close_dialogs(self):
        for _ in range(20):
            for each in open_windows():
                if each is not self.window:
                    each.close()
        assert open_windows() == [self.window], f"These would not close: {open_windows()}"

    def put_everything_away(self):
        self._note("-- put everything away")
        self._workshop.bring_back()
        for _ in range(2):
            self.close_dialogs()
            self._press_if_there("Cancel running work")
            yield from self.wait()
            for _ in range(self.window.views.tabs.count()):
                self.close_dialogs()
                self.window.views.tabs.setCurrentIndex(self.window.views.tabs.count() - 1)
                for caption in ("LiveView: Close", "Close all files", "Close the plant"):
                    self._press_if_there(caption)
                yield from self.wait()
        self.close_dialogs()
        assert not self.window.views.current, "Something would not close."
        # A dropped job counts for nothing, but holds its data until it has stopped.
        for worker in self.window.workers.all:
            worker.submit(_ignore, _ignore, _ignore)
        yield from self.wait()
        yield 50

    def _press_if_there(self, caption):
        if found := self._look_for(caption):
            self._use(name_of(found), found, careful=True)

    def _find(self, caption):
        if not self._look_for(caption) or ":" in caption or self._random.random() < 0.5:
            yield from self.wait()
        return self._look_for(caption)

    def _look_for(self, caption):
        windows = sorted(open_windows(), key=lambda each: (each is self.window, not each.isActiveWindow()))
        describe = name_of if ":" in caption else caption_of
        return next((each for w in windows for each in controls_in(w) if describe(each) == caption), None)

    def _appeal(self, name, control):
        if isinstance(control, QScrollBar | QSplitterHandle) or caption_of(control) in _LEAVING:
            weight = 0.3
        elif isinstance(control, QAction):
            weight = 0.25
        elif isinstance(control, _RICH) or control.property("role") == "primary":
            weight = 3
        else:
            weight = 1
        return weight / (0.1 + self._coverage.used[name]) ** 0.9

    def _use(self, name, control, careful=False):
        """A button or an action counts as used only if Qt says that it fired."""
        fired = []
        signal = getattr(control, "triggered" if isinstance(control, QAction) else "pressed", None)
        if has_signal := bool(caption_of(control)):
            signal.connect(lambda *_: fired.append(True), Qt.SingleShotConnection)
        done = self._attempt(name, self._hands.work, control, careful)
        if done and (fired or not has_signal or isinstance(QApplication.activePopupWidget(), QMenu)):
            self._coverage.used[name] += 1
        elif done:
            print("    to no effect")

    def _attempt(self, name, act, *arguments):
        self._note(name)
        try:
            print(f"    {act(*arguments)}")
        except OutOfReach:
            print("    out of reach")
            self.count -= 1
            return False
        return True

    def _note(self, words):
        """At once, since a crash would take anything later with it."""
        self.count += not words.startswith("--")
        print(words, flush=True)
