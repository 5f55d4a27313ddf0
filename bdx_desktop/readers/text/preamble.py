"""Headings, units and settings in the lines around a block of data."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import pairwise

from bdx_desktop.readers.content import Fact
from bdx_desktop.readers.facts import setting_named, states_a_setting
from bdx_desktop.readers.headings import (
    HERTZ_PER,
    SECONDS_PER,
    heading_unit,
    is_unit,
    unit_key,
    vibration_unit,
    words,
)
from bdx_desktop.readers.numbers import parse_number
from bdx_desktop.readers.text.dialect import MOMENT, NUMBER, SEPARATORS, TEXT, Dialect, kind_of, split

_COMMENT_MARKS = re.compile(r"^\s*(#+|%+|//|!|\*+)\s*")
_HEADING_LABEL = re.compile(r"^\W*(headers?|headings?|columns?|fields)\s*[:,=]\s*", re.I)
_NAME_LABELS = frozenset({"channelname", "channelnames", "signalname", "tracename", "legend"})
_LOOSE_NAME_LABELS = frozenset({"name", "names", "signal", "channel", "channels", "label", "labels"})
_VALUE = r"[-+]?(?:\d{1,3}(?:[ '’\u00a0\u202f]\d{3})+(?!\d)|\d+)(?:%s\d+)*(?:[eE][-+]?\d+)?"
# A name, a number and perhaps a unit. After a comma, a further comma ends the cell and is no decimal mark.
# The "1" of "Channel 1 rate: 500" belongs to the name, and dates and clock times are no numbers.
_STATEMENT = re.compile(
    r"(?<![^\W\d])(?P<name>[^\W\d][^:=,;|\t\"]{0,60}?)"
    rf"(?:[\s\"]*(?:[:=]\s*)?,[\s\",]*(?P<cell>{_VALUE % '[.]'})(?![\"\d]|,\d+\")"
    rf"|[\s:=;|\",]+(?P<value>{_VALUE % '[.,]'}))"
    r"(?![\d:/-]|\.\d|\s*[:=]\s*[\d.]|\s+(?!\w*(?i:hz|rpm)\b)[^\W\d][\w ]*[:=]\s*\d)"
    r"(?:[\s,;|\"]*(?P<unit>[(\[]?[^\W\d_][^\s,;|\"]*|1/\w+))?"
)
_HEADING_LINES = 12
_SIDE_LINES = 40
_LONGEST_LINE = 1000


@dataclass
class Preamble:
    """`names` and `units` are keyed by column, as are the facts about one column alone."""

    names: dict[int, str] = field(default_factory=dict)
    units: dict[int, str] = field(default_factory=dict)
    facts: list[Fact] = field(default_factory=list)
    column_facts: list[tuple[int, Fact]] = field(default_factory=list)


def read_preamble(lines: list[str], dialect: Dialect) -> Preamble:
    preamble = Preamble()
    above = [line[: 100 * _LONGEST_LINE] for line in lines[: dialect.first_row] if line.strip(" \t,;")]
    top = [
        split(line, dialect.separator) for line in lines[dialect.first_row : dialect.first_row + _SIDE_LINES]
    ]
    others: list[str] = []
    for distance, line in enumerate(reversed(above)):
        cells = _heading_cells(line, dialect)
        if not _take_labelled_row(cells, dialect, preamble):
            others.insert(0, line)
            if distance < _HEADING_LINES and not preamble.names:
                _take_heading_row(cells, dialect, preamble)
    beside = [
        "\t".join(cell for n, cell in enumerate(row) if n not in dialect.columns)
        for row in top
        if len(row) > len(dialect.columns)
    ]
    rows = [_cells(line, dialect.separator) for line in above] + top[:1]
    preamble.facts += facts_in_lines(others, dialect.separator, dialect.decimal)
    preamble.facts += facts_in_lines(list(dict.fromkeys(beside)), "\t", dialect.decimal)
    preamble.facts += _facts_under_headings(rows, dialect)
    for column, name in preamble.names.items():
        preamble.units.setdefault(column, heading_unit(name))
    for column in dialect.columns:
        if not preamble.units.get(column) and (unit := _unit_beside(top, column)):
            preamble.units[column] = unit
    if any("(H)" in name for name in preamble.names.values()):
        # Beside "(H)", "(V)" and "(A)" are directions.
        preamble.units = {
            column: unit for column, unit in preamble.units.items() if unit not in ("H", "V", "A")
        }
    return preamble


def _unit_beside(rows: list[list[str]], column: int) -> str:
    """The unit that the next column repeats in every row. A "V" there may as well be a direction."""
    unit, *others = {row[column + 1] for row in rows if column + 1 < len(row)} or {""}
    return (
        unit if not others and (unit in ("s", "ms", "us") or vibration_unit(unit) not in (None, "V")) else ""
    )


def facts_in_lines(lines: list[str], separator: str, decimal: str | None) -> list[Fact]:
    """The statements in lines such as `Sample rate: 25.6 kHz`, `fs=1000, rpm=1480` or `Unit;g`."""
    facts = []
    for line in lines:
        line = unicodedata.normalize("NFKC", line[:_LONGEST_LINE])
        for part in _statements(line):
            facts += _numeric_facts(part, decimal) if re.search(r"\d", part) else []
            facts += _text_facts(part, separator)
    return facts


def _statements(line: str) -> list[str]:
    """`fs=1000 unit=g` and `Unit: g, Sensor: A` are two statements each."""
    if len(re.findall(r"\D[:=]", line)) < 2:
        return [line]
    return re.split(r"(?<=[^\s:=])\s*[,;|\t]\s*(?=[^\W\d][^:=,;|\t]*[:=])|(?<=[\d.]) +(?=\w+=)", line)


def _numeric_facts(line: str, decimal: str | None) -> list[Fact]:
    facts, position = [], 0
    while match := _STATEMENT.search(line, position):
        unit = match["unit"] or ""
        # A word after the number is its unit, or else the next statement's name.
        is_own_unit = is_unit(unit) or "/" in unit
        position = match.end() if is_own_unit or not unit else match.start("unit")
        fact = _fact(match["name"], match["cell"] or match["value"], unit if is_own_unit else "", decimal)
        facts.append(fact)
    for speed in re.finditer(rf"(?<![\w.,-])({_VALUE % '[.,]'}) ?rpm\b", line, re.I):
        if not any(setting_named(fact.name) == "shaft_rpm" for fact in facts):
            facts.append(_fact("rpm in the title", speed[1], "rpm", decimal))
    return facts


def _fact(name: str, number: str, unit: str, decimal: str | None) -> Fact:
    stated_unit = unit_key(unit or heading_unit(name))
    if HERTZ_PER.get(stated_unit, 1) > 1:
        # Nobody samples at 12,800 kHz.
        number, decimal = number.replace(",", "."), "."
    try:
        return Fact(name, parse_number(number, decimal), unit)
    except ValueError:
        return Fact(name, number, unit)


def _text_facts(line: str, separator: str) -> list[Fact]:
    match = re.match(
        r"\W*([^\W\d][^:=,;|\t\"]*?)(?:\s*[:=,;|\t\"][\s:=,;|\"]*| (?=\d+[-:/.]))(.*?)[\s,;|\"]*$", line
    )
    if not match or not match[2] or setting_named(match[1]) not in ("unit", "axis_unit", "recorded_at"):
        return []
    cells = {cell for cell in split(match[2], separator) if cell}
    return [Fact(match[1], cells.pop() if len(cells) == 1 else match[2])]


def _cells(line: str, separator: str) -> list[str]:
    """One column of data says nothing about what separates the cells above it."""
    return split(
        _COMMENT_MARKS.sub("", line), next((s for s in (separator, *"\t;,") if s in line), separator)
    )


def _facts_under_headings(rows: list[list[str]], dialect: Dialect) -> list[Fact]:
    """Settings laid out as a row of names over a row of values, above or beside the data."""
    facts = []
    for index, (names, values) in enumerate(pairwise(rows)):
        if NUMBER in map(kind_of, names):
            continue
        is_data = index == len(rows) - 2
        for column, (name, value) in enumerate(zip(names, values, strict=False)):
            beside_data = not (is_data and column in dialect.columns)
            if (
                beside_data
                and kind_of(name) == TEXT
                and kind_of(value) == NUMBER
                and not re.search(r"\d", name)
            ):
                labelled = (
                    column and kind_of(values[column - 1]) == TEXT and setting_named(values[column - 1])
                )
                facts += [] if labelled else [_fact(name, value, "", dialect.decimal)]
    return facts


def _heading_cells(line: str, dialect: Dialect) -> list[str]:
    """A line's cells, lined up with the data's columns as well as they can be."""
    width = max(dialect.columns) + 1
    line = _COMMENT_MARKS.sub("", line)
    if dialect.separator != ";":
        line = line.lstrip(";")
    line = _HEADING_LABEL.sub("", line)
    splits = [split(line, dialect.separator)]
    if dialect.separator == " ":
        splits = [
            re.split(r"\s{2,}|\t", line.strip()),
            re.findall(r"\S+(?:\s+[(\[][^)\]]*[)\]])?", line),
            *splits,
        ]
        splits = splits[::-1] if '"' in line else splits
    if len(splits[0]) < width:
        splits += [split(line, separator) for separator in SEPARATORS]
    if width == 1 and dialect.separator == " ":
        return [line.strip()]
    return next((cells for cells in splits if len(cells) == width), splits[0])


def _take_labelled_row(cells: list[str], dialect: Dialect, preamble: Preamble) -> bool:
    """Use a row such as `Unit,g,g`: a label, then an entry for each column but perhaps the first."""
    columns = list(dialect.columns)
    label, *entries = [cell for cell in cells if cell.strip(":=")] or [""]
    if not entries or len(columns) - len(entries) not in (0, 1):
        return False
    by_column = dict(zip(columns[-len(entries) :], entries, strict=True))
    setting, kinds = setting_named(label), {*map(kind_of, entries)}
    key = "".join(words(label))
    names_them = key in _NAME_LABELS or (
        key in _LOOSE_NAME_LABELS and len(entries) == len(columns) and not preamble.names
    )
    if setting == "unit" and len(entries) > 1 and NUMBER not in kinds:
        preamble.units = by_column | preamble.units
    elif setting and len(entries) > 1 and kinds == {NUMBER}:
        preamble.column_facts += [
            (n, _fact(label, cell, "", dialect.decimal)) for n, cell in by_column.items()
        ]
    elif names_them and TEXT in kinds:
        preamble.names |= by_column
    else:
        return False
    return True


def _take_heading_row(cells: list[str], dialect: Dialect, preamble: Preamble) -> None:
    """Use a row of units or of names. Rows come nearest first, and the names end the search."""
    columns = list(dialect.columns)
    own = {n: cells[n] for n in columns if n < len(cells) and cells[n].strip("-=_[]() ")}
    if not own or _is_statement(own, cells, dialect):
        return
    units = {n: cell for n, cell in own.items() if is_unit(cell)}
    unitless = {columns[0], *(n for n in columns if dialect.columns[n] == MOMENT and n - 1 == columns[0])}
    if units and own.keys() - units.keys() <= unitless and not preamble.units and not _are_letters(units):
        preamble.units = {n: cell.strip("[]() ") for n, cell in units.items()}
        return
    if len(cells) == max(columns) > 0 and columns[0] == 0 and len(own) == len(columns) - 1 > 1:
        # R leaves out the heading of its row numbers.
        own = {n + 1: cell for n, cell in own.items()}
    if own.keys() >= {*columns[1:]}:
        preamble.names = own


def _are_letters(units: dict[int, str]) -> bool:
    """Whether the "units" are rather headings such as `H,V,A` or `hour,minute,second`."""
    keys = {unit_key(unit) for unit in units.values()}
    return "h" in keys or keys <= {*"ankm"} or len(keys & SECONDS_PER.keys()) > 1


def _is_statement(own: dict[int, str], cells: list[str], dialect: Dialect) -> bool:
    """Whether the cells over the data read as `Operator:, Kim` or `Samples, 4096`, as against headings."""
    end = max(own) + 1
    over_data = cells[: end + 1] if end < len(cells) and kind_of(cells[end]) == NUMBER else cells[:end]
    if any(map(states_a_setting, facts_in_lines(["\t".join(over_data)], "\t", dialect.decimal))):
        return True
    return any(
        kind_of(cell) == MOMENT
        or re.search(r":( |$)|=", cell)
        or (kind_of(cell) == NUMBER and not re.fullmatch(r"\d\d?", cell))
        for cell in own.values()
    )
