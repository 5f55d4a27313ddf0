"""Collects series and facts from the nested variables of a MAT or HDF5 file."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bdx_desktop.domain.units import Quantity, scale_of
from bdx_desktop.readers.content import Content, Fact, Scope, Series
from bdx_desktop.readers.dates import is_moment, readings
from bdx_desktop.readers.facts import setting_named
from bdx_desktop.readers.headings import heading_unit, vibration_unit, words
from bdx_desktop.readers.limits import MAX_CHANNELS, check_channels

_SHORTEST_WAVEFORM = 16
_NAME_FIELD = re.compile(
    r"(signal|channel|chan|ch|column|col|variable)?(names?|labels?|titles?)|channels|columns"
)
_PANDAS_PART = re.compile(r"axis\d|block\d+_(items|values)")
_FACTOR_WORDS = frozenset({"scale", "scaling", "gain", "slope", "lsb", "conversion", "multiplier"})
_DEWESOFT_TIME = re.compile(r"Data\d+_time_.+")


@dataclass
class Table:
    """Columns that share their rows. `units` may be shorter than `columns`."""

    columns: dict[str, np.ndarray]
    units: list[str] = field(default_factory=list)


@dataclass
class Annotated:
    """An array with attributes of its own."""

    value: Any
    attributes: dict[str, Any]


def collect(variables: Mapping[str, Any], content: Content) -> Content:
    """`variables` nests mappings, lists, tables, arrays and text."""
    _collect_group(variables, (), content)
    longest = max((len(series.values) for series in content.series), default=0)
    if longest >= 1024:
        # Beside a real waveform, such short arrays are filter coefficients and the like.
        content.series = [series for series in content.series if len(series.values) >= 64]
    return content


def _texts(value: Any) -> list[str]:
    """The text or texts that `value` is, if any."""
    if isinstance(value, Annotated):
        return _texts(value.value)
    if isinstance(value, bytes):
        return [value.decode("utf-8", "replace").strip("\0 ")]
    if isinstance(value, str):
        return [value.strip("\0 ")]
    if isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype.kind in "SUOT"):
        items = [_texts(item) for item in (value if isinstance(value, list) else value.ravel().tolist())]
        return [text for texts in items for text in texts or [""]] if any(items) else []
    return []


def _labels(group: Mapping[str, Any]) -> dict[str, list[str]]:
    """Fields that name the channels or give their units, under "name" and "unit"."""
    labels = {}
    for key, value in group.items():
        if _NAME_FIELD.fullmatch("".join(words(key))) and any(texts := _texts(value)):
            labels["name"] = texts
        elif setting_named(key) == "unit" and (texts := _texts(value)):
            labels["unit"] = texts
    return labels


def _collect_group(group: Mapping[str, Any], scope: Scope, content: Content) -> None:
    if all(isinstance(group.get(key), Mapping) for key in ("x_values", "y_values")):
        _collect_testlab(group, scope, content)
        return
    if isinstance(group.get("block0_values"), Annotated) and "block0_items" in group:
        _collect_table(_pandas_table(group), scope, content)
        group = {name: value for name, value in group.items() if not _PANDAS_PART.fullmatch(name)}
    labels = _labels(group)
    for name, value in group.items():
        _collect_value(name, value, scope, labels, content)


def _collect_value(
    name: str, value: Any, scope: Scope, labels: dict[str, list[str]], content: Content
) -> None:
    if isinstance(value, Annotated):
        first = len(content.series)
        _collect_value(name, _unpacked(value), scope, labels | _labels(value.attributes), content)
        if _is_unscaled(value):
            for series in content.series[first:]:
                series.unit = "counts"
        _annotate(name, value.attributes, scope, content.series[first:], content)
    elif isinstance(value, Mapping):
        _collect_group(value, (*scope, name), content)
    elif isinstance(value, Table):
        _collect_table(value, (*scope, name), content)
    elif texts := _texts(value) if not _holds_more_than_text(value) else []:
        if len(set(texts)) == 1:
            # Programs write no thousands separators, so a comma between digits is a decimal mark.
            figure = re.fullmatch(r"\d+[.,]\d+", texts[0])
            content.facts.append(
                Fact(name, float(figure[0].replace(",", ".")) if figure else texts[0], scope=scope)
            )
        elif len(texts) >= _SHORTEST_WAVEFORM and is_moment(texts[0]):
            content.series.append(Series(name, readings(texts)[0], scope=scope))
    elif isinstance(value, list):
        _collect_list(name, value, scope, labels, content)
    elif isinstance(value, int | float | np.generic | np.ndarray):
        _collect_array(name, np.asarray(value), scope, labels, content)


def _unpacked(array: Annotated) -> Any:
    """The values of an array that is packed by the netCDF convention."""
    stated = array.attributes
    if "scale_factor" not in stated or np.asarray(array.value).dtype.kind not in "fiu":
        return array.value
    return array.value * np.float64(stated["scale_factor"]) + np.float64(stated.get("add_offset", 0))


def _is_unscaled(array: Annotated) -> bool:
    """Whole numbers beside a factor of no known convention are not yet in their stated unit."""
    return (
        np.asarray(array.value).dtype.kind in "iu"
        and "scale_factor" not in array.attributes
        and any(
            _FACTOR_WORDS & {*words(name)} and np.any(value != 1) for name, value in array.attributes.items()
        )
    )


def _pandas_table(group: Mapping[str, Any]) -> Table:
    """A frame from `DataFrame.to_hdf`: its index, then its columns, which are stored in blocks by type."""
    columns = {}
    if isinstance(index := group.get("axis1"), Annotated):
        name, kind = ("".join(_texts(index.attributes.get(key))) for key in ("name", "kind"))
        # PyTables stores None as the pickle "N.".
        columns["time" if kind.startswith("datetime") else name.removeprefix("N.") or "index"] = index.value
    for key, block in group.items():
        if key.endswith("_values") and (items := group.get(key.replace("_values", "_items"))) is not None:
            names = _texts(items) or [str(item) for item in items.value]
            columns |= dict(zip(names, block.value.T, strict=True)) if block.value.ndim == 2 else {}
    return Table(columns)


def _holds_more_than_text(value: Any) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, Mapping | Table)
        or _holds_more_than_text(item)
        or (np.size(item) and not _texts(item))
        for item in value
    )


def _annotate(
    name: str, attributes: dict[str, Any], scope: Scope, owners: list[Series], content: Content
) -> None:
    if not owners:
        # A scalar such as `fs` may carry its unit as an attribute.
        unit = _labels(attributes).get("unit", [""])[0]
        if content.facts and (last := content.facts[-1]).name == name and last.scope == scope:
            content.facts[-1] = Fact(name, last.value, unit, scope)
        return
    stated = Content("")
    _collect_group(attributes, (), stated)
    for owner in owners:
        content.facts += [Fact(fact.name, fact.value, fact.unit, owner.path) for fact in stated.facts]


def _collect_list(
    name: str, items: list[Any], scope: Scope, labels: dict[str, list[str]], content: Content
) -> None:
    """A cell or struct array."""
    names = labels.get("name", [])
    for index, item in enumerate(items):
        own_name = _labels(item).get("name", []) if isinstance(item, Mapping) else []
        if len(own_name) == 1:
            item_name = own_name[0]
        elif len(names) == len(items) > 1:
            item_name = names[index]
        else:
            item_name = f"{name}_{index + 1}" if len(items) > 1 else name
        first = len(content.series)
        _collect_value(item_name, item, scope, {}, content)
        if len(own_name) == 1 and len(content.series) == first + 1 and content.series[-1].column is None:
            content.series[-1].name = item_name


def _collect_table(table: Table, scope: Scope, content: Content) -> None:
    units = dict(zip(table.columns, table.units, strict=False))
    for column, (name, values) in enumerate(table.columns.items()):
        if values.ndim == 1 and len(values) >= _SHORTEST_WAVEFORM and values.dtype.kind in "fiucmM":
            content.series.append(Series(name, values, units.get(name) or heading_unit(name), scope, column))
        else:
            _collect_value(name, values, scope, {}, content)


def _collect_array(
    name: str, array: np.ndarray, scope: Scope, labels: dict[str, list[str]], content: Content
) -> None:
    if array.dtype.names:
        _collect_table(
            Table({field: array[field].squeeze() for field in array.dtype.names}), (*scope, name), content
        )
        return
    if array.dtype.kind not in "fiucmM" or not array.size:
        return
    array = array.squeeze()
    if max(array.shape, default=1) < _SHORTEST_WAVEFORM:
        if (array == array.flat[0]).all() and array.dtype.kind != "c":
            content.facts.append(_scalar_fact(name, array.flat[0], scope))
    elif array.ndim == 1:
        unit = "s" if _DEWESOFT_TIME.fullmatch(name) else heading_unit(name)
        content.series.append(Series(name, array, unit, scope))
    elif array.ndim == 2:
        _collect_matrix(name, array if array.shape[0] < array.shape[1] else array.T, scope, labels, content)
    else:
        content.notes.append(f"Left out: {name}, which has {array.ndim} dimensions.")


def _scalar_fact(name: str, value: Any, scope: Scope) -> Fact:
    if isinstance(value, np.timedelta64):
        return Fact(name, float(value / np.timedelta64(1, "s")), "s", scope)
    # Through text, a single-precision 0.001 stays 0.001.
    return Fact(name, str(value) if isinstance(value, np.datetime64) else float(str(value)), scope=scope)


def _collect_matrix(
    name: str, rows: np.ndarray, scope: Scope, labels: dict[str, list[str]], content: Content
) -> None:
    if len(rows) > MAX_CHANNELS and content.series:
        content.notes.append(f"Left out: {name}, which would make {len(rows):,} channels.")
        return
    check_channels(len(rows))
    names, units = (
        labels[key] if len(labels.get(key, ())) == len(rows) else None for key in ("name", "unit")
    )
    for column, values in enumerate(rows):
        heading = names[column] if names else f"{name}_{column + 1}"
        unit = units[column] if units else heading_unit(heading) if names else ""
        content.series.append(Series(heading, values, unit, (*scope, name), column, named=bool(names)))


def _field(group: Any, *keys: str) -> Any:
    for key in keys:
        group = group.get(key) if isinstance(group, Mapping) else None
    return group


def _collect_testlab(block: Mapping[str, Any], scope: Scope, content: Content) -> None:
    """Siemens Testlab stores SI values, whatever unit its label shows."""
    values = np.atleast_2d(np.squeeze(_field(block, "y_values", "values")))
    rows = values if values.shape[0] < values.shape[1] else values.T
    check_channels(len(rows))
    records = block.get("function_record")
    names = [
        text
        for record in (records if isinstance(records, list) else [records])
        for text in _texts(_field(record, "name"))
    ]
    label = "".join(_texts(_field(block, "y_values", "quantity", "label"))[:1])
    scale = scale_of(vibration_unit(label))
    if scale:
        unit = "m/s^2" if scale.quantity is Quantity.ACCELERATION else "m/s"
    else:
        unit = label if label in ("V", "Pa", "N", "m") else ""
    stem = scope[-1] if scope else "values"
    for index, row in enumerate(rows):
        name = names[index] if len(names) == len(rows) else f"{stem}_{index + 1}" if len(rows) > 1 else stem
        content.series.append(Series(name, row, unit, scope, declared=True))
    axis = {
        "x unit": _field(block, "x_values", "quantity", "label"),
        "increment": _field(block, "x_values", "increment"),
    }
    _collect_group(axis, scope, content)
