"""What every kind of tuning shares: its rounds of training, and the test of whether a gain is luck."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.tuning import LossListener, TuningOptions

FEWEST_BEARINGS = 3
CHANCE = 0.1


@dataclass(frozen=True)
class Round:
    """One training run: a check that leaves some bearings out, or the final one on all of them."""

    name: str = ""
    options: TuningOptions = TuningOptions()  # noqa: RUF009 - It is frozen.
    progress: Progress = SILENT
    on_loss: LossListener | None = None
    threads: int = 1

    def steps(self, usual: int) -> int:
        return max(3, round(usual * self.options.effort))

    def report(self, step: int, steps: int, loss: float) -> None:
        self.progress.report((step + 1) / steps, self.name)
        if self.on_loss:
            self.on_loss(self.name, step / (steps - 1), loss)


def rounds(
    checks: int, options: TuningOptions, progress: Progress, on_loss: LossListener | None
) -> list[Round]:
    """They may run in turn or side by side: the progress is the mean of theirs."""
    names = [*(f"Check {number + 1} of {checks}" for number in range(checks)), "Final model"]
    shares = dict.fromkeys(names, 0.0)

    def report(share: float, name: str) -> None:
        shares[name] = share
        earliest = next((each for each in names if shares[each] < 1), name)
        progress.report(sum(shares.values()) / len(names), earliest)

    return [Round(name, options, Progress(report, progress.cancelled), on_loss) for name in names]


def chance_of_gain(gains: Sequence[float]) -> float | None:
    """A one-sided paired t-test with one gain a bearing, since a bearing's readings are not independent."""
    from scipy.special import stdtr

    if len(gains) < FEWEST_BEARINGS:
        return None
    error = max(float(np.std(gains, ddof=1)) / np.sqrt(len(gains)), 1e-6)
    return float(stdtr(len(gains) - 1, -np.mean(gains) / error))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
