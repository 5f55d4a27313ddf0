"""A bearing, described by its fault orders (multiples of the shaft speed)."""

from __future__ import annotations

import math
from dataclasses import dataclass

from bdx_desktop.domain.errors import SettingError

MAX_ORDER = 200


@dataclass(frozen=True)
class Bearing:
    """`bsf` is the ball spin order; a damaged ball strikes at twice that."""

    bpfo: float
    bpfi: float
    bsf: float
    ftf: float
    designation: str = ""
    maker: str = ""
    kind: str = ""
    source: str = "typed orders"

    def __post_init__(self) -> None:
        if not all(0 < order <= MAX_ORDER for order in self.orders):
            raise SettingError(
                f"Fault orders must be above 0 and at most {MAX_ORDER}. "
                "Give them as multiples of the shaft speed, not in Hz.",
                "bearing",
            )
        if self.ftf >= 1 or min(self.bpfo, self.bpfi) <= 1 or self.bpfo > self.bpfi:
            raise SettingError(
                "These cannot be a bearing's orders: FTF is below 1, BPFO is above 1, and BPFI is at least "
                "BPFO. Give BPFO, BPFI, BSF and FTF in that order, as multiples of the shaft speed.",
                "bearing",
            )

    @classmethod
    def from_geometry(
        cls, elements: int, element_diameter_mm: float, pitch_diameter_mm: float, contact_deg: float = 0.0
    ) -> Bearing:
        """The orders of a bearing whose inner ring turns."""
        if elements < 3 or not 0 < element_diameter_mm < pitch_diameter_mm or not 0 <= contact_deg <= 90:
            raise SettingError(
                "A bearing needs at least 3 rolling elements, an element diameter below the pitch diameter, "
                "and a contact angle from 0 to 90°.",
                "bearing",
            )
        ratio = element_diameter_mm / pitch_diameter_mm * math.cos(math.radians(contact_deg))
        return cls(
            bpfo=elements * (1 - ratio) / 2,
            bpfi=elements * (1 + ratio) / 2,
            bsf=pitch_diameter_mm / element_diameter_mm * (1 - ratio**2) / 2,
            ftf=(1 - ratio) / 2,
            source=f"geometry: {elements} elements of {element_diameter_mm:g} mm on a "
            f"{pitch_diameter_mm:g} mm pitch, at {contact_deg:g}°",
        )

    @property
    def orders(self) -> tuple[float, float, float, float]:
        return self.bpfo, self.bpfi, self.bsf, self.ftf

    @property
    def name(self) -> str:
        if not self.designation:
            return "Custom bearing"
        return f"{self.designation} ({self.maker})" if self.maker else self.designation
