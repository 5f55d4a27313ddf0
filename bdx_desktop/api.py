"""The functions that `import bdx_desktop` offers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.cores import on_every_core, size_of
from bdx_desktop.domain.diagnosis import Inspection
from bdx_desktop.domain.errors import BdxError, SettingError
from bdx_desktop.domain.forecast import Forecast
from bdx_desktop.domain.machine import MachineClass
from bdx_desktop.domain.run import Run, RunSettings
from bdx_desktop.domain.signal import Recording, Settings, Signal
from bdx_desktop.domain.tuning import Life, Specimen, TuningOptions
from bdx_desktop.workflows.bearings import find_bearing
from bdx_desktop.workflows.opening import open_recording

if TYPE_CHECKING:
    from bdx_desktop.workflows.tuning.tune import Tuning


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


def diagnose_many(
    sources: Iterable[str | Path | Recording | Signal], **options: Any
) -> Iterator[Inspection | BdxError]:
    """`diagnose` on every core, in order. A source that fails gives its error, and the rest go on."""
    from bdx_desktop.workflows.batch import or_its_error

    return on_every_core(
        lambda source: or_its_error(partial(diagnose, source, **options)),
        [sources] if isinstance(sources, str | Path) else sources,
        lambda source: size_of(source) if isinstance(source, str | Path) else 0,
    )


def forecast(
    source: str | Path | Run,
    *,
    channel: str | None = None,
    interval_s: float | None = None,
    sample_rate_hz: float | None = None,
    model: str | Path | None = None,
    fpt_index: int | None = None,
) -> Forecast:
    """A run's onset, and its remaining life at each reading. The first three settings apply to a path."""
    from bdx_desktop.workflows.forecast import forecast_run, open_run

    if not isinstance(source, Run):
        signal = Settings(sample_rate_hz=sample_rate_hz)
        source = open_run(source, RunSettings(channel=channel, interval_s=interval_s, signal=signal))
    return forecast_run(source, model, fpt_index)


def fine_tune(
    runs: str | Path | Sequence[Life] | None = None,
    *,
    recordings: str | Path | Sequence[Specimen] | None = None,
    out: str | Path | None = None,
    model: str | Path | None = None,
    seed: int = 0,
    effort: float = 1.0,
) -> "Tuning":
    """Tune a life model on `runs`, or a classifier on `recordings`. A path names a list of them."""
    from bdx_desktop.networks.model_store import check_destination
    from bdx_desktop.workflows.tuning.sources import listed_lives, listed_specimens
    from bdx_desktop.workflows.tuning.tune import tune_on_lives, tune_on_specimens

    def stop(_file: str, error: BdxError) -> None:
        raise error

    options = TuningOptions(None if model is None else str(model), seed, effort)
    if out is not None:
        check_destination(Path(out))
    if runs is not None and recordings is None:
        tuning = tune_on_lives(
            listed_lives(Path(runs), stop) if isinstance(runs, str | Path) else runs, options
        )
    elif recordings is not None and runs is None:
        if isinstance(recordings, str | Path):
            recordings = listed_specimens(Path(recordings), stop)
        tuning = tune_on_specimens(recordings, options)
    else:
        raise SettingError("Give either runs or recordings.")
    if out is not None:
        tuning.save(out)
    return tuning
