import numpy as np
import pytest

from bdx_desktop import Bearing, Signal

RATE_HZ = 12000.0
BEARING = Bearing.from_geometry(9, 7.94, 39.04)


def textbook_waveform(order=None, rpm=1770.0, seconds=4.0, impact_g=1.0, per_turn=0.0, drift=0.0, seed=0):
    """Written apart from the product's simulator, so that the tests do not share its mistakes."""
    rng = np.random.default_rng(seed)
    time_s = np.arange(round(seconds * RATE_HZ)) / RATE_HZ
    turns = np.cumsum(rpm / 60 * (1 + drift * (time_s / seconds - 0.5))) / RATE_HZ
    samples = 0.08 * rng.standard_normal(len(time_s))
    samples += 0.02 * np.sin(2 * np.pi * turns) + 0.01 * np.sin(4 * np.pi * turns + 1)
    if order:
        count = int(turns[-1] * order) - 1
        at_turns = (np.arange(count) + 0.5 + 0.01 * rng.standard_normal(count)) / order
        train = np.zeros(len(time_s))
        train[np.searchsorted(turns, at_turns)] = 0.6 + 0.4 * np.cos(2 * np.pi * per_turn * at_turns)
        ring = np.exp(-900 * time_s[:80]) * np.sin(2 * np.pi * 3300 * time_s[:80])
        samples += impact_g * np.convolve(train, ring)[: len(time_s)]
    return samples


@pytest.fixture(scope="session")
def bearing():
    return BEARING


@pytest.fixture(scope="session")
def waveform():
    return textbook_waveform


@pytest.fixture(scope="session")
def signal_of():
    def build(samples, **changes):
        known = {"name": "a", "sample_rate_hz": RATE_HZ, "unit": "g", "shaft_rpm": 1770.0, "bearing": BEARING}
        return Signal(samples=samples, **known | changes)

    return build
