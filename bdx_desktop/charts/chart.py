"""What a plot shows, apart from how the window or the report draws it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bdx_desktop.charts.palette import HEAT_COLOURS
from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.decimation import MinMaxLevels

Range = tuple[float, float]
_SHADES = 255


@dataclass(frozen=True)
class Axis:
    name: str
    unit: str = ""
    from_zero: bool = False

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def title_within(self, room: float, width_of: Callable[[str], float]) -> str:
        return self.title if width_of(self.title) < room else self.unit or self.name


@dataclass(frozen=True, eq=False)
class Trace:
    """Evenly spaced values, however many. `ink` names a colour in the palette."""

    name: str
    start: float
    step: float
    levels: MinMaxLevels
    ink: str = "trace"

    @property
    def extent(self) -> Range:
        return self.start, self.start + self.step * max(len(self.levels.values) - 1, 1)

    def outline(self, span: Range, columns: int) -> tuple[Array, Array]:
        """Few enough points to draw `columns` wide, reaching just past both ends of the span."""
        low, high = ((edge - self.start) / self.step for edge in span)
        positions, values = self.levels.outline(math.floor(low), math.ceil(high) + 1, columns)
        return self.start + positions * self.step, values

    def points(self, span: Range) -> tuple[Array, Array]:
        """Every point within the span."""
        low, high = ((edge - self.start) / self.step for edge in span)
        first = max(math.ceil(low - 1e-6), 0)
        values = self.levels.values[first : max(math.floor(high + 1e-6) + 1, 0)]
        x = np.arange(first, first + len(values), dtype=float)
        x *= self.step
        x += self.start
        return x, values


@dataclass(frozen=True, eq=False)
class Curve:
    """A modest number of points at rising `x`. With `dots`, each one is marked."""

    name: str
    x: Array
    y: Array
    ink: str = "trace"
    dots: bool = False

    @property
    def extent(self) -> Range:
        return float(self.x[0]), float(self.x[-1])

    def outline(self, span: Range, columns: int) -> tuple[Array, Array]:
        first, last = np.searchsorted(self.x, span)
        shown = slice(max(first - 1, 0), last + 1)
        return self.x[shown], self.y[shown]

    def points(self, span: Range) -> tuple[Array, Array]:
        inside = (self.x >= span[0]) & (self.x <= span[1])
        return self.x[inside], self.y[inside]


@dataclass(frozen=True, eq=False)
class Band:
    """A shaded range behind the series, such as an interval."""

    name: str
    x: Array
    low: Array
    high: Array
    ink: str = "trace"

    @property
    def edges(self) -> tuple[Curve, Curve]:
        return Curve(f"{self.name}, low", self.x, self.low), Curve(f"{self.name}, high", self.x, self.high)

    def polygon(self, span: Range, columns: int) -> tuple[Array, Array]:
        (x, low), (_, high) = (edge.outline(span, columns) for edge in self.edges)
        kept = np.linspace(0, len(x) - 1, min(len(x), columns)).astype(int)
        return np.append(x[kept], x[kept][::-1]), np.append(low[kept], high[kept][::-1])


class Rank(IntEnum):
    FUNDAMENTAL = 0
    HARMONIC = 1
    SIDEBAND = 2


@dataclass(frozen=True)
class Marker:
    """A vertical cursor. Cursors of one `family` are switched together."""

    x: float
    label: str
    ink: str
    family: str = ""
    rank: Rank = Rank.FUNDAMENTAL


@dataclass(frozen=True, eq=False)
class Heatmap:
    """`decibels[row, column]`, lowest row first. The extents are the picture's outer edges.

    With `log_y`, rows are evenly spaced in log10, and `y_extent` is in log10 too.
    """

    decibels: Array
    x_extent: Range
    y_extent: Range
    limits_db: Range
    unit: str
    log_y: bool = False

    @property
    def column_centres(self) -> Array:
        return _centres(self.x_extent, self.decibels.shape[1])

    @property
    def row_centres(self) -> Array:
        centres = _centres(self.y_extent, self.decibels.shape[0])
        return 10**centres if self.log_y else centres

    def rgba(self, most_rows: int | None = None) -> NDArray[np.uint8]:
        """The picture; it is transparent where samples are missing.

        Rows that must share a pixel give it their loudest, so that no narrow line falls between pixels.
        """
        decibels, (low, high) = self.decibels, self.limits_db
        if most_rows and len(decibels) > most_rows:
            shares = np.linspace(0, len(decibels), most_rows + 1).round().astype(int)
            rows = shares[:-1] + np.arange(np.diff(shares).max())[:, None]
            decibels = np.fmax.reduce(decibels[np.minimum(rows, shares[1:] - 1)])
        shades = np.clip((decibels - low) * (_SHADES / (high - low)), 0, _SHADES - 1) + 1
        return _heat_colours().take(np.fmax(shades, 0).astype(np.uint8), axis=0)


@cache
def _heat_colours() -> NDArray[np.uint8]:
    """Transparent, and then each shade from dark to bright."""
    anchors = np.array([list(bytes.fromhex(colour[1:] + "ff")) for colour in HEAT_COLOURS])
    places = np.linspace(1, _SHADES, len(anchors))
    parts = [np.interp(np.arange(_SHADES + 1), places, part, left=0) for part in anchors.T]
    return np.column_stack(parts).astype(np.uint8)


def _centres(extent: Range, count: int) -> Array:
    return extent[0] + (np.arange(count) + 0.5) * (extent[1] - extent[0]) / count


@dataclass(frozen=True, eq=False)
class Chart:
    """`x_range` is the opening view. Without `y_range`, the y axis fits what is in view.

    A chart with nothing to draw says why in `caption`. `expanded` names the marker families whose harmonics
    and sidebands show.
    """

    title: str
    x: Axis
    y: Axis
    series: tuple[Trace | Curve, ...] = ()
    markers: tuple[Marker, ...] = ()
    heatmap: Heatmap | None = None
    caption: str = ""
    x_range: Range | None = None
    y_range: Range | None = None
    expanded: frozenset[str] = frozenset()
    band: Band | None = None

    @property
    def readable(self) -> tuple[Trace | Curve, ...]:
        """What the crosshair reads and an export holds."""
        return (*self.series, *(self.band.edges if self.band else ()))

    @property
    def is_empty(self) -> bool:
        return not self.series and self.heatmap is None

    @property
    def x_extent(self) -> Range:
        extents = [self.heatmap.x_extent] if self.heatmap else [series.extent for series in self.series]
        low, high = min((e[0] for e in extents), default=0.0), max((e[1] for e in extents), default=1.0)
        return (low, high) if high > low else (low - 0.5, low + 0.5)

    @property
    def opening_span(self) -> Range:
        return self.x_range or self.x_extent

    @property
    def shown_markers(self) -> list[Marker]:
        """The most important first, since those get first pick of the room for labels."""
        shown = [m for m in self.markers if m.rank is Rank.FUNDAMENTAL or m.family in self.expanded]
        return sorted(shown, key=lambda marker: (marker.rank, marker.family not in self.expanded))

    def y_span(self, values: list[Array]) -> Range:
        """A y range that holds `values`, with room above for marker labels."""
        if self.heatmap:
            return self.heatmap.y_extent
        if self.y_range:
            return self.y_range
        finite = np.concatenate([v[np.isfinite(v)] for v in values]) if values else np.empty(0)
        if not finite.size:
            return 0.0, 1.0
        low, high = float(finite.min()), float(finite.max())
        if self.y.from_zero:
            return 0.0, high * (1.3 if self.markers else 1.08) or 1.0
        margin = (high - low) * 0.08 or abs(high) * 0.1 or 1.0
        return low - margin, high + margin

    def with_x_scale(self, axis: Axis, factor: float) -> Chart:
        return replace(
            self,
            x=axis,
            series=tuple(
                replace(s, start=s.start * factor, step=s.step * factor)
                if isinstance(s, Trace)
                else replace(s, x=s.x * factor)
                for s in self.series
            ),
            markers=tuple(replace(marker, x=marker.x * factor) for marker in self.markers),
            x_range=self.x_range and (self.x_range[0] * factor, self.x_range[1] * factor),
        )
