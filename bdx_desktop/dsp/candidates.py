"""The line families that could be a bearing fault, each described by numbers that no machine owns."""

from dataclasses import dataclass

import numpy as np

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.diagnosis import ELEMENTS, strike_order
from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.combs import at, best_comb, best_spacings, comb_scores, nearest, salience, without
from bdx_desktop.dsp.envelope import TONE_CLIP, EnvelopeMap, envelope_map
from bdx_desktop.dsp.shaft_speed import SEARCH_RANGE, mains_distance, refine_shaft_speed

SHAFT, CAGE, MAINS = 0, 1, 2
FREE_FAMILIES = 4
BLIND_CANDIDATES = 3 + FREE_FAMILIES
PER_ELEMENT = 3
CANDIDATES = BLIND_CANDIDATES + 3 * PER_ELEMENT
HARMONICS = 6
MOST_TURNS = 256

_CAGE_ORDERS = (0.34, 0.48)
_FREE_ORDERS = (2.1, 18.0)
_SHAFT_SIDEBANDS = [(k, j) for k in (1, 2, 3) for j in (-2, -1, 1, 2)] + [(0, 1), (0, 2)]
_CAGE_SIDEBANDS = [(k, j) for k in (1, 2) for j in (-2, -1, 1, 2)] + [(0, 1), (0, 2)]
_FRACTIONS = (1 / 2, 3 / 2, 1 / 3, 2 / 3, 4 / 3, 1 / 4, 3 / 4)
SHAFT_SIDEBAND_LINES = slice(HARMONICS, HARMONICS + 12)
CAGE_SIDEBAND_LINES = slice(HARMONICS + 14, HARMONICS + 22)


@dataclass(frozen=True, eq=False)
class Candidates:
    """A row per family: the shaft, the cage, the mains, the strongest others, then three per element.

    The last nine, and `geometry`, exist only if the bearing is known. `prominence[family, line]` holds the
    harmonics and then the sidebands, and `depth[family]` the harmonics' joint modulation depth, in the
    family's clearest band.
    """

    features: Array
    geometry: Array | None
    frequency_hz: Array
    prominence: Array
    depth: Array
    band_hz: list[tuple[float, float]]
    shaft_strength: float
    impulsiveness: float


def find_candidates(
    samples: Array,
    rate_hz: float,
    stated_shaft_hz: float,
    bearing: Bearing | None,
    tone_clip: float = TONE_CLIP,
) -> Candidates:
    top_order = max(48.0, 5.5 * bearing.bpfi) if bearing else 48.0
    envelopes = envelope_map(samples, rate_hz, stated_shaft_hz, top_order * stated_shaft_hz, tone_clip)
    row = salience(envelopes)
    stated = stated_shaft_hz / envelopes.bin_hz
    shaft, shaft_strength = refine_shaft_speed(envelopes.tones, row, stated, envelopes.bin_hz)
    fundamentals = _fundamentals(row, shaft, stated, envelopes.bin_hz, bearing)
    shaft_spacing = best_spacings(row, fundamentals, stated * (1 - SEARCH_RANGE), stated * (1 + SEARCH_RANGE))
    cage_spacing = best_spacings(row, fundamentals, shaft * _CAGE_ORDERS[0], shaft * _CAGE_ORDERS[1])
    lines = _line_bins(fundamentals, shaft_spacing, cage_spacing, shaft)

    prominence = _peak_near(envelopes.prominence, lines)
    floor = at(envelopes.floor, lines)
    band_scores = np.log1p(prominence[..., :HARMONICS]).sum(axis=2)
    band = band_scores.argmax(axis=0)
    clearest = (band, np.arange(len(band)))
    depth = np.sqrt(np.maximum(prominence - 4, 0) * floor)
    family_depth = np.linalg.norm(depth[..., :HARMONICS], axis=2).max(axis=0)
    order = fundamentals / shaft
    whole_record = [
        np.log(stated / 50),
        np.log(rate_hz / stated_shaft_hz / 500),
        np.log1p(shaft_strength),
        _offset(shaft / stated),
        *np.log(np.maximum(np.sort(envelopes.impulsiveness)[[0, 5, 10, 15, -1]], 1) / 2),
    ]
    features = np.column_stack(
        [
            _height(prominence[clearest]) / 3,
            _height(prominence.mean(axis=0)) / 2,
            _scaled(depth[clearest]),
            _scaled(depth.max(axis=0)),
            _height(_peak_near(envelopes.tones, lines)) / 6,
            _scaled(np.sort(depth[..., :3].mean(axis=2), axis=0)[[4, 9, 13, 16, 18]].T),
            *_humps(envelopes, fundamentals),
            np.log(order),
            _scaled(family_depth),
            family_depth / (family_depth.max() + 0.01),
            np.log(np.maximum(envelopes.impulsiveness[band], 1) / 2),
            _closeness((order - np.rint(order)) * shaft),
            _closeness((order - np.rint(order)) * 100),
            *(_closeness(mains_distance(fundamentals, envelopes.bin_hz, multiple)) for multiple in (1, 2)),
            _offset(shaft_spacing / shaft),
            _closeness(shaft_spacing - shaft),
            _closeness(cage_spacing - fundamentals[CAGE]),
            _closeness(fundamentals - np.rint(fundamentals / shaft_spacing) * shaft_spacing),
            np.tile(whole_record, (len(order), 1)),
        ]
    )
    geometry = None
    if bearing:
        orders = np.array([strike_order(bearing, element) for element in ELEMENTS])
        ratios = [
            fundamentals[:, None] / orders / shaft,
            fundamentals[:, None] / orders / stated,
            (fundamentals / shaft_spacing)[:, None] / orders[:3],
            order[:, None] / orders[:3] / 2,
            order[:, None] / orders[2] * 2,
            (cage_spacing / shaft / bearing.ftf)[:, None],
        ]
        mismatch = np.log(np.hstack(ratios))
        geometry = np.hstack([_closeness(mismatch / 0.008), _closeness(mismatch / 0.03)]).astype(np.float32)
    return Candidates(
        features.astype(np.float32),
        geometry,
        fundamentals * envelopes.bin_hz,
        prominence[clearest],
        np.linalg.norm(depth[clearest][:, :HARMONICS], axis=1),
        [envelopes.bands_hz[index] for index in band],
        shaft_strength,
        float(np.sort(envelopes.impulsiveness)[-3]),
    )


def _fundamentals(row: Array, shaft: float, stated: float, bin_hz: float, bearing: Bearing | None) -> Array:
    mains = max((100 / bin_hz, 120 / bin_hz), key=lambda bins: at(row, bins * np.arange(1, 4)).sum())
    unexplained = without(row, shaft)
    low, high = _CAGE_ORDERS
    if bearing and not low < bearing.ftf < high:
        low, high = 0.95 * bearing.ftf, 1.05 * bearing.ftf
    found = [shaft, best_comb(unexplained, shaft * (low + high) / 2, (high - low) / (high + low)), mains]
    remaining = unexplained
    for _ in range(FREE_FAMILIES):
        trials, scores = comb_scores(remaining, shaft * _FREE_ORDERS[0], shaft * _FREE_ORDERS[1])
        found.append(float(trials[scores.argmax()]))
        remaining = without(remaining, found[-1])
    for order in (strike_order(bearing, element) for element in ELEMENTS[:3]) if bearing else ():
        first = best_comb(row, order * shaft, 0.015)
        second = best_comb(unexplained, order * shaft, 0.035, [first])
        found += [first, second, best_comb(unexplained, order * stated, SEARCH_RANGE, [first, second])]
    return np.array(found)


def _line_bins(fundamentals: Array, shaft_spacing: Array, cage_spacing: Array, shaft: float) -> Array:
    """Harmonics, sidebands, and the lines that would be there if the family belonged to a lower one."""
    whole = np.maximum(np.rint(fundamentals / shaft), 1)
    return np.column_stack(
        [
            *(k * fundamentals for k in range(1, HARMONICS + 1)),
            *(k * fundamentals + j * shaft_spacing for k, j in _SHAFT_SIDEBANDS),
            *(k * fundamentals + j * cage_spacing for k, j in _CAGE_SIDEBANDS),
            *(fraction * fundamentals for fraction in _FRACTIONS),
            *(fundamentals * multiple / whole for multiple in (1, 2, whole + 1, 3 * whole - 1)),
        ]
    )


def _peak_near(rows: Array, bins: Array) -> Array:
    return np.maximum(at(rows, bins - 0.5), at(rows, bins + 0.5))


def _humps(envelopes: EnvelopeMap, fundamentals: Array) -> list[Array]:
    """Power in a narrow and a wide window around the first lines, which finds smeared ones."""
    centres = fundamentals[:, None] * np.array([0.5, 1, 2, 3])
    floor = at(envelopes.floor, centres)
    columns = []
    for relative_width in (0.006, 0.025):
        half_width = np.maximum(centres * relative_width, 1.5)
        high = nearest(centres + half_width, len(envelopes.tones))
        low = np.minimum(nearest(centres - half_width, len(envelopes.tones)), high)
        excess = np.maximum(_sums(envelopes.prominence, low, high) - (high - low), 0)
        significance = excess / np.sqrt(np.maximum(high - low, 1))
        columns += [_height(significance.max(axis=0)) / 2, _height(significance.mean(axis=0)) / 2]
        columns.append(_scaled(np.sqrt(excess * floor * (significance > 3)).max(axis=0)))
    return columns


def _sums(rows: Array, low: Array, high: Array) -> Array:
    """Of each row's bins after `low`, up to and including `high`."""
    edges = np.union1d(low, high)
    running = np.zeros((len(rows), len(edges)))
    np.cumsum(np.add.reduceat(rows[:, 1 : edges[-1] + 1], edges[:-1], axis=1), axis=1, out=running[:, 1:])
    return running[:, edges.searchsorted(high)] - running[:, edges.searchsorted(low)]


def _height(prominence: Array) -> Array:
    """Past a few hundred a line is certain, and only its depth says more."""
    return np.log1p(prominence / (1 + prominence / 500))


def _scaled(depth: Array) -> Array:
    return np.log1p(depth / 0.03)


def _closeness(distance: Array) -> Array:
    return 1 / (1 + distance**2)


def _offset(ratio: Array | float) -> Array:
    return np.arcsinh(np.log(ratio) / 0.01) / 2
