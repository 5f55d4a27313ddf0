"""Files that change, vanish or cannot be read, damaged files in the user's folder, and reading in threads."""

import json
import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import h5py
import numpy as np
import pytest

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Settings
from bdx_desktop.readers.manifest import read_manifest
from bdx_desktop.workflows import importing
from bdx_desktop.workflows.bearings import find_bearing, save_bearing
from bdx_desktop.workflows.opening import open_recording

X = np.random.default_rng(5).normal(size=2000)
posix_only = pytest.mark.skipif(os.name != "posix", reason="It needs POSIX permissions, links and locks")


def at_report(number, action):
    reports = []
    return Progress(lambda *_: reports.append(None) or (len(reports) == number and action()))


@posix_only
def test_a_file_that_vanishes_while_it_is_read_says_so(save):
    path = save(X, 25600)
    with pytest.raises(ReadError, match=r"recording\.dat: it was moved or deleted"):
        open_recording(path, progress=at_report(2, path.unlink))


def test_a_file_that_is_still_being_written_says_so_and_opens_afterwards(save):
    path = save(X, 25600)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])

    def finish():
        path.write_bytes(whole)

    with pytest.raises(ReadError, match=r"recording\.dat: it is still being written"):
        open_recording(path, progress=at_report(1, finish))
    np.testing.assert_allclose(open_recording(path).signals[0].samples, X, atol=1e-5)


def test_a_copy_whose_end_is_still_zeros_gives_no_made_up_samples(save):
    """Windows sets a copy's length first. Only in a bare array of samples are zeros as good as any."""
    path = save(X, 25600)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) * 3 // 4].ljust(len(whole), b"\0"))
    try:
        samples = open_recording(path).signals[0].samples[:-1]
    except ReadError as error:
        assert path.name in str(error)
    else:
        written = np.trim_zeros(np.nan_to_num(samples), "b")[:-1]
        assert np.corrcoef(written, X[: len(written)])[0, 1] > 0.99999


@contextmanager
def without_privileges():
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


@posix_only
@pytest.mark.parametrize("read", [open_recording, read_manifest])
def test_a_file_that_the_system_withholds_is_not_called_damaged(tmp_path, read):
    (tmp_path / "a.csv").write_text("file\na.mat\n")
    (tmp_path / "a.csv").chmod(0)
    with without_privileges(), pytest.raises(ReadError, match=r"a\.csv: permission denied"):
        read(tmp_path / "a.csv")
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(ReadError, match="loop: too many levels of symbolic links"):
        read(tmp_path / "loop")
    with pytest.raises(ReadError, match="file name too long"):
        read(tmp_path / ("a" * 300))


@posix_only
def test_a_file_that_another_program_has_locked_opens_or_says_so(save):
    import fcntl

    path = save(X, 25600)
    with path.open("r+b") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        if path.read_bytes()[124:128] == b"\0\2IM":
            with pytest.raises(ReadError, match="another program has locked it"):
                open_recording(path)
        else:
            np.testing.assert_allclose(open_recording(path).signals[0].samples, X, atol=1e-5)


@pytest.mark.parametrize("save", ["hdf5", "mat 7.3"], indirect=True)
def test_a_file_that_the_caller_has_open_is_read(save):
    path = save(X, 25600)
    with h5py.File(path):
        np.testing.assert_array_equal(open_recording(path).signals[0].samples, X)


def test_threads_read_what_one_reads_and_leave_warnings_alone(save):
    path = save(X, 25600)
    alone, filters = open_recording(path).signals[0], list(warnings.filters)
    with ThreadPoolExecutor(4) as threads:
        for recording in threads.map(open_recording, [path] * 12):
            np.testing.assert_array_equal(recording.signals[0].samples, alone.samples)
            assert recording.signals[0].sources == alone.sources
    assert [each for each in warnings.filters if each not in filters and each[0] == "ignore"] == []


def test_inspect_keeps_the_order_of_a_batch_with_bad_files(tmp_path):
    names = [f"{n}.{('csv', 'h5', 'missing')[n % 3]}" for n in range(1, 25)]
    for n, name in enumerate(names, 1):
        if name.endswith("csv"):
            np.savetxt(tmp_path / name, n * X)
        elif name.endswith("h5"):
            with h5py.File(tmp_path / name, "w") as file:
                file["x"] = n * X
    command = [sys.executable, "-c", "from bdx_desktop.cli.main import main; main()", "inspect", "--json"]
    done = subprocess.run([*command, *names], cwd=tmp_path, capture_output=True, text=True)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr, [row["file"] for row in rows]) == (1, "", names)
    for n, row in enumerate(rows, 1):
        assert (
            "no such" in row["error"]
            if n % 3 == 2
            else row["channels"][0]["rms"] == pytest.approx(n * X.std())
        )


@pytest.mark.parametrize("name", ["👨‍🔧", "Pump 👩‍👩‍👧‍👦", "🏳️‍🌈 fan", "می‌خواهم"])
@pytest.mark.parametrize("rows", [1, 200])
def test_utf8_with_joined_characters_stays_utf8(tmp_path, name, rows):
    (tmp_path / "a.csv").write_text("file,rpm\n" + f"{name}.mat,1480\n" * rows, encoding="utf-8")
    assert read_manifest(tmp_path / "a.csv")[0].file == f"{name}.mat"


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:40],
        lambda text: "[]",
        lambda text: text.replace("12000", '"fast"'),
        lambda text: text.replace("12000", "NaN"),
        lambda text: text.replace("12000", "9" * 400),
        lambda text: text.replace("sample_rate_hz", "bearing"),
        lambda text: text.replace('"separator": null', '"separator": 7'),
        lambda text: text.replace('"separator": null', '"separator": "|"'),
        lambda text: text.replace('"time_unit": null', '"time_unit": ["weeks"]'),
        lambda text: text.replace('"time_column": null', '"time_column": "gone"'),
        lambda text: text.replace("[]", '["a", "b"]'),
    ],
)
def test_damaged_import_answers_are_passed_over(tmp_path, user_home, damage):
    path = tmp_path / "a.csv"
    np.savetxt(path, np.c_[X, -X], delimiter=",", header="a,b", comments="")
    answers = importing.Answers(settings={"a": Settings(sample_rate_hz=12000)})
    importing.remember_answers(importing.layout_of(open_recording(path)), answers)
    assert importing.open_with_answers(path).signals[0].sample_rate_hz == 12000
    (memory,) = (user_home / "layouts").iterdir()
    memory.write_text(damage(memory.read_text()))
    signals = importing.open_with_answers(path).signals
    assert [(s.name, s.sample_rate_hz, s.bearing) for s in signals] == [("a", None, None), ("b", None, None)]


@pytest.fixture
def table(user_home):
    save_bearing(Bearing(3.1, 4.9, 2.2, 0.39, "6205", "Müller"))
    return user_home / "bearings.csv"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("marks", [{}, {ord(","): ";", ord("."): ","}])
def test_the_bearing_table_survives_a_spreadsheet(table, encoding, marks):
    table.write_text(table.read_text("utf-8").translate(marks), encoding)
    save_bearing(Bearing(3.5, 5.5, 2.4, 0.4, "Fan"))
    assert (find_bearing("6205").name, find_bearing("6205").bpfo) == ("6205 (Müller)", 3.1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda raw: raw[:-16],
        lambda raw: raw[:20],
        lambda raw: raw.replace(b"3.1", b"3,1"),
        lambda raw: raw.replace(b"3.1", b"nan"),
        lambda raw: bytes(len(raw)),
    ],
)
def test_a_damaged_bearing_table_is_named_and_never_overwritten(table, damage):
    table.write_bytes(damaged := damage(table.read_bytes()))
    for use in (lambda: find_bearing("6205"), lambda: save_bearing(Bearing(3.5, 5.5, 2.4, 0.4, "Fan"))):
        with pytest.raises(ReadError, match="mend or remove") as caught:
            use()
        assert str(table) in str(caught.value)
    assert table.read_bytes() == damaged


def test_an_empty_bearing_table_holds_no_bearings(table):
    table.write_bytes(b"")
    assert find_bearing("6205").maker == "SKF"
