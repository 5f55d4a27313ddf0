import numpy as np
import pytest

from bdx_desktop.domain.run import Run, Snapshot
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.dsp.indicators import measure
from bdx_desktop.readers.run_builder import Reading, assemble


@pytest.fixture(scope="session")
def levels():
    """RMS that is steady up to `onset`, then grows to `final` times its baseline."""

    def make(count=200, onset=120, final=8.0, scatter=0.03, seed=0):
        age = np.clip((np.arange(count) - onset) / max(count - 1 - onset, 1), 0, None)
        return final**age * np.random.default_rng(seed).lognormal(0, scatter, count)

    return make


@pytest.fixture(scope="session")
def trend():
    def make(rms, time_s=None, **indicators):
        time_s = np.arange(len(rms)) * 3600.0 if time_s is None else np.asarray(time_s, float)
        return Run("pump", time_s, {"rms": np.asarray(rms, float), **indicators})

    return make


@pytest.fixture(scope="session")
def rows(levels):
    """40 snapshots of noise, which grows from the 24th."""
    return levels(40, 23)[:, None] * np.random.default_rng(1).normal(size=(40, 2560))


@pytest.fixture(scope="session")
def waveform_run(rows):
    def make(gain=1.0, step_s=600.0):
        recordings = [
            Recording(str(n), (Signal("x", row * gain, 25600.0, "g"),)) for n, row in enumerate(rows)
        ]
        readings = [
            Reading(n * step_s, Snapshot(each.name, lambda each=each: each), measure(each.signals[0].samples))
            for n, each in enumerate(recordings)
        ]
        return assemble("pump", readings, recordings[0].signals[0], channels=("x",))

    return make
