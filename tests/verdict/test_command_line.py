import json
import subprocess
import sys

import h5py
import numpy as np
import pytest
from pypdf import PdfReader

from bdx_desktop.cli.main import main

KNOWN = ("--rate", "12000", "--rpm", "1770", "--bearing", "6205")


@pytest.fixture
def bdx(monkeypatch, capsys, tmp_path, waveform):
    monkeypatch.chdir(tmp_path)
    np.savetxt("outer.csv", waveform(3.585, seconds=2), "%.4f", header="Motor [g]", comments="")
    np.savetxt("sound.csv", waveform(seconds=2), "%.4f", header="Motor [g]", comments="")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["bdx", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return stop.value.code, [
            json.loads(line) for line in out.splitlines()
        ] if "--json" in arguments else out + err

    return run


def test_inspect_leaves_an_unknown_rate_null(bdx, waveform):
    status, [line] = bdx("inspect", "sound.csv", "--json")
    [channel] = line["channels"]
    assert (status, line["file"], channel["sample_rate_hz"], channel["unit"]) == (0, "sound.csv", None, "g")
    assert (channel["samples"], channel["rms"]) == (24000, pytest.approx(waveform(seconds=2).std(), rel=1e-3))


def test_a_bad_file_does_not_stop_the_batch(bdx):
    status, lines = bdx("diagnose", "outer.csv", "gone.csv", "sound.csv", *KNOWN, "--json")
    assert status == 1
    assert [line.get("verdict") for line in lines] == ["outer_race", None, "healthy"]
    assert [line.get("faults") for line in lines] == [["outer_race"], None, []]
    assert lines[1].keys() == {"file", "error"}
    assert "gone.csv" in lines[1]["error"]


def test_missing_settings_name_their_option(bdx):
    status, [line] = bdx("diagnose", "outer.csv", "--json")
    assert status == 1
    assert "--rate" in line["error"]
    status, [line] = bdx("diagnose", "outer.csv", "--rate", "12000", "--json")
    assert (status, line["verdict"], line["confidence"]) == (0, "inconclusive", None)
    assert "--rpm" in line["action"]


@pytest.mark.parametrize("given", [("--orders", "3.585,5.415,2.357,0.398"), ("--geometry", "9,7.94,39.04")])
def test_a_bearing_from_orders_or_geometry(bdx, given):
    status, text = bdx("diagnose", "outer.csv", *KNOWN[:4], *given)
    assert status == 0
    assert "Outer race fault" in text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--rate", "nan"), "sample rate"),
        (("--rpm", "-5"), "shaft speed"),
        (("--unit", "furlong"), "Unknown unit"),
        (("--bearing", "99999"), "99999"),
        (("--orders", "107,162,70,12"), "cannot be"),
        (("--geometry", "9,inf,nan"), "pitch"),
        (("--machine-class", "big"), "2-rigid"),
        (("--rate", "12000", "--model", "nothing"), "no model"),
        (("--rate", "12000", "--model", "trend"), "does not diagnose"),
        (("--rate", "12000", "--channel", "other"), "Motor"),
    ],
)
def test_bad_options_get_a_plain_message(bdx, arguments, words):
    status, text = bdx("diagnose", "outer.csv", *arguments)
    assert status == 1
    assert words in text


def test_a_manifest_gives_a_line_a_row_and_can_be_scored(bdx, tmp_path):
    rows = [
        ("outer.csv", "Outer race"),
        ("gone.csv", "healthy"),
        ("sound.csv", "healthy"),
        ("sound.csv", "cage"),
    ]
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/list.csv").write_text(
        "File;Sample_rate_hz;Shaft_rpm;BPFO;BPFI;BSF;FTF;Label;Rig\n"
        + "".join(f"../{file};12000;1770;3,585;5,415;2,357;0,398;{label};pump\n" for file, label in rows)
    )
    status, lines = bdx("diagnose", "--manifest", "lists/list.csv", "--json")
    assert (status, [line.get("verdict") for line in lines]) == (
        1,
        ["outer_race", None, "healthy", "healthy"],
    )
    status, [failure, rig, _] = bdx("evaluate", "lists/list.csv", "--json")
    assert (status, failure["file"]) == (1, "../gone.csv")
    assert [rig[key] for key in ("rig", "faults", "right", "missed", "cleared")] == ["pump", 2, 1, 1, 1]


def test_the_report_prints_names_as_typed(bdx):
    status, _ = bdx("diagnose", "outer.csv", *KNOWN, "--report", "out.pdf", "--machine", "<b>Насос & é")
    text = PdfReader("out.pdf").pages[0].extract_text()
    assert status == 0
    assert "<b>Насос & é" in text
    assert "Outer race fault" in text


def test_training_is_seeded_and_its_model_can_be_used(bdx, tmp_path):
    for name in ("one", "two"):
        assert bdx("train", "envelope", "--quick", "--out", name, "--work", f"{name}-work")[0] == 0
    assert (tmp_path / "one/weights.safetensors").read_bytes() == (
        tmp_path / "two/weights.safetensors"
    ).read_bytes()
    status, [line] = bdx("diagnose", "outer.csv", *KNOWN, "--model", "one", "--json")
    assert (status, [opinion["model"] for opinion in line["opinions"]]) == (0, ["envelope"])
    (tmp_path / "two/weights.safetensors").write_bytes(b"damaged")
    assert "damaged" in bdx("diagnose", "outer.csv", *KNOWN, "--model", "two")[1]


def test_models_and_bearings_are_listed(bdx):
    assert {"envelope", "dann-lstm", "mmdsc-cbam-bilstm"} <= {
        card["name"] for card in bdx("models", "--json")[1]
    }
    assert "simulated records" in bdx("models", "envelope")[1]
    assert bdx("bearings", "6205", "skf", "--json")[1][0]["bpfi"] == pytest.approx(5.4152, abs=1e-3)


def test_the_studies_run(bdx, data_dir, tmp_path):
    status, rows = bdx(
        "evaluate", "--study", "verdict", "--quick", "--data", data_dir, "--out", ".", "--json"
    )
    assert (status, {row["part"] for row in rows}) == (
        0,
        {"confidence", "no-geometry", "no-speed", "decay", "runs"},
    )
    assert (tmp_path / "reliability.png").exists()
    assert len(bdx("evaluate", "--study", "simulated", "--quick", "--json")[1]) == 8


def test_the_self_test_leaves_the_users_settings_alone(tmp_path, user_home):
    command = [
        sys.executable,
        "-c",
        "from bdx_desktop.cli.main import main; main()",
        "selftest",
        tmp_path / "out",
    ]
    subprocess.run(command, check=True)
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"report.pdf", "window.png"}
    assert not list(user_home.iterdir())


def test_help_loads_nothing_heavy():
    code = "import sys, bdx_desktop.cli.main; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True
    ).stdout.split()
    assert not {"torch", "scipy", "pandas", "PySide6"} & set(loaded)


def test_a_verdict_carries_the_readers_warnings(bdx, waveform):
    with h5py.File("linked.h5", "w") as file:
        file["x"], file["y"] = waveform(seconds=1), h5py.ExternalLink("other.h5", "/y")
    assert "not followed: y" in " ".join(bdx("diagnose", "linked.h5", *KNOWN, "--json")[1][0]["notes"])
