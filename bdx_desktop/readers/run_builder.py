"""Measures snapshots and gathers them into a run, keeping no waveform in memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from bdx_desktop.domain.cores import on_every_core
from bdx_desktop.domain.run import INDICATOR_LABELS, Run, Snapshot
from bdx_desktop.domain.signal import Signal
from bdx_desktop.dsp.indicators import Measures, measure

MAX_READINGS = 200_000
_BROADBAND = ("rms", "peak", "kurtosis")
# Smaller snapshots are mostly Python's work, and two threads take up to twice as long over them as one.
_LEAST_BYTES_TO_SPREAD = 1_000_000

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Reading:
    time_s: float
    snapshot: Snapshot
    measures: Measures


def each_read(read: Callable[[Item], Result], items: Sequence[Item], bytes_each: int) -> Iterator[Result]:
    if bytes_each < _LEAST_BYTES_TO_SPREAD:
        return map(read, items)
    return on_every_core(read, items, lambda _: bytes_each)


def measure_like(signal: Signal, first: Signal) -> Measures:
    """The signal's measures in the first snapshot's unit, less those that another sample rate spoils."""
    gain = signal.scale.to_si / first.scale.to_si if signal.scale and first.scale else 1.0
    measures = measure(signal.samples if gain == 1 else signal.samples * gain)
    if np.isclose(signal.sample_rate_hz or 0, first.sample_rate_hz or 0, rtol=0.02):
        return measures
    return Measures({name: measures.indicators[name] for name in _BROADBAND}, measures.spectrum * np.nan)


def assemble(name: str, readings: Iterable[Reading], first: Signal, **details: Any) -> Run:
    """`details` are further fields of `Run`."""
    ordered = sorted(readings, key=lambda reading: reading.time_s)
    return Run(
        name,
        np.array([reading.time_s for reading in ordered], dtype=float),
        {
            key: np.array([reading.measures.indicators.get(key, np.nan) for reading in ordered])
            for key in INDICATOR_LABELS
        },
        tuple(reading.snapshot for reading in ordered),
        np.array([reading.measures.spectrum for reading in ordered]),
        first.sample_rate_hz,
        first.unit,
        first.name,
        **details,
    )
