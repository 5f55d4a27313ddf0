"""Finds the separator, the headings and the rows of a small table, among titles, remarks and footers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice, pairwise

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.readers.dates import is_moment
from bdx_desktop.readers.headings import is_unit
from bdx_desktop.readers.numbers import is_number
from bdx_desktop.readers.text.dialect import SEPARATORS

Rows = dict[int, list[str]]

_HEAD_ROWS = 100
_REMARK = re.compile(r"#\s|#$|//\s|sep=|```")
_SUMMARY = re.compile(
    r"((grand )?totals?|sum|summe|mean|average|mittelwert|max(imum)?|min(imum)?|count)\W*$"
    r"|(end of|generated|exported|printed|created|page|source:|note:) ",
    re.IGNORECASE,
)


def find_table(text: str, known_headings: Collection[str]) -> tuple[list[str], Rows, str]:
    """The headings, the rows by line number, and the separator."""
    known = {bare_heading(heading) for heading in known_headings}
    separator = max(SEPARATORS, key=lambda each: _fit(_rows(text, each, _HEAD_ROWS), known, each))
    rows = _rows(text, separator)
    line = _heading_line(dict(islice(rows.items(), _HEAD_ROWS)), known)
    if line is None:
        raise ReadError("it has no row of headings. Add one above the values.")
    return *_headings_and_body(rows, line, separator), separator


def bare_heading(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def _rows(text: str, separator: str, limit: int | None = None) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    stripped = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    return dict(islice(((line, row) for line, row in stripped if any(row)), limit))


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _values(row: list[str]) -> int:
    return sum(is_number(cell) or is_moment(cell) for cell in row)


def _heading_line(rows: Rows, known: set[str]) -> int | None:
    """The fullest row of words. Of equals, the one that values follow, since a title may be as wide."""
    usual_values = max(
        Counter(filter(None, map(_values, rows.values()))).items(), key=lambda item: item[1], default=(0,)
    )[0]
    below = [row for row in rows.values() if not _is_unit_row(row)]
    heads_values = {id(row) for row, after in pairwise(below) if 0 < usual_values <= _values(after)}

    def merit(line: int) -> tuple[int, int, bool]:
        return (
            sum(bare_heading(cell) in known for cell in rows[line]),
            _filled(rows[line]),
            id(rows[line]) in heads_values,
        )

    return max((line for line, row in rows.items() if not _values(row)), key=merit, default=None)


def _fit(rows: Rows, known: set[str], separator: str) -> tuple[int, int]:
    """How well a separator works: the known headings it finds, then the rows as wide as the heading."""
    line = _heading_line(rows, known)
    if line is None:
        return -1, 0
    width = _filled(rows[line])
    fitting = [row for later, row in rows.items() if later > line and len(row) >= width >= _filled(row)]
    if separator == " ":
        fitting = [row for row in fitting if _values(row) == width]
    return sum(bare_heading(cell) in known for cell in rows[line]) * bool(fitting or separator != " "), len(
        fitting
    ) * (width > 1)


def _is_unit_row(row: list[str]) -> bool:
    cells = [cell for cell in row if cell.strip("-[]() ")]
    return all(map(is_unit, cells))


def _headings_and_body(rows: Rows, heading_line: int, separator: str) -> tuple[list[str], Rows]:
    written = rows[heading_line]
    body = {
        n: row for n, row in rows.items() if n > heading_line and row != written and not _REMARK.match(row[0])
    }
    headings = [written[0].lstrip("# ") or written[0], *written[1:]]
    if body and _is_unit_row(body[first := min(body)]):
        for column, unit in enumerate(body.pop(first)[: len(headings)]):
            headings[column] += f" ({unit.strip('[]()')})" if is_unit(unit) else ""
    while body and _is_footer(body):
        body.popitem()
    width = len(headings)
    for line, row in body.items():
        if separator == "," and any(map(is_number, row[width:])):
            raise ReadError(
                f"line {line} has more cells than there are headings. If a comma is the decimal mark or "
                "part of a name, put the cell in quotes, or separate the cells with semicolons."
            )
    kept = [column for column, heading in enumerate(headings) if heading]
    repeats: Counter[str] = Counter()
    names = []
    for column in kept:
        repeats[name := headings[column]] += 1
        names.append(name if repeats[name] == 1 else f"{name} {repeats[name]}")
    return names, {line: [row[n] if n < len(row) else "" for n in kept] for line, row in body.items()}


def _is_footer(body: Rows) -> bool:
    """Whether the last row is a total, or words in a column of numbers or dates."""
    last, top = body[next(reversed(body))], body[next(iter(body))]
    column, cell = next((column, cell) for column, cell in enumerate(last) if cell)
    return bool(_SUMMARY.match(cell)) or (
        _filled(last) == 1 and not _values(last) and bool(_values(top[column : column + 1]))
    )
