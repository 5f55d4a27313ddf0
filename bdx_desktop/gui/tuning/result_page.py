"""The wizard's fifth page: before against after, on bearings left out of training."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bdx_desktop.charts.tuning_charts import trial_chart
from bdx_desktop.domain.tuning import Goal
from bdx_desktop.gui.plot import Plot
from bdx_desktop.gui.tuning.parts import Page, Table
from bdx_desktop.gui.widgets import STRETCH, IconLabel, card, label, row, scrolling, set_tone

if TYPE_CHECKING:
    from bdx_desktop.gui.tuning.wizard import TuningWizard


class ResultPage(Page):
    step = "Result"

    def __init__(self, wizard: TuningWizard) -> None:
        super().__init__(wizard, "Did it help?")
        self.guidance.hide()
        self.icon, self.verdict, self.sentence = (
            IconLabel("good", "good", 22),
            label(role="title"),
            label(wrap=True),
        )
        self.card = card(row(self.icon, self.verdict, STRETCH), self.sentence)
        self.table, self.plot = Table(("Tested on", "Error before", "Error after")), Plot(wizard.context)
        self.table.setFixedWidth(350)
        self.table.verticalHeader().setDefaultSectionSize(28)
        for index in (1, 2):
            self.table.setColumnWidth(index, 85)
        self.notes = label(role="muted", wrap=True)
        self._notes_area = scrolling(self.notes)
        self._notes_area.setMaximumHeight(58)
        body = row(self.table, self.plot)
        self.fill(self.card, body, self._notes_area, grows=body)
        self.table.itemSelectionChanged.connect(self._draw)

    def initializePage(self) -> None:
        tuning = self.owner.tuning
        assert tuning
        trials = tuning.validation.trials
        tone = "good" if tuning.recommended else "warning"
        doubt = "Not recommended: keep the model that you have" if trials else "It could not be validated"
        self.verdict.setText("Recommended: use the new model" if tuning.recommended else doubt)
        self.icon.set_icon(tone, tone)
        set_tone(self.card, tone)
        self.sentence.setText(tuning.validation.sentence)
        self.notes.setText("\n".join(tuning.notes))
        self._notes_area.setVisible(bool(tuning.notes))
        self.table.setVisible(bool(trials))
        self.table.setRowCount(len(trials))
        for index, trial in enumerate(trials):
            self.table.put(index, 0, trial.name)
            self.table.put(index, 1, f"{100 * trial.error_before:.0f}%")
            self.table.put(index, 2, f"{100 * trial.error_after:.0f}%")
        self.table.selectRow(0)
        self._draw()

    def _draw(self) -> None:
        tuning, index = self.owner.tuning, self.table.currentRow()
        if tuning and 0 <= index < len(tuning.validation.trials):
            self.plot.show_chart(trial_chart(tuning.validation.trials[index], tuning.goal))
        else:
            more = "failed runs" if self.shelf.goal is Goal.LIFE else "bearings of each condition"
            self.plot.show_message(f"No bearing could be left out for a test. Go back and add more {more}.")
