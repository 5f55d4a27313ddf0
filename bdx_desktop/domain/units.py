"""Units of vibration, in the one spelling that the rest of the product uses."""

from dataclasses import dataclass
from enum import StrEnum

STANDARD_GRAVITY = 9.80665


class Quantity(StrEnum):
    ACCELERATION = "acceleration"
    VELOCITY = "velocity"


@dataclass(frozen=True)
class Scale:
    """Multiplying samples by `to_si` gives m/s² or m/s."""

    quantity: Quantity
    to_si: float


_SCALES = {
    "g": Scale(Quantity.ACCELERATION, STANDARD_GRAVITY),
    "mg": Scale(Quantity.ACCELERATION, STANDARD_GRAVITY / 1000),
    "m/s^2": Scale(Quantity.ACCELERATION, 1.0),
    "mm/s^2": Scale(Quantity.ACCELERATION, 0.001),
    "in/s^2": Scale(Quantity.ACCELERATION, 0.0254),
    "m/s": Scale(Quantity.VELOCITY, 1.0),
    "mm/s": Scale(Quantity.VELOCITY, 0.001),
    "in/s": Scale(Quantity.VELOCITY, 0.0254),
}
RAW_UNITS = ("V", "mV", "counts")
UNITS = (*_SCALES, *RAW_UNITS)

_SPELLINGS = {unit.lower(): unit for unit in UNITS} | {
    "gs": "g",
    "g's": "g",
    "ips": "in/s",
    "volt": "V",
    "volts": "V",
    "count": "counts",
    "lsb": "counts",
}


def known_unit(text: str) -> str | None:
    """The product's spelling of `text`, or None if it is no unit that the product can convert."""
    plain = text.lower().replace(" ", "").replace("sec", "s")
    for squared in ("/s²", "/s2", "/s**2", "/s/s", "s^-2", "s-2"):
        plain = plain.replace(squared, "/s^2")
    return _SPELLINGS.get(plain)


def scale_of(unit: str | None, sensitivity: float | None = None) -> Scale | None:
    """How to reach SI units. `sensitivity`, in the file's unit per g, calibrates volts and counts."""
    if unit in _SCALES:
        return _SCALES[unit]
    if unit in RAW_UNITS and sensitivity:
        return Scale(Quantity.ACCELERATION, STANDARD_GRAVITY / sensitivity)
    return None


def unit_label(unit: str | None) -> str:
    return unit.replace("^2", "²") if unit else "unknown unit"
