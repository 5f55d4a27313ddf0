"""The `envelope` model on what no real recording here shows: cage faults, pairs, slow and drifting shafts."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bdx_desktop.domain.diagnosis import ELEMENTS, Verdict
from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Signal
from bdx_desktop.networks.envelope import NAME
from bdx_desktop.simulation.background import add_background, through_random_path
from bdx_desktop.simulation.defects import defect_force
from bdx_desktop.simulation.scene import Scene
from bdx_desktop.workflows.demo import DEMO_BEARING
from bdx_desktop.workflows.diagnose import diagnose_signal

_RATE_HZ = 12800.0
_FAULT_DB = 10.0
_TRIALS = 30
_OUTER, _INNER, _BALL, _CAGE = ELEMENTS
# name: (damaged elements, rpm, turns recorded, drift)
_CASES: dict[str, tuple[tuple[Verdict, ...], float, float, float]] = {
    "rolling element": ((_BALL,), 1480, 100, 0.0),
    "cage": ((_CAGE,), 1480, 100, 0.0),
    "outer and inner race": ((_OUTER, _INNER), 1480, 100, 0.0),
    "inner race, 5% drift": ((_INNER,), 1480, 100, 0.05),
    "sound, 5% drift": ((), 1480, 100, 0.05),
    "outer race, 60 rpm": ((_OUTER,), 60, 30, 0.0),
    "inner race, 60 rpm": ((_INNER,), 60, 30, 0.0),
    "sound, 60 rpm": ((), 60, 30, 0.0),
}


def run(job: Job, progress: Progress) -> Iterator[dict[str, Any]]:
    trials = 1 if job.quick else _TRIALS
    for index, (name, (damaged, rpm, turns, drift)) in enumerate(_CASES.items()):
        found = []
        for trial in range(trials):
            # Training draws its seeds from triples, so these machines are new to the model.
            scene = Scene(
                np.random.default_rng((job.seed, index, trial, 1)),
                _RATE_HZ,
                rpm / 60,
                turns * 60 / rpm,
                drift,
            )
            add_background(scene, DEMO_BEARING)
            for element in damaged:
                force = defect_force(scene, DEMO_BEARING, element)
                scene.add(through_random_path(scene, force), _FAULT_DB / len(damaged))
            signal = Signal(name, scene.waveform(), _RATE_HZ, shaft_rpm=rpm, bearing=DEMO_BEARING)
            found.append(diagnose_signal(signal, NAME, progress.step(index, len(_CASES)).step(trial, trials)))
        yield {
            "case": name,
            "trials": trials,
            "right": sum(
                set(each.faults) == set(damaged) if damaged else each.verdict is Verdict.HEALTHY
                for each in found
            ),
            "called_damaged": sum(each.verdict.is_fault for each in found),
            "wrong_element": sum(bool(set(each.faults) - set(damaged)) for each in found),
        }
