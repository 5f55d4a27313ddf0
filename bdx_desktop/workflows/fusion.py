"""Weighs the published networks' opinions against the envelope's verdict."""

from collections.abc import Sequence
from dataclasses import replace

from bdx_desktop.domain.diagnosis import ELEMENTS, Diagnosis, Opinion, Severity, Verdict
from bdx_desktop.workflows.advice import advice_for

_FIRM = 0.9
# Both learned from the same few bearings, so their agreement is no certainty.
_MOST_CONFIDENCE = 0.95


def with_opinions(diagnosis: Diagnosis, opinions: Sequence[Opinion]) -> Diagnosis:
    """Networks that know the rig, and agree, settle what the envelope leaves open, and nothing else."""
    diagnosis = replace(diagnosis, opinions=(*diagnosis.opinions, *opinions))
    counted = [opinion for opinion in opinions if opinion.counted]
    if not counted or len({opinion.verdict for opinion in opinions} - {Verdict.INCONCLUSIVE}) > 1:
        return diagnosis
    verdict = counted[0].verdict
    if verdict is diagnosis.verdict or not _is_open(diagnosis, verdict):
        return diagnosis
    subject = "Both networks know" if len(counted) > 1 else "One network knows"
    recognised = (
        f"the pattern of {_with_article(verdict.heading.lower())}" if verdict.is_fault else "a sound bearing"
    )
    reason = f"{subject} this rig from training and recognise{'' if len(counted) > 1 else 's'} {recognised}"
    confidence = min(_MOST_CONFIDENCE, *(opinion.confidence or 0.0 for opinion in counted))
    return as_told(diagnosis, verdict, confidence, f"{reason}, which the envelope alone could not establish.")


def as_told(
    diagnosis: Diagnosis, verdict: Verdict, confidence: float | None, reason: str, remedy: str = ""
) -> Diagnosis:
    """The same measurements under another verdict."""
    severity = max(diagnosis.severity, Severity.EARLY) if verdict.is_fault else Severity.NONE
    return replace(
        diagnosis,
        verdict=verdict,
        confidence=confidence,
        faults=(verdict,) if verdict in ELEMENTS else (),
        severity=severity,
        reason=reason,
        advice=advice_for(verdict, severity, diagnosis.levels.zone, remedy),
        needs=(),
    )


def _is_open(diagnosis: Diagnosis, proposed: Verdict) -> bool:
    """Impacts that were measured are never talked away, nor is a clearly located fault moved.

    Nor does a network clear a bearing on a measurement that could hide a fault.
    """
    if not diagnosis.verdict.is_fault:
        return proposed.is_fault or not diagnosis.could_hide_fault
    if not proposed.is_fault:
        return False
    is_firm = (diagnosis.confidence or 0.0) >= _FIRM and diagnosis.severity > Severity.EARLY
    return diagnosis.verdict is Verdict.UNLOCATED or not is_firm


def _with_article(words: str) -> str:
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"
