"""The functions that `import bdx_desktop` offers."""

from pathlib import Path

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.diagnosis import Inspection
from bdx_desktop.domain.machine import MachineClass
from bdx_desktop.domain.signal import Recording, Settings, Signal
from bdx_desktop.workflows.bearings import find_bearing
from bdx_desktop.workflows.opening import open_recording


def read(path: str | Path) -> Recording:
    """A file's channels, with whatever settings the file gives."""
    return open_recording(path)


def diagnose(
    source: str | Path | Recording | Signal,
    *,
    channel: str | None = None,
    sample_rate_hz: float | None = None,
    shaft_rpm: float | None = None,
    unit: str | None = None,
    sensitivity: float | None = None,
    bearing: str | Bearing | None = None,
    machine: MachineClass | None = None,
    model: str | Path | None = None,
) -> Inspection:
    """A diagnosis for each channel; `.headline` is the worst. Settings given here replace the file's."""
    from bdx_desktop.workflows.batch import inspect_channels

    settings = Settings(
        sample_rate_hz=sample_rate_hz,
        shaft_rpm=shaft_rpm,
        unit=unit,
        sensitivity=sensitivity,
        bearing=find_bearing(bearing) if isinstance(bearing, str) else bearing,
        machine=machine,
    )
    if isinstance(source, Signal):
        source = Recording(source.name, (source,))
    recording = source if isinstance(source, Recording) else read(source)
    return inspect_channels(recording.with_settings(settings), channel, None if model is None else str(model))
