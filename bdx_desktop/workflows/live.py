"""The last few seconds of a live input, as a recording to diagnose or keep."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime

from bdx_desktop.domain.diagnosis import Diagnosis
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import NO_SETTINGS, Origin, Recording, Settings, Signal, Source
from bdx_desktop.readers.sound_card import KEPT_S, Capture

# Not a unit that BDX converts, so no point's unit or sensitivity is ever applied to it.
UNCALIBRATED = "full scale"
JUDGED_S = 3.0
RECORDED_S = 10.0
LEAST_S = 1.0
_TURNS = 100
_MOST_G = 1e6


@dataclass(frozen=True)
class LiveSettings:
    """`full_scale_g` is the acceleration that drives the input to its limit; without it there is no unit."""

    signal: Settings = NO_SETTINGS
    full_scale_g: float | None = None

    def __post_init__(self) -> None:
        if self.full_scale_g is not None and not 0 < self.full_scale_g <= _MOST_G:
            raise SettingError(f"Full scale must be above 0 and at most {_MOST_G:g} g.")

    @property
    def unit(self) -> str:
        return "g" if self.full_scale_g else UNCALIBRATED

    @property
    def gain(self) -> float:
        return self.full_scale_g or 1.0


def latest_recording(capture: Capture, settings: LiveSettings, seconds: float) -> Recording | None:
    """Longer for a slow shaft, and never across dropped samples. None until there is a second of it."""
    rpm = settings.signal.shaft_rpm
    seconds = min(max(seconds, 60 * _TURNS / rpm if rpm else 0.0), 0.9 * KEPT_S)
    stop = capture.count
    start = max(stop - round(seconds * capture.rate_hz), capture.unbroken_from)
    if stop - start < LEAST_S * capture.rate_hz:
        return None
    sources = {"sample_rate_hz": Source(Origin.FILE, "the input device")}
    samples = capture.samples(start, stop) * settings.gain
    signal = Signal("Live input", samples, capture.rate_hz, settings.unit, sources=sources)
    now = datetime.now().replace(microsecond=0)
    return Recording(
        f"Live {now:%Y-%m-%d %H.%M.%S}",
        (signal.with_settings(replace(settings.signal, sample_rate_hz=None, unit=None, sensitivity=None)),),
        format=f"Live input from {capture.device.name}",
        recorded_at=now,
    )


def live_verdict(recording: Recording, progress: Progress = SILENT) -> Diagnosis:
    from bdx_desktop.workflows.diagnose import first_verdict

    return first_verdict(recording, progress).diagnoses[0]
