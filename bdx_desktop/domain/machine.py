"""Vibration severity zones by machine class."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass

from bdx_desktop.domain.errors import SettingError

ZONE_MEANINGS = {
    "A": "typical of a new machine",
    "B": "acceptable for long-term running",
    "C": "acceptable for a limited time",
    "D": "high enough to cause damage",
}


@dataclass(frozen=True)
class MachineClass:
    """The A/B, B/C and C/D limits of velocity RMS."""

    name: str
    limits_mm_s: tuple[float, float, float]

    def __post_init__(self) -> None:
        low, middle, high = self.limits_mm_s
        if not 0 < low < middle < high < float("inf"):
            raise SettingError("Zone limits must be three rising values above 0 mm/s.", "machine")

    def zone(self, velocity_rms_mm_s: float) -> str:
        return "ABCD"[bisect_left(self.limits_mm_s, velocity_rms_mm_s)]


# ISO 10816-3:2009.
MACHINE_CLASSES = {
    "2-rigid": MachineClass("15–300 kW, rigid", (1.4, 2.8, 4.5)),
    "2-flexible": MachineClass("15–300 kW, flexible", (2.3, 4.5, 7.1)),
    "1-rigid": MachineClass("Above 300 kW, rigid", (2.3, 4.5, 7.1)),
    "1-flexible": MachineClass("Above 300 kW, flexible", (3.5, 7.1, 11.0)),
}
