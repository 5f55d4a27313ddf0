# ruff: noqa: E501 (a case reads best on one line)
"""Tables that parse without an error when misread: each test pins the right values."""

import h5py
import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.signal

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.readers.dates import readings
from bdx_desktop.readers.files import read_recording

COUNT = 600
X, Y = np.random.default_rng(11).normal(size=(2, COUNT)).round(5)
T = np.arange(COUNT) / 25600


def rows(template, values=X, start_s=0.0):
    lines = (
        template.format(n=n, t=f"{t + start_s:.10f}", ms=f"{t * 1e3:.7f}", x=x, mv=f"{x * 1e3:.2f}")
        for n, (t, x) in enumerate(zip(T, values, strict=True))
    )
    return "\n".join(lines) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "file.csv").write_text(text, encoding="utf-8")
        return read_recording(tmp_path / "file.csv")

    return read


def assert_channels(recording, expected, rate_hz=25600):
    assert [signal.name for signal in recording.signals] == list(expected)
    for signal, samples in zip(recording.signals, expected.values(), strict=True):
        np.testing.assert_allclose(signal.samples, samples, atol=1e-9)
        assert signal.sample_rate_hz == rate_hz


@pytest.mark.parametrize(
    ("text", "name", "unit"),
    [
        ("time,acc\n" + rows("{t} s,{x} g"), "acc", "g"),
        ("time,acc\n" + rows("{t},{x}g"), "acc", "g"),
        (rows("{ms}ms\t{x}mm/s"), "2", "mm/s"),
        ("time acc\n" + rows("{ms} ms {x} g"), "acc", "g"),
        ("Zeit;a\n" + rows("{ms} ms;{x}\u00a0m/s²").replace(".", ",") + "Ende\n", "a", "m/s^2"),
        ('t,a\n' + rows('"{ms} ms"|"{x} g"').replace(".", ",").replace("|", ","), "a", "g"),
        ("Sample rate: 25.6 kHz\nacc\n" + rows("{x} g"), "acc", "g"),
        ("time,unit,acc,unit\n" + rows("{ms},ms,{x},g"), "acc", "g"),
    ],
    ids=range(8),
)  # fmt: skip
def test_units_inside_cells(read, text, name, unit):
    recording = read(text)
    assert_channels(recording, {name: X})
    assert recording.signals[0].unit == unit


def test_prefixes_that_change_down_a_column_are_converted(read):
    lines = rows("{t} s,{x} V").splitlines(True)[:200] + rows("{ms} ms,{mv} mV").splitlines(True)[200:]
    recording = read("time,ch\n" + "".join(lines))
    assert_channels(recording, {"ch": X})
    assert recording.signals[0].unit == "V"


def test_a_column_of_two_quantities_is_refused(read):
    with pytest.raises(ReadError, match="mixes g and mm/s"):
        read("a\n" + rows("{x} g") + rows("{x} mm/s"))


@pytest.mark.parametrize(("blank", "end"), [(",", ""), (",NaN", ""), ("", ""), (",", ",")])
def test_a_channel_that_begins_far_down_is_read(read, blank, end):
    early = np.tile(X, 40)
    text = "".join(f"{x}{blank}{end}\n" for x in early) + "".join(f"{x},{-x}{end}\n" for x in Y)
    first, late = read(f"fs=25600\na,b (g){end}\n" + text).signals
    assert (first.name, late.name, late.unit) == ("a", "b (g)", "g")
    np.testing.assert_array_equal(late.samples, np.r_[early * np.nan, -Y])
    assert "24,000 of 24,600" in late.notes[0]


@pytest.mark.parametrize(("cell", "cause"), [("", "“b”, which is empty"), ("{x} furlongs", "not numbers")])
def test_a_column_that_cannot_be_read_is_named(read, cell, cause):
    recording = read("t,a,b\n" + rows("{t},{x}," + cell))
    assert_channels(recording, {"a": X})
    assert cause in recording.notes[0]


STACKS = {
    "time restarts": ("t,a\n" + rows("{t},{x}") + rows("{t},{x}", Y), ["block 1/a", "block 2/a"]),
    "time restarts a little later": ("t,a\n" + rows("{t},{x}") + rows("{t},{x}", Y, 1e-4), ["block 1/a", "block 2/a"]),
    "index restarts": ("fs=25600\nn,a\n" + rows("{n},{x}") + rows("{n},{x}", Y), ["block 1/a", "block 2/a"]),
    "heading repeats": ("t,a\n" + rows("{t},{x}") + "\nt,a\n" + rows("{t},{x}", Y), ["block 1/a", "block 2/a"]),
    "heading repeats with no time": ("fs=25600\na\n" + rows("{x}") + "a\n" + rows("{x}", Y), ["block 1/a", "block 2/a"]),
    "own headings": ("fs=25600\nDE\n" + rows("{x}") + "\nNDE\n" + rows("{x}", Y), ["DE", "NDE"]),
    "own headings, one clock": ("t,DE\n" + rows("{t},{x}") + "t,NDE\n" + rows("{t},{x}", Y, 5), ["DE", "NDE"]),
    "comments": ("# fs=25600\n# Channel 1\n" + rows("{x}") + "\n# Channel 2\n" + rows("{x}", Y), ["Channel 1", "Channel 2"]),
    "labels": ("sensor,t,a\n" + rows("DE,{t},{x}") + rows("NDE,{t},{x}", Y), ["DE/a", "NDE/a"]),
    "labels with no time": ("fs=25600\na,state\n" + rows("{x},good") + rows("{x},worn", Y), ["good/a", "worn/a"]),
    "channel numbers": ("fs=25600\nchannel,a\n" + rows("1,{x}") + rows("2,{x}", Y), ["1/a", "2/a"]),
}  # fmt: skip


@pytest.mark.parametrize("kind", STACKS)
def test_stacked_blocks_are_separate_channels(read, kind):
    text, names = STACKS[kind]
    recording = read(text)
    assert_channels(recording, dict(zip(names, (X, Y), strict=True)))
    assert "2 blocks" in recording.notes[0]


def test_each_block_has_its_own_settings(read):
    blocks = (f"Sample rate,{rate}\nUnit,{unit}\nn,value\n" + rows("{n},{x}") for rate, unit in ((25600, "g"), (2560, "mm/s")))  # fmt: skip
    signals = read("RPM,1480\n" + "".join(blocks)).signals
    assert [(s.sample_rate_hz, s.unit, s.shaft_rpm) for s in signals] == [(25600, "g", 1480), (2560, "mm/s", 1480)]  # fmt: skip


def test_a_spectrum_below_the_waveform_is_left_out(read):
    text = "Time (s),a\n" + rows("{t},{x}") + "\nFrequency (Hz),Amplitude\n" + rows("{n},{x}", abs(Y))
    assert_channels(read(text), {"a": X})


def test_blocks_of_a_sheet_keep_their_settings(tmp_path):
    workbook = openpyxl.Workbook()
    for rate_hz in (25600, 2560):
        for row in (["Sample rate", rate_hz], ["a"], *X[:, None].tolist()):
            workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    signals = read_recording(tmp_path / "a.xlsx").signals
    assert [(s.name, s.sample_rate_hz) for s in signals] == [("block 1/a", 25600), ("block 2/a", 2560)]


def test_blocks_of_a_matrix_are_separate_channels(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"t": np.r_[T, T], "a": np.r_[X, Y]})
    assert_channels(read_recording(tmp_path / "a.mat"), {"block 1/a": X, "block 2/a": Y})


@pytest.mark.parametrize("between", ["t,a\n", "Battery,87\nt,a\n", "# rotated\n"])
def test_a_clock_that_runs_on_keeps_one_channel(read, between):
    text = "t,a\n" + rows("{t},{x}") + between + rows("{t},{x}", Y, COUNT / 25600)
    assert_channels(read(text), {"a": np.r_[X, Y]})


@pytest.mark.parametrize("first", [0, 3, 100])
def test_a_packet_counter_makes_no_blocks(read, first):
    text = "fs=25600\ncounter,a\n" + "".join(f"{n % 256},{x}\n" for n, x in enumerate(X, first))
    assert_channels(read(text), {"a": X})


@pytest.mark.parametrize("width", [4, 5, 8])
def test_a_folded_waveform_is_told_from_channels_by_its_course(read, width):
    rng = np.random.default_rng(width)
    ringing = scipy.signal.lfilter([1], [1, -0.3, 0.8], rng.normal(size=4000))
    alike = ringing[:, None] + rng.normal(0, 0.3, (4000, width))
    for table, expected in ((ringing.reshape(-1, width), [ringing]), (alike, alike.T)):
        signals = read("".join(" ".join(map(str, row)) + "\n" for row in table)).signals
        np.testing.assert_allclose([signal.samples for signal in signals], expected)


@pytest.mark.parametrize(("factor", "unit", "size"), [("scale_factor", "g", 1e-3), ("gain", "counts", 1)])
def test_packed_whole_numbers_are_never_taken_for_their_unit(tmp_path, factor, unit, size):
    counts = (1000 * X).astype(np.int16)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("a", data=counts).attrs.update({factor: [1e-3], "units": "g", "fs": 25600})
    recording = read_recording(tmp_path / "a.h5")
    assert_channels(recording, {"a": counts * size})
    assert recording.signals[0].unit == unit


def test_a_pandas_frame_in_hdf5_keeps_its_names(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["df/axis0"] = file["df/block0_items"] = np.array([b"DE", b"NDE"])
        file["df/block0_values"] = np.c_[X, Y]
        file.create_dataset("df/axis1", data=T).attrs.update(name=b"time", kind=b"float")
    assert_channels(read_recording(tmp_path / "a.h5"), {"DE": X, "NDE": Y})


@pytest.mark.parametrize("preamble", ["", "fs=12800\n"])
def test_times_that_may_be_milliseconds_give_no_rate(read, preamble):
    (signal,) = read(f"{preamble}time,a (g)\n" + rows("{ms},{x}")).signals
    assert signal.sample_rate_hz is None
    assert "25600 Hz if in milliseconds" in signal.notes[0]


def test_a_step_that_may_be_milliseconds_gives_no_rate(read):
    assert read("dt = 0.0390625\na\n" + rows("{x}")).signals[0].sample_rate_hz is None


def test_microseconds_since_power_on_are_no_unix_time(read):
    text = "timestamp,a\n" + "".join(f"{1_500_000_000 + 250 * n},{x}\n" for n, x in enumerate(X))
    assert read(text).signals[0].sample_rate_hz is None


@pytest.mark.parametrize("form", ["{:18.9E}{:18.9E}", "{:.9E},{:.9E}", "{:16.9E}{:16.9E}"])
@pytest.mark.parametrize("letter", "DdE")
def test_fortran_numbers(read, form, letter):
    text = "".join(form.format(t, x) + "\n" for t, x in zip(T, X, strict=True)).replace("E", letter)
    assert_channels(read(text), {"2": X})


@pytest.mark.parametrize("form", ["{:.5e}", "{:.5f}"])
def test_a_number_cut_in_half_is_left_out(read, form):
    recording = read("fs=25600\na\n" + "\n".join(map(form.format, X))[:-4])
    assert_channels(recording, {"a": X[:-1]})
    assert "cut off" in recording.notes[0]


def times_in(unit_s, rate_hz):
    return "time,a\n" + "".join(f"{n / rate_hz / unit_s:.9g},{x}\n" for n, x in enumerate(X))


@pytest.mark.parametrize(("unit", "unit_s", "rate_hz"), [
    *((unit, unit_s, rate_hz) for unit, unit_s in (("minutes", 60), ("hours", 3600), ("days", 86400)) for rate_hz in (1000, 2560, 12000, 25600, 48828)),
    ("milliseconds", 1e-3, 102400), ("milliseconds", 1e-3, 256000),
])  # fmt: skip
def test_times_in_an_unnamed_unit_give_no_wrong_rate(read, unit, unit_s, rate_hz):
    (signal,) = read(times_in(unit_s, rate_hz)).signals
    assert signal.sample_rate_hz is None and "has no unit" in signal.notes[0]
    assert rate_hz != 25600 or f"25600 Hz if in {unit}" in signal.notes[0]


@pytest.mark.parametrize("unit_s", [60, 3600, 86400])
def test_a_stated_rate_settles_minutes_hours_and_days(read, unit_s):
    assert_channels(read("fs=25600\n" + times_in(unit_s, 25600)), {"a": X})


@pytest.mark.parametrize("rate_hz", [500, 12000, 30000, 44100, 48000, 64000, 96000, 97656, 102400, 192000, 1e6, 2.5e8])  # fmt: skip
def test_times_that_can_only_be_seconds_give_the_rate(read, rate_hz):
    assert read(times_in(1, rate_hz)).signals[0].sample_rate_hz == pytest.approx(rate_hz, rel=1e-6)


@pytest.mark.parametrize(("template", "blank"), [("{x}", "\n"), ("{x}", "\n \n\n"), ("{x};", ";\n")])
def test_blocks_that_only_blank_lines_part_are_separate_channels(read, template, blank):
    text = "fs=25600\na\n" + rows(template) + blank + rows(template, Y) + blank
    assert_channels(read(text), {"block 1/a": X, "block 2/a": Y})


def test_long_blocks_may_differ_in_length(read):
    text = "fs=25600\n" + rows("{x}") * 4 + "\n" + rows("{x}", Y) * 5
    assert_channels(read(text), {"block 1/1": np.tile(X, 4), "block 2/1": np.tile(Y, 5)})


def test_blank_lines_do_not_part_a_running_clock_or_pages(read):
    assert_channels(read("t,a\n" + rows("{t},{x}") + "\n" + rows("{t},{x}", Y, COUNT / 25600)), {"a": np.r_[X, Y]})  # fmt: skip
    paged = read("fs=25600\na\n" + (rows("{x}") + "\n") * 12)
    assert_channels(paged, {"a": np.tile(X, 12)})
    assert "12 pages" in paged.notes[0]


@pytest.mark.parametrize("zone", ["", "Z", "+01:00"])
def test_stamps_of_any_width_keep_their_fractions(zone):
    times = np.datetime64("2024-03-01T09:59:58", "ns") + np.arange(4000) * np.timedelta64(1250, "us")
    cells = [str(each).rstrip("0").rstrip(".").replace("T0", " ") + zone for each in times]
    (found,) = readings([*cells, "", "End."])
    np.testing.assert_array_equal(found[:-2], times - np.timedelta64("+" in zone, "h"))
    assert np.isnat(found[-2:]).all()
