"""BDX: rolling-bearing diagnosis from vibration files. Names load on first use, so that start-up is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bdx_desktop.api import diagnose as diagnose
    from bdx_desktop.api import diagnose_many as diagnose_many
    from bdx_desktop.api import fine_tune as fine_tune
    from bdx_desktop.api import forecast as forecast
    from bdx_desktop.api import read as read
    from bdx_desktop.domain.bearing import Bearing as Bearing
    from bdx_desktop.domain.diagnosis import Diagnosis as Diagnosis
    from bdx_desktop.domain.diagnosis import Inspection as Inspection
    from bdx_desktop.domain.diagnosis import Verdict as Verdict
    from bdx_desktop.domain.errors import BdxError as BdxError
    from bdx_desktop.domain.forecast import Forecast as Forecast
    from bdx_desktop.domain.machine import MACHINE_CLASSES as MACHINE_CLASSES
    from bdx_desktop.domain.machine import MachineClass as MachineClass
    from bdx_desktop.domain.run import Run as Run
    from bdx_desktop.domain.signal import Recording as Recording
    from bdx_desktop.domain.signal import Signal as Signal
    from bdx_desktop.domain.tuning import Life as Life
    from bdx_desktop.domain.tuning import Specimen as Specimen
    from bdx_desktop.report.details import ReportDetails as ReportDetails
    from bdx_desktop.report.life_pages import write_life_report as write_life_report
    from bdx_desktop.report.pdf import write_report as write_report
    from bdx_desktop.workflows.forecast import add_snapshot as add_snapshot

__version__ = "0.1.0"

_EXPORTS = {
    "api": ("read", "diagnose", "diagnose_many", "forecast", "fine_tune"),
    "domain.bearing": ("Bearing",),
    "domain.diagnosis": ("Diagnosis", "Inspection", "Verdict"),
    "domain.errors": ("BdxError",),
    "domain.forecast": ("Forecast",),
    "domain.machine": ("MACHINE_CLASSES", "MachineClass"),
    "domain.run": ("Run",),
    "domain.signal": ("Recording", "Signal"),
    "domain.tuning": ("Life", "Specimen"),
    "report.details": ("ReportDetails",),
    "report.life_pages": ("write_life_report",),
    "report.pdf": ("write_report",),
    "workflows.forecast": ("add_snapshot",),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
