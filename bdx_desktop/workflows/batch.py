"""Diagnoses many files, or the rows of a manifest, carrying on past the bad ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from bdx_desktop.domain.cores import size_of, with_progress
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

    def of_one_file(together: list[ManifestRow], step: Progress) -> list[Outcome]:
        opened = cache(partial(open_recording, together[0].path, settings, step.part(0, 0.3)))

        def inspected(index: int, row: ManifestRow) -> Inspection:
            if row.error:
                raise SettingError(row.error)
            judging = step.part(0.3, 1).step(index, len(together))
            return inspect_channels(
                opened().with_settings(row.settings), row.channel or channel, model, judging
            )

        return [Outcome(row, or_its_error(partial(inspected, i, row))) for i, row in enumerate(together)]

    files = [list(together) for _, together in groupby(rows, attrgetter("path"))]
    for outcomes in with_progress(
        of_one_file, files, progress, lambda each: each[0].path.name, lambda each: size_of(each[0].path)
    ):
        yield from outcomes


def or_its_error(inspect: Callable[[], Inspection]) -> Inspection | BdxError:
    """A bad file does not stop a batch. A cancellation or a bad model does."""
    try:
        return inspect()
    except (Cancelled, ModelError):
        raise
    except BdxError as error:
        return error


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
    others = [
        each for each in recording.signals if chosen.position and each.position not in ("", chosen.position)
    ]
    return inspect_recording(alone, model, progress, others)


def _require_rate(recording: Recording) -> None:
    if all(signal.sample_rate_hz is None for signal in recording.signals):
        notes = dict.fromkeys([*recording.notes, *recording.signals[0].notes])
        message = " ".join([f"{recording.name} does not give its sample rate.", *notes])
        raise SettingError(message, "sample_rate_hz")
