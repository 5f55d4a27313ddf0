"""Renews the results that a changed setting has put out of date."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from functools import partial

from bdx_desktop.domain.cores import with_progress
from bdx_desktop.domain.errors import ReadError, SettingError
from bdx_desktop.domain.plant import PlantError, Result
from bdx_desktop.domain.progress import Progress
from bdx_desktop.plant import measurements, results
from bdx_desktop.plant.file import Plant
from bdx_desktop.plant.results import Stale
from bdx_desktop.plant.waveforms import DamagedWaveform
from bdx_desktop.workflows.plant.recordings import load


def reanalyse_stale(plant: Plant, progress: Progress) -> set[int]:
    """What the file cannot take goes to `plant.unsaved`. Gives the machines which that concerns."""
    with plant.reading() as db:
        stale = results.stale_measurements(db)
    revisions = {each.id: each.revision for each in stale}
    for measurement_id, (revision, _) in list(plant.unsaved.items()):
        if revisions.get(measurement_id) != revision:
            plant.unsaved.pop(measurement_id, None)
    waiting = [each for each in stale if each.id not in plant.unsaved]
    words, is_writable = "Analysing readings again with the new settings", True
    renewed = with_progress(
        partial(_renewed, plant), waiting, progress, lambda _: words, lambda each: each.size
    )
    with closing(renewed):
        for each, (result, is_new) in zip(waiting, renewed, strict=True):
            if result and is_new and is_writable:
                is_writable = _save(plant, each, result)
            if result and not (is_new and is_writable):
                plant.unsaved[each.id] = each.revision, result
    return {each.machine_id for each in stale if each.id in plant.unsaved}


def _renewed(plant: Plant, stale: Stale, progress: Progress) -> tuple[Result | None, bool]:
    """The result and whether it is new. One lost reading must not keep the plant from being listed."""
    from bdx_desktop.workflows.plant.analysis import analyse

    try:
        try:
            stored = load(plant, stale.id)
        except DamagedWaveform as damage:
            with plant.reading() as db:
                old = measurements.measurement(db, stale.id).result
            reason = f"{old.judgement.reason} That was with the earlier settings. {damage}"
            return replace(old, judgement=replace(old.judgement, reason=reason)), False
        return analyse(stored.point.machine, stored.recording, progress), True
    except (ReadError, SettingError):
        return None, False


def _save(plant: Plant, stale: Stale, result: Result) -> bool:
    try:
        with plant.writing() as db:
            if results.mark_fresh(db, stale.id, stale.mark):
                results.save_result(db, stale.id, result)
    except PlantError:
        return False
    return True
