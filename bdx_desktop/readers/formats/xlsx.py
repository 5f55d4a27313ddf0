"""Excel workbooks. Each sheet goes through the text reader, so titles, units and footers work alike."""

from __future__ import annotations

import csv
import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.readers.content import Content, Hints
from bdx_desktop.readers.limits import MAX_SHEET_CELLS, check_samples
from bdx_desktop.readers.numbers import unmistakable
from bdx_desktop.readers.text.dialect import NoTable
from bdx_desktop.readers.text.preamble import facts_in_lines
from bdx_desktop.readers.text.reader import read_text

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_SHORTEST_SHEET = 64
_ROWS_A_REPORT = 8192
_BLOCK_BYTES = 2**19


def is_workbook(head: bytes) -> bool:
    return head.startswith(b"PK\3\4")


def read_workbook(path: Path, hints: Hints, progress: Progress) -> Content:
    content = Content("Excel workbook")
    sheets = sheets_as_text(path, progress.part(0, 0.8))
    tables: dict[str, Content] = {}
    for index, (name, text) in enumerate(sheets.items()):
        try:
            step = progress.part(0.8, 1).step(index, len(sheets))
            tables[name] = read_text(_stream(text), len(text), Hints(separator="\t"), step)
        except NoTable:
            continue
    rows = {
        name: max((len(series.values) for series in table.series), default=0)
        for name, table in tables.items()
    }
    for name, text in sheets.items():
        if name not in tables or rows[name] < min(_SHORTEST_SHEET, max(rows.values())):
            content.facts += facts_in_lines(text.splitlines()[:200], "\t", ".")
            continue
        content.series += [replace(series, scope=(name, *series.scope)) for series in tables[name].series]
        content.facts += [replace(fact, scope=(name, *fact.scope)) for fact in tables[name].facts]
        content.notes += tables[name].notes
    return content


def sheets_as_text(path: Path, progress: Progress = SILENT) -> dict[str, str]:
    """Each sheet as tab-separated text. Formulas give their saved results."""
    from python_calamine import CalamineWorkbook

    _check_extent(path)
    sheets = {}
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
        for index, name in enumerate(workbook.sheet_names):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            sheets[name] = _as_text(sheet, progress.step(index, len(workbook.sheet_names)))
    return sheets


def _as_text(sheet: CalamineSheet, progress: Progress) -> str:
    if sheet.start is None:
        return ""
    text, margin = _stream(), [""] * sheet.start[1]
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for index, row in enumerate(sheet.iter_rows()):
        if not index % _ROWS_A_REPORT:
            progress.report(index / (sheet.start[0] + sheet.height))
        writer.writerow([*margin, *map(_spelled, row)])
    text.seek(0)
    return text.read()


def _stream(text: str = "") -> io.TextIOWrapper:
    """A quarter of the size of a `StringIO`."""
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")


def _spelled(cell: object) -> str:
    if isinstance(cell, float):
        return unmistakable(repr(cell).removesuffix(".0"))
    return " ".join(str(cell).split())


def _check_extent(path: Path) -> None:
    """The library allocates the rectangle around a sheet's cells, and aborts the process if it cannot."""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise ReadError("it is a zip archive and no Excel workbook. Unpack it, and open the files in it.")
        check_samples(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as xml:
                    rows, columns = _extent(xml)
                if rows * columns > MAX_SHEET_CELLS:
                    raise ReadError(
                        f"a sheet spans {rows:,} rows by {columns:,} columns, past the limit of "
                        f"{MAX_SHEET_CELLS:,} cells. Delete stray cells far from the data, or save it as CSV."
                    )


def _extent(xml: IO[bytes]) -> tuple[int, int]:
    """Rows and columns. Columns A to Z count as all there, which spares a match for each usual cell."""
    rows, names, block = 0, {b"Z"}, b""
    while more := xml.read(_BLOCK_BYTES):
        block = block[-32:] + more
        rows = max([rows, *map(int, re.findall(rb'row r="(\d{1,9})"', block))])
        names.update(re.findall(rb'c r="([A-Z]{2,3})\d', block))
    letters = max(names, key=lambda name: (len(name), name))
    return rows, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
