"""Puts readings into a plant, each whole in its own transaction, carrying on past the bad ones."""

from __future__ import annotations

import hashlib
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from enum import StrEnum
from sqlite3 import Connection, Row
from typing import Any

import numpy as np

from bdx_desktop.domain.errors import BdxError, ReadError, SettingError
from bdx_desktop.domain.plant import PLANT_SUFFIX, Measurement, Point, Target, local
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import NO_SETTINGS, Origin, Recording, Settings
from bdx_desktop.domain.units import RAW_UNITS
from bdx_desktop.dsp.indicators import MIN_SAMPLES
from bdx_desktop.plant import assets, measurements, waveforms
from bdx_desktop.plant.file import Plant
from bdx_desktop.readers.failures import reading
from bdx_desktop.readers.limits import MAX_FILE_BYTES, check_size
from bdx_desktop.readers.runs import holds_run
from bdx_desktop.workflows.opening import open_recording
from bdx_desktop.workflows.plant.analysis import analyse
from bdx_desktop.workflows.plant.placing import Placement, RouteFile
from bdx_desktop.workflows.plant.recordings import completed, narrowed, point_at
from bdx_desktop.workflows.plant.runs import COPIED_WITHIN_S

_THREADS = 2
_TICK = timedelta(microseconds=1)
_ONE_AT_A_TIME_BYTES = 100 * 2**20


class State(StrEnum):
    IMPORTED = "imported"
    COMPLETED = "completed"
    DUPLICATE = "duplicate"
    DELETED = "deleted"


@dataclass(frozen=True)
class Options:
    """These hold for the files imported. The point keeps whichever it lacks, and always the bearing."""

    settings: Settings = NO_SETTINGS
    channel: str = ""
    load_percent: float | None = None


NO_OPTIONS = Options()


@dataclass(frozen=True)
class Landed:
    """`measurement` is None where the user had deleted it."""

    state: State
    point: Point
    measurement: Measurement | None

    @property
    def is_new(self) -> bool:
        return self.state in (State.IMPORTED, State.COMPLETED)


@dataclass(frozen=True)
class Outcome:
    placement: Placement
    result: Landed | BdxError


@dataclass(frozen=True, eq=False)
class _Ready:
    """A reading that has been analysed with `point`'s settings, which may not be saved yet."""

    point: Point
    measurement: Measurement
    recording: Recording


def import_files(
    plant: Plant, placements: Sequence[Placement], options: Options = NO_OPTIONS, progress: Progress = SILENT
) -> Iterator[Outcome]:
    """One outcome each, in order. A failure of the plant itself, such as a full disk, stops the import."""
    quiet = replace(progress, listener=None)
    pool = ThreadPoolExecutor(_THREADS, "bdx-import")
    ahead: deque[Future[_Ready | Row]] = deque()
    try:
        for index, placement in enumerate(placements):
            progress.report(index / len(placements), f"Importing {placement.file.path.name}")
            coming = placements[index : index + 2 * _THREADS]
            count = 1 if any(each.file.size > _ONE_AT_A_TIME_BYTES for each in coming) else len(coming)
            ahead += [
                pool.submit(_prepare, plant, each, options, quiet) for each in coming[len(ahead) : count]
            ]
            try:
                prepared = ahead.popleft().result()
                with plant.writing() as db:
                    outcome = Outcome(placement, _land(db, placement, prepared, options))
            except (ReadError, SettingError) as error:
                outcome = Outcome(placement, error)
            yield outcome
    finally:
        pool.shutdown(cancel_futures=True)


def add_recording(
    plant: Plant, target: Target, recording: Recording, taken_at: datetime, options: Options = NO_OPTIONS
) -> Landed:
    """For one that is already open, or was made here."""
    file = RouteFile(recording.path or plant.path, recording.name, recording.name, None)
    placement = Placement(file, target, fixed_at=taken_at)
    ready = _analysed(plant, placement, recording, options, SILENT)
    with plant.writing() as db:
        return _land(db, placement, ready, options)


def add_open_recording(
    plant: Plant, recording: Recording, target: Target, taken_at: datetime, channel: str = ""
) -> Landed:
    """What was typed for the recording becomes the point's own setting, where the point has none."""
    recording = narrowed(recording, channel)
    first = recording.signals[0]
    with plant.reading() as db:
        known = assets.point_named(db, target).defaults.given()
    typed = {name for name, source in first.sources.items() if source.origin is Origin.USER} | {"bearing"}
    shared = {
        name: getattr(first, name)
        for name in typed - known.keys()
        if all(
            getattr(each, name) == getattr(first, name)
            for each in recording.signals
            if not each.is_tachometer
        )
    }
    # Left with the recording, such a setting would outlast any correction of the point's.
    cleared: dict[str, Any] = dict.fromkeys(shared)
    signals = tuple(replace(each, **cleared) for each in recording.signals)
    return add_recording(
        plant, target, replace(recording, signals=signals), taken_at, Options(Settings(**shared), channel)
    )


def _prepare(plant: Plant, placement: Placement, options: Options, progress: Progress) -> _Ready | Row:
    """The analysed reading or, for a file that the plant has, its row; that saves reading it."""
    path = placement.file.path
    with reading(path):
        if path.suffix.lower() == PLANT_SUFFIX or plant.is_at(path):
            raise ReadError("it is a plant, not a reading.")
        check_size(placement.file.size, MAX_FILE_BYTES)
        with path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    with plant.reading() as db:
        point = _point(db, placement.target, options) if placement.target else None
        if copy := _copy(measurements.copies(db, "file_sha256", sha256), placement, point):
            return copy
    if placement.target is None:
        raise SettingError(
            f"{path.name} was not imported: {placement.problem}. Name its point, or a pattern."
        )
    if holds_run(path):
        raise ReadError(
            f"{path.name} holds a whole history, not one reading. Open it by itself for a forecast."
        )
    return _analysed(plant, placement, open_recording(path, progress=progress), options, progress)


def _analysed(
    plant: Plant, placement: Placement, recording: Recording, options: Options, progress: Progress
) -> _Ready:
    assert placement.target is not None
    taken_at, dated = _when(placement, recording)
    with plant.reading() as db:
        point = _point(db, placement.target, options)
        then = point_at(db, point, taken_at)
    recording = narrowed(recording, options.channel or point.channel)
    waveforms.check_length(recording)
    if len(recording.signals[0].samples) < MIN_SAMPLES:
        raise ReadError(f"{recording.name} has fewer than {MIN_SAMPLES} samples, too few for a waveform.")
    typed = _departures(completed(recording, then, NO_SETTINGS), placement, options)
    settled = completed(recording, then, typed)
    if settled.signals[0].sample_rate_hz is None:
        message = f"{recording.name} does not give its sample rate, nor does its point, {point.path}."
        raise SettingError(message, "sample_rate_hz")
    result = analyse(point.machine, settled, progress)
    load = options.load_percent if placement.load_percent is None else placement.load_percent
    return _Ready(
        point, Measurement(point.id, taken_at, recording.name, result, dated, typed, load), recording
    )


def _departures(usual: Recording, placement: Placement, options: Options) -> Settings:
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


def _point(db: Connection, target: Target, options: Options, file_unit: str | None = None) -> Point:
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


def _copy(copies: list[Row], placement: Placement, point: Point | None) -> Row | None:
    """The plant's copy on this point or, if the point is only a guess, wherever the user put it."""
    own = (row for row in copies if point and row["point_id"] == point.id)
    channel = point.channel if point else None
    elsewhere = (
        row for row in copies if placement.guessed and (not channel or row["channel"] in ("", channel))
    )
    return next(own, None) or next(elsewhere, None)


def _land(db: Connection, placement: Placement, prepared: _Ready | Row, options: Options) -> Landed:
    if isinstance(prepared, Row):
        return _known(db, prepared, placement, options)
    assert placement.target is not None
    recording = prepared.recording
    point = _point(db, placement.target, options, recording.signals[0].unit)
    if copy := _copy(
        measurements.copies(db, "fingerprint", waveforms.fingerprint(recording)), placement, point
    ):
        return _known(db, copy, placement, options)
    point = _saved(db, point)
    added = replace(prepared.measurement, point_id=point.id)
    if (partial := measurements.latest(db, point.id, added.file_name)) and _begins(db, partial, recording):
        measurements.complete_measurement(db, partial, recording, added.result)
        return Landed(State.COMPLETED, point, measurements.measurement(db, partial.id))
    last = measurements.latest(db, point.id)
    if (
        last
        and not (last.dated or added.dated)
        and 0 <= (last.taken_at - added.taken_at).total_seconds() < COPIED_WITHIN_S
    ):
        added = replace(added, taken_at=last.taken_at + _TICK)
    stale = point.analysis_inputs != prepared.point.analysis_inputs
    return Landed(
        State.IMPORTED, point, replace(added, id=measurements.add_measurement(db, added, recording, stale))
    )


def _saved(db: Connection, point: Point) -> Point:
    return assets.save_point(db, replace(point, machine=assets.save_machine(db, point.machine)))


def _known(db: Connection, copy: Row, placement: Placement, options: Options) -> Landed:
    """Importing a file again with other settings corrects them."""
    point = assets.point(db, copy["point_id"])
    if copy["deletion_id"]:
        return Landed(State.DELETED, point, None)
    known = measurements.measurement(db, copy["id"])
    if options != NO_OPTIONS:
        stored = waveforms.stored_recording(db, known.id)
        point = _saved(db, _point(db, Target.of(point), options, stored.signals[0].unit))
        usual = completed(stored, point_at(db, point, known.taken_at), NO_SETTINGS)
        kept = {
            name: value for name, value in known.typed.given().items() if name not in options.settings.given()
        }
        typed = Settings(**kept | _departures(usual, placement, options).given())
        load = known.load_percent if options.load_percent is None else options.load_percent
        if (typed, load) != (known.typed, known.load_percent):
            known = replace(known, typed=typed, load_percent=load)
            measurements.save_measurement(db, known)
    if placement.fixed_at and not known.dated:
        known = replace(known, taken_at=placement.fixed_at, dated=True)
        measurements.save_measurement(db, known)
    return Landed(State.DUPLICATE, point, known)


def _begins(db: Connection, earlier: Measurement, recording: Recording) -> bool:
    """Whether that reading is this file as it stood half written. Its last value may have been cut short."""
    start, whole = (
        waveforms.stored_recording(db, earlier.id).signals[0].samples[:-1],
        recording.signals[0].samples,
    )
    return (
        len(start) < len(whole)
        and np.ptp(np.nan_to_num(start)) > 0
        and np.array_equal(start, whole[: len(start)], equal_nan=True)
    )
