import json

from pypdf import PdfReader
from typer.testing import CliRunner

import bdx_desktop
from bdx_desktop.cli.main import app


def write_table(path, rms):
    path.write_text("time_s,rms_g\n" + "".join(f"{600 * n},{value}\n" for n, value in enumerate(rms)))
    return str(path)


def test_json_has_a_point_for_each_reading_and_a_bad_run_stops_nothing(tmp_path, levels):
    worn, sound = (
        write_table(tmp_path / "worn.csv", levels()),
        write_table(tmp_path / "sound.csv", levels(50, 50)),
    )
    arguments = ["forecast", worn, "absent.csv", sound, "--json", "--report", str(tmp_path / "life.pdf")]
    result = CliRunner().invoke(app, arguments)
    first, missing, last = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1
    assert set(missing) == {"file", "error"}
    assert first["fpt_index"] == bdx_desktop.forecast(worn).onset.index
    assert len(first["points"]) == 200
    assert first["points"][1] == {"time_s": 600} | dict.fromkeys(
        ["life_fraction", "rul_hours", "rul_low_hours", "rul_high_hours"]
    )
    point = first["points"][-1]
    assert 0 < point["rul_low_hours"] < point["rul_hours"] < point["rul_high_hours"]
    assert (last["fpt_index"], last["summary"]) == (None, "No degradation seen")
    text = "".join(page.extract_text() for page in PdfReader(tmp_path / "life.pdf").pages)
    assert first["summary"] in text and "No degradation seen" in text


def test_options_reach_the_forecast(tmp_path, levels):
    table = write_table(tmp_path / "worn.csv", levels())
    output = CliRunner().invoke(app, ["forecast", table, "--interval", "86400", "--fpt", "100"]).stdout
    assert "100 days into the run" in output
    assert "Onset, set by hand" in output


def test_a_report_never_replaces_its_own_run(tmp_path, levels):
    table = write_table(tmp_path / "worn.csv", levels())
    assert CliRunner().invoke(app, ["forecast", table, "--report", table]).exit_code == 1
    assert (tmp_path / "worn.csv").read_text().startswith("time_s")
