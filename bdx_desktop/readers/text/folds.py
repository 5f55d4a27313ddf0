"""Joins a waveform that was folded into several columns to fit a page."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from bdx_desktop.readers.content import Content, Series
from bdx_desktop.readers.headings import SECONDS_PER, unit_key, words

_COUNT = re.compile(r"(number|num|no|n)?(of)?(data)?(points|samples|pts|values)|recordlength|blocksize")
_LEAST_COLUMNS = 4
_PROBE_ROWS = 4096
_LEAST_PROBE_ROWS = 256


def unfolded(columns: list[Series], content: Content) -> list[Series]:
    if len(columns) < _LEAST_COLUMNS or any(series.values.dtype.kind != "f" for series in columns):
        return columns
    joined = _from_pairs(columns) if columns[0].named else _from_rows(columns, content)
    if joined:
        content.notes.append(f"The {len(columns)} columns hold one waveform, and were joined.")
    return joined or columns


def _from_pairs(columns: list[Series]) -> list[Series]:
    """Pairs of time and value under the same headings, no time occurring twice."""
    names = [series.name for series in columns]
    if names != names[:2] * (len(names) // 2) or unit_key(columns[0].unit) not in SECONDS_PER:
        return []
    times, values = (np.concatenate([series.values for series in columns[first::2]]) for first in (0, 1))
    order = np.argsort(times)[: np.isfinite(times).sum()]
    steps = np.diff(times[order])
    if not len(steps) or not 0 < steps.max() < 2.1 * steps.min():
        return []
    return [replace(columns[0], values=times[order]), replace(columns[1], values=values[order])]


def _from_rows(columns: list[Series], content: Content) -> list[Series]:
    """Bare values that run along the rows, as the stated number of samples or the waveform itself shows."""
    count = sum(int(np.isfinite(series.values[-1])) + len(series.values) - 1 for series in columns)
    stated = [fact.value for fact in content.facts if _COUNT.fullmatch("".join(words(fact.name)))]
    probe = np.column_stack([series.values[:-1][:_PROBE_ROWS] for series in columns])
    spreads = probe.std(axis=0)
    if not spreads.max() < 1.5 * spreads.min() or np.ptp(probe.mean(axis=0)) > spreads.min():
        return []
    if count not in stated and not _flows_across_rows(probe):
        return []
    values = np.column_stack([series.values for series in columns]).ravel()[:count]
    return [replace(columns[0], values=values)]


def _flows_across_rows(probe: np.ndarray) -> bool:
    """Whether neighbours are as alike across a row's end as within it, and unlike a column's own."""
    rows, width = probe.shape
    if rows < _LEAST_PROBE_ROWS:
        return False
    flat = ((probe - probe.mean(axis=0)) / probe.std(axis=0)).ravel()
    # For each column, its correlation with the value so many places on.
    near, further, down = (
        (flat[: (rows - 1) * width] * flat[lag:][: (rows - 1) * width]).reshape(-1, width).mean(axis=0)
        for lag in (1, 2, width)
    )
    return max(np.ptp(near), np.ptp(further)) < 0.2 and any(
        abs(each).min() > 0.3 and abs(each.mean() - down.mean()) > 0.3 for each in (near, further)
    )
