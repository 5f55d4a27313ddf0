"""`bdx inspect`: what a file holds."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from bdx_desktop.cli import options
from bdx_desktop.cli.output import print_failure, print_json, print_table
from bdx_desktop.domain.errors import BdxError

if TYPE_CHECKING:
    from bdx_desktop.domain.signal import Signal

_COLUMNS = {
    "name": "Channel",
    "sample_rate_hz": "Rate (Hz)",
    "samples": "Samples",
    "unit": "Unit",
    "rms": "RMS",
    "shaft_rpm": "Speed (rpm)",
    "bearing": "Bearing",
}


def inspect(
    files: Annotated[list[str], typer.Argument(metavar="FILE...")],
    channel: options.Channel = None,
    rate: options.Rate = None,
    unit: options.Unit = None,
    as_json: options.AsJson = False,
) -> None:
    """List each file's channels, sample rate, unit and RMS."""
    from bdx_desktop.domain.cores import on_every_core, size_of
    from bdx_desktop.workflows.opening import open_recording

    settings = options.settings_from(rate, unit=unit)

    def contents(file: str) -> dict[str, Any] | BdxError:
        try:
            recording = open_recording(file, settings)
            signals = recording.signals if channel is None else (recording.channel(channel),)
        except BdxError as error:
            return error
        channels = [_described(signal) for signal in signals]
        return {"file": file, "format": recording.format, "channels": channels, "notes": recording.notes}

    failed = False
    for file, found in zip(files, on_every_core(contents, files, size_of), strict=True):
        if isinstance(found, BdxError):
            print_failure(file, found, as_json)
            failed = True
        elif as_json:
            print_json(found)
        else:
            _print_contents(found)
    raise typer.Exit(int(failed))


def _print_contents(found: dict[str, Any]) -> None:
    channels = found["channels"]
    print(f"{found['file']}: {found['format']}")
    print_table(list(_COLUMNS.values()), [[each[key] for key in _COLUMNS] for each in channels])
    for note in dict.fromkeys(note for each in (found, *channels) for note in each["notes"]):
        print(f"  {note}")


def _described(signal: "Signal") -> dict[str, Any]:
    from bdx_desktop.dsp.levels import overall_levels

    return {
        "name": signal.name,
        "sample_rate_hz": signal.sample_rate_hz,
        "samples": len(signal.samples) - signal.gap_samples,
        "unit": signal.unit,
        "rms": overall_levels(signal.samples).rms,
        "shaft_rpm": signal.shaft_rpm,
        "bearing": signal.bearing.name if signal.bearing else None,
        "sources": {setting: str(source) for setting, source in signal.sources.items()},
        "notes": signal.notes,
    }
