"""What to do about a verdict, and by when."""

from bdx_desktop.domain.diagnosis import Advice, Severity, Verdict

_BY_SEVERITY = {
    Severity.EARLY: Advice(
        "Check the lubrication, measure again to confirm, and plan a replacement for the next scheduled stop.",
        90,
        14,
    ),
    Severity.DEVELOPING: Advice(
        "Order the bearing and schedule its replacement. Measure weekly until then.", 30, 7
    ),
    Severity.ADVANCED: Advice(
        "Replace the bearing at the first opportunity. Check its noise and temperature daily until then.",
        7,
        1,
    ),
}
_REMEASURE = "Measure again on the bearing housing, at a steady running speed, for at least 100 shaft turns."


def advice_for(verdict: Verdict, severity: Severity, zone: str | None = None, remedy: str = "") -> Advice:
    """`remedy` says what would make an inconclusive measurement usable."""
    if verdict.is_fault:
        return _BY_SEVERITY[max(severity, Severity.EARLY)]
    high = zone in ("C", "D")
    find_cause = f"Overall vibration is in zone {zone}: look for unbalance, misalignment or looseness."
    deadline_days = (7 if zone == "D" else 30) if high else None
    if verdict is Verdict.INCONCLUSIVE:
        return Advice(" ".join([remedy or _REMEASURE, *[find_cause] * high]), deadline_days, 7)
    if high:
        return Advice(f"The bearing needs no work. {find_cause}", deadline_days, 7)
    return Advice("No action needed. Keep to the usual measurement round.", None, 30)
