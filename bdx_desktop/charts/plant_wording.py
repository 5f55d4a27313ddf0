"""A point's standing in the words that the window, the report and the command line share."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from bdx_desktop.charts.wording import figure, percent
from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.plant import Judgement, Replacement
from bdx_desktop.domain.standing import Standing

NOTHING = "–"
_SHORT = {Verdict.HEALTHY: "No bearing fault", Verdict.UNLOCATED: "Bearing fault"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def day(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d}" if moment else NOTHING


def moment_words(moment: datetime) -> str:
    """A reading that is dated by its day alone counts from midnight."""
    return f"{moment:%Y-%m-%d %H:%M}".removesuffix(" 00:00")


def finding_words(judgement: Judgement) -> str:
    words = _SHORT.get(judgement.verdict, judgement.verdict.heading)
    return f"{words}, {judgement.severity.name.lower()}" if judgement.verdict.is_fault else words


def standing_words(standing: Standing, with_worse: bool = False) -> str:
    if standing.judgement is None:
        return "New bearing, not measured" if standing.replaced_at else "Not measured yet"
    if standing.verdict is Verdict.HEALTHY and standing.needs_action:
        words = "Vibration raised, no fault lines"
    elif standing.verdict is Verdict.INCONCLUSIVE and standing.needs_action:
        words = "Vibration raised, cause unknown"
    else:
        words = finding_words(standing.judgement)
    return words + " (overruled)" * standing.overruled + " · worse" * (with_worse and standing.worse)


def basis_words(standing: Standing) -> str:
    """The confidence or, where no model gave one, what the verdict rests on."""
    judgement = standing.judgement
    if standing.overruled:
        return "Analyst"
    if judgement and judgement.confidence is None and judgement.verdict.is_fault:
        return "From history"
    return percent(judgement.confidence if judgement else None)


def velocity_words(velocity_mm_s: float | None) -> str:
    return NOTHING if velocity_mm_s is None else f"{figure(velocity_mm_s, 2)} mm/s"


def zone_note(standing: Standing) -> str:
    if standing.zone or standing.judgement is None:
        return velocity_words(standing.velocity_mm_s)
    if standing.point.machine.machine_class is None:
        return "A zone needs the machine's power and support. Give them in its settings."
    return "A zone needs a usable reading with a known unit, that covers 10 to 1,000 Hz."


def change_words(change: float | None) -> str:
    return NOTHING if change is None else f"{change:.1f} ×"


def life_words(standing: Standing, today: datetime, with_interval: bool = False) -> str:
    """Counted from today, as if the machine had kept running since its latest reading."""
    if not (standing.life_ends and standing.measured_at):
        return NOTHING
    if standing.life_ends <= today:
        return f"Used up by {day(standing.life_ends)}" if with_interval else "Used up"
    from bdx_desktop.workflows.outlook import duration_text

    since_h = max((today - standing.measured_at).total_seconds() / 3600, 0.0)
    middle, low, high = (
        duration_text(hours - since_h) if hours and hours > since_h else "none"
        for hours in (standing.rul_hours, standing.rul_low_hours, standing.rul_high_hours)
    )
    return f"{middle} ({low} to {high})" if with_interval else middle


def due_words(standing: Standing, today: datetime) -> str:
    late = standing.overdue_days(today)
    return f"{counted(late, 'day')} overdue" if late else day(standing.measure_by)


def alert_words(standing: Standing, today: datetime) -> str:
    life = f" Life left: {life_words(standing, today).lower()}." if standing.life_ends else ""
    return f"{standing.point.path} got worse: {standing_words(standing).lower()}.{life}"


def found_words(found: Verdict) -> str:
    return {
        Verdict.HEALTHY: "No damage",
        Verdict.INCONCLUSIVE: "Not examined",
        Verdict.UNLOCATED: "Other damage",
    }.get(found, found.heading.replace("fault", "damage"))


def replacement_words(replacement: Replacement) -> str:
    how = "It had failed." if replacement.failed else "It was still running."
    return f"Bearing replaced. {how} {found_words(replacement.found)}. {replacement.note}".strip()


def tallies(standings: Sequence[Standing], today: datetime) -> list[tuple[str, int]]:
    return [
        ("Points", len(standings)),
        ("Need action", sum(each.needs_action for each in standings)),
        ("Got worse", sum(each.worse for each in standings)),
        ("Overdue", sum(each.overdue_days(today) > 0 for each in standings)),
    ]
