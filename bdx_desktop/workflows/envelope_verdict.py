"""Reads the envelope model's beliefs as a verdict, and abstains where they do not carry one."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.diagnosis import (
    ELEMENT_WORDS,
    ELEMENTS,
    EnvelopeEvidence,
    Family,
    Verdict,
    strike_order,
)
from bdx_desktop.domain.signal import Signal
from bdx_desktop.domain.units import STANDARD_GRAVITY, Quantity
from bdx_desktop.dsp.candidates import (
    BLIND_CANDIDATES,
    HARMONICS,
    MAINS,
    PER_ELEMENT,
    SHAFT,
    Candidates,
    find_candidates,
)
from bdx_desktop.networks.envelope import (
    FOREIGN,
    SOUND,
    VISIBLE_DEPTH,
    VISIBLE_IMPULSIVENESS,
    Beliefs,
    Ensemble,
)
from bdx_desktop.workflows.evidence import describe, envelope_evidence, found_family
from bdx_desktop.workflows.fitness import Stretch

_SURE_SOUND = 0.5
_SURE_FAULT = 0.75
_SURE_ELEMENT = 0.6
# A damaged ball often shows only at the cage's rate, and is far more common than a damaged cage.
_SURE_CAGE = 0.85
# Some faults leave no trace, and the model learned only from those that do.
_MOST_SOUND = 0.9
_SURE_BLIND_FAULT = 0.85
_KEPT_TONES, _SURE_WITH_TONES = 30.0, 0.85
_CLEAR_LINE = 20.0
_SECOND_FAULT = 0.8
_SAME_ORDER = 0.01
# Gaussian noise has an envelope kurtosis of 2.
_IMPULSIVE = 8.0
_EXPLAINING_DEPTH = 0.1
_TURNING = 4.0
_STILL_G_AT_1500_RPM = 0.004


@dataclass(frozen=True)
class Finding:
    """`depth` is how deeply the fault's impacts modulate the signal."""

    verdict: Verdict
    confidence: float | None
    reason: str
    remedy: str = ""
    families: tuple[Family, ...] = ()
    depth: float = 0.0

    @property
    def faults(self) -> tuple[Verdict, ...]:
        return tuple(family.element for family in self.families) if self.verdict in ELEMENTS else ()


def judge(model: Ensemble, stretch: Stretch, signal: Signal) -> tuple[Finding, EnvelopeEvidence]:
    found, beliefs = _look(model, stretch, signal.bearing)
    if beliefs.classes[SOUND] >= _SURE_SOUND:
        finding = _sound(found, beliefs, stretch, signal)
    elif signal.bearing:
        finding = _located(found, beliefs, signal.bearing)
    else:
        finding = _without_geometry(found, beliefs)
    lead = _line(found, beliefs, ELEMENTS.index(finding.verdict) if finding.faults else None)
    return finding, envelope_evidence(stretch, found, signal.bearing, finding.families, lead)


def _look(model: Ensemble, stretch: Stretch, bearing: Bearing | None) -> tuple[Candidates, Beliefs]:
    """In noise, all that is left of a steady fault is tones. If cutting them shows no fault, keep them."""
    find = partial(find_candidates, stretch.samples, stretch.rate_hz, stretch.shaft_hz, bearing)
    found = find()
    beliefs = model.beliefs(found.features, found.geometry)
    has_lines = found.prominence[MAINS + 1 :, :HARMONICS].max() > _CLEAR_LINE
    if has_lines and beliefs.classes[SOUND] > 1 - _SURE_FAULT:
        with_tones = find(_KEPT_TONES)
        second = model.beliefs(with_tones.features, with_tones.geometry)
        if second.classes[1:FOREIGN].max() >= _SURE_WITH_TONES:
            return with_tones, second
    return found, beliefs


def _sound(found: Candidates, beliefs: Beliefs, stretch: Stretch, signal: Signal) -> Finding:
    """No fault lines clear a bearing only if the measurement could have shown them."""
    if stretch.flaw:
        return _abstain(stretch.flaw.reason, stretch.flaw.remedy)
    if _seems_stopped(found, stretch, signal):
        return _abstain(
            "The machine seems to be stopped: the signal is as faint as a sensor's own noise, "
            "with no sign of a turning shaft.",
            "Check the sensor and the unit, then measure again while the machine runs.",
        )
    rhythm = float(found.depth[[SHAFT, MAINS]].max())
    if found.impulsiveness > _IMPULSIVE and rhythm < _EXPLAINING_DEPTH:
        return _abstain(
            "There are strong impacts without a rhythm. Late damage, dirt or a dry bearing "
            "cause those, and so do knocks from outside.",
            "Listen to the bearing, check its lubricant and temperature, and measure again.",
        )
    if signal.bearing and (family := _faint_race_lines(found, rhythm, signal.bearing)):
        return _abstain(
            f"{_shown(found, family)} They are too faint to call damage, and too clear to dismiss.",
            "Measure again in a week, close to the load zone, and see whether these lines have grown.",
            family,
        )
    checked = (
        "this bearing's fault frequencies" if signal.bearing else "a rate that a bearing fault would give"
    )
    reason = f"No impacts repeat at {checked}, beyond the traces that sound bearings show."
    return Finding(Verdict.HEALTHY, _MOST_SOUND * float(beliefs.classes[SOUND]), reason)


def _faint_race_lines(found: Candidates, rhythm: float, bearing: Bearing) -> Family | None:
    """Noise makes a fault's lines shallow, but leaves them standing as tall as the machine's own rhythms."""
    for race, element in enumerate(ELEMENTS[:2]):
        index = BLIND_CANDIDATES + PER_ELEMENT * race
        order = found.frequency_hz[index] / found.frequency_hz[SHAFT]
        first, *higher = found.prominence[index, :3] > _CLEAR_LINE
        if first and any(higher) and found.depth[index] > 0.8 * rhythm and abs(order - round(order)) > 0.02:
            return found_family(found, index, element, bearing)
    return None


def _seems_stopped(found: Candidates, stretch: Stretch, signal: Signal) -> bool:
    if found.shaft_strength > _TURNING:
        return False
    scale = signal.scale
    if scale is None or scale.quantity is not Quantity.ACCELERATION:
        # With no unit to judge the level by, only white noise is taken for a sensor's own.
        steps = np.diff(stretch.samples).var() / stretch.samples.var()
        return bool(abs(steps - 2) < 0.1)
    rms_g = stretch.samples.std() * scale.to_si / STANDARD_GRAVITY
    return bool(rms_g < _STILL_G_AT_1500_RPM * min(1.0, stretch.shaft_hz / 25))


def _located(found: Candidates, beliefs: Beliefs, bearing: Bearing) -> Finding:
    by_element = beliefs.classes[1:FOREIGN]
    lead, damaged = int(by_element.argmax()), float(by_element.sum())
    if beliefs.classes[FOREIGN] > damaged:
        family = found_family(found, _line(found, beliefs), Verdict.UNLOCATED, None)
        return _abstain(
            f"{_shown(found, family)} That fits none of this bearing's elements.",
            "Check the bearing type and the shaft speed, then measure the neighbouring bearings.",
            family,
        )
    lines = [_line(found, beliefs, element) for element in range(len(ELEMENTS))]
    depth = float(found.depth[lines[lead]])
    if damaged < _SURE_FAULT or (depth < VISIBLE_DEPTH and found.impulsiveness < VISIBLE_IMPULSIVENESS):
        return _abstain(
            f"There are signs of {ELEMENT_WORDS[ELEMENTS[lead]]} damage, too faint to be sure of."
        )
    lines_hz = found.frequency_hz[lines]
    has_own_line = np.abs(lines_hz / lines_hz[lead] - 1) > _SAME_ORDER
    others = np.flatnonzero(has_own_line & (beliefs.damaged >= _SECOND_FAULT)).tolist()
    confidence = float(beliefs.damaged[lead] if others else by_element[lead])
    if confidence < (_SURE_CAGE if ELEMENTS[lead] is Verdict.CAGE else _SURE_ELEMENT):
        reason = "There are impacts as from a damaged bearing, but their rhythm singles out no one element."
        return Finding(Verdict.UNLOCATED, damaged, reason, depth=depth)
    families = tuple(found_family(found, lines[each], ELEMENTS[each], bearing) for each in (lead, *others))
    if not others and (rival := _rival(families[0], bearing)):
        family = found_family(found, lines[lead], Verdict.UNLOCATED, None)
        both = f"{ELEMENT_WORDS[ELEMENTS[lead]]} and the {ELEMENT_WORDS[rival]}"
        reason = f"{_shown(found, family)} In this bearing, that is both the {both} frequency."
        return Finding(Verdict.UNLOCATED, damaged, reason, families=(family,), depth=depth)
    return Finding(ELEMENTS[lead], confidence, _shown(found, *families), families=families, depth=depth)


def _rival(family: Family, bearing: Bearing) -> Verdict | None:
    """In some bearings two elements strike at one rate, and only sidebands could tell them apart."""
    if family.sideband_hz is None or family.has_sidebands:
        return None
    order = strike_order(bearing, family.element)
    alike = (each for each in ELEMENTS if abs(strike_order(bearing, each) / order - 1) < _SAME_ORDER)
    return next((each for each in alike if each is not family.element), None)


def _without_geometry(found: Candidates, beliefs: Beliefs) -> Finding:
    damaged = 1 - float(beliefs.classes[SOUND])
    line = _line(found, beliefs)
    family = found_family(found, line, Verdict.UNLOCATED, None)
    if damaged < _SURE_BLIND_FAULT:
        remedy = "Choose the bearing, so that its own frequencies can be checked."
        return _abstain("There are signs of damage, too faint to be sure of.", remedy, family)
    by_element = beliefs.classes[1:FOREIGN]
    reason = _shown(found, family)
    if by_element.max() >= _SURE_ELEMENT:
        reason += f" The pattern suggests {ELEMENT_WORDS[ELEMENTS[by_element.argmax()]]} damage."
    reason += " Choose the bearing to locate it."
    return Finding(Verdict.UNLOCATED, damaged, reason, families=(family,), depth=float(found.depth[line]))


def _abstain(reason: str, remedy: str = "", *families: Family) -> Finding:
    return Finding(Verdict.INCONCLUSIVE, None, reason, remedy, families)


def _shown(found: Candidates, *families: Family) -> str:
    return (
        f"The envelope shows {'; and '.join(describe(each, found.frequency_hz[SHAFT]) for each in families)}."
    )


def _line(found: Candidates, beliefs: Beliefs, element: int | None = None) -> int:
    """The family that is an element's line. The model also accepts its skirts, so depth picks among them."""
    belief = beliefs.families.sum(axis=1) if element is None else beliefs.families[:, element]
    return int(np.argmax(belief * (found.depth + 0.01)))
