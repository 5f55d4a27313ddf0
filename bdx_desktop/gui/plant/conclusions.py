"""Tells the user what came of an import."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from bdx_desktop.charts.plant_wording import counted, finding_words
from bdx_desktop.domain.errors import BdxError, Cancelled, SettingError
from bdx_desktop.gui.notices import Banner
from bdx_desktop.gui.plant.case_dialogs import Notice

if TYPE_CHECKING:
    from bdx_desktop.workflows.plant.importing import Outcome
    from bdx_desktop.workflows.plant.landing import Landed
    from bdx_desktop.workflows.plant.machine_list import Listed

_GIVE_THE_RATE = (
    "Where the sample rate is missing, import again and give it under Point settings. Or open such a file "
    "from the File menu first: the rate that you give there is remembered for files of the same layout."
)


class Conclusions:
    def __init__(self, banner: Banner, parent: QWidget) -> None:
        self._banner, self._parent = banner, parent

    def imported(self, outcomes: list[Outcome]) -> None:
        problems = [each.result for each in outcomes if isinstance(each.result, BdxError)]
        landed = [each.result for each in outcomes if not isinstance(each.result, BdxError)]
        known = Counter(each.measurement is None for each in landed if not each.is_new)
        facts = [f"Imported {counted(sum(each.is_new for each in landed), 'reading')}"]
        facts += [
            f"{count:,} {'deleted earlier' if gone else 'already in the plant'}"
            for gone, count in known.items()
        ]
        facts += [f"{counted(len(problems), 'file')} could not be imported"] * bool(problems)
        lacks_rate = any(isinstance(e, SettingError) and e.setting == "sample_rate_hz" for e in problems)
        self._conclude("; ".join(facts) + ".", [_GIVE_THE_RATE] * lacks_rate + list(map(str, problems)))

    def import_stopped(self, error: BdxError) -> None:
        rest = "The readings so far are saved; importing again completes it."
        self._banner.tell(f"{error} {rest}", "neutral" if isinstance(error, Cancelled) else "danger")

    def added(self, landed: Landed) -> None:
        if landed.measurement and landed.is_new:
            self._banner.tell(
                f"Added to {landed.point.path}: {finding_words(landed.measurement.result.judgement).lower()}."
            )
        else:
            where = "" if landed.measurement else ", under Recently deleted"
            self._banner.tell(f"{landed.point.path} already has this reading{where}.", "neutral")

    def listed(self, listed: Listed) -> None:
        summary = f"Read {counted(len(listed.points), 'point')}, {listed.added:,} of them new."
        skipped = f" Left out: {counted(len(listed.skipped), 'row')}." * bool(listed.skipped)
        self._conclude(summary + skipped, listed.skipped + listed.remarks)

    def _conclude(self, summary: str, problems: list[str]) -> None:
        self._banner.tell(summary, "warning" if problems else "good")
        if problems:
            Notice("Import", summary, problems, self._parent).open()
