"""Counts how verdicts compare with labels."""

from collections.abc import Sequence
from typing import Any

from bdx_desktop.domain.diagnosis import ELEMENTS, Verdict


def score_verdicts(pairs: Sequence[tuple[Verdict, Verdict]]) -> dict[str, Any]:
    """From (label, verdict) pairs. `detected` counts any fault verdict; `missed` a fault called healthy."""
    on_faults = [(label, verdict) for label, verdict in pairs if label.is_fault]
    on_healthy = [verdict for label, verdict in pairs if not label.is_fault]
    return {
        "faults": len(on_faults),
        "right": sum(verdict is label for label, verdict in on_faults),
        "wrong_element": sum(
            verdict in ELEMENTS and label in ELEMENTS and verdict is not label for label, verdict in on_faults
        ),
        "detected": sum(verdict.is_fault for _, verdict in on_faults),
        "missed": sum(verdict is Verdict.HEALTHY for _, verdict in on_faults),
        "healthy": len(on_healthy),
        "false_alarms": sum(verdict.is_fault for verdict in on_healthy),
        "cleared": on_healthy.count(Verdict.HEALTHY),
    }
