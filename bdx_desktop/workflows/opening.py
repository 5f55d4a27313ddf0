"""Opens a vibration file and applies the user's settings."""

import hashlib
from dataclasses import replace
from pathlib import Path

from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import NO_SETTINGS, Recording, Settings
from bdx_desktop.readers.content import NO_HINTS, Hints
from bdx_desktop.readers.failures import reading, unchanged
from bdx_desktop.readers.files import read_recording
from bdx_desktop.workflows.speed import with_tachometer


def open_recording(
    path: str | Path, settings: Settings = NO_SETTINGS, progress: Progress = SILENT, hints: Hints = NO_HINTS
) -> Recording:
    path = Path(path)
    with unchanged(path):
        recording = read_recording(path, progress, hints)
        with reading(path), path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return with_tachometer(replace(recording, sha256=sha256)).with_settings(settings)
