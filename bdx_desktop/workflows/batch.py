"""Diagnoses many files, or the rows of a manifest, carrying on past the bad ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from bdx_desktop.domain.diagnosis import Inspection
from bdx_desktop.domain.errors import BdxError, Cancelled, ModelError, ReadError, SettingError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import NO_SETTINGS, Recording, Settings
from bdx_desktop.readers.manifest import ManifestRow, read_manifest
from bdx_desktop.workflows.diagnose import inspect_recording
from bdx_desktop.workflows.opening import open_recording


@dataclass(frozen=True)
class Outcome:
    row: ManifestRow
    result: Inspection | BdxError


def rows_of_files(files: Sequence[str | Path]) -> list[ManifestRow]:
    return [ManifestRow(str(file), Path(file)) for file in files]


def rows_of_manifest(manifest: Path) -> list[ManifestRow]:
    rows = read_manifest(manifest)
    if not rows:
        raise ReadError(f"{manifest.name} lists no recordings.")
    return rows


def diagnose_rows(
    rows: Sequence[ManifestRow],
    settings: Settings = NO_SETTINGS,
    channel: str | None = None,
    model: str | None = None,
    progress: Progress = SILENT,
) -> Iterator[Outcome]:
    """One outcome a row, in order. A row's own settings and channel come before those given for all."""
    opened = lru_cache(maxsize=1)(open_recording)
    for index, row in enumerate(rows):
        step = progress.step(index, len(rows))
        step.report(0, row.path.name)
        try:
            if row.error:
                raise SettingError(row.error)
            recording = opened(row.path).with_settings(settings).with_settings(row.settings)
            yield Outcome(row, inspect_channels(recording, row.channel or channel, model, step))
        except (Cancelled, ModelError):
            raise
        except BdxError as error:
            yield Outcome(row, error)


def inspect_channels(
    recording: Recording, channel: str | None = None, model: str | None = None, progress: Progress = SILENT
) -> Inspection:
    """For callers that cannot ask the user: an unknown sample rate is an error."""
    if channel is None:
        _require_rate(recording)
        return inspect_recording(recording, model, progress)
    chosen = recording.channel(channel)
    alone = replace(recording, signals=(chosen,))
    _require_rate(alone)
    # Sensors at other known places show whether a fault heard here belongs to a neighbour.
    others = [
        each for each in recording.signals if chosen.position and each.position not in ("", chosen.position)
    ]
    together = inspect_recording(replace(recording, signals=(chosen, *others)), model, progress)
    return Inspection(alone, together.diagnoses[:1])


def _require_rate(recording: Recording) -> None:
    if all(signal.sample_rate_hz is None for signal in recording.signals):
        notes = dict.fromkeys([*recording.notes, *recording.signals[0].notes])
        message = " ".join([f"{recording.name} does not give its sample rate.", *notes])
        raise SettingError(message, "sample_rate_hz")
