"""What the fine-tuning wizard plots: a run under review, the loss, and before against after."""

from collections.abc import Mapping, Sequence

import numpy as np

from bdx_desktop.charts.chart import Axis, Chart, Curve, Marker
from bdx_desktop.charts.life_charts import ONSET_INK
from bdx_desktop.domain.run import SECONDS_PER_HOUR, Run
from bdx_desktop.domain.signal import Array
from bdx_desktop.domain.tuning import Goal, Trial
from bdx_desktop.domain.units import unit_label
from bdx_desktop.workflows.outlook import time_unit

END_INK = "danger"
_CHECK_INKS = ("shaft", "cage", "rolling_element", "outer_race")
_LOSS_POINTS = 40


def review_times(run: Run) -> tuple[Axis, Array]:
    unit, unit_h = time_unit(float(np.ptp(run.time_h)) or 1.0)
    return Axis("Time", unit), (run.time_h - run.time_h[0]) / unit_h


def review_chart(run: Run, onset_index: int | None, end_index: int, failed: bool) -> Chart:
    axis, x = review_times(run)
    markers = [Marker(float(x[end_index]), "Failure" if failed else "Removed", END_INK)]
    if onset_index is not None:
        markers.append(Marker(float(x[onset_index]), "Onset (FPT)", ONSET_INK))
    return Chart(
        "Health indicator",
        axis,
        Axis("RMS", unit_label(run.unit) if run.unit else "", from_zero=True),
        (Curve("RMS", x, run.indicators["rms"], dots=len(x) <= 100),),
        tuple(markers),
        x_range=(0.0, 1.04 * float(x[-1]) or 1.0),
    )


def loss_chart(rounds: Mapping[str, Sequence[tuple[float, float]]]) -> Chart:
    """Each round's points are the share done and the loss. Neighbours are averaged, to show the trend."""
    curves = []
    for index, name in enumerate(sorted(rounds)):
        points = np.array(rounds[name])
        bins = np.unique((points[:, 0] * _LOSS_POINTS).astype(int), return_inverse=True)[1]
        done, loss = (np.bincount(bins, values) / np.bincount(bins) for values in points.T)
        ink = _CHECK_INKS[index % len(_CHECK_INKS)] if name.startswith("Check") else "trace"
        curves.append(Curve(name, 100 * done, loss, ink))
    return Chart(
        "Error while learning",
        Axis("Progress of each round", "%"),
        Axis("Loss", from_zero=True),
        tuple(curves),
        caption="It should fall, then level off." if curves else "Preparing the data…",
        x_range=(0.0, 100.0),
    )


def trial_chart(trial: Trial, goal: Goal) -> Chart:
    if goal is Goal.LIFE:
        unit, unit_h = time_unit(float(trial.time_h[-1]))
        axes = Axis("Time since the onset", unit), Axis("Life left", "%")
    else:
        unit_h = 1 / SECONDS_PER_HOUR
        axes = Axis("Time", "s"), Axis("Belief in the true condition", "%")
    lines = (
        ("True", trial.truth, "good"),
        ("Before", trial.before, "shaft"),
        ("After", trial.after, "trace"),
    )
    return Chart(
        "Before and after",
        *axes,
        tuple(
            Curve(name, trial.time_h / unit_h, 100 * y, ink, dots=name == "After") for name, y, ink in lines
        ),
        caption="Nearer to the green line is better.",
        y_range=(-2.0, 104.0),
    )
