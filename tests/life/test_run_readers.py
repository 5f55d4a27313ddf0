import os
import shutil
from datetime import datetime, timedelta

import h5py
import numpy as np
import pytest
from pypdf import PdfReader
from scipy.io import savemat

from bdx_desktop.domain.errors import ReadError, SettingError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.run import RunSettings
from bdx_desktop.readers import run_builder, run_matrix, run_rows
from bdx_desktop.readers.run_names import series
from bdx_desktop.readers.runs import holds_run, read_run
from bdx_desktop.report.life_pages import write_life_report
from bdx_desktop.workflows.forecast import forecast_run

MINUTE = RunSettings(interval_s=60)


def write_snapshots(folder, names, heading="x (g)", preamble=lambda n: ""):
    """The RMS of the nth file is n + 1."""
    wave = np.sqrt(2) * np.sin(np.arange(512) * np.pi / 8)
    for n, name in enumerate(names):
        np.savetxt(folder / name, (n + 1) * wave, "%.6f", header=preamble(n) + heading, comments="")
    return folder


def table(tmp_path, text):
    path = tmp_path / "trend.csv"
    path.write_text(text, encoding="utf-8")
    return path


def test_names_sort_as_people_number_them_and_a_missing_number_is_a_gap(tmp_path):
    numbers = [*range(1, 9), *range(10, 14)]
    run = read_run(write_snapshots(tmp_path, [f"Pump 2 reading {n}.csv" for n in numbers]), MINUTE)
    np.testing.assert_allclose(run.indicators["rms"], np.arange(1, 13), rtol=1e-4)
    assert list(run.time_s) == [60 * (n - 1) for n in numbers]


def test_strays_and_damaged_files_are_left_out_and_named(tmp_path):
    write_snapshots(tmp_path, [f"acc_{n}.csv" for n in range(1, 9)])
    write_snapshots(tmp_path, ["temp_1.csv", "temp_2.csv", "acc_3 - Copy.csv", "._acc_1.csv"])
    (tmp_path / "notes.txt").write_text("greased on Monday")
    (tmp_path / "acc_5.csv").write_bytes(b"")
    run = read_run(tmp_path, MINUTE)
    assert list(run.time_s / 60) == [0, 1, 2, 3, 5, 6, 7]
    assert "acc_5.csv (it is empty)" in run.notes[0]


@pytest.mark.parametrize(
    "form",
    [
        "%Y.%m.%d.%H.%M.%S",
        "data-%Y%m%dT%H%M%SZ.csv",
        "P1_%Y-%m-%d_%H-%M.csv",
        "P1 %d.%m.%Y %H%M.csv",
        "P1 %m-%d-%Y %I-%M %p.csv",
        "P1_%d%b%Y_%H%M.csv",
    ],
)
def test_dates_in_names_give_order_and_time(tmp_path, form):
    dates = [datetime(2023, 12, 20, 14, 30) + timedelta(days=day, hours=day) for day in (0, 9, 13, 50)]
    run = read_run(write_snapshots(tmp_path, [date.strftime(form) for date in dates]))
    assert [run.date_at(hours) for hours in run.time_h] == dates
    np.testing.assert_allclose(run.indicators["rms"], [1, 2, 3, 4], rtol=1e-4)


def test_dates_in_the_files_give_order_and_time(tmp_path):
    days = (9, 2, 20)
    write_snapshots(
        tmp_path, ["a.csv", "b.csv", "c.csv"], preamble=lambda n: f"Date: 2024-03-{days[n]:02} 08:00\n"
    )
    run = read_run(tmp_path)
    assert (run.started_at, list(run.time_h / 24)) == (datetime(2024, 3, 2, 8), [0, 7, 18])


def test_elapsed_time_in_names(tmp_path):
    assert list(read_run(write_snapshots(tmp_path, ["day 1.csv", "day 3.csv", "day 10.csv"])).time_h) == [
        0,
        48,
        216,
    ]


def test_a_second_sensor_is_not_mixed_in(tmp_path):
    entries, strays = series(
        [tmp_path / f"2024-01-0{n}_{end}.csv" for n in range(1, 6) for end in ("DE", "NDE")], True
    )
    assert {entry.path.name[-7:] for entry in entries} == {"_DE.csv"}
    assert len(strays) == 5


def test_time_is_never_guessed(tmp_path):
    with pytest.raises(SettingError, match="Give the interval"):
        read_run(write_snapshots(tmp_path, ["1.csv", "2.csv", "3.csv"]))
    with pytest.raises(ReadError, match="day first or month first"):
        series([tmp_path / "01-02-2024.csv", tmp_path / "01-03-2024.csv"], True)
    with pytest.raises(SettingError, match="does not say its unit"):
        read_run(table(tmp_path, "time,rms\n0,1\n5,1\n"))


def test_a_change_of_unit_is_no_change_of_level(tmp_path):
    write_snapshots(tmp_path, ["1.csv", "2.csv"], "x (m/s^2)")
    write_snapshots(tmp_path, ["3.csv"], "x (g)")
    np.testing.assert_allclose(read_run(tmp_path, MINUTE).indicators["rms"], [1, 2, 9.80665], rtol=1e-4)


@pytest.mark.parametrize(
    ("sample", "names", "times_s"),
    [
        (
            "phm2012-femto/Bearing1_1_acc_00001.csv",
            ["acc_00001.csv", "acc_00002.csv", "acc_00011.csv"],
            [0, 10, 100],
        ),
        ("xjtu-sy/Bearing1_2_42.csv", ["1.csv", "2.csv", "10.csv"], [0, 60, 540]),
        ("ims-nasa/2004.02.12.10.32.39", ["2004.02.12.10.32.39", "2004.02.12.10.42.39"], [0, 600]),
    ],
)
def test_public_layouts_need_no_settings(data_dir, tmp_path, sample, names, times_s):
    for name in names:
        shutil.copy(data_dir / "files" / sample, tmp_path / name)
    run = read_run(tmp_path)
    assert list(run.time_s) == times_s
    assert run.sample_rate_hz > 20_000


def test_matrices(tmp_path, rows):
    with h5py.File(tmp_path / "run.h5", "w") as file:
        file["horizontal"], file["vertical"], file["time_h"] = rows, 2 * rows, np.arange(40) ** 2
        file["vertical"].attrs.update(sample_rate_hz=25600, unit="g")
    savemat(tmp_path / "run.mat", {"rig": {"acc": rows, "Fs": 25600}})
    vertical = read_run(tmp_path / "run.h5", RunSettings(channel="Vertical"))
    plain = read_run(tmp_path / "run.mat", MINUTE)
    np.testing.assert_allclose(plain.indicators["rms"], rows.std(axis=1))
    np.testing.assert_allclose(vertical.indicators["rms"], 2 * rows.std(axis=1))
    assert (vertical.time_h[3], vertical.unit, plain.sample_rate_hz) == (9, "g", 25600)
    assert holds_run(tmp_path / "run.h5")
    with pytest.raises(SettingError, match="Give the interval"):
        read_run(tmp_path / "run.mat")


@pytest.mark.parametrize("version", ["4", "5"])
def test_a_mat_file_of_many_rows_is_a_run(tmp_path, rows, version):
    savemat(tmp_path / "run.mat", {"acc": rows, "Fs": 25600, "time_h": np.arange(40.0)}, format=version)
    savemat(tmp_path / "one.mat", {"acc": rows[:2], "Fs": 25600}, format=version)
    assert (holds_run(tmp_path / "run.mat"), holds_run(tmp_path / "one.mat")) == (True, False)
    run = read_run(tmp_path / "run.mat")
    assert (len(run), run.time_h[-1], run.sample_rate_hz) == (40, 39, 25600)


@pytest.mark.parametrize("storage", [{}, {"chunks": (7, 512), "compression": "gzip"}])
def test_a_large_matrix_stays_on_disk_and_reads_the_same(tmp_path, rows, monkeypatch, storage):
    path = tmp_path / "run.h5"
    with h5py.File(path, "w") as file:
        file["other"] = -rows
        file.create_dataset("x", data=rows, **storage).attrs.update(sample_rate_hz=25600, interval_s=60)
    held = read_run(path, RunSettings(channel="x"))
    monkeypatch.setattr(run_matrix, "MOST_BYTES_HELD", 1000)
    monkeypatch.setattr(run_rows, "_BLOCK_BYTES", 100_000)
    monkeypatch.setattr(run_builder, "_LEAST_BYTES_TO_SPREAD", 0)
    stored = read_run(path, RunSettings(channel="x"))
    np.testing.assert_equal(dict(stored.indicators), dict(held.indicators))
    np.testing.assert_equal(stored.snapshots[17].signal().samples, rows[17])
    assert (stored.time_s[1], stored.sample_rate_hz, stored.channels) == (60, 25600, ("other", "x"))
    os.utime(path, (0, 0))
    with pytest.raises(ReadError, match=r"run\.h5: it has changed"):
        stored.snapshots[0].signal()


@pytest.mark.parametrize("least_bytes", [0, 10**6])
def test_a_snapshot_that_vanishes_during_the_reading_is_left_out(tmp_path, monkeypatch, least_bytes):
    monkeypatch.setattr(run_builder, "_LEAST_BYTES_TO_SPREAD", least_bytes)
    write_snapshots(tmp_path, [f"{n}.csv" for n in range(6)])
    run = read_run(tmp_path, MINUTE, Progress(lambda *_: (tmp_path / "4.csv").unlink(missing_ok=True)))
    assert list(run.time_s) == [0, 60, 120, 180, 300]
    np.testing.assert_allclose(run.indicators["rms"], [1, 2, 3, 4, 6], rtol=1e-4)
    assert run.notes == ("Left out: 4.csv (there is no such file).",)


@pytest.mark.parametrize("two_channels", [False, True])
def test_a_snapshot_lost_after_the_reading_stops_only_the_networks(tmp_path, rows, two_channels):
    for n, row in enumerate(rows[14:32, :512]):
        np.savetxt(tmp_path / f"{n}.csv", row, "%.5f", header="x (g)", comments="")
    run = read_run(tmp_path, MINUTE)
    (tmp_path / "17.csv").unlink()
    if two_channels:
        np.savetxt(tmp_path / "17.csv", rows[:2].T, "%.5f", ",", header="y,x", comments="")
    with pytest.raises(ReadError, match=r"17\.csv"):
        forecast_run(run, "ms-convlstm", 9)
    write_life_report([forecast_run(run, onset_index=9)], tmp_path / "life.pdf")
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "life.pdf").pages)
    assert "Degrading" in text
    assert "It could not be diagnosed" in text


@pytest.mark.parametrize(
    "text",
    [
        "time_s,rms_g,peak_g\n0,1.5,4\n86400,2.5,5\n259200,3.5,6\n",
        "Pump 7\n\nDate;Overall RMS (g);Peak (g)\n16.03.2024;3,5;6\n14.03.2024;2,5;5\n\n13.03.2024;1,5;4\n",
        "Date,Time,RMS [g],Peak\n2024-03-13,08:00,1.5,4\n2024-03-14,08:00,2.5,5\n2024-03-16,08:00,3.5,6\n",
        "No,Running hours,g RMS,Pk\n1,100,1.5,4\n2,124,2.5,5\n3,172,3.5,6\n",
        "Timestamp,rms g,peak\n1700000000,1.5,4\n1700086400,2.5,5\n1700259200,3.5,6\n",
        "rms_vertical_g,peak_g,rms_g,day\n9,4,1.5,0\n9,5,2.5,1\n9,6,3.5,3\n",
        "Date,RMS alarm limit,RMS g,Peak\n45000,9,1.5,4\n45001,9,2.5,5\n45003,9,3.5,6\n",
    ],
)
def test_trend_tables_as_people_keep_them(tmp_path, text):
    run = read_run(table(tmp_path, text))
    assert list(run.time_h - run.time_h[0]) == [0, 24, 72]
    assert (list(run.indicators["rms"]), list(run.indicators["peak"]), run.unit) == (
        [1.5, 2.5, 3.5],
        [4, 5, 6],
        "g",
    )
    assert holds_run(run.path)


def test_another_channel_does_not_borrow_the_first_one_s_peak(tmp_path):
    path = table(tmp_path, "time_s,rms_g,peak_g,kurtosis,rms_vertical_g\n0,1,4,3,7\n1,1,4,3,8\n")
    assert {k: list(v) for k, v in read_run(path, RunSettings(channel="vertical")).indicators.items()} == {
        "rms": [7, 8]
    }


def test_points_in_one_table_are_never_joined(tmp_path):
    path = table(tmp_path, "day,point,rms\n1,DE,1\n1,NDE,5\n2,DE,2\n2,NDE,6\n")
    with pytest.raises(SettingError, match="DE, NDE"):
        read_run(path)
    assert list(read_run(path, RunSettings(channel="de")).indicators["rms"]) == [1, 2]


def test_what_is_no_run_says_so(tmp_path):
    with pytest.raises(ReadError, match="no snapshot files"):
        read_run(tmp_path)
    single = write_snapshots(tmp_path, ["one.csv"], preamble=lambda _: "RMS: 1.0\n") / "one.csv"
    assert not holds_run(single)
    with pytest.raises(ReadError, match="not a trend table"):
        read_run(table(tmp_path, "time_s,x\n0,1\n1,-1\n"))
    with pytest.raises(ReadError, match="line 3"):
        read_run(table(tmp_path, "time_s,rms\n0,1\n1,-1\n"))
