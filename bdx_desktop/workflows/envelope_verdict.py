"""Reads the envelope model's beliefs as a verdict, and abstains where they do not carry one."""

from dataclasses import dataclass

import numpy as np

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.diagnosis import ELEMENTS, EnvelopeEvidence, Family, Severity, Verdict
from bdx_desktop.dsp.candidates import SHAFT, Candidates, find_candidates
from bdx_desktop.networks.envelope import FOREIGN, SOUND, Beliefs, EnvelopeModel
from bdx_desktop.workflows.evidence import ELEMENT_WORDS, describe, envelope_evidence, found_family
from bdx_desktop.workflows.fitness import Stretch

_SURE_SOUND = 0.5
_SURE_FAULT = 0.7
_SURE_ELEMENT = 0.6
_SURE_BLIND_FAULT = 0.85
_SECOND_FAULT = 0.8
_DEVELOPING_DEPTH, _ADVANCED_DEPTH = 0.14, 0.36


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    confidence: float | None
    reason: str
    faults: tuple[Verdict, ...] = ()
    severity: Severity = Severity.NONE
    remedy: str = ""
    families: tuple[Family, ...] = ()


def judge(
    model: EnvelopeModel, stretch: Stretch, bearing: Bearing | None
) -> tuple[Finding, EnvelopeEvidence]:
    found = find_candidates(stretch.samples, stretch.rate_hz, stretch.shaft_hz, bearing)
    beliefs = model.beliefs(found)
    finding = _finding(found, beliefs, bearing)
    lead = ELEMENTS.index(finding.verdict) if finding.verdict in ELEMENTS else slice(None)
    clearest = int(beliefs.families[:, lead].reshape(len(beliefs.families), -1).sum(axis=1).argmax())
    return finding, envelope_evidence(stretch, found, bearing, list(finding.families), clearest)


def _finding(found: Candidates, beliefs: Beliefs, bearing: Bearing | None) -> Finding:
    sound = float(beliefs.classes[SOUND])
    by_element = beliefs.classes[1:FOREIGN]
    if sound >= _SURE_SOUND:
        checked = (
            "this bearing's fault frequencies" if bearing else "any rate that a bearing fault would give"
        )
        return Finding(
            Verdict.HEALTHY, sound, f"No impacts repeat at {checked} beyond what sound bearings show."
        )
    if not bearing:
        return _without_geometry(found, beliefs)
    if beliefs.classes[FOREIGN] > by_element.sum():
        family = _strongest_family(found, beliefs)
        return Finding(
            Verdict.INCONCLUSIVE,
            None,
            f"The envelope shows {describe(family, found.frequency_hz[SHAFT])}. That fits none of this bearing's elements.",
            remedy="Check the bearing type and the shaft speed, then measure the neighbouring bearings.",
            families=(family,),
        )
    if by_element.sum() < _SURE_FAULT:
        return _too_faint(
            f"a {ELEMENT_WORDS[ELEMENTS[by_element.argmax()]]} fault".replace("a o", "an o").replace(
                "a i", "an i"
            )
        )
    lead = int(by_element.argmax())
    others = [i for i in range(len(ELEMENTS)) if i != lead and beliefs.damaged[i] >= _SECOND_FAULT]
    confidence = float(beliefs.damaged[lead] if others else by_element[lead])
    if confidence < _SURE_ELEMENT:
        return Finding(
            Verdict.UNLOCATED,
            float(by_element.sum()),
            "The signal has the impacts of a damaged bearing, but their rhythm does not single out one element.",
            severity=Severity.DEVELOPING,
        )
    indices = [int(beliefs.families[:, element].argmax()) for element in (lead, *others)]
    faults = tuple(ELEMENTS[element] for element in (lead, *others))
    families = tuple(
        found_family(found, index, fault, bearing) for index, fault in zip(indices, faults, strict=True)
    )
    shown = "; and ".join(describe(family, found.frequency_hz[SHAFT]) for family in families)
    return Finding(
        faults[0],
        confidence,
        f"The envelope shows {shown}.",
        faults,
        _severity(found, indices[0]),
        families=families,
    )


def _without_geometry(found: Candidates, beliefs: Beliefs) -> Finding:
    damaged = 1 - float(beliefs.classes[SOUND])
    if damaged < _SURE_BLIND_FAULT:
        return _too_faint("a fault", "Choose the bearing, so that its own frequencies can be checked.")
    family = _strongest_family(found, beliefs)
    by_element = beliefs.classes[1:FOREIGN]
    reason = f"The envelope shows {describe(family, found.frequency_hz[SHAFT])}."
    if by_element.max() >= _SURE_FAULT:
        reason += f" The pattern suggests {ELEMENT_WORDS[ELEMENTS[by_element.argmax()]]} damage."
    index = int(beliefs.families.sum(axis=1).argmax())
    return Finding(
        Verdict.UNLOCATED,
        damaged,
        f"{reason} Choose the bearing to locate it.",
        (),
        _severity(found, index),
        families=(family,),
    )


def _too_faint(suspect: str, remedy: str = "") -> Finding:
    return Finding(
        Verdict.INCONCLUSIVE,
        None,
        f"There are signs of {suspect}, too faint or mixed to be sure of.",
        remedy=remedy,
    )


def _strongest_family(found: Candidates, beliefs: Beliefs) -> Family:
    return found_family(found, int(beliefs.families.sum(axis=1).argmax()), Verdict.UNLOCATED, None)


def _severity(found: Candidates, index: int) -> Severity:
    depth = np.linalg.norm(found.depth[index])
    return Severity(1 + int(depth > _DEVELOPING_DEPTH) + int(depth > _ADVANCED_DEPTH))
