"""What to do about a verdict, and by when."""

from bdx_desktop.domain.diagnosis import Advice, Severity, Verdict

_BY_SEVERITY = {
    Severity.EARLY: Advice(
        "Check the lubrication, measure again to confirm, and plan a replacement for the next stop.", 90, 14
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
    """`remedy` is what an inconclusive measurement needs, or what a machine with a sound bearing does."""
    if verdict.is_fault:
        return _BY_SEVERITY[max(severity, Severity.EARLY)]
    deadline_days = {"C": 30, "D": 7}.get(zone or "")
    find_cause = f"Overall vibration is in zone {zone}: find its cause." if deadline_days else ""
    if verdict is Verdict.INCONCLUSIVE:
        return Advice(f"{remedy or _REMEASURE} {find_cause}".strip(), deadline_days, 7)
    if remedy or find_cause:
        return Advice(f"The bearing need not be replaced. {remedy or find_cause}", deadline_days or 30, 7)
    return Advice("No action needed. Keep to the usual measurement round.", None, 30)
