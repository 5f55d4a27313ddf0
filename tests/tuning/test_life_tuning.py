from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bdx_desktop
from bdx_desktop.domain.errors import BdxError, Cancelled
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.run import Snapshot
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.domain.tuning import Life, TuningOptions
from bdx_desktop.dsp.indicators import measure
from bdx_desktop.networks.cards import read_card, read_weights
from bdx_desktop.readers.run_builder import Reading, assemble
from bdx_desktop.readers.run_list import read_run_list
from bdx_desktop.workflows.tuning.checks import check_lives
from bdx_desktop.workflows.tuning.tune import tune_on_lives


def with_rms(life, rms, **changes):
    return replace(life, run=replace(life.run, indicators={"rms": rms}, **changes))


def error(life, model=None):
    forecast = bdx_desktop.forecast(life.run, model=model)
    left = life.run.time_s[-1] - life.run.time_s
    return np.sqrt(np.nanmean((forecast.life_fraction - left / left[forecast.onset.index]) ** 2))


def width(forecast):
    return forecast.rul_high_hours[-1] / forecast.rul_low_hours[-1]


def test_the_command_makes_a_model_that_forecasts_a_new_bearing_better(bdx, listing, life, tmp_path):
    (result,) = bdx("finetune", "--runs", listing(map(life, range(4))), "--out", tmp_path / "pumps")
    assert result["recommended"] is True
    assert result["rmse_after"] < 0.7 * result["rmse_before"]
    assert error(life(9), tmp_path / "pumps") < 0.7 * error(life(9))
    assert bdx("forecast", tmp_path / "0.csv", "--model", tmp_path / "pumps")[0]["model"] == "pumps"


def test_the_scores_are_those_of_models_that_never_saw_the_run(life, tmp_path):
    lives = [life(seed) for seed in range(3)]
    trial = bdx_desktop.fine_tune(lives).validation.trials[0]
    bdx_desktop.fine_tune(lives[1:], out=tmp_path / "others")
    assert trial.error_after == pytest.approx(error(lives[0], tmp_path / "others"), abs=0.003)
    assert trial.error_before == pytest.approx(error(lives[0]), abs=0.003)


def test_the_interval_narrows_only_on_a_familiar_machine(life, tmp_path):
    bdx_desktop.fine_tune([life(seed) for seed in range(5)], out=tmp_path / "pumps")
    run = life(9, share=0.6).run
    alike = bdx_desktop.forecast(run, model=tmp_path / "pumps")
    foreign = bdx_desktop.forecast(replace(run, time_s=run.time_s * 100), model=tmp_path / "pumps")
    assert (alike.familiar, foreign.familiar) == (True, False)
    assert width(alike) < width(bdx_desktop.forecast(run)) / 2 < width(foreign)


@pytest.mark.parametrize("extra", ["none", "copy", "survivors"])
def test_one_failure_is_not_validated_and_keeps_the_wide_interval(bdx, listing, life, tmp_path, extra):
    more = {"none": [], "copy": [life(0), life(0)], "survivors": [life(1, False, 0.5), life(2, False, 0.7)]}
    (result,) = bdx("finetune", "--runs", listing([life(0), *more[extra]]), "--out", tmp_path / "one")
    assert (result["rmse_before"], result["rmse_after"], result["recommended"]) == (None, None, False)
    assert "could not be validated" in result["summary"]
    tuned, usual = (bdx_desktop.forecast(life(0).run, model=model) for model in (tmp_path / "one", None))
    assert not tuned.familiar
    assert width(tuned) == pytest.approx(width(usual))


def test_a_survivor_is_a_lower_bound_and_never_a_failure(life, tmp_path):
    def hours_left(extra):
        bdx_desktop.fine_tune([life(0), life(1), *extra], out=tmp_path / "model")
        return bdx_desktop.forecast(life(9, share=0.3).run, model=tmp_path / "model").rul_hours[-1]

    alone = hours_left([])
    assert hours_left([life(seed, False, 0.3) for seed in (2, 3, 4)]) == pytest.approx(alone, rel=0.02)
    assert hours_left([life(seed, True, 0.3) for seed in (2, 3, 4)]) < 0.6 * alone
    slow = [life(seed, False) for seed in (2, 3, 4)]
    slow = [with_rms(each, each.run.indicators["rms"], time_s=each.run.time_s * 3) for each in slow]
    assert hours_left(slow) >= 0.98 * alone


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("whole", [False, True])
def test_shuffled_readings_are_not_recommended(life, seed, whole, tmp_path):
    rng, lives = np.random.default_rng(seed), []
    for each in map(life, range(5)):
        rms = each.run.indicators["rms"].copy()
        rng.shuffle(rms[0 if whole else 60 :])
        lives.append(with_rms(each, rms))
    assert not bdx_desktop.fine_tune(lives, out=tmp_path / "model").recommended
    assert bdx_desktop.forecast(life(9).run, model=tmp_path / "model").rul_hours[-1] > 0


@given(st.floats(1e-3, 1e3), st.integers(0, 40), st.integers(0, 20), st.integers(0, 50))
def test_a_copy_counts_once_at_any_gain_and_however_it_is_cut(life, gain, start, cut, seed):
    original = life(seed)
    part = replace(original, run=original.run.take(np.arange(start, len(original.run) - cut)))
    copy = with_rms(part, gain * part.run.indicators["rms"].round(4), name="copy")
    concerns = check_lives([original, copy, life(seed + 1)], "trend")
    assert (concerns[0], concerns[2]) == (None, None)
    assert f"repeats pump {seed}" in concerns[1].message


def test_each_unfit_run_is_named_with_its_remedy(life):
    short = replace(life(3), run=life(3).run.head(5))
    flat = replace(life(4), run=life(4).run.head(55))
    lives = [life(0), life(1, unit="m/s^2"), life(2, unit="mm/s"), short, flat, life(5), life(5, False)]
    messages = [concern and concern.message for concern in check_lives(lives, "trend")]
    assert messages[:2] == [None, None]
    for message, words in zip(
        messages[2:], ["velocity", "too short", "No onset", "twice", "twice"], strict=True
    ):
        assert words in message
    assert "needs waveforms" in check_lives([life(0)], "ms-convlstm")[0].message
    rates = [
        replace(life(n), run=replace(life(n).run, sample_rate_hz=hz)) for n, hz in enumerate([2e4, 2e4, 5e3])
    ]
    assert "sampled at 5,000 Hz" in check_lives(rates, "trend")[2].message


def test_no_two_public_runs_pass_for_copies(data_dir):
    from bdx_desktop.workflows.forecast import open_run

    lives = [Life(open_run(path), True) for path in sorted((data_dir / "runs" / "trends").glob("*.csv"))]
    assert [c.message for c in check_lives(lives, "trend") if c and "once" in c.message] == []


def test_markers_set_the_labels(life):
    lives = [replace(life(seed), onset_index=100, end_index=125) for seed in range(2)]
    trial = bdx_desktop.fine_tune(lives).validation.trials[0]
    assert trial.truth == pytest.approx(np.linspace(1, 0, 26))


def test_a_bad_row_is_reported_and_the_rest_are_used(bdx, listing, life, tmp_path):
    runs = listing(map(life, range(3)))
    runs.write_text(runs.read_text() + "\nmissing.csv,600,yes\n0.csv,600,\n")
    missing, unanswered, result = bdx("finetune", "--runs", runs, "--out", tmp_path / "model", status=1)
    assert missing["file"] == "missing.csv"
    assert "line 6" in unanswered["error"]
    assert result["used"] == 3
    with pytest.raises(BdxError, match="no such file"):
        bdx_desktop.fine_tune(runs)


def test_a_list_as_a_spreadsheet_saves_it(tmp_path):
    text = "Our pumps\r\n\r\nPath;Interval (min);FAILED;Onset\r\nruns\\a.csv;1,5;Yes;12\r\nb;;no;\r\n"
    (tmp_path / "list.csv").write_text(text, encoding="utf-8-sig")
    first, second = read_run_list(tmp_path / "list.csv")
    assert (first.path, first.settings.interval_s, first.failed) == (tmp_path / "runs" / "a.csv", 90, True)
    assert (first.onset_index, second.settings.interval_s, second.failed) == (12, None, False)


def test_a_cancel_stops_training_and_a_tuned_model_is_no_starting_point(life, tmp_path):
    progress = Progress()
    with pytest.raises(Cancelled):
        tune_on_lives([life(0), life(1)], TuningOptions(), progress, lambda *_: progress.cancel())
    bdx_desktop.fine_tune([life(0)], out=tmp_path / "model")
    with pytest.raises(BdxError, match="Start from trend"):
        bdx_desktop.fine_tune([life(1)], model=tmp_path / "model")


@pytest.mark.parametrize("model", ["dann-lstm", "ms-convlstm"])
def test_a_life_network_is_tuned_repeatably_and_the_bundled_one_stays(model, tmp_path):
    def waveform_life(seed, failed=True):
        rng = np.random.default_rng(seed)
        levels = 9 ** np.clip((np.arange(30 + seed) - 15) / (14 + seed), 0, None) * rng.lognormal(
            0, 0.03, 30 + seed
        )
        signals = [Signal("x", level * rng.normal(size=2560), 25600.0, "g") for level in levels]
        readings = [
            Reading(60.0 * n, Snapshot(str(n), lambda s=s: Recording("x", (s,))), measure(s.samples))
            for n, s in enumerate(signals)
        ]
        return Life(assemble(f"run {seed}", readings, signals[0]), failed)

    lives = [waveform_life(0), waveform_life(1), waveform_life(2, failed=False)]
    bundled, before = read_weights(model), error(lives[0], model)
    tuning = bdx_desktop.fine_tune(lives, model=model, effort=0.3, out=tmp_path / "tuned")
    assert bdx_desktop.fine_tune(lives, model=model, effort=0.3).model.weights == tuning.model.weights
    assert tuning.validation.trials[0].error_before == pytest.approx(before, abs=1e-4)
    assert error(lives[0], tmp_path / "tuned") < before
    assert (read_weights(model), error(lives[0], model)) == (bundled, before)
    assert read_card(tmp_path / "tuned").tasks == ["forecast"]


@pytest.mark.parametrize("heading", ["interval_h", "interval_hours", "Interval (h)", "INTERVAL H"])
def test_an_interval_in_hours_is_converted(tmp_path, heading):
    (tmp_path / "list.csv").write_text(f"path,{heading},failed\na.csv,2,yes\n")
    assert read_run_list(tmp_path / "list.csv")[0].settings.interval_s == 7200
