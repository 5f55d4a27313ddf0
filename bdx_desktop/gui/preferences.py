"""What the window remembers between starts."""

from __future__ import annotations

import json
import logging
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QByteArray

from bdx_desktop.domain.errors import ExportError
from bdx_desktop.domain.saving import replacing
from bdx_desktop.locations import user_dir

T = TypeVar("T")
_RECENT_FILES = 8


class Preferences:
    """Conveniences only, so a damaged file or value gives way to the default.

    Saving writes only what changed here, so that it undoes nothing that a second BDX saved meanwhile.
    """

    def __init__(self) -> None:
        self._path = user_dir() / "window.json"
        self._stored = self._read()
        self._changed: dict[str, Any] = {}
        self._opened: list[Path] = []

    def get(self, key: str, default: T) -> T:
        value = self._changed.get(key, self._stored.get(key))
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: object) -> None:
        if value != self._changed.get(key, self._stored.get(key)):
            self._changed[key] = value

    def get_state(self, key: str) -> QByteArray:
        return QByteArray.fromBase64(self.get(key, "").encode(errors="ignore"))

    def set_state(self, key: str, state: QByteArray) -> None:
        self.set(key, bytes(state.toBase64().data()).decode())

    @property
    def recent_files(self) -> list[Path]:
        stored = (Path(name) for name in self.get("recent", list[object]()) if isinstance(name, str))
        return list(dict.fromkeys([*self._opened, *stored]))[:_RECENT_FILES]

    def add_recent(self, path: Path) -> None:
        self._opened = list(dict.fromkeys([path, *self._opened]))[:_RECENT_FILES]

    def folder(self, purpose: str) -> Path:
        """The one last used for this purpose, or else for any."""
        return Path(self.get(f"{purpose}_folder", self.get("last_folder", str(Path.home()))))

    def set_folder(self, purpose: str, folder: Path) -> None:
        for each in (purpose, "last"):
            self.set(f"{each}_folder", str(folder))

    def save(self) -> None:
        self._stored = self._read()
        values = self._stored | self._changed | {"recent": [str(path) for path in self.recent_files]}
        try:
            with replacing(self._path) as scratch:
                scratch.parent.mkdir(parents=True, exist_ok=True)
                scratch.write_text(json.dumps(values, indent=1), encoding="utf-8")
        except ExportError as error:
            logging.getLogger(__name__).warning("%s", error)

    def _read(self) -> dict[str, Any]:
        try:
            stored = json.loads(self._path.read_bytes())
        except (OSError, ValueError, RecursionError):
            stored = {}
        return stored if isinstance(stored, dict) else {}
