"""One simulated measurement: a shaft's motion, and the vibration sources mixed at its sensor."""

import numpy as np
from scipy import fft

from bdx_desktop.domain.signal import Array

_TABLE_POINTS = 2**15
_RING_SAMPLES = 1024
_LEVEL_BANDS = 8


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


class Scene:
    """Sources are summed as spectra, so that each can be set against what would mask it."""

    def __init__(
        self, rng: np.random.Generator, rate_hz: float, shaft_hz: float, seconds: float, drift: float = 0.0
    ) -> None:
        self.rng, self.rate_hz, self.shaft_hz = rng, rate_hz, shaft_hz
        self.length = fft.next_fast_len(round(seconds * rate_hz / 32), real=True) * 32
        self.time_s = np.arange(self.length) / rate_hz
        knots = np.linspace(0, self.length / rate_hz, 65)
        wander = np.linspace(-0.5, 0.5, 64) * rng.choice([-1, 1]) + 0.3 * self.slow_noise(64, 3)
        speed = shaft_hz * (1 + drift * (wander - wander.mean()))
        self._knots_s, self._knot_turns = knots, np.concatenate([[0], np.cumsum(speed) * knots[1]])
        self.turns = np.interp(self.time_s, knots, self._knot_turns)
        self.broadband = np.zeros(self.length // 2 + 1, np.complex64)
        self.tonal = np.zeros_like(self.broadband)

    def slow_noise(self, points: int, swings: float) -> Array:
        """A smooth random curve of about unit spread that turns about `swings` times."""
        knots = self.rng.standard_normal(int(swings) + 2)
        return np.interp(np.linspace(0, max(swings, 0.5), points), np.arange(len(knots)), knots)

    def noise(self) -> Array:
        return self.rng.standard_normal(self.length, np.float32)

    def periodic(self, cycles: Array, harmonics: Array, amplitudes: Array, aligned: bool = False) -> Array:
        """A sum of harmonics of a phase given in cycles, read from one table for speed."""
        top = min(_TABLE_POINTS // 16, 0.48 * self.length / cycles[-1])
        kept = (harmonics >= 1) & (harmonics < top)
        lines = np.zeros(_TABLE_POINTS // 2 + 1, np.complex64)
        phases = 0 if aligned else self.rng.random(kept.sum())
        lines[harmonics[kept].astype(int)] = amplitudes[kept] * np.exp(2j * np.pi * phases)
        table = fft.irfft(lines) * (_TABLE_POINTS / 2)
        start = self.rng.integers(_TABLE_POINTS)
        return table[((cycles * _TABLE_POINTS).astype(np.int64) + start) & (_TABLE_POINTS - 1)]

    def event_turns(self, order: float, jitter: float, wander: float = 0.0) -> Array:
        """Shaft angles of events `order` times a turn. Jitter is forgotten at each event; wander adds up."""
        count = int(self._knot_turns[-1] * order) + 2
        periods = np.arange(count) + self.rng.random() + jitter * self.rng.standard_normal(count)
        walk = np.cumsum(wander * self.rng.standard_normal(count))
        return (periods + walk - np.linspace(0, walk[-1], count)) / order

    def time_at(self, turns: Array) -> Array:
        return np.interp(turns, self._knot_turns, self._knots_s, left=-1, right=-1)

    def impacts(self, times_s: Array, strengths: Array) -> Array:
        position = times_s * self.rate_hz
        inside = (position >= 0) & (position < self.length - 1)
        index, fraction = np.divmod(position[inside], 1)
        train = np.zeros(self.length, np.float32)
        np.add.at(train, index.astype(int), strengths[inside] * (1 - fraction))
        np.add.at(train, index.astype(int) + 1, strengths[inside] * fraction)
        return train

    def roughened(self, train: Array, seconds: float) -> Array:
        """Spread each impact into a burst of noise, as a rough or extended defect does."""
        decay = np.exp(-np.arange(self.length // 8, dtype=np.float32) / max(1.0, seconds * self.rate_hz))
        return fft.irfft(fft.rfft(np.abs(train)) * fft.rfft(decay, self.length)) * self.noise()

    def ringing(self, excitation: Array, resonances_hz: Array, quality: Array, direct: float = 0.0) -> Array:
        """The spectrum of `excitation` after a path with these resonances."""
        time_s = self.time_s[:_RING_SAMPLES]
        decay = np.maximum(np.pi * resonances_hz / quality, 6 / time_s[-1])[:, None]
        modes = np.exp(-decay * time_s) * np.sin(2 * np.pi * resonances_hz[:, None] * time_s)
        gains = self.rng.lognormal(0, 0.7, len(modes)) / np.linalg.norm(modes, axis=1)
        response = (gains @ modes).astype(np.float32)
        response[0] += direct
        return fft.rfft(excitation) * fft.rfft(response, self.length)

    def add(self, spectrum: Array, level_db: float) -> None:
        """Add a source so that, in its clearest band, it stands `level_db` above all added before."""
        ratio = np.max(_band_power(spectrum) / _band_power(self.broadband))
        if ratio > 0:
            self.broadband += spectrum * np.float32(np.sqrt(10 ** (level_db / 10) / ratio))

    def add_tones(self, waveform: Array) -> None:
        """Add tones whose amplitude is given relative to the noise in a band one shaft order wide."""
        blocks = np.abs(self.broadband[:-1].reshape(16, -1)[:, ::4]) ** 2
        level = np.interp(
            np.arange(len(self.tonal)), (np.arange(16) + 0.5) * len(self.tonal) / 16, blocks.mean(1)
        )
        turns = self.shaft_hz * self.length / self.rate_hz
        self.tonal += fft.rfft(waveform) * (np.sqrt(level * turns) * 2 / self.length).astype(np.float32)

    def waveform(self) -> Array:
        return fft.irfft(self.broadband + self.tonal)


def _band_power(spectrum: Array) -> Array:
    bands = spectrum[:-1].reshape(_LEVEL_BANDS, -1)
    return np.mean(bands.real**2 + bands.imag**2, axis=1)
