"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.machine import MACHINE_CLASSES, MachineClass

if TYPE_CHECKING:
    from bdx_desktop.domain.bearing import Bearing
    from bdx_desktop.domain.signal import Settings
    from bdx_desktop.report.details import ReportDetails

AsJson = Annotated[bool, Option("--json", help="Print JSON Lines and nothing else.")]
Channel = Annotated[str | None, Option(metavar="NAME", help="Use this channel only.")]
Rate = Annotated[float | None, Option(metavar="HZ", help="Sample rate.")]
Rpm = Annotated[float | None, Option(help="Shaft speed.")]
Unit = Annotated[str | None, Option(help="g, m/s^2, mm/s, in/s, V, mV or counts.")]
Sensitivity = Annotated[float | None, Option(help="Volts, millivolts or counts per g, as the file's unit.")]
BearingName = Annotated[
    str | None, Option("--bearing", help="A designation from `bdx bearings`, such as 6205.")
]
Orders = Annotated[
    str | None, Option(metavar="BPFO,BPFI,BSF,FTF", help="Fault orders. BSF is once the ball spin.")
]
Geometry = Annotated[
    str | None,
    Option(
        metavar="N,D,PITCH[,ANGLE]", help="Rolling elements, their diameter, pitch diameter, contact angle."
    ),
]
Machine = Annotated[
    str | None,
    Option("--machine-class", help=f"For the zone: {', '.join(MACHINE_CLASSES)}, or three limits in mm/s."),
]
Model = Annotated[str | None, Option(metavar="NAME_OR_DIR", help="Let this model alone answer.")]
Report = Annotated[Path | None, Option(metavar="OUT.pdf", help="Also write a PDF report.")]
ReportMachine = Annotated[str, Option("--machine", help="The machine's name, for the report.")]
ReportPoint = Annotated[str, Option("--point", help="The measuring point's name, for the report.")]
Analyst = Annotated[str, Option(help="The analyst's name, for the report.")]
Letter = Annotated[bool, Option("--letter", help="Use Letter pages instead of A4.")]
Logo = Annotated[Path | None, Option(help="A picture for the report's header.")]


def settings_from(
    rate: float | None = None,
    rpm: float | None = None,
    unit: str | None = None,
    sensitivity: float | None = None,
    bearing: str | None = None,
    orders: str | None = None,
    geometry: str | None = None,
    machine: str | None = None,
) -> "Settings":
    from bdx_desktop.domain.signal import Settings

    return Settings(
        sample_rate_hz=rate,
        shaft_rpm=rpm,
        unit=unit,
        sensitivity=sensitivity,
        bearing=_bearing(bearing, orders, geometry),
        machine=None if machine is None else _machine(machine),
    )


def details_from(
    analyst: str, letter: bool, logo: Path | None, machine: str = "", point: str = ""
) -> "ReportDetails":
    from bdx_desktop.report.details import PageSize, ReportDetails

    return ReportDetails(machine, point, analyst, "", PageSize.LETTER if letter else PageSize.A4, logo)


def _bearing(name: str | None, orders: str | None, geometry: str | None) -> "Bearing | None":
    if (name, orders, geometry).count(None) < 2:
        raise SettingError("Give only one of --bearing, --orders and --geometry.")
    if geometry is not None:
        from bdx_desktop.domain.bearing import Bearing

        elements, *sizes = _numbers(geometry, (3, 4), "--geometry takes numbers such as 9,7.94,39.04,0.")
        if not elements.is_integer():
            raise SettingError("--geometry starts with the number of rolling elements, a whole number.")
        return Bearing.from_geometry(int(elements), *sizes)
    if name is None and orders is None:
        return None
    from bdx_desktop.workflows.bearings import find_bearing, parse_orders

    return find_bearing(name) if name is not None else parse_orders(orders or "")


def _machine(text: str) -> MachineClass:
    if text.lower() in MACHINE_CLASSES:
        return MACHINE_CLASSES[text.lower()]
    usage = f"--machine-class takes one of {', '.join(MACHINE_CLASSES)}, or limits such as 0.71,1.8,4.5."
    low, middle, high = _numbers(text, (3,), usage)
    return MachineClass("Own limits", (low, middle, high))


def _numbers(text: str, counts: tuple[int, ...], usage: str) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) not in counts:
        raise SettingError(usage)
    return numbers
