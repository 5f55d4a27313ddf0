"""Stand-ins for all that lies outside the window: file dialogs, the browser and the sound card."""

import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog


class FileDialogs:
    """They answer only with paths in the workshop. While `careful`, the answer suits the question."""

    def __init__(self, workshop, random, on_save):
        self._workshop, self._random, self._on_save = workshop, random, on_save
        self.careful = self.showing = False
        self._count, self._save_path = 0, ""
        QFileDialog.getOpenFileName = lambda _, title, *__: ("".join(self._open(title, 1)), "")
        QFileDialog.getOpenFileNames = lambda _, title, *__: (self._open(title, random.randint(1, 4)), "")
        QFileDialog.getExistingDirectory = lambda _, title, *__: self._folder(title)
        QFileDialog.selectFile = lambda dialog, name: dialog.setProperty("suggested", name)
        QFileDialog.exec = lambda dialog: self._save(dialog)
        QFileDialog.selectedFiles = lambda _: [self._save_path]
        QDesktopServices.openUrl = lambda _: True

    def _strays(self, chance):
        return not self.careful and self._random.random() < chance

    def _is_cancelled(self):
        """Results go on arriving behind a real dialog."""
        loop, self.showing = QEventLoop(), True
        QTimer.singleShot(self._random.choice([0, 0, 20, 200]), loop.quit)
        loop.exec()
        self.showing = False
        return self._strays(0.1)

    def _open(self, title, count):
        shop = self._workshop
        suitable = {
            "plant": shop.plants[: 1 if self.careful else 3],
            "history": shop.histories,
            "machine list": ["machines.csv"],
            "list": ["runs.csv", "labelled.csv"],
            "bearings": ["catalogue.csv"],
            "logo": ["logo.png"],
            "model": ["model/card.json", *sorted((shop.folder / "saved").glob("*.bdxmodel"))],
            "add files": shop.histories + shop.recordings[:3],
        }
        paths = next((paths for word, paths in suitable.items() if word in title.lower()), shop.recordings)
        if self.careful:
            paths = [path for path in paths if Path(path).name in self.careful] or paths[:1]
        elif self._strays(0.2):
            paths = shop.everything
        chosen = self._random.sample(paths, min(count, len(paths)))
        return [] if self._is_cancelled() else [str(shop.folder / path) for path in chosen]

    def _folder(self, title):
        name = "snapshots" if "snapshots" in title else "logger" if "Watch" in title else "route"
        if self._strays(0.2):
            name = self._random.choice(["snapshots", "logger", "route", "model", "missing"])
        return "" if self._is_cancelled() else str(self._workshop.folder / name)

    def _save(self, dialog):
        self._count += 1
        place = self._random.choice(["missing", "logo.png"]) if self._strays(0.15) else "saved"
        path = self._workshop.folder / place / f"{self._count}.{dialog.defaultSuffix()}"
        if path.suffix == ".bdx" and self._strays(0.2):
            path = self._workshop.plants[0]
        self._save_path = str(path)
        self._on_save(dialog, path)
        return not self._is_cancelled()


class SoundCard:
    """Takes the place of the `sounddevice` module."""

    default = SimpleNamespace(device=(0, 0))

    class PortAudioError(Exception):
        pass

    def __init__(self, played, random):
        self.played, self._random = (played / 20).astype(np.float32), random
        self.state, self.streams = "plays", []
        sys.modules["sounddevice"] = self

    def accident(self):
        self.state = self._random.choice(["plays"] * 4 + ["is unplugged", "overflows", "is mute", "clips"])
        return f"the sound card {self.state}"

    def _initialize(self):
        pass

    def _terminate(self):
        assert not self.streams, "PortAudio was restarted under a running stream."

    def query_hostapis(self):
        return [{"name": "Stand-in"}]

    def query_devices(self):
        usual = {"hostapi": 0, "max_input_channels": 2, "default_samplerate": 12_000.0}
        names = () if self.state == "is unplugged" else ("Accelerometer", "Line <in> & more")
        return [{"index": index, "name": name, **usual} for index, name in enumerate(names)]

    def InputStream(self, samplerate, blocksize, device, channels, *_, callback):
        if samplerate > 50_000 or self.state == "is unplugged":
            raise self.PortAudioError("Invalid sample rate")
        return _Stream(self, samplerate, blocksize, channels, callback)


@dataclass(eq=False)
class _Stream:
    card: SoundCard
    samplerate: float
    blocksize: int
    channels: int
    callback: object
    active: bool = False

    def start(self):
        self.active, self._thread = True, threading.Thread(target=self._play, daemon=True)
        self.card.streams.append(self)
        self._thread.start()

    def close(self):
        self.active = False
        self._thread.join()
        self.card.streams.remove(self)

    def _play(self):
        started, sent = time.monotonic(), 0
        while self.active and (state := self.card.state) != "is unplugged":
            block = self.card.played.take(np.arange(sent, sent + self.blocksize), mode="wrap")
            block = (block * {"is mute": 0, "clips": 500}.get(state, 1)).clip(-1, 1)
            status = SimpleNamespace(input_overflow=state == "overflows")
            self.callback(np.tile(block[:, None], self.channels), self.blocksize, None, status)
            sent += self.blocksize
            time.sleep(max(started + sent / self.samplerate - time.monotonic(), 0))
        self.active = False
