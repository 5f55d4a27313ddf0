import numpy as np
import openpyxl
import pytest

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.errors import ReadError, SettingError
from bdx_desktop.readers.manifest import read_manifest
from bdx_desktop.readers.tables import dates, numbers, read_table
from bdx_desktop.workflows.bearings import (
    find_bearing,
    import_bearings,
    parse_orders,
    save_bearing,
    search_bearings,
)

MANIFEST = (
    "file,channel,sample_rate_hz,shaft_rpm,bpfo,bpfi,bsf,ftf,Label\n"
    "Lüfter 1.h5,DE,12000,1796.5,3.585,5.415,2.357,0.3983,healthy\n"
)
EUROPEAN = MANIFEST.replace(",", ";").replace(".", ",").replace(",h5", ".h5")


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding="utf-8"):
        (tmp_path / "list.csv").write_bytes(text.encode(encoding))
        return tmp_path / "list.csv"

    return saved


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        MANIFEST,
        EUROPEAN,
        EUROPEAN.replace("12000", "12.000").replace("1796,5", "1.796,5"),
        MANIFEST.replace("12000", '"12,000"'),
        MANIFEST.replace(",", "\t").replace("\n", "\r\n"),
        "sep=;\nRoute 4, March;;;\n;;;\n" + EUROPEAN.replace("\n", ";;\n\n") + "Total;1\n",
        MANIFEST.replace("sample_rate_hz", "Sample rate (kHz)")
        .replace("12000", "12")
        .replace("1796.5", "1796.5 rpm"),
        "# made by hand\n" + MANIFEST.replace("sample_rate_hz", " Sample Rate (Hz)").replace("bpfo", "BPFO"),
    ],
    ids=["plain", "European", "grouped", "quoted", "tabs", "title and total", "units", "spelling"],
)
def test_a_manifest_reads_alike_however_it_is_saved(saved, tmp_path, text, encoding):
    (row,) = read_manifest(saved(text, encoding))
    assert (row.path, row.channel, row.extra, row.error) == (
        tmp_path / "Lüfter 1.h5",
        "DE",
        {"label": "healthy"},
        "",
    )
    assert (row.settings.sample_rate_hz, row.settings.shaft_rpm) == (12000, 1796.5)
    assert row.settings.bearing.orders == (3.585, 5.415, 2.357, 0.3983)


def test_a_manifest_in_a_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["File", "Channel", "RPM"])
    workbook.active.append(["a.csv", 1, 1.797])
    workbook.save(tmp_path / "list.xlsx")
    (row,) = read_manifest(tmp_path / "list.xlsx")
    assert (row.channel, row.settings.shaft_rpm) == ("1", 1.797)


def test_a_manifest_of_paths_alone(saved):
    rows = read_manifest(saved("file\nPump 1, DE.csv\nsub\\b.csv\n"))
    assert [row.path.name for row in rows] == ["Pump 1, DE.csv", "b.csv"]


def test_a_bad_row_names_its_line_and_the_rest_go_on(saved):
    rows = read_manifest(saved("file;rpm;bpfo\na;fast;\nb;1.797;\nc;1500;3\n;1500;\ne;1500;\n"))
    assert [
        "line 2" in rows[0].error,
        "1797" in rows[1].error,
        "all four" in rows[2].error,
        "no file" in rows[3].error,
    ] == [True] * 4
    assert (rows[4].error, rows[4].settings.shaft_rpm) == ("", 1500)


def test_unquoted_decimal_commas_are_refused(saved):
    with pytest.raises(ReadError, match="line 2 has more cells"):
        read_manifest(saved("file,rpm\na,1796,5\n"))


def test_a_unit_row_joins_the_headings(saved):
    table = read_table(saved("Machine;Pump 3\ntime;rms\nh;mm/s\n0;1,25\n1;\n2;1,5\nEnd of report\n"))
    assert list(table.columns) == ["time (h)", "rms (mm/s)"]
    np.testing.assert_array_equal(numbers(table, "rms (mm/s)"), [1.25, np.nan, 1.5])


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-01", "2024-03-02 14:30", "2024-03-13T00:00:00Z"],
        ["01.03.2024", "02.03.24 14:30", "13.03.2024"],
        ["3/1/2024", "3/2/2024 2:30 PM", "3/13/2024 12:00 AM"],
        ["01/03/2024", "02/03/2024 14:30:00", "13/03/2024"],
        ["1-Mar-24", "2. März 2024 14:30", "March 13, 2024"],
        ["2024-03-01T01:00+01:00", "2024-03-02T09:30-0500", "2024/03/13"],
    ],
)
def test_date_spellings(saved, cells):
    table = read_table(saved("date;rms\n" + "".join(f"{cell};1\n" for cell in cells)))
    expected = np.array(["2024-03-01", "2024-03-02T14:30", "2024-03-13"], "datetime64[ns]")
    np.testing.assert_array_equal(dates(table, "date"), expected)


def test_dates_that_could_be_either_way_are_refused(saved):
    table = read_table(saved("date,rms\n01/02/2024,1.5\n02/02/2024,1.5\n03/02/2024,1.5\n"))
    with pytest.raises(ReadError, match=r"line 2.*day first or month first"):
        dates(table, "date")


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("6205", "6205-2RS (SKF)"),
        ("6205 zz c3", "6205-2RS (SKF)"),
        ("nsk 6205", "6205 (NSK)"),
        ("6205 (KG)", "6205 (KG)"),
        ("6203ZZ", "6203ZZ (NSK)"),
        ("nj204", "N204/NJ204"),
        ("er16k", "ER-16K"),
    ],
)
def test_find_bearing(typed, name):
    assert find_bearing(typed).name == name


def test_every_bundled_bearing_is_found_by_its_name_and_adds_up():
    for bearing in search_bearings():
        assert find_bearing(bearing.name) == bearing
        assert bearing.bpfo + bearing.bpfi == pytest.approx(round(bearing.bpfo + bearing.bpfi), abs=0.001)


def test_an_unknown_bearing_is_never_replaced_by_a_similar_one():
    with pytest.raises(SettingError, match=r"Did you mean.*6205"):
        find_bearing("620")


def test_imported_bearings_are_kept_and_come_first(saved):
    import_bearings(
        saved("Bearing;Make;Balls;Ball diameter (mm);Pitch diameter (mm)\n6205;Ünal;9;7,94;39,04\n")
    )
    save_bearing(Bearing(3.1, 4.9, 2.0, 0.39, "=X1"))
    assert find_bearing("6205").maker == "Ünal"
    assert find_bearing("6205").orders == pytest.approx(find_bearing("SKF 6205").orders, abs=1e-4)
    assert [bearing.designation for bearing in search_bearings("x1")] == ["=X1"]


def test_a_bearing_list_with_a_bad_row_adds_nothing(saved):
    with pytest.raises(ReadError, match="line 3"):
        import_bearings(saved("designation,bpfo,bpfi,bsf,ftf\nA1,3.1,4.9,2,0.39\nA2,92,147,60,11.6\n"))
    assert not search_bearings("A1")


@pytest.mark.parametrize(
    "text",
    [
        "3.585,5.415,2.357,0.398",
        "3,585; 5,415; 2,357; 0,398",
        "3.585, 5.415, 2.357, .398",
        "3,585 5,415 2,357 0,398",
    ],
)
def test_parse_orders(text):
    assert parse_orders(text).orders == (3.585, 5.415, 2.357, 0.398)
