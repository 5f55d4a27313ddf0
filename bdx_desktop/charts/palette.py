"""Colours and type, shared by the window and the report."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from bdx_desktop.locations import RESOURCES_DIR

FONT_FAMILY = "Fira Sans"
FONT_FILES = {
    weight: RESOURCES_DIR / "fonts" / f"FiraSans-{weight}.ttf" for weight in ("Regular", "SemiBold")
}
HEAT_COLOURS = ("#07061c", "#2c115f", "#721f81", "#b73779", "#f1605d", "#feb078", "#fcfdbf")


@dataclass(frozen=True, eq=False)
class Palette:
    """`inks` colours a series, marker or status by name: a verdict, a tone, "trace" or "shaft"."""

    window: str
    surface: str
    border: str
    grid: str
    text: str
    muted: str
    accent: str
    inks: Mapping[str, str]

    def tint(self, colour: str, strength: float = 0.1) -> str:
        """The surface colour with a little of `colour` mixed in."""
        pairs = zip(bytes.fromhex(self.surface[1:]), bytes.fromhex(colour[1:]), strict=True)
        return "#" + bytes(round(base + strength * (ink - base)) for base, ink in pairs).hex()


LIGHT = Palette(
    window="#f3f5f8",
    surface="#ffffff",
    border="#dbe0e8",
    grid="#edf0f4",
    text="#182230",
    muted="#5d6b7e",
    accent="#1f62d0",
    inks={
        "trace": "#2a5ea8",
        "shaft": "#6b7889",
        "healthy": "#17804a",
        "outer_race": "#b8620a",
        "inner_race": "#cf2d56",
        "rolling_element": "#7c4dd1",
        "cage": "#0b8287",
        "good": "#17804a",
        "warning": "#a85d00",
        "danger": "#c62b2b",
        "neutral": "#5d6b7e",
    },
)
DARK = Palette(
    window="#11161d",
    surface="#1a212b",
    border="#2e3846",
    grid="#242d39",
    text="#e6ebf2",
    muted="#97a4b5",
    accent="#3574dc",
    inks={
        "trace": "#7db2fa",
        "shaft": "#97a4b5",
        "healthy": "#4cc989",
        "outer_race": "#f5a742",
        "inner_race": "#ff7396",
        "rolling_element": "#b596fa",
        "cage": "#3cc9c9",
        "good": "#4cc989",
        "warning": "#f5b04c",
        "danger": "#ff7b72",
        "neutral": "#97a4b5",
    },
)
