import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdx_desktop.readers.timebase import fit_timebase, rate_from_step, with_gaps

SPOILERS = {
    "exact": lambda t, _: t,
    "microseconds": lambda t, _: t.round(6),
    "tenths of a millisecond": lambda t, _: t.round(4),
    "milliseconds": lambda t, _: t.round(3),
    "whole seconds": lambda t, _: np.floor(t + 0.4),
    "six digits": lambda t, _: np.array([float(f"{value:g}") for value in t + 8]),
    "single precision": lambda t, _: (t + 500).astype(np.float32),
    "jitter": lambda t, rng: t + rng.uniform(-0.4, 0.4, len(t)) * t[1],
    "packets": lambda t, rng: np.repeat(t[::32], 32)[: len(t)] + np.arange(len(t)) % 32 * 1e-7,
}


@pytest.mark.parametrize("rate_hz", [980, 1024, 12000, 25600])
@pytest.mark.parametrize("spoiler", SPOILERS)
def test_coarse_or_jittery_times_give_the_rate_and_no_gap(spoiler, rate_hz):
    timebase = fit_timebase(
        SPOILERS[spoiler](
            np.arange(40 * rate_hz if rate_hz < 2000 else 5 * rate_hz) / rate_hz, np.random.default_rng(0)
        )
    )
    assert timebase.rate_hz(1) == pytest.approx(rate_hz, rel=1e-3)
    assert timebase.gaps == {}


@pytest.mark.parametrize("spoiler", ["exact", "microseconds", "tenths of a millisecond", "jitter"])
@given(
    gaps=st.dictionaries(
        st.integers(1, 39).map(lambda n: 100 * n), st.integers(5, 50_000), min_size=1, max_size=5
    )
)
def test_gaps_leave_the_rate_alone(spoiler, gaps):
    steps = np.ones(4000)
    steps[0] = 0
    steps[list(gaps)] += list(gaps.values())
    timebase = fit_timebase(SPOILERS[spoiler](steps.cumsum() / 5120, np.random.default_rng(0)))
    assert timebase.rate_hz(1) == pytest.approx(5120, rel=2e-3)
    assert timebase.gaps == pytest.approx(gaps, rel=2e-3, abs=1)


def test_scattered_dropouts_leave_the_rate_alone():
    kept = np.flatnonzero(np.random.default_rng(0).random(5000) > 0.1)
    timebase = fit_timebase(kept / 2000)
    assert (timebase.rate_hz(1), sum(timebase.gaps.values())) == (2000, kept[-1] - kept[0] + 1 - len(kept))


def test_a_clock_that_restarts_is_a_break():
    timebase = fit_timebase(np.tile(np.arange(1000) / 5000, 3))
    assert (timebase.rate_hz(1), timebase.gaps) == (5000, {1000: 0, 2000: 0})


def test_a_clock_that_stands_still_gives_nothing():
    assert fit_timebase(np.ones(100)) is None


def test_long_pauses_do_not_outgrow_the_data():
    assert len(with_gaps(np.ones(1000), {300: 10**12, 600: 10**12})) <= 2000


@pytest.mark.parametrize(
    ("step_s", "rate_hz"),
    [
        (0.000977, 1024),
        (1.52588e-5, 65536),
        (8.33333e-5, 12000),
        (2.268e-5, 44100),
        (0.001, 1000),
        (2e-5, 50000),
        (0.019, 1 / 0.019),
        (0.0003, 1 / 0.0003),
    ],
)
def test_a_rounded_step_stands_for_its_rate(step_s, rate_hz):
    assert rate_from_step(step_s) == pytest.approx(rate_hz, rel=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_a_waveform_chosen_as_the_time_column_gives_no_rate(seed):
    assert fit_timebase(np.random.default_rng(seed).standard_normal(9000)) is None
