"""The classes that the published networks tell apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.signal import Array


class FaultClass(NamedTuple):
    verdict: Verdict
    size: str = ""

    @property
    def name(self) -> str:
        return f"{self.verdict.replace('_', ' ')} {self.size}".strip()


# The label of a sensor that is away from the damaged bearing.
NO_CLASS = -1
SIZES = ("0.007 in", "0.014 in", "0.021 in")
VERDICTS = (Verdict.HEALTHY, Verdict.INNER_RACE, Verdict.OUTER_RACE, Verdict.ROLLING_ELEMENT)
FOUR_CLASSES = tuple(map(FaultClass, VERDICTS))
TEN_CLASSES = (
    FaultClass(Verdict.HEALTHY),
    *(
        FaultClass(element, size)
        for size in SIZES
        for element in (Verdict.INNER_RACE, Verdict.ROLLING_ELEMENT, Verdict.OUTER_RACE)
    ),
)


def class_index(classes: Sequence[FaultClass], verdict: Verdict, size: str) -> int:
    """The class of this element and size. Any other size falls in the element's last, largest class."""
    if FaultClass(verdict, size) in classes:
        return classes.index(FaultClass(verdict, size))
    return max(index for index, fault in enumerate(classes) if fault.verdict == verdict)


def by_verdict(by_class: Array, classes: Sequence[FaultClass]) -> Array:
    """Probabilities summed over defect sizes, in the order of `VERDICTS`."""
    return by_class @ np.array(
        [[fault.verdict == verdict for verdict in VERDICTS] for fault in classes], float
    )
