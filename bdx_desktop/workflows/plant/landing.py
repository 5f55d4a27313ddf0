"""Saves a prepared reading: as a new one, as the rest of a half-written one, or not at all."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import timedelta
from enum import StrEnum
from sqlite3 import Connection, Row

import numpy as np

from bdx_desktop.domain.plant import Measurement, Point, Target
from bdx_desktop.domain.signal import NO_SETTINGS, Recording, Settings
from bdx_desktop.plant import assets, measurements, results, waveforms
from bdx_desktop.workflows.plant.placing import Placement
from bdx_desktop.workflows.plant.preparing import Options, Ready, copy_for, departures, point_for
from bdx_desktop.workflows.plant.recordings import completed, point_at
from bdx_desktop.workflows.plant.runs import COPIED_WITHIN_S

_TICK = timedelta(microseconds=1)


class State(StrEnum):
    IMPORTED = "imported"
    COMPLETED = "completed"
    DUPLICATE = "duplicate"
    DELETED = "deleted"


@dataclass(frozen=True)
class Landed:
    """`measurement` is None where the user had deleted it."""

    state: State
    point: Point
    measurement: Measurement | None

    @property
    def is_new(self) -> bool:
        return self.state in (State.IMPORTED, State.COMPLETED)


def land(db: Connection, placement: Placement, prepared: Ready | Row, options: Options) -> Landed:
    if isinstance(prepared, Row):
        return _known(db, prepared, placement, options)
    recording, target = prepared.recording, placement.target or Target.of(prepared.point)
    point = point_for(db, target, prepared.options, recording.signals[0].unit)
    twins = measurements.copies(db, "fingerprint", waveforms.fingerprint(recording))
    if copy := copy_for(twins, placement, point):
        if copy["deletion_id"] or waveforms.is_whole(db, copy["id"]):
            return _known(db, copy, placement, options)
        measurements.mend_measurement(db, copy["id"], recording)
        return replace(_known(db, copy, placement, options), state=State.COMPLETED)
    point = _saved(db, point)
    added = replace(prepared.measurement, point_id=point.id)
    if (partial := measurements.latest(db, point.id, added.file_name)) and _begins(db, partial, recording):
        measurements.mend_measurement(db, partial.id, recording)
        results.save_result(db, partial.id, added.result)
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
    return assets.save_point(db, replace(point, machine=assets.write_machine(db, point.machine)))


def _known(db: Connection, copy: Row, placement: Placement, options: Options) -> Landed:
    """Importing a file again with other settings corrects them."""
    point = assets.point(db, copy["point_id"])
    if copy["deletion_id"]:
        return Landed(State.DELETED, point, None)
    known = measurements.measurement(db, copy["id"])
    if options.settings != NO_SETTINGS or options.channel or options.load_percent is not None:
        stored = waveforms.stored_recording(db, known.id)
        point = _saved(db, point_for(db, Target.of(point), options, stored.signals[0].unit))
        usual = completed(stored, point_at(db, point, known.taken_at), NO_SETTINGS)
        kept = {
            name: value for name, value in known.typed.given().items() if name not in options.settings.given()
        }
        typed = Settings(**kept | departures(usual, placement, options).given())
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
    try:
        start = waveforms.stored_recording(db, earlier.id).signals[0].samples[:-1]
    except waveforms.DamagedWaveform:
        return False
    whole = recording.signals[0].samples
    return (
        len(start) < len(whole)
        and np.ptp(np.nan_to_num(start)) > 0
        and np.array_equal(start, whole[: len(start)], equal_nan=True)
    )
