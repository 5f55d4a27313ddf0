"""Reads and analyses a file on its way into a plant. Nothing is written, so several may go at once."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass, replace
from datetime import datetime, time
from pathlib import Path
from sqlite3 import Connection, Row
from typing import Any

from bdx_desktop.domain.errors import ReadError, SettingError
from bdx_desktop.domain.plant import PLANT_SUFFIX, Measurement, Point, Target, local
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import NO_SETTINGS, Origin, Recording, Settings
from bdx_desktop.domain.units import RAW_UNITS
from bdx_desktop.dsp.indicators import MIN_SAMPLES
from bdx_desktop.plant import assets, measurements, waveforms
from bdx_desktop.plant.file import Plant
from bdx_desktop.readers.failures import reading
from bdx_desktop.readers.limits import MAX_FILE_BYTES, check_size
from bdx_desktop.readers.runs import holds_run
from bdx_desktop.workflows.importing import open_with_answers
from bdx_desktop.workflows.opening import open_recording
from bdx_desktop.workflows.plant.analysis import analyse
from bdx_desktop.workflows.plant.placing import Placement
from bdx_desktop.workflows.plant.recordings import completed, narrowed, point_at


@dataclass(frozen=True)
class Options:
    """These hold for the files imported. The point keeps whichever it lacks, and always the bearing.

    With `remembered`, so do the import dialog's answers for a file's layout, where the point has none.
    """

    settings: Settings = NO_SETTINGS
    channel: str = ""
    load_percent: float | None = None
    remembered: bool = False


NO_OPTIONS = Options()


@dataclass(frozen=True, eq=False)
class Ready:
    """A reading that has been analysed with `point`'s settings, which may not be saved yet."""

    point: Point
    measurement: Measurement
    recording: Recording
    options: Options


def prepare(plant: Plant, placement: Placement, options: Options, progress: Progress) -> Ready | Row:
    """The analysed reading or, for a file that the plant has, its row; that saves reading it."""
    path = placement.file.path
    sha256 = _digest(plant, path)
    with plant.reading() as db:
        point = point_for(db, placement.target, options) if placement.target else None
        copy = copy_for(measurements.copies(db, "file_sha256", sha256), placement, point)
        if copy and (copy["deletion_id"] or waveforms.is_whole(db, copy["id"])):
            return copy
        if copy:
            point = assets.point(db, copy["point_id"])
            placement = replace(placement, target=Target.of(point))
    if point is None:
        raise SettingError(
            f"{path.name} was not imported: {placement.problem}. Name its point, or a pattern."
        )
    if holds_run(path):
        raise ReadError(
            f"{path.name} holds a whole history, not one reading. Open it by itself for a forecast."
        )
    recording = (open_with_answers if options.remembered else open_recording)(path, progress=progress)
    if recording.sha256 != sha256:
        raise ReadError(f"{path.name} changed while it was being read. Import it again once it is complete.")
    if options.remembered:
        recording = narrowed(recording, options.channel or point.channel)
        typed = typed_settings(recording)
        recording, known = without(recording, typed), point.defaults.given()
        lacking = {name: value for name, value in typed.items() if name not in known}
        options = replace(options, settings=Settings(**lacking | options.settings.given()))
    return analysed(plant, placement, recording, options, progress)


def typed_settings(recording: Recording, *also: str) -> dict[str, Any]:
    """What the user typed, and those `also` named, as far as all the sensors share them."""
    first, sensors = recording.signals[0], [each for each in recording.signals if not each.is_tachometer]
    names = {name for name, source in first.sources.items() if source.origin is Origin.USER} | {*also}
    typed = {name: getattr(first, name) for name in names}
    return {name: value for name, value in typed.items() if all(getattr(s, name) == value for s in sensors)}


def without(recording: Recording, settings: dict[str, Any]) -> Recording:
    """Left with the recording, a setting that goes to its point would outlast any correction there."""
    cleared: dict[str, Any] = dict.fromkeys(settings)
    return replace(recording, signals=tuple(replace(each, **cleared) for each in recording.signals))


def analysed(
    plant: Plant, placement: Placement, recording: Recording, options: Options, progress: Progress
) -> Ready:
    assert placement.target is not None
    taken_at, dated = _when(placement, recording)
    with plant.reading() as db:
        point = point_for(db, placement.target, options)
        then = point_at(db, point, taken_at)
    recording = narrowed(recording, options.channel or point.channel)
    waveforms.check_length(recording)
    if len(recording.signals[0].samples) < MIN_SAMPLES:
        raise ReadError(f"{recording.name} has fewer than {MIN_SAMPLES} samples, too few for a waveform.")
    typed = departures(completed(recording, then, NO_SETTINGS), placement, options)
    settled = completed(recording, then, typed)
    if settled.signals[0].sample_rate_hz is None:
        message = f"{recording.name} does not give its sample rate, nor does its point, {point.path}."
        raise SettingError(message, "sample_rate_hz")
    result = analyse(point.machine, settled, progress)
    load = options.load_percent if placement.load_percent is None else placement.load_percent
    measurement = Measurement(point.id, taken_at, recording.name, result, dated, typed, load)
    return Ready(point, measurement, recording, options)


def departures(usual: Recording, placement: Placement, options: Options) -> Settings:
    """Only what differs from the file and the point is kept with the reading, so the point stays editable."""
    given = options.settings.given() | Settings(shaft_rpm=placement.shaft_rpm).given()
    return Settings(
        **{
            name: value
            for name, value in given.items()
            if name != "bearing" and any(getattr(signal, name) != value for signal in usual.signals)
        }
    )


def _when(placement: Placement, recording: Recording) -> tuple[datetime, bool]:
    """The user's date; the file's own; its path's; or else when it was saved."""
    stated, named = recording.recorded_at, placement.named_at
    # A logger whose clock was never set counts from 1904, 1970, 1980 or 2000.
    if stated and stated.year > (2000 if named else 1980):
        stated = local(stated)
        named = named if named and stated == datetime.combine(named.date(), time()) else stated
    if moment := placement.fixed_at or named:
        return moment, True
    if placement.date_problem:
        raise ReadError(f"{recording.name}: {placement.date_problem}. Write it as year-month-day.")
    return placement.file.saved_at or datetime.now(), False


def point_for(db: Connection, target: Target, options: Options, file_unit: str | None = None) -> Point:
    """As it will be once a reading has landed on it. What does not exist yet has the id 0."""
    given = options.settings
    point = assets.point_named(db, target)
    point = replace(
        point, machine=replace(point.machine, machine_class=given.machine or point.machine.machine_class)
    )
    lacking: dict[str, Any] = {
        name: value
        for name, value in replace(given, machine=None).given().items()
        if name == "bearing" or getattr(point.defaults, name) is None
    }
    if "sensitivity" in lacking:
        unit = given.unit or file_unit or ""
        point = replace(point, sensitivity_unit=unit if unit in RAW_UNITS else "")
    return replace(
        point, settings=replace(point.settings, **lacking), channel=point.channel or options.channel
    )


def copy_for(copies: list[Row], placement: Placement, point: Point | None) -> Row | None:
    """The plant's copy on this point or, if the point is only a guess, wherever the user put it."""
    own = (row for row in copies if point and row["point_id"] == point.id)
    channel = point.channel if point else None
    elsewhere = (
        row for row in copies if placement.guessed and (not channel or row["channel"] in ("", channel))
    )
    return next(own, None) or next(elsewhere, None)


def _digest(plant: Plant, path: Path) -> str:
    if os.path.isdir(path):
        raise ReadError(f"Cannot look into the folder {path.name}. Check your permission to read it.")
    with reading(path):
        if path.suffix.lower() == PLANT_SUFFIX or plant.is_at(path):
            raise ReadError("it is a plant, not a reading.")
        check_size(path.stat().st_size, MAX_FILE_BYTES)
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
