"""Universal files: data sets 58 and 58b."""

import re
from pathlib import Path
from typing import Any

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.readers.content import Content, Fact, Hints, Series
from bdx_desktop.readers.failures import CUT_OFF
from bdx_desktop.readers.headings import SECONDS_PER, unit_key

_GENERAL, _TIME_RESPONSE = 0, 1
_TIME_AXIS, _FREQUENCY_AXIS = 17, 18
_DIRECTIONS = {1: "X", 2: "Y", 3: "Z"}


def is_uff(head: bytes) -> bool:
    """A one-column recording may also start with -1, so the line after the data set's number must be text."""
    return (
        re.match(
            rb"\s*? {4}-1 *\r?\n[ \d]{5}\d(b.*| *\r?\n(?![-+\d.,eE \t]+\r?\n[-+\d.,eE]* *[-+\d.,eE]+\r?\n))",
            head,
        )
        is not None
    )


def read_uff(path: Path, hints: Hints, progress: Progress) -> Content:
    import pyuff

    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 512, 0))
        if not file.read().rstrip(b"\x1a\0 \r\n").endswith(b"    -1"):
            raise ReadError(CUT_OFF)
    universal = pyuff.UFF(str(path))
    functions = [index for index, kind in enumerate(universal.get_set_types()) if kind == 58]
    if not functions:
        raise ReadError(
            "it is a universal file with no data set 58, so it holds no waveform. Export the time data."
        )
    content = Content("UFF 58")
    sets = []
    for done, index in enumerate(functions):
        progress.report(done / len(functions), f"Reading {path.name}")
        sets.append(universal.read_sets(index))
    names = [_label(function["rsp_ent_name"]) or _label(function["id1"]) for function in sets]
    for number, (function, name) in enumerate(zip(sets, names, strict=True), 1):
        if names.count(name) > 1 or not name:
            name = (
                f"{name} {function['rsp_node'] or ''}{_DIRECTIONS.get(abs(function['rsp_dir']), '')}".strip()
            )
        _add_function(function, name or str(number), str(number), content)
    return content


def _label(text: str) -> str:
    return "" if text.strip().upper() == "NONE" else text.strip()


def _add_function(function: dict[str, Any], name: str, number: str, content: Content) -> None:
    axis_unit, axis_kind = _label(function["abscissa_axis_units_lab"]), function["abscissa_spec_data_type"]
    over_time = axis_kind == _TIME_AXIS or unit_key(axis_unit) in SECONDS_PER
    is_waveform = function["func_type"] == _TIME_RESPONSE or (function["func_type"] == _GENERAL and over_time)
    if not is_waveform or axis_kind == _FREQUENCY_AXIS:
        content.spectra.append(_label(function["id1"]) or name)
        return
    count = function["num_pts"]
    if not 0 < count <= len(function["data"]):
        raise ReadError(CUT_OFF)
    scope, axis_unit = (number,), axis_unit if unit_key(axis_unit) in SECONDS_PER else "s"
    series = Series(name, function["data"][:count], scope=scope, column=1, declared=True)
    content.series.append(series)
    content.facts.append(Fact("unit label", function["ordinate_axis_units_lab"], scope=series.path))
    content.facts.append(Fact("date", function["id3"], scope=series.path))
    if function["abscissa_spacing"]:
        content.facts.append(Fact("time increment", function["abscissa_inc"], axis_unit, series.path))
    else:
        content.series.append(Series("time", function["x"][:count], axis_unit, scope, column=0))
