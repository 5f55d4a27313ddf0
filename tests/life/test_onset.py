import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdx_desktop.dsp.course import follow
from bdx_desktop.readers.runs import read_run


@pytest.mark.parametrize(("count", "onset"), [(24, 15), (200, 120), (3000, 2500)])
def test_growth_is_dated_back_to_its_start(trend, levels, count, onset):
    found = follow(trend(levels(count, onset))).onset
    assert onset - 1 <= found.index <= onset + max(2, 0.05 * (count - onset))
    assert found.index < found.confirmed_index < onset + 0.5 * (count - onset)


@given(
    seed=st.integers(0, 10_000), scatter=st.sampled_from([0.01, 0.05, 0.2]), count=st.sampled_from([30, 900])
)
def test_scatter_alone_is_no_onset(trend, levels, seed, scatter, count):
    assert follow(trend(levels(count, count, scatter=scatter, seed=seed))).onset is None


def test_running_in_and_spikes_are_no_onset(trend, levels):
    rms = levels(400, 400) * (1 + 1.5 * np.exp(-np.arange(400) / 30))
    kurtosis = np.full(400, 3.0)
    for spike in (5, 50, 150, 151, 300, 301, 302):
        rms[spike], kurtosis[spike] = 12 * rms[spike], 40
    assert follow(trend(rms, kurtosis=kurtosis)).onset is None


@pytest.mark.parametrize("step", [1.3, 2, 4])
@pytest.mark.parametrize("restart", ["gap", "stopped readings"])
def test_a_step_after_a_restart_is_no_onset_and_hides_none(trend, levels, step, restart):
    rms, time_s = levels(400, 320), np.arange(400.0)
    rms[150:] *= step
    if restart == "gap":
        time_s[150:] += 60
    else:
        rms[146:150] = 0.01
    run = trend(rms, time_s)
    assert follow(run.head(320)).onset is None
    course = follow(run)
    assert 318 <= course.run.time_s[course.start] - (time_s[-1] - 399) <= 328


def test_a_modest_step_in_mid_run_is_no_onset_but_a_drastic_one_is(trend, levels):
    later = np.arange(300) >= 200
    assert follow(trend(levels(300, 300) * 1.6**later)).onset is None
    assert follow(trend(levels(300, 300) * 4.0**later)).onset.index in (199, 200)


def test_a_staircase_is_damage(trend, levels):
    assert follow(trend(levels(600, 600, scatter=0.01) * 1.5 ** (np.arange(600) // 150))).onset


def test_impacts_show_before_the_level_rises(trend, levels):
    kurtosis = np.where(np.arange(200) < 150, 3.0, 9.0)
    onset = follow(trend(levels(200, 200), kurtosis=kurtosis)).onset
    assert (onset.index, onset.indicator) == (150, "kurtosis")


def test_a_machine_that_starts_from_rest_is_not_damaged(trend, levels):
    rms = levels(200, 200)
    rms[:12] /= 60
    assert follow(trend(rms)).onset is None


def test_stopped_and_missing_readings_are_set_aside(trend, levels):
    rms = levels()
    rms[40:50], rms[60], rms[-2:] = 0.02, np.nan, 0
    assert list(np.flatnonzero(~follow(trend(rms)).running)) == [*range(40, 50), 60, 198, 199]


def test_ims_test_2_bearing_1(data_dir):
    course = follow(read_run(data_dir / "runs/trends/ims2_1.csv"))
    assert 510 <= course.onset.index <= 580
    assert list(np.flatnonzero(~course.running)) == [982, 983]
