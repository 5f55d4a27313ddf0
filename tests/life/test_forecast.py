from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdx_desktop.domain.errors import ModelError, SettingError
from bdx_desktop.domain.forecast import Stage
from bdx_desktop.readers.runs import read_run
from bdx_desktop.workflows.demo_run import demo_run
from bdx_desktop.workflows.forecast import add_snapshot, forecast_run
from bdx_desktop.workflows.outlook import baseline_of, duration_text, outlook_of

MODELS = ("trend", "dann-lstm", "ms-convlstm")


def curves(forecast):
    return np.array(
        [forecast.life_fraction, forecast.rul_low_hours, forecast.rul_hours, forecast.rul_high_hours]
    )


@pytest.mark.parametrize("model", MODELS)
def test_later_snapshots_never_change_an_earlier_prediction(waveform_run, model):
    run = waveform_run()
    whole = forecast_run(run, model)
    assert np.isfinite(curves(whole)[:, 31:]).all()
    for count in (3, 25, 28, 33, 39):
        part = forecast_run(run.head(count), model)
        np.testing.assert_allclose(curves(part), curves(whole)[:, :count], rtol=1e-4, atol=1e-6)
        assert part.onset == whole.head(count).onset


@given(seed=st.integers(0, 10_000), count=st.integers(1, 299))
def test_nor_on_an_untidy_history(trend, levels, seed, count):
    rng = np.random.default_rng(seed)
    rms = levels(300, rng.integers(5, 280), rng.uniform(1, 15), rng.uniform(0.01, 0.2), seed)
    rms[rng.integers(300) :] *= rng.uniform(0.5, 3)
    rms *= rng.choice([1, 0.01, 8, np.nan, 0], 300, p=[0.9, 0.04, 0.03, 0.02, 0.01])
    time_s = np.cumsum(rng.choice([0, 1, 2, 40], 300, p=[0.02, 0.8, 0.15, 0.03]))
    run = trend(rms, time_s, peak=4 * rms, kurtosis=rng.lognormal(1.2, 0.3, 300))
    part, replayed = forecast_run(run.head(count)), forecast_run(run).head(count)
    np.testing.assert_allclose(curves(part), curves(replayed), rtol=1e-9)
    assert (part.onset, part.stages, part.familiar) == (replayed.onset, replayed.stages, replayed.familiar)
    assert part.steps == replayed.steps
    assert outlook_of(part) == outlook_of(replayed)


@pytest.mark.parametrize("model", MODELS)
def test_gain_changes_nothing_and_hours_follow_the_clock(waveform_run, model):
    plain, scaled = forecast_run(waveform_run(), model), forecast_run(waveform_run(981.0, 600.0 * 720), model)
    assert scaled.onset == plain.onset
    np.testing.assert_allclose(
        curves(scaled), curves(plain) * [[1], [720], [720], [720]], rtol=1e-3, atol=1e-5
    )


def test_nothing_is_forecast_before_the_onset_is_confirmed(trend, levels):
    forecast = forecast_run(trend(levels()))
    confirmed = forecast.onset.confirmed_index
    _, low, middle, high = curves(forecast)[:, confirmed:]
    assert np.isnan(curves(forecast)[:, :confirmed]).all()
    assert ((low > 0) & (low < middle) & (middle < high)).all()
    assert forecast.life_fraction[-1] < 0.35 < 0.6 < forecast.life_fraction[confirmed]
    assert outlook_of(forecast.head(100)).heading == "No degradation seen"


def test_the_replace_by_date_is_the_low_end(trend, levels):
    start = datetime(2024, 1, 1)
    forecast = forecast_run(replace(trend(levels()), started_at=start))
    outlook = outlook_of(forecast, today=datetime(2025, 1, 1))
    assert outlook.replace_by == start + timedelta(hours=199 + forecast.rul_low_hours[-1])
    assert "gone by" in outlook.notes[0]
    assert "Fine-tuning" in outlook.notes[1]


def test_too_few_readings_say_how_many_more_and_when(trend, levels):
    monthly = trend([1, 1.02, 0.97, 1, 1.01, 0.99, 3.1], np.arange(7) * 28 * 86400)
    assert "Take 1 more reading within 7 days" in outlook_of(forecast_run(monthly)).action
    assert "Take 2 more readings" in outlook_of(forecast_run(monthly.head(2))).action
    marked = forecast_run(trend(levels()), onset_index=199)
    assert (marked.stages[-1], marked.readings_needed[-1]) == (Stage.TOO_FEW, 2)
    assert np.isnan(marked.rul_hours).all()


def test_a_run_that_outlives_its_forecast_is_overdue(trend, levels):
    rms = levels()
    assert Stage.OVERDUE not in forecast_run(trend(rms)).stages
    outlived = forecast_run(trend(np.append(rms, rms[-1] * levels(400, 400))))
    assert outlook_of(outlived).heading.startswith("Overdue")


def test_a_long_shutdown_does_not_lengthen_the_forecast(trend, levels):
    time_s = np.arange(200) * 3600.0
    resumed = forecast_run(trend(levels(), time_s + 3600 * 5000 * (np.arange(200) > 170)))
    assert resumed.rul_hours[-1] == pytest.approx(forecast_run(trend(levels())).rul_hours[-1], rel=0.15)


def test_a_stopped_machine_keeps_its_last_forecast(trend, levels):
    forecast = forecast_run(trend(np.append(levels(), [0.001, 0.0])))
    assert forecast.rul_hours[-1] == forecast.rul_hours[199] > 0


def test_the_forecast_follows_an_onset_set_by_hand(trend, levels):
    forecast = forecast_run(trend(levels()), onset_index=60)
    assert np.flatnonzero(np.isfinite(forecast.life_fraction))[0] == forecast.onset.index == 60
    assert forecast.rul_hours[-1] > forecast_run(trend(levels())).rul_hours[-1]
    for impossible in (-3, 0, 200):
        with pytest.raises(SettingError, match="onset cannot be"):
            forecast_run(trend(levels()), onset_index=impossible)


def test_an_added_snapshot_gives_what_reading_it_all_gives(waveform_run):
    run = waveform_run()
    grown = add_snapshot(run.head(39), run.snapshots[39].load(), run.time_s[39])
    np.testing.assert_array_equal(curves(forecast_run(grown)), curves(forecast_run(run)))


def test_an_unfit_model_is_refused(trend, levels):
    with pytest.raises(ModelError, match="needs waveforms"):
        forecast_run(trend(levels()), "ms-convlstm")
    with pytest.raises(ModelError, match="does not forecast"):
        forecast_run(trend(levels()), "envelope")


def test_an_unfamiliar_machine_widens_the_interval(data_dir):
    run = read_run(data_dir / "runs/trends/xjtu_3_1.csv")
    known, strange = forecast_run(run), forecast_run(replace(run, time_s=run.time_s * 1000))
    assert known.familiar and not strange.familiar
    assert (
        strange.rul_high_hours[-1] / strange.rul_low_hours[-1]
        > known.rul_high_hours[-1] / known.rul_low_hours[-1]
    )


def test_the_demo_is_degrading():
    forecast = forecast_run(demo_run())
    assert forecast.run.simulated
    assert forecast.stages[-1] is Stage.DEGRADING
    assert 68 <= forecast.onset.index <= 78


@pytest.mark.parametrize(
    ("hours", "text"),
    [(1 / 3600, "1 second"), (0.5, "30 minutes"), (26.4, "26 hours"), (240, "10 days"), (4000, "5.5 months")],
)
def test_durations_read_as_people_say_them(hours, text):
    assert duration_text(hours) == text


def test_two_readings_give_no_baseline_halfway_between_them(trend):
    assert baseline_of(forecast_run(trend([1.0, 8.0])), "rms") is None


def test_an_unconfirmed_rise_is_no_part_of_the_baseline(trend):
    forecast = forecast_run(trend([1.0, 1.0, 1.02, 1.04, 1.6]))
    assert forecast.stages[-1] is Stage.RISING
    assert baseline_of(forecast, "rms") == pytest.approx(1.01)
