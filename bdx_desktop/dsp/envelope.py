"""Envelope spectra of a bank of frequency bands, scaled so that gain does not matter."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from bdx_desktop.domain.diagnosis import Spectrum
from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.fourier import centred_to_one, lowest_lines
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
    whitened = spectrum * (1 / np.maximum(level, magnitude / tone_clip))
    groups = [np.stack([spectrum, spectrum * (1 / magnitude)])]
    # Unbalance and its low harmonics would swamp the unwhitened band.
    groups[0][0, : int(min(12 * shaft_hz, rate_hz / 8) / bin_hz) + 1] = 0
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
    waveform, peak = centred_to_one(samples[:length])
    band = lowest_lines(waveform, high)[low:]
    points = fft.next_fast_len(2 * len(band), real=True)
    spectrum = amplitude_spectrum(np.abs(fft.ifft(band, points)), rate_hz * points / length, top_hz)
    return Spectrum(spectrum.frequency_hz, spectrum.amplitude * (2 * peak * points / length))


def _normalised(samples: Array) -> Array:
    normalised, _ = centred_to_one(samples)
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
    energy = np.abs(fft.ifft(bands, points))
    energy *= energy
    energy *= points / (np.einsum("bt->b", energy)[:, None] + np.float32(1e-25))
    kurtosis = np.einsum("bt,bt->b", energy, energy) / points
    # The logarithm keeps a few stray knocks from burying a steady rhythm.
    energy += 0.5
    envelope = np.log(energy, out=energy)
    edge = points // 100
    envelope -= np.einsum("bt->b", envelope[:, edge : points - edge])[:, None] / (points - 2 * edge)
    envelope[:, :edge] = envelope[:, points - edge :] = 0
    lines = lowest_lines(envelope, min(bins, width))
    power = np.zeros((len(bands), bins), np.float32)
    power[:, : lines.shape[1]] = (np.abs(lines) / points) ** 2
    return power, kurtosis


def local_median(rows: Array, block: int) -> Array:
    """Medians of consecutive blocks, joined by straight lines."""
    count = rows.shape[1]
    block = min(block, count)
    blocks = count // block
    medians = np.partition(rows[:, : blocks * block].reshape(len(rows), blocks, block), block // 2)[
        ..., block // 2
    ]
    padded = medians.take(np.arange(-1, blocks + 2), axis=1, mode="clip")
    ramp = np.arange(block, dtype=np.float32) / block
    joined = padded[:, :-1, None] + np.diff(padded)[..., None] * ramp
    return joined.reshape(len(rows), -1)[:, block // 2 : block // 2 + count]
