"""Scores a trained diagnosis network."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.progress import Progress
from bdx_desktop.networks.classes import SIZES, VERDICTS, by_verdict
from bdx_desktop.networks.voting import voting_windows
from bdx_desktop.training.classifier_loop import Trained
from bdx_desktop.training.labelled import Record
from bdx_desktop.training.windows import Windows, with_noise

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Score:
    """`confusion[true class, predicted class]` counts windows."""

    confusion: NDArray[np.int64]

    @property
    def count(self) -> int:
        return int(self.confusion.sum())

    @property
    def percent(self) -> float:
        return round(100 * float(self.confusion.trace()) / self.count, 2)


def window_score(
    trained: Trained[Any], records: Sequence[Record], start: float, snr_db: float | None = None
) -> Score:
    """Score every window after the fraction `start` of each record."""
    windows, labels = Windows(records, (start, 1), trained.front, trained.classes).cut()
    if snr_db is not None:
        windows = with_noise(windows, snr_db, np.random.default_rng(0))
    confusion = np.zeros((len(trained.classes),) * 2, dtype=np.int64)
    np.add.at(confusion, (labels, trained.front.apply(trained.network, windows).argmax(1).numpy()), 1)
    return Score(confusion)


def pooled(scores: Iterable[Score]) -> Score:
    return Score(np.sum([score.confusion for score in scores], axis=0))


def score_row(test: str, recipe: str, score: Score, trained: Trained[Any]) -> Row:
    return {
        "test": test,
        "recipe": recipe,
        "accuracy_percent": score.percent,
        "count": score.count,
        "epochs": trained.epochs_run,
        "best_epoch": trained.best_epoch,
    }


def mean_row(test: str, recipe: str, scores: Sequence[Score]) -> Row:
    percent = round(float(np.mean([score.percent for score in scores])), 2)
    return {"test": test, "recipe": recipe, "accuracy_percent": percent, "count": pooled(scores).count}


def held_out_bearing_rows(
    records: Sequence[Record], train: Callable[[Sequence[Record], Progress], Trained[Any]], progress: Progress
) -> Iterator[Row]:
    """Hold out every CWRU bearing with one defect size, and count its recordings with the right element."""
    right = []
    for index, size in enumerate(SIZES):
        trained = train([r for r in records if r.fault_size != size], progress.step(index, len(SIZES)))
        fold = [_voted(trained, record) == record.label for record in records if record.fault_size == size]
        right += fold
        yield score_row(f"recordings of held-out {size} bearings", "bundled, shorter", _tally(fold), trained)
    yield mean_row("recordings of all held-out bearings", "bundled, shorter", [_tally(right)])


def _voted(trained: Trained[Any], record: Record) -> Verdict:
    _, windows = voting_windows(trained.front, record.samples, record.rate_hz)
    by_class = trained.front.probabilities(trained.network, windows)
    return VERDICTS[by_verdict(by_class, trained.classes).mean(0).argmax()]


def _tally(right: Sequence[bool]) -> Score:
    return Score(np.array([[sum(right), len(right) - sum(right)], [0, 0]]))
