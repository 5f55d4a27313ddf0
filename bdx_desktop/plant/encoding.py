"""How values are spelled in the plant file. The keys here are part of the format."""

import json
from datetime import datetime
from functools import lru_cache
from typing import Any

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.machine import MachineClass
from bdx_desktop.domain.signal import Settings, Signal

_PLAIN = ("sample_rate_hz", "unit", "sensitivity", "shaft_rpm")
_BEARING = ("bpfo", "bpfi", "bsf", "ftf", "designation", "maker", "kind", "source")


def time_text(moment: datetime) -> str:
    return moment.isoformat(" ", "microseconds")


def now_text() -> str:
    return time_text(datetime.now())


def settings_text(holder: Settings | Signal) -> str:
    values: dict[str, Any] = {key: value for key in _PLAIN if (value := getattr(holder, key)) is not None}
    if holder.bearing:
        values["bearing"] = {key: getattr(holder.bearing, key) for key in _BEARING}
    if holder.machine:
        values["machine"] = {"name": holder.machine.name, "limits_mm_s": holder.machine.limits_mm_s}
    return json.dumps(values, default=float)


def settings_values(text: str) -> dict[str, Any]:
    """Keyed by the fields that `Settings` and `Signal` share."""
    stored = json.loads(text)
    values = {key: stored[key] for key in _PLAIN if key in stored}
    if bearing := stored.get("bearing"):
        values["bearing"] = Bearing(**{key: bearing[key] for key in _BEARING})
    if machine := stored.get("machine"):
        values["machine"] = MachineClass(machine["name"], tuple(machine["limits_mm_s"]))
    return values


@lru_cache(maxsize=1024)
def settings_of(text: str) -> Settings:
    return Settings(**settings_values(text))
