"""Envelope spectra of a bank of frequency bands, scaled so that gain does not matter."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from bdx_desktop.domain.diagnosis import Spectrum
from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.spectra import amplitude_spectrum

# (parts that the range up to Nyquist is cut into, how many of the lowest are used)
_BANK = ((1, 1), (2, 2), (4, 4), (8, 8), (16, 4))
TONE_CLIP = 2.5
_WHITENING_BLOCKS = 96


@dataclass(frozen=True, eq=False)
class EnvelopeMap:
    """`prominence[band, bin]` is line power over the local noise floor, which averages 1 for noise.

    `floor` is that floor as a modulation depth squared. `tones` is the prominence of the waveform's own
    spectrum. `impulsiveness` is each band's envelope kurtosis, which is 2 for Gaussian noise.
    """

    prominence: Array
    floor: Array
    tones: Array
    bands_hz: list[tuple[float, float]]
    impulsiveness: Array
    bin_hz: float


def envelope_map(
    samples: Array, rate_hz: float, shaft_hz: float, top_hz: float, tone_clip: float = TONE_CLIP
) -> EnvelopeMap:
    """Demodulate every band of a waveform that has no missing samples, up to `top_hz` of modulation.

    Tones are first cut to `tone_clip` times the noise around them, so that they do not beat in the envelope.
    """
    length = fft.prev_fast_len(len(samples) // 32, real=True) * 32
    bin_hz = rate_hz / length
    bins = int(top_hz / bin_hz)
    spectrum = fft.rfft(_normalised(samples[:length]))[:-1]
    magnitude = np.abs(spectrum) + np.float32(1e-12)
    level = local_median(magnitude[None], max(32, len(magnitude) // _WHITENING_BLOCKS))[0]
    whitened = spectrum / np.maximum(level, magnitude / tone_clip)
    # Unbalance and its low harmonics would swamp the unwhitened band.
    raw = np.where(np.arange(len(spectrum)) * bin_hz > min(12 * shaft_hz, rate_hz / 8), spectrum, 0)

    groups = [np.stack([raw, spectrum / magnitude])]
    bands_hz = [(0.0, rate_hz / 2)] * 2
    for parts, used in _BANK:
        groups.append(whitened.reshape(parts, -1)[:used])
        bands_hz += [(i * rate_hz / 2 / parts, (i + 1) * rate_hz / 2 / parts) for i in range(used)]
    powers, kurtoses = zip(*(_modulation_power(group, bins) for group in groups), strict=True)
    power = np.concatenate(powers)
    floor_bins = max(48, round(1.2 * shaft_hz / bin_hz))
    floor = local_median(power, floor_bins) / np.float32(np.log(2)) + np.float32(1e-9 * power.mean() + 1e-30)

    tone_power = np.zeros((1, bins), np.float32)
    tone_power[0, : len(magnitude)] = magnitude[:bins] ** 2
    tones = tone_power / (
        local_median(tone_power, floor_bins // 2) / np.float32(np.log(2)) + np.float32(1e-9)
    )
    return EnvelopeMap(power / floor, floor, tones[0], bands_hz, np.concatenate(kurtoses), bin_hz)


def envelope_spectrum(
    samples: Array, rate_hz: float, band_hz: tuple[float, float], top_hz: float
) -> Spectrum:
    """The plain envelope spectrum of one band, in the waveform's own unit, as an analyser would show it."""
    length = fft.prev_fast_len(len(samples), real=True)
    low, high = (round(edge * length / rate_hz) for edge in band_hz)
    band = fft.rfft(samples[:length] - samples.mean(dtype=np.float64))[low:high]
    points = fft.next_fast_len(2 * len(band), real=True)
    envelope = np.abs(fft.ifft(band, points)) * (2 * points / length)
    spectrum = amplitude_spectrum(envelope, rate_hz * points / length)
    shown = spectrum.frequency_hz <= top_hz
    return Spectrum(spectrum.frequency_hz[shown], spectrum.amplitude[shown])


def _normalised(samples: Array) -> Array:
    centred = samples - samples.mean(dtype=np.float64)
    normalised = (centred / np.abs(centred).max()).astype(np.float32)
    # The step between a record's two ends would otherwise read as an impact in every band.
    edge = len(samples) // 100
    ramp = np.sin(np.linspace(0, np.pi / 2, edge, dtype=np.float32)) ** 2
    normalised[:edge] *= ramp
    normalised[len(samples) - edge :] *= ramp[::-1]
    return normalised


def _modulation_power(bands: Array, bins: int) -> tuple[Array, Array]:
    """Inverting each slice of the spectrum alone gives its envelope at a reduced rate, which is cheap."""
    width = bands.shape[1]
    points = fft.next_fast_len(width + min(width, 2 * bins), real=True)
    analytic = fft.ifft(bands, points)
    energy = analytic.real**2 + analytic.imag**2
    energy /= energy.mean(axis=1, keepdims=True) + np.float32(1e-30)
    kurtosis = np.einsum("bt,bt->b", energy, energy) / points
    # The logarithm keeps a few stray knocks from burying a steady rhythm.
    envelope = np.log(energy + np.float32(0.5))
    edge = points // 100
    envelope -= envelope[:, edge : points - edge].mean(axis=1, keepdims=True)
    envelope[:, :edge] = envelope[:, points - edge :] = 0
    lines = fft.rfft(envelope)[:, : min(bins, width)] / points
    power = np.zeros((len(bands), bins), np.float32)
    power[:, : lines.shape[1]] = lines.real**2 + lines.imag**2
    return power, kurtosis


def local_median(rows: Array, block: int) -> Array:
    """Medians of consecutive blocks, joined by straight lines."""
    count = rows.shape[1]
    block = min(block, count)
    blocks = count // block
    medians = np.partition(rows[:, : blocks * block].reshape(len(rows), blocks, block), block // 2)[
        ..., block // 2
    ]
    padded = np.pad(medians, ((0, 0), (1, 2)), mode="edge")
    ramp = np.arange(block, dtype=np.float32) / block
    joined = padded[:, :-1, None] + np.diff(padded)[..., None] * ramp
    return joined.reshape(len(rows), -1)[:, block // 2 : block // 2 + count]
