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
    """Conveniences only, so a damaged file or value gives way to the default."""

    def __init__(self) -> None:
        self._path = user_dir() / "window.json"
        try:
            stored = json.loads(self._path.read_bytes())
        except (OSError, ValueError, RecursionError):
            stored = {}
        self._values: dict[str, Any] = stored if isinstance(stored, dict) else {}

    def get(self, key: str, default: T) -> T:
        value = self._values.get(key)
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: object) -> None:
        self._values[key] = value

    def get_state(self, key: str) -> QByteArray:
        return QByteArray.fromBase64(self.get(key, "").encode(errors="ignore"))

    def set_state(self, key: str, state: QByteArray) -> None:
        self.set(key, bytes(state.toBase64().data()).decode())

    @property
    def recent_files(self) -> list[Path]:
        return [Path(name) for name in self.get("recent", list[object]()) if isinstance(name, str)]

    def add_recent(self, path: Path) -> None:
        paths = dict.fromkeys([path, *self.recent_files])
        self.set("recent", [str(each) for each in paths][:_RECENT_FILES])

    def folder(self, purpose: str) -> Path:
        return Path(self.get(f"{purpose}_folder", str(Path.home())))

    def set_folder(self, purpose: str, folder: Path) -> None:
        self.set(f"{purpose}_folder", str(folder))

    def save(self) -> None:
        try:
            with replacing(self._path) as scratch:
                scratch.parent.mkdir(parents=True, exist_ok=True)
                scratch.write_text(json.dumps(self._values, indent=1), encoding="utf-8")
        except ExportError as error:
            logging.getLogger(__name__).warning("%s", error)
