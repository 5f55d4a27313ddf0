"""The machine list going in, and the CSV, PDF and readings coming out."""

import csv
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from bdx_desktop.domain.diagnosis import Severity, Verdict
from bdx_desktop.domain.errors import BdxError, ReadError
from bdx_desktop.domain.machine import MACHINE_CLASSES
from bdx_desktop.domain.plant import Ruling, Target
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.workflows.opening import open_recording
from bdx_desktop.workflows.plant import editing
from bdx_desktop.workflows.plant.exports import as_text
from bdx_desktop.workflows.plant.importing import add_recording
from bdx_desktop.workflows.plant.machine_list import import_machine_list

CLEAN = """Area,Machine,Point,Direction,Bearing,RPM,Power (kW),Support,Sensitivity (mV/g),Interval (days)
Boiler,Pump 1,DE,H,6205,1780.5,55,rigid,100,14
Boiler,Pump 1,Gearbox out,V,6205,445,55,rigid,100,14
Mill,Pump 1,DE,A,6205,990,400,flexible,10.2,30
"""
AS_SAVED = """Machine list, March;;;

AREA;machine name;POINT;direction;Bearing;Speed [Hz];hp;Foundation;sensitivity_mv_g;Interval (weeks)
Boiler;Pump 1;DE;horizontal;6205-2RS;29,675;74;Rigid;100;2
;;Gearbox out;vert.;6205;7,41666667;;;100;

Mill;Pump 1;DE;Axial;6205;16,5;536;FLEX;10,2;
"""


@pytest.fixture
def listed(plant, tmp_path):
    def run(text):
        (tmp_path / "list.csv").write_text(text, encoding="utf-8")
        return import_machine_list(plant, tmp_path / "list.csv")

    return run


SPACED = (
    CLEAN.replace("kW", "K W").replace("mV/g", "M V/G").replace("rigid", "Rigid.").replace("6205", "6205.0")
)


@pytest.mark.parametrize("text", [CLEAN, AS_SAVED, SPACED])
def test_a_machine_list_imports_once(plant, listed, text):
    assert (listed(text).added, listed(text).added, listed(text).skipped) == (3, 0, [])
    points = editing.points(plant)
    assert [str(Target.of(each)) for each in points] == [
        "Boiler/Pump 1/DE",
        "Boiler/Pump 1/Gearbox out",
        "Mill/Pump 1/DE",
    ]
    assert [each.defaults.shaft_rpm for each in points] == pytest.approx([1780.5, 445, 990])
    assert [each.direction for each in points] == ["horizontal", "vertical", "axial"]
    assert [each.machine.round_days for each in points] == [14, 14, 30]
    assert [each.defaults.machine for each in points[1:]] == [
        MACHINE_CLASSES["2-rigid"],
        MACHINE_CLASSES["1-flexible"],
    ]
    last = points[-1]
    assert (last.settings.sensitivity, last.sensitivity_unit, last.settings.unit) == (10.2, "mV", None)
    assert last.settings.bearing.bpfo == pytest.approx(3.585, abs=0.01)


def test_bad_rows_are_listed_while_the_rest_go_in(plant, listed):
    result = listed("Machine,Point,RPM,Bearing\nA,DE,fast,\nB,DE,1500,XYZ-9\nB,de,1500,\nC,,1500,\n")
    assert [each.path for each in editing.points(plant)] == ["B/DE"]
    assert [each.name for each in editing.machines(plant)] == ["B"]
    assert all(f"line {line}" in problem for line, problem in zip((2, 4, 5), result.skipped, strict=True))
    assert "XYZ-9" in result.remarks[0]
    with pytest.raises(ReadError, match="no “point” column"):
        listed("Machine,RPM\nA,1500\n")


def test_one_position_in_three_directions_is_three_points(plant, listed):
    for _ in range(2):
        listed("Machine,Point,Direction\nFan,DE,H\nFan,DE,V\nFan,DE,A\nFan,NDE,H\n")
        assert [each.name for each in editing.points(plant)] == [
            "DE horizontal",
            "DE vertical",
            "DE axial",
            "NDE",
        ]


@given(st.text("=+-@;\t\n\r 1a", max_size=8))
def test_no_cell_starts_a_formula_however_it_is_split(text):
    safe = as_text(text)
    assert safe.replace("'", "") == text
    for separator in ";\t\n\r":
        assert not any(part.strip().startswith(tuple("=+-@")) for part in safe.split(separator))


def test_users_text_stays_text_in_the_csv_and_the_pdf(bdx, plant, measure, tmp_path):
    landed = measure(0, point="=SUM(A1)/<b>DE & co")
    editing.overrule(plant, landed.measurement.id, Ruling(Verdict.CAGE, Severity.EARLY, "x;@cmd <i>"))
    bdx("status", plant.path, "--csv", tmp_path / "list.csv")
    (row,) = csv.DictReader((tmp_path / "list.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["machine"], row["verdict"], row["overruled"]) == ("'=SUM(A1)", "cage", "yes")
    assert row["reason"].endswith("x;'@cmd <i>")
    bdx("report", plant.path, tmp_path / "route.pdf")
    page = PdfReader(tmp_path / "route.pdf").pages[1].extract_text()
    assert all(text in page for text in ("<b>DE & co", "x;@cmd <i>", "Automatic finding: No bearing fault"))


def test_the_route_report_has_a_page_for_each_machine_that_needs_action(bdx, plant, measure, tmp_path):
    measure(0)
    measure(1, Verdict.INNER_RACE, fault_db=20)
    measure(2, Verdict.OUTER_RACE, point="Pump/NDE")
    measure(3, Verdict.OUTER_RACE, fault_db=0, point="Mill/DE")
    measure(4, point="Fan/DE")
    measure(5, point="Mixer/DE", samples=np.zeros(18000))
    bdx("report", plant.path, tmp_path / "route.pdf", "--analyst", "Kim")
    summary, pump, mill, rest = (page.extract_text() for page in PdfReader(tmp_path / "route.pdf").pages)
    assert summary.index("Pump") < summary.index("Mill") < summary.index("Overdue for a reading")
    assert all(
        text in pump for text in ("Inner race fault", "RMS trend", "earlier, 2024-01-01", "NDE", "envelope")
    )
    assert "Outer race fault" in mill
    assert rest.index("Could not be judged") < rest.index("Mixer/DE") < rest.index("Fan/DE")
    assert [row["point"] for row in bdx("status", plant.path, "--search", "pump nde")] == ["Pump/NDE"]


def test_no_export_replaces_the_plant(bdx, plant, measure):
    measure(0)
    for command in (
        ("status", plant.path, "--csv"),
        ("report", plant.path),
        ("export", plant.path, "Pump/DE"),
    ):
        with pytest.raises(BdxError):
            bdx(*command, plant.path)
    assert bdx("status", plant.path)[0]["measurements"] == 1


@pytest.mark.parametrize("suffix", [".csv", ".mat", ".h5"])
def test_an_exported_reading_reads_back_the_same(bdx, plant, waveform, tmp_path, suffix):
    signals = tuple(
        Signal(name, waveform(seed), 12000.0, "V", 0.1, 1800.0)
        for seed, name in enumerate(("=drive end", "Ü 2"))
    )
    add_recording(plant, Target("Pump", "DE"), Recording("x", signals), datetime(2024, 3, 1, 14, 5))
    bdx("export", plant.path, "pump/de", tmp_path / f"out{suffix}", "--taken", "2024-03-01")
    back = open_recording(tmp_path / f"out{suffix}")
    assert back.recorded_at == datetime(2024, 3, 1, 14, 5)
    for read, written in zip(back.signals, signals, strict=True):
        np.testing.assert_allclose(read.samples, written.samples, rtol=1e-6)
        assert (read.sample_rate_hz, read.unit, read.sensitivity, read.shaft_rpm) == (12000, "V", 0.1, 1800)


def test_a_later_rows_speed_is_not_assumed_for_a_first_row_without_one(plant, listed):
    listed("Machine,Point,RPM\nMill,Motor,\nMill,Gearbox out,445\n")
    assert [each.defaults.shaft_rpm for each in editing.points(plant)] == [None, 445]
