import csv
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.signal import Origin
from bdx_desktop.readers.files import read_recording

pytestmark = pytest.mark.filterwarnings("ignore::Warning:matio")


def expected_rows():
    if not os.environ.get("BDX_DATA"):
        return [pytest.param(None, id="no data")]
    with (Path(os.environ["BDX_DATA"]) / "files" / "expected.csv").open(encoding="utf-8") as file:
        return [pytest.param(row, id=row["file"]) for row in csv.DictReader(file)]


@pytest.mark.parametrize("row", expected_rows())
def test_expected_values_hold_under_any_name(data_dir, tmp_path, row):
    path = shutil.copy(data_dir / "files" / row["file"], tmp_path / "renamed")
    if row["waveform"] != "yes":
        with pytest.raises(
            ReadError, match="not a time signal" if row["waveform"] == "no" else "no waveform"
        ):
            read_recording(path)
        return
    signal = next(s for s in read_recording(path).signals if row["channel"] in s.name)
    assert len(signal.samples) - signal.gap_samples == int(row["samples"])
    rate_hz = pytest.approx(float(row["sample_rate_hz"]), rel=2e-4) if row["sample_rate_hz"] else None
    assert signal.sample_rate_hz == rate_hz
    assert signal.unit == (row["unit"] or None) or "Digiducer" in signal.sources["unit"].detail
    assert not row["rms"] or np.nanstd(signal.samples) == pytest.approx(float(row["rms"]), rel=1e-4)


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("analyser-mat/case1.mat", ["Time_chan_1", "Time_chan_2"]),
        ("cwru-resaved-csv/TEST40.csv", ["DE_time", "FE_time"]),
        ("gcdc-x2-logger/DATA-001.CSV", ["Ax", "Ay", "Az"]),
        ("phm2012-femto/Bearing1_4_acc_01400.csv", ["horizontal", "vertical"]),
        ("scope-rigol/NewFile1.csv", ["CH1", "CH2"]),
        ("mfpt-mathworks/InnerRaceFault_vload_4.mat", ["gs"]),
    ],
)
def test_only_waveforms_are_channels(data_dir, file, names):
    assert [signal.name for signal in read_recording(data_dir / "files" / file).signals] == names


def test_digiducer_calibration(data_dir):
    signals = read_recording(data_dir / "files/digiducer-wav/Example.wav").signals
    assert [np.std(signal.samples) for signal in signals] == pytest.approx([0.75, 0.75], abs=0.002)


@pytest.mark.parametrize(
    ("file", "rpm"),
    [
        ("cwru/97.mat", 1796),
        ("cwru/279.mat", 1772),
        ("cwru/3005.mat", 1797),
        ("cwru-resaved-csv/TEST40.csv", 1725),
        ("mfpt-mathworks/InnerRaceFault_vload_4.mat", 1500),
        ("phm2012-femto/Bearing1_1_acc_00001.csv", None),
    ],
)
def test_speeds(data_dir, file, rpm):
    assert {signal.shaft_rpm for signal in read_recording(data_dir / "files" / file).signals} == {rpm}


def test_each_cwru_end_has_its_own_bearing(data_dir):
    signals = read_recording(data_dir / "files/cwru/105.mat").signals
    assert [(s.position, s.bearing and s.bearing.designation) for s in signals] == [
        ("drive end", "6205-2RS"),
        ("fan end", "6203-2RS"),
        ("base", None),
    ]
    assert signals[0].sources["sample_rate_hz"].origin is Origin.LAYOUT
    assert signals[0].sources["shaft_rpm"].origin is Origin.FILE


def test_the_mfpt_bearing_agrees_with_the_file(data_dir):
    bearing = read_recording(data_dir / "files/mfpt-mathworks/InnerRaceFault_vload_4.mat").signals[0].bearing
    assert np.array(bearing.orders[:3]) * 25 == pytest.approx([81.125, 118.875, 63.91], rel=1e-3)


@pytest.mark.parametrize(
    "file",
    ["ims-nasa/2004.02.12.10.32.39", "phm2012-femto/Bearing1_1_acc_00001.csv", "xjtu-sy/Bearing1_2_42.csv"],
)
def test_layouts_survive_a_european_spreadsheet(data_dir, tmp_path, file):
    original = read_recording(data_dir / "files" / file)
    text = (data_dir / "files" / file).read_text().translate({ord(","): ";", ord("\t"): ";", ord("."): ","})
    (tmp_path / "copy.csv").write_text(text, encoding="utf-8-sig", newline="\r\n")
    copy = read_recording(tmp_path / "copy.csv")
    assert copy.format == original.format != "Text"
    np.testing.assert_allclose(copy.signals[0].samples, original.signals[0].samples)


def test_a_cwru_record_with_anothers_variables_gives_each_its_own_speed(tmp_path):
    noise = np.random.default_rng(0).normal(size=2000)
    scipy.io.savemat(tmp_path / "a.mat", {"ans": noise, "X098_DE_time": noise, "X099_DE_time": noise})
    signals = read_recording(tmp_path / "a.mat").signals
    assert [(s.name, s.shaft_rpm, s.sample_rate_hz) for s in signals] == [
        ("X099_DE_time", 1750, 48000),
        ("X098_DE_time", 1772, 48000),
    ]


@pytest.mark.parametrize("shape", [(2560, 6), (20480, 4), (32768, 2)])
def test_an_ordinary_file_of_the_same_shape_is_no_known_layout(tmp_path, shape):
    values = pd.DataFrame(np.random.default_rng(0).normal(size=shape).round(3))
    values.to_csv(tmp_path / "acc_00001.csv", sep="\t", header=False, index=False)
    recording = read_recording(tmp_path / "acc_00001.csv")
    assert [signal.sample_rate_hz for signal in recording.signals] == [None] * shape[1]
