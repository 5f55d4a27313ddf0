# ruff: noqa: E501 (a case reads best on one line)
import pickle
import struct

import h5py
import nptdms
import numpy as np
import openpyxl
import pytest
import pyuff
import scipy.io
import soundfile

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.signal import Settings
from bdx_desktop.readers.files import read_recording
from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING
from bdx_desktop.workflows.diagnose import diagnose_signal

X, Y = np.random.default_rng(3).normal(size=(2, 2000))
T = np.arange(2000) / 5120


def summary(path):
    return [(s.name, s.sample_rate_hz, s.unit) for s in read_recording(path).signals]


def test_every_format_gives_the_same_signal(save):
    signal = read_recording(save(X, 25600)).signals[0]
    assert (signal.sample_rate_hz, signal.unit, signal.notes) == (25600, "g", ())
    assert signal.sources.keys() == {"sample_rate_hz", "unit"}
    np.testing.assert_allclose(signal.samples, X, atol=1e-5)


def test_every_format_gives_the_same_verdict(save):
    samples = motor_waveform(DEMO_BEARING, 1800, 12000, 1.5, Verdict.INNER_RACE, 10, seed=1)
    signal = read_recording(save(samples, 12000)).signals[0]
    diagnosis = diagnose_signal(
        signal.with_settings(Settings(shaft_rpm=1800, bearing=DEMO_BEARING)), "envelope"
    )
    assert diagnosis.verdict is Verdict.INNER_RACE


def test_a_cut_off_copy_is_refused_or_a_true_beginning(save):
    path = save(X, 25600)
    whole = path.read_bytes()
    for fraction in (0.01, 0.3, 0.77):
        path.write_bytes(whole[: int(len(whole) * fraction)])
        try:
            recording = read_recording(path)
        except ReadError as error:
            assert path.name in str(error)
        else:
            assert recording.format in ("Text", "LabVIEW LVM")
            samples = recording.signals[0].samples[:-1]
            np.testing.assert_allclose(samples, X[: len(samples)], atol=1e-5)


@pytest.mark.parametrize("save", ["lvm"], indirect=True)
@pytest.mark.parametrize(
    ("ending", "rows"), [("\nChannels\t1\t\nSam", 1000), ("\tComment\n", 1000), ("\n", 1999), ("\t", 1999)]
)
def test_a_cut_off_lvm_file_says_so(save, ending, rows):
    path = save(X, 25600)
    text = path.read_text()[:-3]
    path.write_text(text[: text.rindex(ending) + len(ending) + (ending == "\t") * 4])
    recording = read_recording(path)
    np.testing.assert_allclose(recording.signals[0].samples, X[:rows], atol=1e-5)
    assert "cut off" in recording.notes[0]


def test_damaged_copies_open_or_are_refused_by_name(save):
    path = save(X[:200], 25600)
    whole = np.fromfile(path, np.uint8)
    rng = np.random.default_rng(0)
    for _ in range(25):
        damaged = whole.copy()
        damaged[rng.integers(0, min(len(whole), rng.choice([300, 10**6])), 3)] = rng.integers(0, 256, 3)
        damaged.tofile(path)
        try:
            assert read_recording(path).signals
        except ReadError as error:
            assert path.name in str(error)


def cells(*items):
    array = np.empty(len(items), object)
    array[:] = items
    return array


def siemens_block(x_label):
    return {
        "x_values": {
            "start_value": 0.0,
            "increment": 1 / 5120,
            "number_of_values": 2000,
            "quantity": {"label": x_label},
        },
        "y_values": {
            "values": np.c_[X, Y],
            "quantity": {"label": "g", "unit_transformation": {"factor": 0.10197}},
        },
        "function_record": {"name": cells("DE:+Z", "NDE:+Z"), "type": "Signal"},
    }


MAT_KINDS = {
    "columns": ({"data": np.c_[X, Y], "Fs": 5120}, [("data_1", 5120, None), ("data_2", 5120, None)]),
    "rows": ({"data": np.c_[X, Y].T, "Fs": 5120}, [("data_1", 5120, None), ("data_2", 5120, None)]),
    "time in a matrix": ({"data": np.c_[T, X]}, [("data_2", 5120, None)]),
    "named columns": (
        {"data": np.c_[X, Y], "channel_names": cells("DE", "FE"), "units": cells("g", "mm/s"), "dt": 1 / 5120},
        [("DE", 5120, "g"), ("FE", 5120, "mm/s")],
    ),
    "time vector": ({"t": T, "x": X, "b": np.ones(5), "taps": Y[:33]}, [("x", 5120, None)]),
    "workspace with a spectrum": (
        {"x": X, "fs": 5120, "f": np.arange(2000) * 2.56, "P": np.abs(Y), "Z": X + 1j}, [("x", 5120, None)],
    ),
    "two rates": (
        {"vib": X, "vib_fs": 5120, "current": Y, "fs_current": 1000}, [("vib", 5120, None), ("current", 1000, None)],
    ),
    "a rate for one only": ({"a": {"x": X, "fs": 5120}, "b": {"x": Y}}, [("a/x", 5120, None), ("b/x", None, None)]),
    "struct array": (
        {"ch": np.array([("DE", X, 5120, "g"), ("FE", Y, 2560, "V")], [(key, object) for key in ("Name", "Data", "fs", "Unit")])},
        [("DE", 5120, "g"), ("FE", 2560, "V")],
    ),
    "cells": ({"c": cells(X, Y[:1500]), "sampling_frequency_kHz": 5.12}, [("c_1", 5120, None), ("c_2", 5120, None)]),
    "Simulink": ({"out": {"time": T, "signals": {"values": X, "dimensions": 1}}}, [("values", 5120, None)]),
    "Dewesoft": (
        {"Data1_AI_1": X, "Data1_time_AI_1": T, "Data1_AI_2": Y, "Data1_time_AI_2": T * 1000, "Sample_rate": 5120},
        [("Data1_AI_1", 5120, None), ("Data1_AI_2", 5.12, None)],
    ),
    "Testlab": ({"Signal": siemens_block("s")}, [("DE:+Z", 5120, "m/s^2"), ("NDE:+Z", 5120, "m/s^2")]),
    "PULSE": (
        {
            "File_Header": {"SampleFrequency": "5120,00000", "NumberOfChannels": "2"},
            "Channel_1_Header": {"SignalName": "DE", "Unit": "m/s²"}, "Channel_1_Data": X,
            "Channel_2_Header": {"SignalName": "Mic", "Unit": "Pa"}, "Channel_2_Data": Y,
        },
        [("Channel_1_Data", 5120, "m/s^2"), ("Channel_2_Data", 5120, "Pa")],
    ),
    "PULSE with three decimals": (
        {"File_Header": {"SampleFrequency": "512,000"}, "Channel_1_Data": X}, [("Channel_1_Data", 512, None)],
    ),
    "PicoScope": (
        {"A": X.astype("f4"), "Tinterval": 1 / 5120, "Tstart": -0.1, "Length": 2000, "ExtraSamples": 0}, [("A", 5120, None)],
    ),
    "shaft rate is no sample rate": ({"x": X, "rate": 25}, [("x", None, None)]),
    "flat": ({"x": np.zeros(2000), "fs": 5120}, [("x", 5120, None)]),
    "unknown CWRU number": ({"X999_DE_time": X}, [("X999_DE_time", None, None)]),
}  # fmt: skip


@pytest.mark.parametrize("kind", MAT_KINDS)
def test_each_kind_of_mat_file(tmp_path, kind):
    variables, expected = MAT_KINDS[kind]
    scipy.io.savemat(tmp_path / "a.mat", variables)
    assert summary(tmp_path / "a.mat") == expected


@pytest.mark.parametrize(
    "variables",
    [
        {"Spectrum": siemens_block("Hz")},
        {"Block": siemens_block("Hz")},
        {"freq": T * 100, "amplitude": np.abs(X)},
        {"psd": X**2},
    ],
)
def test_a_mat_file_of_spectra_is_refused(tmp_path, variables):
    scipy.io.savemat(tmp_path / "a.mat", variables)
    with pytest.raises(ReadError, match="not a time signal"):
        read_recording(tmp_path / "a.mat")


def test_hdf5_settings_come_from_the_nearest_place(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.attrs["sampling_rate"] = 1000
        file["meta/rpm"] = 1480
        file["slow"] = X
        file["fast/x"] = X
        file["fast"].attrs["fs"] = 5120
        file.create_dataset("fast/y", data=(Y * 999).astype("i2")).attrs.update(
            dt=1e-4, units=np.bytes_("counts")
        )
        file["loop"] = file["/"]
        file["table"] = np.rec.fromarrays([T, X], names="time,acc_g")
    assert summary(tmp_path / "a.h5") == [
        ("x", 5120, None),
        ("y", 10000, "counts"),
        ("slow", 1000, None),
        ("acc_g", 5120, "g"),
    ]
    assert {signal.shaft_rpm for signal in read_recording(tmp_path / "a.h5").signals} == {1480}


@pytest.mark.parametrize("way", ["link", "soft link to a link", "storage", "virtual"])
def test_hdf5_never_reads_another_file(tmp_path, way):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["x"] = X
    X.tofile(tmp_path / "raw")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        if way == "storage":
            file.create_dataset("x", X.shape, X.dtype, external=[(str(tmp_path / "raw"), 0, X.nbytes)])
        elif way == "virtual":
            layout = h5py.VirtualLayout(X.shape, X.dtype)
            layout[:] = h5py.VirtualSource(tmp_path / "other.h5", "x", X.shape)
            file.create_virtual_dataset("x", layout)
        else:
            file["x"] = h5py.ExternalLink(tmp_path / "other.h5", "/x" if way == "link" else "/")
            file["y"] = h5py.SoftLink("/x/x")
    with pytest.raises(ReadError, match="another file"):
        read_recording(tmp_path / "a.h5")


def test_a_pickle_beside_an_lvm_file_is_left_alone(tmp_path):
    path = tmp_path / "a.lvm"
    path.write_text(
        "LabVIEW Measurement\t\nX_Columns\tNo\n\t\nChannels\t1\t\nDelta_X\t0.001\t\nX_Value\ta\tComment\n\t1.5\n\t0.5\n"
    )
    (tmp_path / "a.lvm.pkl").write_bytes(pickle.dumps({"Segments": 0}))
    assert summary(path) == [("a", 1000, None)]
    assert len(list(tmp_path.iterdir())) == 2


def test_lvm_with_a_time_column_for_each_channel(tmp_path):
    path = tmp_path / "a.lvm"
    path.write_text(
        "LabVIEW Measurement,\nSeparator,Comma\nX_Columns,Multi\n***End_of_Header***,\n,\nChannels,2,,,\n"
        "Y_Unit_Label,g,,Volts,\nX_Dimension,Time,,Time,\nDelta_X,0.001,,0.002,\n***End_of_Header***,,,,\n"
        "X_Value,a,X_Value,b,Comment\n" + "".join(f"{n / 1000},{X[n]},{n / 500},{Y[n]}\n" for n in range(99))
    )
    assert summary(path) == [("a", 1000, "g"), ("b", 500, "V")]


def test_a_plain_wav_has_no_unit(tmp_path):
    soundfile.write(tmp_path / "a.wav", X / 10, 44100)
    assert summary(tmp_path / "a.wav") == [("1", 44100, None)]


def test_tdms_default_timing_is_no_rate(tmp_path):
    with nptdms.TdmsWriter(tmp_path / "a.tdms") as writer:
        writer.write_segment([nptdms.ChannelObject("g", "a", X, {"wf_increment": 1.0})])
    assert summary(tmp_path / "a.tdms") == [("a", None, None)]


def test_a_tdms_spectrum_is_refused(tmp_path):
    with nptdms.TdmsWriter(tmp_path / "a.tdms") as writer:
        writer.write_segment(
            [nptdms.ChannelObject("g", "a", X**2, {"wf_increment": 0.5, "wf_xunit_string": "Hz"})]
        )
    with pytest.raises(ReadError, match="not a time signal"):
        read_recording(tmp_path / "a.tdms")


def test_a_damaged_heap_of_strings_is_refused_at_once(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("x", data=X).attrs["unit"] = "g"
    raw = bytearray((tmp_path / "a.h5").read_bytes())
    raw[raw.index(b"GCOL") + 24] = 200
    (tmp_path / "a.h5").write_bytes(raw)
    with pytest.raises(ReadError, match="damaged"):
        read_recording(tmp_path / "a.h5")


def huge_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("x", (10**9,), "f8", chunks=True)


def huge_mat(path):
    scipy.io.savemat(path, {"x": X})
    path.write_bytes(
        path.read_bytes().replace(struct.pack("<2i", 1, 2000), struct.pack("<2i", 50_000, 10**6), 1)
    )


def huge_cell_array(path):
    scipy.io.savemat(path, {"x": cells(X, Y, X)})
    path.write_bytes(path.read_bytes().replace(struct.pack("<2i", 1, 3), struct.pack("<2i", 1, 10**9), 1))


def huge_sheet(path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = 1
    workbook.save(path)


def many_channels(path):
    scipy.io.savemat(path, {"x": np.zeros((600, 700), "i1")})


@pytest.mark.parametrize("write", [huge_hdf5, huge_mat, huge_cell_array, huge_sheet, many_channels])
def test_past_a_limit_is_refused(tmp_path, write):
    write(tmp_path / "a.mat")
    with pytest.raises(ReadError, match=r"a\.mat.*limit"):
        read_recording(tmp_path / "a.mat")


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"%PDF-1.7 1 2 3", "PDF"),
        (np.random.default_rng(0).bytes(5000), "format that BDX reads"),
        (bytes(5000), "format that BDX reads"),
        (b"MATLAB 5.0 MAT-file", "cut off"),
        (b"\x89HDF\r\n\x1a\n" + bytes(99), "damaged"),
        (b"version https://git-lfs.github.com/spec/v1\nsize 12\n", "LFS"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_other_files_are_refused_with_the_cause(tmp_path, raw, cause):
    (tmp_path / "a.mat").write_bytes(raw)
    with pytest.raises(ReadError, match=f"a.mat.*{cause}"):
        read_recording(tmp_path / "a.mat")


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(ReadError, match="no such file"):
        read_recording(tmp_path / "a.csv")
    with pytest.raises(ReadError, match="is a folder"):
        read_recording(tmp_path)


def lvm_segment(samples, start="10:00:00", comment=""):
    return (
        f"\t\nChannels\t1\t\nSamples\t{len(samples)}\t\nDate\t2024/03/01\t\nTime\t{start}\t\nX0\t0\t\nDelta_X\t0,001\t\n"
        "***End_of_Header***\t\t\nX_Value\ta\tComment\n"
    ) + "".join(f"\t{x}{comment * (n == 7)}\n".replace(".", ",") for n, x in enumerate(samples))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r\r\n"])
def test_lvm_keeps_comments_out_and_pauses_open(tmp_path, line_end):
    long = np.tile(X, 10)
    segments = (
        lvm_segment(long, comment="\tPump on, 3 bar")
        + lvm_segment(Y, "10:00:50")
        + lvm_segment(X, "10:00:52")
    )
    (tmp_path / "a.lvm").write_text(
        ("LabVIEW Measurement\t\nX_Columns\tNo\n" + segments).replace("\n", line_end), newline=""
    )
    (signal,) = read_recording(tmp_path / "a.lvm").signals
    assert signal.sample_rate_hz == 1000 and "after sample 20,000" in signal.notes[0]
    np.testing.assert_allclose(signal.samples[np.isfinite(signal.samples)], np.r_[long, Y, X])


def test_each_of_many_channels_keeps_its_own_settings_and_times(tmp_path):
    variables = {}
    for n in range(1, 201):
        variables |= {f"Data0_AI_{n}": X[:64], f"Data0_time_AI_{n}": T[:64] / n, f"AI_{n}_rpm": 1000 + n}
    scipy.io.savemat(tmp_path / "a.mat", variables)
    settings = [(s.sample_rate_hz, s.shaft_rpm) for s in read_recording(tmp_path / "a.mat").signals]
    assert settings == [(5120 * n, 1000 + n) for n in range(1, 201)]


@pytest.mark.parametrize(("binary", "precision"), [(0, 2), (0, 4), (1, 4)])
@pytest.mark.parametrize("is_even", [0, 1])
def test_each_layout_of_uff_reads_what_pyuff_wrote(tmp_path, binary, is_even, precision):
    def function(kind, direction, samples):
        return pyuff.prepare_58(
            binary=binary, func_type=kind, rsp_node=7, rsp_dir=direction, ref_node=1, ref_dir=3, rsp_ent_name="acc",
            data=samples, x=T[: len(samples)], abscissa_spacing=is_even, ord_data_type=precision,
            abscissa_spec_data_type=17, ordinate_spec_data_type=12, ordinate_axis_units_lab="g", orddenom_spec_data_type=0,
        )  # fmt: skip

    nodes = pyuff.prepare_15(node_nums=[7], def_cs=[0], disp_cs=[0], color=[1], x=[0.0], y=[0.0], z=[0.0])
    sets = [nodes, function(1, 1, X), function(2, 1, X**2), function(1, 3, Y[:1999])]
    pyuff.UFF(str(tmp_path / "a.uff")).write_sets(sets, "add", force_double=precision == 4)
    first, second = read_recording(tmp_path / "a.uff").signals
    assert [(s.name, s.sample_rate_hz, s.unit) for s in (first, second)] == [
        ("acc 7X", 5120, "g"),
        ("acc 7Z", 5120, "g"),
    ]
    np.testing.assert_allclose(np.r_[first.samples, second.samples], np.r_[X, Y[:1999]], rtol=1e-5)


def uff_set(name="a", node="7", in_a_line=6, count=2000, ending=b"\n    -1\n"):
    """`in_a_line` is 0 for binary values."""
    cells = [b"%13.5E" % x for x in X]
    values = b"\n".join(b"".join(cells[n : n + in_a_line]) for n in range(0, 2000, in_a_line)) if in_a_line else X.astype("<f4").tobytes()  # fmt: skip
    axis = "{:10}    0    0    0 NONE                 {}".format
    records = [
        "    -1", "    58" if in_a_line else f"    58b{1:6}{2:6}{11:12}{4 * count:12}", *["NONE"] * 5,
        f"{1:5}{0:25} {name:10}{node:>10}{3:4}", f"{2:10}{count:10}{1:10}{0:13}  3.90625D-04",
        axis(17, "s"), axis(12, "g"), axis(0, ""), axis(0, ""), "",
    ]  # fmt: skip
    return "\n".join(records).encode() + values + ending


LOOSE_UFF = {
    "long lines": uff_set(in_a_line=10) + uff_set("b", in_a_line=7),
    "no line end before the delimiter": uff_set(ending=b"    -1\n") + uff_set("b", ending=b"    -1"),
    "indented delimiters": b" " + uff_set(ending=b"\n     -1\n") + b" " + uff_set("b"),
    "spare delimiters": uff_set() + b"    -1\n    -1\n" + uff_set("b") + b"    -1\n",
    "zeros between binary sets": uff_set(in_a_line=0) + b"\0\0" + uff_set("b", in_a_line=0),
    "an empty set": uff_set() + uff_set("b", count=0) + uff_set("c"),
    "words for nodes": uff_set(node="DE") + uff_set(node="NDE"),
    "a byte order mark": b"\xef\xbb\xbf" + uff_set() + uff_set("b"),
}


@pytest.mark.parametrize("case", LOOSE_UFF)
def test_uff_from_a_program_that_bends_the_format_loses_no_channel(tmp_path, case):
    (tmp_path / "a.uff").write_bytes(LOOSE_UFF[case])
    signals = read_recording(tmp_path / "a.uff").signals
    assert [(s.sample_rate_hz, s.unit) for s in signals] == [(2560, "g")] * 2
    np.testing.assert_allclose([s.samples for s in signals], [X, X], rtol=1e-5)


@pytest.mark.parametrize("in_a_line", [0, 6])
@pytest.mark.parametrize("count", [2001, 2030])
def test_a_short_uff_set_never_takes_the_next_one_for_samples(tmp_path, in_a_line, count):
    sets = [uff_set(in_a_line=in_a_line, count=count, ending=b"    -1\n"), uff_set("b"), uff_set("c")]
    (tmp_path / "a.uff").write_bytes(b"".join(sets))
    with pytest.raises(ReadError, match="cut off"):
        read_recording(tmp_path / "a.uff")


def test_an_lvm_channel_may_be_unnamed_or_be_called_comment(tmp_path):
    rows = "".join(f"{t:.7f}\t{x}\t{y}\n" for t, x, y in zip(T, X, Y, strict=True))
    (tmp_path / "a.lvm").write_text(
        "LabVIEW Measurement\t\nChannels\t2\nX_Value\t\tComment\tComment\n" + rows
    )
    np.testing.assert_allclose([s.samples for s in read_recording(tmp_path / "a.lvm").signals], [X, Y])


def test_lvm_segments_of_another_step_or_unit_are_not_joined(tmp_path):
    def segment(step, unit):
        return lvm_segment(X).replace("Delta_X\t0,001", f"Y_Unit_Label\t{unit}\nDelta_X\t{step}")

    segments = segment("0,001", "g") + segment("0,0005", "g") + segment("0,001", "mm/s")
    (tmp_path / "a.lvm").write_text("LabVIEW Measurement\t\nX_Columns\tNo\n" + segments)
    assert [each[1:] for each in summary(tmp_path / "a.lvm")] == [(1000, "g"), (2000, "g"), (1000, "mm/s")]


@pytest.mark.parametrize(
    "aside", ["paused\n", "12 volts\n", "***Start_Special***\n1\t2\n***End_Special***\n"]
)
def test_lvm_takes_no_aside_for_a_sample(tmp_path, aside):
    rows = [f"{t:.7f}\t{x}\n" for t, x in zip(T, X, strict=True)]
    header = "LabVIEW Measurement\t\n\t\nChannels\t1\t\nX_Value\ta\tComment\n"
    (tmp_path / "a.lvm").write_text("".join([header, *rows[:900], aside, *rows[900:]]))
    np.testing.assert_allclose(read_recording(tmp_path / "a.lvm").signals[0].samples, X)


def test_a_column_that_starts_like_a_universal_file_is_text(tmp_path):
    counts = np.r_[-1, 58, (1000 * X).round()]
    np.savetxt(tmp_path / "a.txt", counts, "%6d")
    np.testing.assert_array_equal(read_recording(tmp_path / "a.txt").signals[0].samples, counts)


def test_a_uff_file_with_lone_carriage_returns_is_not_read_as_a_table(tmp_path):
    (tmp_path / "a.uff").write_bytes(uff_set().replace(b"\n", b"\r"))
    with pytest.raises(ReadError, match="lone carriage return"):
        read_recording(tmp_path / "a.uff")
