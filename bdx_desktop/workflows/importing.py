"""Opening a file that needs the user's answers, and remembering them for files of the same layout.

Only the window uses these: on the command line, a result depends on the file and the options alone.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from bdx_desktop.domain.errors import ExportError, ReadError, SettingError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.saving import replacing
from bdx_desktop.domain.signal import NO_SETTINGS, Origin, Recording, Settings, Source
from bdx_desktop.locations import user_dir
from bdx_desktop.readers.content import NO_HINTS, Hints, Series
from bdx_desktop.readers.files import Survey, survey_file
from bdx_desktop.readers.headings import SECONDS_PER
from bdx_desktop.readers.text.dialect import SEPARATORS
from bdx_desktop.workflows.opening import open_recording

PREVIEW_ROWS = 100
ANSWERED_SETTINGS = ("sample_rate_hz", "unit", "sensitivity")
REMEMBERED = Source(Origin.USER, "remembered for this file layout")


@dataclass(frozen=True)
class Answers:
    """`settings` and `skipped` go by channel name."""

    hints: Hints = NO_HINTS
    settings: Mapping[str, Settings] = field(default_factory=dict)
    skipped: tuple[str, ...] = ()

    def applied_to(self, recording: Recording) -> Recording:
        signals = tuple(
            signal.with_settings(self.settings.get(signal.name, NO_SETTINGS))
            for signal in recording.signals
            if signal.name not in self.skipped
        )
        if not signals:
            raise SettingError("Choose at least one channel.", "channel")
        return replace(recording, signals=signals)


@dataclass(frozen=True)
class PreviewColumn:
    name: str
    role: str
    cells: list[str]


@dataclass(frozen=True)
class Preview:
    """`recording` has the hints applied, and no settings. `form` describes a text file's dialect."""

    recording: Recording
    form: str
    columns: list[PreviewColumn]


def preview_import(path: Path, hints: Hints = NO_HINTS, progress: Progress = SILENT) -> Preview:
    survey = survey_file(path, hints, progress)
    columns = [_column(series, survey) for series in survey.content.series]
    return Preview(survey.recording, survey.content.form, columns)


def open_with_answers(path: Path, answers: Answers | None = None, progress: Progress = SILENT) -> Recording:
    """Without `answers`, those remembered for the file's layout apply, and are marked as remembered."""
    if answers is not None:
        return answers.applied_to(open_recording(path, progress=progress, hints=answers.hints))
    recording = open_recording(path, progress=progress)
    remembered = recall_answers(layout_of(recording))
    if remembered is None:
        return recording
    try:
        hinted = remembered.hints != NO_HINTS
        recording = remembered.applied_to(
            open_recording(path, progress=progress, hints=remembered.hints) if hinted else recording
        )
    except (ReadError, SettingError):
        note = "The import answers remembered for this layout do not fit this file, and were not used."
        return replace(recording, notes=(*recording.notes, note))
    signals = tuple(
        replace(
            signal,
            sources={k: REMEMBERED if s.origin is Origin.USER else s for k, s in signal.sources.items()},
        )
        for signal in recording.signals
    )
    note = "Opened with the import answers remembered for files of this layout."
    return replace(recording, signals=signals, notes=(*recording.notes, note))


def is_unclear(recording: Recording) -> bool:
    return any(signal.sample_rate_hz is None for signal in recording.signals)


def layout_of(recording: Recording) -> str:
    """A key for files with the same channels that state the same about them, as read with no answers.

    Bare numbered columns could come from any instrument, so their layout holds within one folder only.
    """
    channels = [(s.name, s.sample_rate_hz and f"{s.sample_rate_hz:.3g}", s.unit) for s in recording.signals]
    unnamed = all(signal.name.isdigit() for signal in recording.signals)
    folder = str(recording.path.resolve().parent) if unnamed and recording.path else ""
    return hashlib.sha256(json.dumps([recording.format, channels, folder]).encode()).hexdigest()[:32]


def recall_answers(layout: str) -> Answers | None:
    """None if nothing usable is remembered, so that the user is asked again."""
    try:
        saved = json.loads(_memory(layout).read_text(encoding="utf-8"))
        settings = {name: Settings(**values) for name, values in saved["settings"].items()}
        hints = Hints(**saved["hints"])
        is_sound = (
            hints.separator in (None, *SEPARATORS)
            and hints.time_unit in (None, *SECONDS_PER)
            and isinstance(hints.time_column, str | None)
            and all(each.given().keys() <= {*ANSWERED_SETTINGS} for each in settings.values())
        )
        return Answers(hints, settings, tuple(map(str, saved["skipped"]))) if is_sound else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError, OverflowError, SettingError):
        return None


def remember_answers(layout: str, answers: Answers) -> None:
    settings = {name: each.given() for name, each in answers.settings.items()}
    saved = {"hints": asdict(answers.hints), "settings": settings, "skipped": answers.skipped}
    with replacing(_memory(layout)) as scratch:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        scratch.write_text(json.dumps(saved, indent=1), encoding="utf-8")


def forget_answers(layout: str) -> None:
    try:
        if recall_answers(layout):
            _memory(layout).unlink(missing_ok=True)
    except OSError as error:
        raise ExportError(f"Could not remove {_memory(layout)}: {error.strerror}.") from error


def _memory(layout: str) -> Path:
    return user_dir() / "layouts" / f"{layout}.json"


def _column(series: Series, survey: Survey) -> PreviewColumn:
    top = series.values[:PREVIEW_ROWS]
    if top.dtype.kind == "m":
        cells = [f"{nanoseconds / 1e9:.10g}" for nanoseconds in top.astype("timedelta64[ns]").astype("int64")]
    elif top.dtype.kind == "M":
        cells = [str(moment).replace("T", " ") for moment in top.astype("datetime64[us]")]
    else:
        cells = [f"{value:.{7 if top.dtype.itemsize <= 4 else 12}g}" for value in top]
    return PreviewColumn(series.name, survey.channels.roles[series], cells)
