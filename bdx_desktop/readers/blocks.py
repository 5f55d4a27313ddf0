"""Takes apart recordings that were stacked one below another in the same columns."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np

from bdx_desktop.readers.content import Content, Series
from bdx_desktop.readers.limits import MAX_CHANNELS
from bdx_desktop.readers.roles import Roles

SHORTEST_BLOCK = 128
# A packet counter of 8, 12 or 16 bits, or of three or four digits, starts again within one recording.
_COUNTER_PERIODS = (256, 1000, 4096, 10_000, 65_536)


def block_name(number: int) -> str:
    return f"block {number}"


def stacked_note(count: int) -> str:
    return f"The file holds {count} blocks, one below another. Each has its own channels."


def split_at_restarts(content: Content, roles: Roles) -> bool:
    """Cut each table whose times or row numbers start again. Returns whether there was one."""
    counters = [series for series, role in roles.left_out.items() if role == "index"]
    tables: dict[tuple[tuple[str, ...], int], list[Series]] = {}
    for axis in roles.times or counters:
        tables.setdefault((axis.scope, len(axis.values)), []).append(axis)
    found = False
    for (scope, rows), axes in tables.items():
        starts = _restarts(axes[0].values)
        if not starts or any(_restarts(axis.values) != starts for axis in axes[1:]):
            continue
        if not roles.times and _wraps(axes[0].values, starts):
            continue
        _split(content, [s for s in content.series if (s.scope, len(s.values)) == (scope, rows)], starts)
        found = True
    return found


def _restarts(values: np.ndarray) -> list[int]:
    """The rows at which an axis falls back to about its first value. A clock that wraps falls elsewhere."""
    falls = np.flatnonzero(values[1:] < values[:-1]) + 1
    landings = values[falls]
    misses = np.maximum(landings, values[0]) - np.minimum(landings, values[0])
    starts = falls[misses < (values[falls - 1] - landings) / 20]
    if not 0 < len(starts) < MAX_CHANNELS or np.diff(starts, prepend=0).min() < SHORTEST_BLOCK:
        return []
    return [int(start) for start in starts if len(values) - start >= SHORTEST_BLOCK]


def _wraps(counter: np.ndarray, starts: list[int]) -> bool:
    period = np.nanmax(counter) - np.nanmin(counter) + 1
    return period in _COUNTER_PERIODS and bool(starts[0] != period or len(counter) % period)


def _split(content: Content, table: list[Series], starts: list[int]) -> None:
    content.series = [series for series in content.series if series not in table]
    own_facts = {s: [fact for fact in content.facts if fact.scope == s.path] for s in table}
    for number, (start, end) in enumerate(pairwise([0, *starts, len(table[0].values)]), 1):
        for series in table:
            part = replace(series, values=series.values[start:end], scope=(*series.scope, block_name(number)))
            content.series.append(part)
            content.facts += [replace(fact, scope=part.path) for fact in own_facts[series]]
    content.notes.append(stacked_note(len(starts) + 1))
