"""Says what makes a machine shake when its bearing is not the cause."""

from dataclasses import dataclass

import numpy as np

from bdx_desktop.domain.diagnosis import Levels, Spectrum
from bdx_desktop.domain.signal import Array, Signal
from bdx_desktop.domain.units import STANDARD_GRAVITY, Quantity
from bdx_desktop.dsp.spectra import amplitude_spectrum, band_rms
from bdx_desktop.workflows.levels import velocity_spectrum

# Without a machine class, the lowest level at which any class leaves zone B.
_HIGH_MM_S = 2.8
_DOMINANT = 0.4
_HISS_FROM_HZ = 2000.0
_HISS_G_AT_1800_RPM = 1.5


@dataclass(frozen=True)
class Cause:
    observation: str
    action: str


def other_cause(signal: Signal, samples: Array, levels: Levels, shaft_hz: float) -> Cause | None:
    scale, rate_hz, velocity_mm_s = signal.scale, signal.sample_rate_hz, levels.velocity_rms_mm_s
    if scale is None or rate_hz is None:
        return None
    is_high = levels.zone in ("C", "D") if levels.zone else (velocity_mm_s or 0.0) > _HIGH_MM_S
    if is_high and levels.velocity_band_hz:
        velocity = velocity_spectrum(samples, rate_hz, scale)
        what, causes = _dominant(velocity, levels.velocity_band_hz, shaft_hz)
        return Cause(f"Overall vibration is high, {velocity_mm_s:.1f} mm/s, {what}.", f"Look for {causes}.")
    limit_g = _HISS_G_AT_1800_RPM * (shaft_hz / 30) ** 0.75
    to_g = scale.to_si / STANDARD_GRAVITY
    if scale.quantity is Quantity.ACCELERATION and levels.rms * to_g > limit_g:
        hiss_g = to_g * _broadband_rms(amplitude_spectrum(samples, rate_hz), _HISS_FROM_HZ)
        if hiss_g > limit_g:
            return Cause(
                f"High-frequency noise is raised, {hiss_g:.1f} g RMS, without fault lines.",
                "Check the lubrication; on a pump, check for cavitation too.",
            )
    return None


def _dominant(velocity: Spectrum, band_hz: tuple[float, float], shaft_hz: float) -> tuple[str, str]:
    total = band_rms(velocity, *band_hz) ** 2

    def share(frequency_hz: float, tolerance: float = 0.004) -> float:
        inside = band_hz[0] * 0.9 <= frequency_hz <= band_hz[1]
        return (
            inside
            * band_rms(velocity, frequency_hz * (1 - tolerance), frequency_hz * (1 + tolerance)) ** 2
            / total
        )

    orders = np.array(
        [share(order * shaft_hz) for order in range(1, max(11, int(band_hz[1] / shaft_hz) + 1))]
    )
    strongest = int(orders.argmax()) + 1
    mains_hz = max((100.0, 120.0), key=lambda hz: share(hz, 0.001))
    if share(mains_hz, 0.001) > max(_DOMINANT, 1.2 * orders.max()):
        return (
            f"mostly at {mains_hz:g} Hz, twice the supply frequency",
            "an electrical cause: soft foot, an uneven air gap or a weak phase",
        )
    if strongest > 3 and orders.max() > _DOMINANT:
        return (
            f"mostly at {strongest} times the shaft speed",
            f"a part with {strongest} vanes, blades or teeth: its clearance, wear or flow",
        )
    if orders[2:10].sum() > 0.3 and np.count_nonzero(orders[:10] > 0.04) >= 4:
        return "in many harmonics of the shaft speed", "looseness: bolts, fits and the foundation"
    if orders[1:3].sum() > 0.25:
        return "with strong second or third harmonics of the shaft speed", "misalignment or a worn coupling"
    if orders[0] > _DOMINANT:
        return "mostly at the shaft speed", "unbalance, a bent shaft or a resonance"
    peak_hz = velocity.frequency_hz[np.argmax(velocity.amplitude * (velocity.frequency_hz >= band_hz[0]))]
    if share(peak_hz) > _DOMINANT:
        return (
            f"mostly at {peak_hz:.1f} Hz, which is no multiple of the shaft speed",
            "a belt, another shaft or a neighbouring machine",
        )
    return "spread over many frequencies", "turbulence, cavitation or rubbing"


def _broadband_rms(spectrum: Spectrum, from_hz: float) -> float:
    """Medians leave out gear and inverter tones."""
    above = spectrum.amplitude[spectrum.frequency_hz > from_hz]
    if len(above) < 64:
        return 0.0
    floor = np.concatenate([np.full(len(block), np.median(block)) for block in np.array_split(above, 32)])
    return band_rms(Spectrum(spectrum.frequency_hz[: len(floor)], floor), 0, np.inf)
