"""Finds what would spoil tuning, before any time is spent on it."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.run import Run
from bdx_desktop.domain.signal import Array, Signal
from bdx_desktop.domain.tuning import TEACHABLE, Concern, Goal, Life, Specimen
from bdx_desktop.domain.units import scale_of, unit_label
from bdx_desktop.dsp.course import follow
from bdx_desktop.dsp.onset import running_readings

FEWEST_READINGS = 8
NO_ONSET = Concern(
    "No onset of damage was found in time to forecast from. If you can see one, place it by hand."
)
NO_DAMAGE = Concern("It came out before any damage showed, so it says nothing about life after an onset.")
ONSETLESS = (NO_ONSET, NO_DAMAGE)
_FEWEST_FORECASTS = 3
_LEAST_RATE_HZ = 7800
_SHORTEST_S, _LONGEST_S = 0.5, 30.0
# A copy differs from its original by rounding, which is far less than one reading from the next.
_COPY_SHARE_OF_STEP = 0.25
_LONGEST_COMPARED = 2**14


def check_lives(
    lives: Sequence[Life], architecture: str, progress: Progress = SILENT
) -> list[Concern | None]:
    concerns = [_unfit(life, architecture) for life in lives]
    levels = [
        np.log(life.run.indicators["rms"][running_readings(life.run.indicators["rms"])]) for life in lives
    ]
    # Of a run and a part of it, the whole is kept.
    order = sorted(
        (i for i, each in enumerate(concerns) if each in (None, *ONSETLESS)), key=lambda i: -len(levels[i])
    )
    originals: list[int] = []
    for done, index in enumerate(order):
        progress.report(done / len(order), "Looking for duplicates")
        twin = next((other for other in originals if _is_copy(levels[other], levels[index])), None)
        if twin is None:
            originals.append(index)
        elif lives[twin].failed != lives[index].failed and len(levels[twin]) == len(levels[index]):
            concerns[twin] = concerns[index] = Concern(
                "This run is listed twice, once as failed and once not. Remove the wrong one."
            )
        else:
            concerns[index] = _repeats(lives[index].name, lives[twin].name)
    kept = [index for index, concern in enumerate(concerns) if concern is None]
    for index, concern in zip(kept, _mixed([lives[i].run for i in kept], architecture), strict=True):
        concerns[index] = concern
    return concerns


def onset_of(life: Life) -> int | None:
    """The reading at which the marker stands, counted among all readings."""
    if life.onset_index is not None:
        return life.onset_index
    course = follow(life.lived)
    return int(np.flatnonzero(course.running)[course.start]) if course.onset else None


def check_specimens(specimens: Sequence[Specimen], goal: Goal) -> list[Concern | None]:
    concerns = [_unfit_specimen(specimen, goal) for specimen in specimens]
    shapes: dict[int, Array] = {}
    for index, specimen in enumerate(specimens):
        if concerns[index]:
            continue
        head = specimen.signal.samples[:2048].astype(float)
        shape = np.resize(head - head.mean(), 2048) / (head.std() or 1)
        twin = next((other for other, known in shapes.items() if np.abs(known - shape).max() < 0.05), None)
        if twin is None:
            shapes[index] = shape
        elif specimens[twin].label != specimen.label:
            concerns[twin] = concerns[index] = Concern(
                "This recording is listed twice, with different conditions. Remove the wrong one."
            )
        else:
            concerns[index] = _repeats(specimen.name, specimens[twin].name)
    kept = [index for index, concern in enumerate(concerns) if concern is None]
    for index, concern in zip(kept, _other_quantity([specimens[i].signal for i in kept]), strict=True):
        concerns[index] = concern
    return concerns


def lacking(specimens: Sequence[Specimen], goal: Goal) -> str:
    """Why these usable recordings are not enough; empty if they are."""
    labels = {specimen.label for specimen in specimens}
    if Verdict.HEALTHY not in labels or len(labels - {None}) < 2:
        return (
            "It takes recordings of a sound bearing and of at least one kind of fault. Add what is missing."
        )
    if goal is Goal.ALIGN and None not in labels:
        return "Add recordings from the new speed or load, and leave their condition unknown."
    return ""


def trimmed(signal: Signal) -> Signal:
    """The longest stretch without gaps, up to half a minute of it."""
    edges = np.concatenate([[-1], np.flatnonzero(~np.isfinite(signal.samples)), [len(signal.samples)]])
    longest = int(np.diff(edges).argmax())
    samples = signal.samples[edges[longest] + 1 : edges[longest + 1]]
    most = round(_LONGEST_S * signal.sample_rate_hz) if signal.sample_rate_hz else None
    return replace(signal, samples=samples[:most].copy())


def _unfit(life: Life, architecture: str) -> Concern | None:
    run = life.lived
    if architecture != "trend" and not run.snapshots:
        return Concern(
            f"{architecture} needs waveforms, and this is a trend table. Start from trend instead."
        )
    if architecture == "dann-lstm" and not run.sample_rate_hz:
        return Concern("dann-lstm needs the sample rate, which these files do not give. State it.")
    if (count := int(running_readings(run.indicators["rms"]).sum())) < FEWEST_READINGS:
        return Concern(
            f"It is too short: {count} readings, and it takes {FEWEST_READINGS}. Add the earlier ones."
        )
    try:
        course = follow(run, life.onset_index)
    except BdxError as error:
        return Concern(str(error))
    if course.onset and len(course.run) - course.onset.confirmed_index >= _FEWEST_FORECASTS:
        return None
    if life.onset_index is not None:
        return Concern(f"It takes {_FEWEST_FORECASTS} readings from the onset to the end. Move the onset.")
    return NO_ONSET if life.failed else NO_DAMAGE


def _unfit_specimen(specimen: Specimen, goal: Goal) -> Concern | None:
    signal = specimen.signal
    if specimen.label is None and goal is not Goal.ALIGN:
        return Concern("Its condition is not given. Say what was found in this bearing.")
    if specimen.label not in (None, *TEACHABLE):
        return Concern("The networks know only healthy, outer race, inner race and rolling element.")
    if not signal.sample_rate_hz:
        return Concern("The file does not give its sample rate. State it.")
    if signal.sample_rate_hz < _LEAST_RATE_HZ:
        return Concern(f"The networks need a sample rate of {_LEAST_RATE_HZ:,} Hz or more. Measure again.")
    if len(signal.samples) < _SHORTEST_S * signal.sample_rate_hz or not np.ptp(signal.samples):
        return Concern(f"It is too short: it takes {_SHORTEST_S} s of vibration without gaps. Measure again.")
    return None


def _repeats(name: str, original: str) -> Concern:
    copy = "It is listed twice" if name == original else f"It repeats {original}"
    return Concern(f"{copy}, and counts once. Remove the copy.")


def _is_copy(longer: Array, shorter: Array) -> bool:
    """Whether the two log levels agree, at any gain, wherever at least half of the shorter one overlaps."""
    from scipy import fft

    longer, shorter = longer[:_LONGEST_COMPARED], shorter[:_LONGEST_COMPARED]
    size = fft.next_fast_len(len(longer) + len(shorter))
    first, second = (fft.rfft(np.sign(np.diff(each, 2)), size) for each in (longer, shorter))
    best = int(fft.irfft(first * second.conj(), size).argmax())
    for lag in {0, len(longer) - len(shorter), best if best < len(longer) else best - size}:
        a, b = longer[max(lag, 0) :], shorter[max(-lag, 0) :]
        if (count := min(len(a), len(b))) >= max(FEWEST_READINGS, len(shorter) / 2):
            a, b = a[:count], b[:count]
            if np.std(a - b) <= _COPY_SHARE_OF_STEP * np.median(np.abs(np.diff(a, 2))) + 1e-6:
                return True
    return False


def _mixed(runs: Sequence[Run], architecture: str) -> list[Concern | None]:
    concerns = _other_quantity(runs)
    rates = [float(f"{run.sample_rate_hz:.3g}") if run.sample_rate_hz else None for run in runs]
    usual_hz = _commonest([rate for rate, concern in zip(rates, concerns, strict=True) if not concern])
    for index, rate_hz in enumerate(rates):
        if rate_hz and rate_hz != usual_hz and not concerns[index]:
            concerns[index] = Concern(
                f"It was sampled at {rate_hz:,.0f} Hz and the others at {usual_hz:,.0f} Hz, so damage may "
                "show differently. Correct the rate if it is wrong, or tune a model for each set-up.",
                leaves_out=architecture == "ms-convlstm",
            )
    return concerns


def _other_quantity(measured: Sequence[Run | Signal]) -> list[Concern | None]:
    """Gain drops out of every model, so g and m/s² mix freely. Acceleration and velocity do not."""
    quantities = [scale.quantity if (scale := scale_of(each.unit)) else None for each in measured]
    usual = _commonest(quantities)
    return [
        None
        if quantity in (None, usual)
        else Concern(
            f"It holds {quantity} ({unit_label(each.unit)}) and the others {usual}. Tune a model for each."
        )
        for each, quantity in zip(measured, quantities, strict=True)
    ]


def _commonest(values: Sequence[Hashable]) -> Hashable:
    return next((value for value, _ in Counter(filter(None, values)).most_common(1)), None)
