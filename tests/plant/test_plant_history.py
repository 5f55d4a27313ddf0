from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest

from bdx_desktop.charts.plant_wording import life_words
from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.diagnosis import Severity, Verdict
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.plant import Judgement, Line, Machine, Measurement, Point, Replacement, Result, Ruling
from bdx_desktop.domain.standing import Concern, Standing
from bdx_desktop.workflows.advice import advice_for
from bdx_desktop.workflows.forecast import forecast_run
from bdx_desktop.workflows.plant import editing
from bdx_desktop.workflows.plant.history import weigh
from bdx_desktop.workflows.plant.recordings import load_recording
from bdx_desktop.workflows.plant.runs import closed_runs, point_history
from bdx_desktop.workflows.plant.status import plant_status

OUTER, HEALTHY, UNSURE = Verdict.OUTER_RACE, Verdict.HEALTHY, Verdict.INCONCLUSIVE
EARLY, DEVELOPING, ADVANCED = Severity.EARLY, Severity.DEVELOPING, Severity.ADVANCED
POINT = Point(Machine("Pump"), "DE")


def reading(
    verdict=HEALTHY, severity=Severity.NONE, line=1.0, floor=1.0, rms=1.0, rpm=1800.0, confidence=0.8, **more
):
    judgement = Judgement(verdict, severity, confidence, "Why.", advice_for(verdict, severity))
    lines = (Line(0, OUTER, (line,), (line / floor,)),)
    result = Result(judgement, 0, True, {}, 12000.0, rpm, "g", None, None, {"rms": rms}, np.zeros(1), lines)
    return Measurement(1, datetime(2024, 1, 1), "", result, **more)


def weighed(*readings, nearby=()):
    run = [replace(each, taken_at=each.taken_at + timedelta(weeks=2 * i)) for i, each in enumerate(readings)]
    return weigh(POINT, run, lambda _: nearby)


def last(*readings, **more):
    judgement = weighed(*readings, **more)[-1].judgement
    return judgement.verdict, judgement.severity


SOUND = [reading()] * 3


def test_a_grown_line_counts_for_more_than_one_that_was_always_there():
    now = reading(OUTER, DEVELOPING, line=12)
    assert last(*SOUND, now) == (OUTER, DEVELOPING)
    assert last(*[now] * 5) == (OUTER, EARLY)
    assert last(*SOUND, reading(OUTER, EARLY, line=12)) == (OUTER, DEVELOPING)
    assert "12 times its baseline" in weighed(*SOUND, now)[-1].judgement.reason
    assert last(*[reading(OUTER, ADVANCED, line=30)] * 5) == (OUTER, ADVANCED)


def test_growth_settles_a_suspicion_at_once_and_a_clean_verdict_when_it_repeats():
    assert last(*SOUND, reading(UNSURE, line=5)) == (OUTER, EARLY)
    assert last(*SOUND, reading(line=5))[0] is HEALTHY
    assert last(*SOUND, reading(line=5), reading(line=5)) == (OUTER, EARLY)


def test_gain_alone_or_a_neighbours_fault_is_no_growth():
    before = [reading(line=4)] * 3
    assert last(*before, *[reading(line=12, floor=3, rms=1.5)] * 2)[0] is HEALTHY
    heard = weighed(*SOUND, *[reading(line=5)] * 2, nearby=[("NDE", reading(OUTER, EARLY, line=20))])[-1]
    assert heard.judgement.verdict is HEALTHY
    assert "louder at NDE" in heard.judgement.reason


def test_a_borderline_finding_on_an_unchanged_bearing_raises_no_alarm():
    assert weighed(*SOUND, reading(OUTER, EARLY, line=1.2))[-1].concern is Concern.UNKNOWN
    assert last(*SOUND, reading(OUTER, EARLY, line=1.2, confidence=0.95))[0] is OUTER


def test_a_loud_bearing_without_lines_is_not_cleared():
    assert weighed(*SOUND, reading(rms=2.5))[-1].concern is Concern.RAISED
    loud = weighed(*SOUND, reading(rms=5))[-1]
    assert (loud.judgement.verdict, loud.concern) == (UNSURE, Concern.HIGH)


@pytest.mark.parametrize("other", [{"rpm": 2400.0}, {"load_percent": 40.0}])
def test_only_like_readings_are_compared(other):
    *_, unlike, like = weighed(*SOUND, reading(rms=3, **other), reading(rms=1.1, rpm=1770.0))
    assert (unlike.change, unlike.concern) == (None, Concern.NONE)
    assert like.change == pytest.approx(1.1)


def test_later_readings_change_no_earlier_verdict():
    run = [
        *SOUND,
        reading(line=5),
        reading(line=6),
        reading(OUTER, EARLY, 20, rms=2.2),
        reading(UNSURE, rms=5),
    ]
    whole = [each.judgement for each in weighed(*run)]
    assert all(
        [each.judgement for each in weighed(*run[:count])] == whole[:count] for count in range(len(run))
    )


def test_a_ruling_holds_until_the_bearing_gets_worse():
    early = reading(OUTER, EARLY, line=5)
    cleared = replace(early, ruling=Ruling(HEALTHY, Severity.NONE, "It is the gearbox."))
    assert last(cleared, early)[0] is HEALTHY
    assert last(cleared, reading(Verdict.CAGE, EARLY))[0] is Verdict.CAGE
    assert last(cleared, reading(OUTER, DEVELOPING, line=9), early)[0] is OUTER
    condemned = reading(ruling=Ruling(Verdict.CAGE, ADVANCED, "It rattles."))
    assert last(condemned, reading(), early) == (Verdict.CAGE, ADVANCED)
    with pytest.raises(SettingError, match="reason"):
        Ruling(HEALTHY, Severity.NONE, " ")


def test_a_ruling_is_stored_and_can_be_withdrawn(plant, measure):
    landed = measure(0, OUTER)
    editing.overrule(plant, landed.measurement.id, Ruling(HEALTHY, Severity.NONE, "Loose guard", "Kim"))
    (standing,) = plant_status(plant)
    assert (standing.verdict, standing.overruled, standing.needs_action) == (HEALTHY, True, False)
    assert "Loose guard" in standing.judgement.reason
    editing.overrule(plant, landed.measurement.id, None)
    assert plant_status(plant)[0].verdict is OUTER


def test_a_dead_sensor_does_not_hide_a_known_fault(plant, measure):
    measure(0, OUTER)
    measure(1, samples=np.zeros(18000))
    (standing,) = plant_status(plant)
    assert (standing.verdict, standing.worse) == (OUTER, False)
    assert "latest reading is inconclusive" in standing.judgement.reason


def test_readings_too_short_for_a_verdict_still_give_a_trend_and_a_forecast(plant, measure, waveform):
    measure(0, samples=waveform(0)[:1000] / 100)
    for week in range(1, 20):
        measure(week, samples=waveform(week)[:1000], gain=1.15 ** max(week - 10, 0))
        assert week > 10 or not plant_status(plant)[0].needs_action
    (standing,) = plant_status(plant)
    assert (standing.verdict, standing.needs_action) == (UNSURE, True)
    assert standing.change == pytest.approx(1.15**9, rel=0.15)
    assert standing.rul_hours > 0


def test_a_life_from_baseline_to_replacement(plant, measure):
    for week in reversed(range(18)):
        point = measure(week, OUTER if week > 8 else None, fault_db=2.0 * (week - 6)).point
    measure(0, point="Fan/DE")
    worst, sound = plant_status(plant)
    assert (worst.point, worst.verdict, sound.verdict) == (point, OUTER, HEALTHY)
    assert worst.change > 2
    assert 0 < worst.rul_low_hours < worst.rul_hours < worst.rul_high_hours
    assert sound.overdue_days(datetime(2024, 2, 10)) == 10
    odd = measure(17, OUTER, rpm=900.0).measurement
    assert (plant_status(plant)[0].change, plant_status(plant)[0].rul_hours) == (None, worst.rul_hours)
    editing.delete(plant, "measurements", [odd.id], "a reading at half speed")

    editing.replace_bearing(plant, [Replacement(point.id, datetime(2024, 5, 1), True, OUTER, "Spalled")])
    assert [(each.verdict, each.measurements) for each in plant_status(plant)] == [(None, 18), (HEALTHY, 1)]
    for week in (20, 21):
        measure(week, gain=0.3)
    renewed = next(each for each in plant_status(plant) if each.point.id == point.id)
    assert (renewed.verdict, renewed.needs_action, round(renewed.change)) == (HEALTHY, False, 1)

    editing.save_point(
        plant, replace(point, settings=replace(point.settings, bearing=Bearing(3.1, 4.9, 2.0, 0.38)))
    )
    plant_status(plant)
    (closed,) = closed_runs(plant)
    assert (len(closed.run), closed.run.failed) == (18, True)
    assert closed.run.snapshots[-1].signal().bearing == point.settings.bearing
    assert forecast_run(closed.run).onset.index > 8
    newest = point_history(plant, point.id).readings[-1].measurement
    assert load_recording(plant, newest.id).signals[0].bearing.bpfo == 3.1


def test_a_machines_own_network_takes_the_place_of_the_bundled_two(plant, bdx, data_dir):
    def models():
        (standing,) = plant_status(plant)
        return set(point_history(plant, standing.point.id).readings[0].measurement.result.models)

    path = data_dir / "recordings" / "cwru" / "105.h5"
    bdx("import", plant.path, path, "--point", "Rig/DE", "--channel", "DE", "--rpm", 1797, "--bearing", 6205)
    assert models() == {"bdx", "envelope", "dann-lstm", "mmdsc-cbam-bilstm"}
    editing.assign_model(plant, [editing.machines(plant)[0].id], "diagnose", "dann-lstm")
    assert models() == {"bdx", "envelope", "dann-lstm"}


def test_a_missing_model_is_named(plant, measure):
    machine = measure(0, OUTER).point.machine
    editing.assign_model(plant, [machine.id], "diagnose", "gone")
    editing.assign_model(plant, [machine.id], "forecast", "gone too")
    (standing,) = plant_status(plant)
    assert standing.verdict is OUTER
    assert "gone, could not be used" in standing.judgement.reason
    assert "gone too, could not be used" in standing.life_note


@pytest.mark.parametrize(
    ("days_later", "left"),
    [(0, "20 days (10 days to 60 days)"), (15, "5 days (none to 45 days)"), (900, "Used up by 2024-01-21")],
)
def test_life_left_counts_from_today(days_later, left):
    measured = datetime(2024, 1, 1)
    standing = Standing(POINT, measured_at=measured, rul_hours=480, rul_low_hours=240, rul_high_hours=1440)
    assert life_words(standing, measured + timedelta(days_later), with_interval=True) == left
    newer = replace(standing, measured_at=datetime(2024, 2, 1), rul_hours=100)
    assert standing.urgency > newer.urgency
