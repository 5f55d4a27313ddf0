"""A published network's opinion of a signal: its windows vote, and familiarity decides whether it counts."""

import math

import numpy as np

from bdx_desktop.domain.diagnosis import Opinion, Timeline, Verdict
from bdx_desktop.domain.signal import Array, Signal
from bdx_desktop.networks.classes import NO_CLASS, SIZES, VERDICTS, FaultClass, by_verdict
from bdx_desktop.networks.familiarity import Match
from bdx_desktop.networks.front_end import FrontEnd, standardised
from bdx_desktop.networks.published import Published
from bdx_desktop.networks.threads import use_threads

MOST_WINDOWS = 96
# Resampling rings at the ends of what it is given, so each window is cut from a longer piece.
_MARGIN = 64
_LEAST_CONFIDENCE = 0.6


def opinion_of(model: Published, signal: Signal) -> Opinion:
    def abstain(reason: str) -> Opinion:
        return Opinion(model.card.name, model.card.version, Verdict.INCONCLUSIVE, None, False, reason)

    front, rate_hz = model.front, signal.sample_rate_hz
    if rate_hz is None:
        return abstain("It needs the sample rate.")
    if rate_hz < 2 * front.top_hz:
        return abstain(f"It needs a sample rate of at least {2 * front.top_hz:,.0f} Hz.")
    time_s, windows = voting_windows(front, signal.samples, rate_hz)
    if not len(windows):
        return abstain(
            f"It needs at least {math.ceil(100 * _piece_s(front)) / 100} s of vibration without gaps."
        )

    use_threads()
    match = model.known.nearest(windows)
    if _is_familiar(model, match) and match.label == NO_CLASS:
        return abstain(
            f"It knows this rig ({model.rig}), and this signal resembles a sensor away from the damaged "
            "bearing, which says little about the bearing beside it."
        )
    by_class = front.probabilities(model.network, windows)
    timeline = Timeline(time_s, tuple(map(str, VERDICTS)), by_verdict(by_class, model.classes))
    votes = timeline.probabilities.mean(0)
    verdict, confidence = VERDICTS[votes.argmax()], min(1.0, float(votes.max()))
    fault = model.classes[np.argmax(by_class.mean(0) * [fault.verdict == verdict for fault in model.classes])]
    counted, reason = _standing(model, match, verdict, confidence)
    detail = _size_in_words(fault) if counted and not model.card.tuned_from else ""
    return Opinion(
        model.card.name, model.card.version, verdict, confidence, counted, reason, detail, timeline
    )


def knows(model: Published, signal: Signal) -> bool:
    """Whether the signal is familiar, without running the network."""
    if signal.sample_rate_hz is None:
        return False
    use_threads()
    windows = voting_windows(model.front, signal.samples, signal.sample_rate_hz)[1]
    return len(windows) > 0 and _is_familiar(model, model.known.nearest(windows))


def _is_familiar(model: Published, match: Match) -> bool:
    return match.distance_db <= model.familiar_within_db


def voting_windows(front: FrontEnd, samples: Array, rate_hz: float) -> tuple[Array, Array]:
    """Windows spread evenly over the signal, and their centres in seconds. Gaps and flat parts give none."""
    length = round(_piece_s(front) * rate_hz)
    count = min(MOST_WINDOWS, len(samples) // length)
    starts = np.linspace(0, len(samples) - length, count).astype(np.intp)
    usable = [at for at in starts if _vibrates(samples[at : at + length])]
    if not usable:
        return np.empty(0), np.empty((0, front.window))
    pieces = standardised(np.array([samples[at : at + length] for at in usable], dtype=np.float64))
    windows = front.resample(pieces, rate_hz)[:, _MARGIN : _MARGIN + front.window]
    return (np.array(usable) + length / 2) / rate_hz, windows


def _vibrates(piece: Array) -> bool:
    return bool(np.isfinite(piece).all() and piece.min() < piece.max())


def _piece_s(front: FrontEnd) -> float:
    return (front.window + 2 * _MARGIN) / front.rate_hz


def _standing(model: Published, match: Match, verdict: Verdict, confidence: float) -> tuple[bool, str]:
    if not _is_familiar(model, match):
        source = model.rig if model.card.tuned_from else f"the {model.rig} test rig"
        return False, (
            f"This signal is unlike those it was trained on ({source}): its spectrum differs "
            f"from the nearest by {match.distance_db:.1f} dB (limit {model.familiar_within_db:.1f} dB)."
        )
    if confidence < _LEAST_CONFIDENCE:
        return False, f"It knows this rig ({model.rig}), but is undecided about this signal."
    if model.classes[match.label].verdict != verdict:
        return (
            False,
            f"It knows this rig ({model.rig}), but its answer is not that of the nearest signal it knows.",
        )
    return True, f"It knows this rig ({model.rig}): it was trained on recordings like this one."


def _size_in_words(fault: FaultClass) -> str:
    return fault.size and f"Defect of about {fault.size}{' or more' if fault.size == SIZES[-1] else ''}"
