"""Excel workbooks. Each sheet goes through the text reader, so titles, units and footers work alike."""

import csv
import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.readers.content import NO_HINTS, Content, Hints
from bdx_desktop.readers.limits import MAX_SHEET_CELLS, check_samples
from bdx_desktop.readers.text.dialect import NoTable
from bdx_desktop.readers.text.preamble import facts_in_lines
from bdx_desktop.readers.text.reader import read_text

_SHORTEST_SHEET = 64


def is_workbook(head: bytes) -> bool:
    return head.startswith(b"PK\3\4")


def read_workbook(path: Path, hints: Hints, progress: Progress) -> Content:
    content = Content("Excel workbook")
    sheets = sheets_as_text(path)
    tables: dict[str, Content] = {}
    for index, (name, text) in enumerate(sheets.items()):
        try:
            stream = io.StringIO(text)
            tables[name] = read_text(
                stream, len(text), replace(NO_HINTS, separator="\t"), progress.step(index, len(sheets))
            )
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


def sheets_as_text(path: Path) -> dict[str, str]:
    """Each sheet as tab-separated text. Formulas give their saved results."""
    from python_calamine import CalamineWorkbook

    _check_extent(path)
    sheets = {}
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
        for name in workbook.sheet_names:
            text = io.StringIO()
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
                map(_spelled, row) for row in rows
            )
            sheets[name] = text.getvalue()
    return sheets


def _spelled(cell: object) -> str:
    if isinstance(cell, float):
        written = repr(cell).removesuffix(".0")
        # A fourth decimal keeps 1.234 from reading as a thousand and more.
        return f"{written}0" if written[-4:-3] == "." else written
    return " ".join(str(cell).split())


def _check_extent(path: Path) -> None:
    """The library allocates the rectangle around a sheet's cells, and aborts the process if it cannot."""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise ReadError("it is a zip archive and no Excel workbook. Unpack it, and open the files in it.")
        check_samples(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                xml = archive.read(name)
                letters = max(
                    set(re.findall(rb'c r="([A-Z]{1,3})\d', xml)), key=lambda c: (len(c), c), default=b""
                )
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
                rows = max(map(int, re.findall(rb'row r="(\d{1,9})"', xml)), default=0)
                if rows * columns > MAX_SHEET_CELLS:
                    raise ReadError(
                        f"a sheet spans {rows:,} rows by {columns:,} columns, past the limit of "
                        f"{MAX_SHEET_CELLS:,} cells. Delete stray cells far from the data, or save it as CSV."
                    )
