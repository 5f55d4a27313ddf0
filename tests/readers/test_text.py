# ruff: noqa: E501 (a case reads best on one line)
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bdx_desktop.domain.errors import Cancelled, ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.readers.files import read_recording

COUNT = 400
X, Y = np.random.default_rng(7).normal(size=(2, COUNT)).round(5)
T = np.arange(COUNT) / 12800


def rows(template, comma=False):
    """One line per sample. In the template: n, t (s), ms, us, x, y, and size (of y)."""
    lines = (
        template.format(n=n, t=f"{t:.9f}", ms=f"{t * 1e3:.6f}", us=f"{t * 1e6:.0f}", x=x, y=y, size=abs(y))
        for n, (t, x, y) in enumerate(zip(T, X, Y, strict=True))
    )
    text = "\n".join(lines) + "\n"
    return text.replace(".", ",") if comma else text


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", name="file.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_recording(tmp_path / name)

    return read


def stamps(form):
    return "".join(f"{form.format(f=f'{round(t * 1e6):06d}')},{x}\n" for t, x in zip(T, X, strict=True))


# Text, then the channels' names, their rate and their unit.
KINDS = {
    "plain": ("time,acc\n" + rows("{t},{x}"), ["acc"], 12800, None),
    "no heading": (rows("{t},{x},{y}"), ["2", "3"], 12800, None),
    "no heading or time": (rows("{x}\t{y}"), ["1", "2"], None, None),
    "one column": (rows("{x}"), ["1"], None, None),
    "one column of decimal commas": (rows("{x}", True), ["1"], None, None),
    "headed decimal commas": ("acc [g]\n" + rows("{x}", True), ["acc [g]"], None, "g"),
    "heading with spaces": ("Motor drive end\n" + rows("{x}"), ["Motor drive end"], None, None),
    "German": ("Zeit [ms];Beschleunigung [m/s²]\n" + rows("{ms};{x}", True), ["Beschleunigung [m/s²]"], 12800, "m/s^2"),
    "quoted decimal commas": ("t,a\n" + rows('"{t}"|"{x}"', True).replace("|", ","), ["a"], 12800, None),
    "sep line": ("sep=;\ntime_us;a_g\n" + rows("{us};{x}"), ["a_g"], 12800, "g"),
    "aligned": ("  Time (s)     Acc (mm/s)\n" + rows("  {t:>12}  {x:>12}"), ["Acc (mm/s)"], 12800, "mm/s"),
    "single spaces": ("Time (s) Acc (in/s)\n" + rows("{t} {x}"), ["Acc (in/s)"], 12800, "in/s"),
    "spaces and decimal commas": ("t a\n" + rows("{t} {x}", True), ["a"], 12800, None),
    "space after comma": ("time, a, b\n" + rows("{t}, {x}, {y}"), ["a", "b"], 12800, None),
    "bars": ("time|a\n" + rows("{t}|{x}"), ["a"], 12800, None),
    "numpy": ("# time,a\n" + rows("{t} {x}"), ["a"], 12800, None),
    "pandas index": (",a,b\n" + rows("{n},{x},{y}"), ["a", "b"], None, None),
    "pandas numbers": ("0,1\n" + rows("{x},{y}"), ["0", "1"], None, None),
    "pandas index and numbers": (",0\n" + rows("{n},{x}"), ["0"], None, None),
    "R row names": ('"a" "b"\n' + rows('"{n}" {x} {y}'), ["a", "b"], None, None),
    "index is no time": ("sample,a\n" + rows("{n},{x}"), ["a"], None, None),
    "index named time": ("time,a\n" + rows("{n},{x}"), ["a"], None, None),
    "unnamed index and time": (rows("{n},{t},{x}"), ["3"], 12800, None),
    "time last": ("a,Time / ms\n" + rows("{x},{ms}"), ["a"], 12800, None),
    "whole times of no unit": ("timestamp,a\n" + rows("{us},{x}"), ["a"], None, None),
    "unit row": ("Time,A,B\nms,g,g\n" + rows("{ms},{x},{y}"), ["A", "B"], 12800, "g"),
    "bracketed unit row": ("Time,A\n(us),(mV)\n\n" + rows("{us},{x}"), ["A"], 12800, "mV"),
    "unit row of one column": ("acc\ng\n" + rows("{x}"), ["acc"], None, "g"),
    "labelled rows": ("Channel name,DE,NDE\nUnit,g,g\nSample rate,12800,12800\n" + rows("{n},{x},{y}"), ["DE", "NDE"], 12800, "g"),
    "directions are no units": ("DE (V),DE (H)\n" + rows("{x},{y}"), ["DE (V)", "DE (H)"], None, None),
    "vertical is no volt": ("acc_v,acc_h\n" + rows("{x},{y}"), ["acc_v", "acc_h"], None, None),
    "axes are no units": ("H,V,A\n" + rows("{x},{y},{y}"), ["H", "V", "A"], None, None),
    "trailing separators": ("t;a;;\n" + rows("{t};{x};;"), ["a"], 12800, None),
    "leading empty column": (";t;a\n" + rows(";{t};{x}"), ["a"], 12800, None),
    "padded title": ("Pump 3 survey;;\n;;\nt;a;b\n" + rows("{t};{x};{y}", True), ["a", "b"], 12800, None),
    "title over bare data": ("Pump 3 survey\n" + rows("{x},{y}"), ["1", "2"], None, None),
    "unclosed quote": ('Pipe, 3" bore\n"Pump\nt,a\n' + rows("{t},{x}"), ["a"], 12800, None),
    "blank rows": ("t,a\n" + rows("{t},{x}\n\n,"), ["a"], 12800, None),
    "comments": ("t,a\n" + rows("{t},{x}").replace("\n", "\n# moved 1,2\n", 50), ["a"], 12800, None),
    "footer": ("t,a\n" + rows("{t},{x}") + "\nMean,0.01\nRMS,1.0\nEnd of data\n", ["a"], 12800, None),
    "footer with figures": ("a\n" + rows("{x}") + "RMS\n1.0\n", ["a"], None, None),
    "rate in the footer": ("a\n" + rows("{x}") + "Sample rate: 12800 Hz\n", ["a"], 12800, None),
    "first row with extra fields": (rows("{t},{x}").replace("\n", ",25.5,start\n", 1), ["2"], 12800, None),
    "label column": ("a,fault\n" + rows("{x},inner race"), ["a"], None, None),
    "label column first": ("sensor,t,a\n" + rows("DE,{t},{x}"), ["a"], 12800, None),
    "constant and temperature": ("a,load,temp\n" + rows("{x},3,{y}"), ["a"], None, None),
    "rate column": ("a,fs\n" + rows("{x},12800"), ["a"], 12800, None),
    "rate in the first row only": ("a,Sample rate (Hz)\n" + rows("{x},").replace(",\n", ",12800\n", 1), ["a"], 12800, None),
    "settings beside the data": (
        rows(",,,{x}").replace(",,,", "Record Length,400,Points,", 1).replace("\n,,,", "\nSample Interval,7.8125e-5,s,", 1).replace("\n,,,", "\nVertical Units,V,,", 1),
        ["1"], 12800, "V",
    ),
    "long preamble": ("".join(f"Setting {n},{n}.5\n" for n in range(900)) + "t,a\n" + rows("{t},{x}"), ["a"], 12800, None),
    "ISO dates": ("when,a\n" + stamps("2024-03-01T10:00:00.{f}Z"), ["a"], 12800, None),
    "dotted dates": ("when,a\n" + stamps("01.03.2024 10:00:00.{f}"), ["a"], 12800, None),
    "US dates": ("when,a\n" + stamps("3/1/2024 1:00:00.{f} PM"), ["a"], 12800, None),
    "date and clock": ("Date,Time,a\n" + stamps("2024-03-01,10:00:00.{f}"), ["a"], 12800, None),
    "clock": ("Time,a\n" + stamps("10:00:00.{f}"), ["a"], 12800, None),
    "clock columns": ("hour,minute,second,microsecond,a\n" + stamps("10,5,7,{f}"), ["a"], 12800, None),
    "epoch seconds": ("timestamp,a\n" + stamps("1709287200.{f}"), ["a"], 12800, None),
    "epoch microseconds": ("timestamp,a\n" + stamps("1709287200{f}"), ["a"], 12800, None),
    "a time for each channel": ("t1,a,t2,b\n" + rows("{t},{x},{t},{y}"), ["a", "b"], 12800, None),
    "legend": ("Legend\tDE\tNDE\nOn/Off\tON\tON\nVolts/Unit\t0.1\t0.1\n\nData\n" + rows("{x}\t{y}"), ["DE", "NDE"], None, None),
    "a label before each row of the preamble": ('"INTERVAL",7.8125E-5\n"VERT_UNITS","S","V"\n"SIGNAL","Time","CH 1"\n"DATA"\n' + rows("{t},{x}"), ["CH 1"], 12800, "V"),
    "step beside the headings": ("CH1,CH2,t0 =-5.0e-03, tInc = 7.8125e-05,\n" + rows("{x},{y},,"), ["CH1", "CH2"], 12800, None),
    "row of dashes": ("t,a\n-,-\n" + rows("{t},{x}"), ["a"], 12800, None),
    "spectrum beside the waveform": ("Time (s),a,Freq (Hz),Amp\n" + rows("{t},{x},{n},{size}"), ["a"], 12800, None),
    "labels in a margin": ('"TraceName","CH1","CH2"\n"VUnit","V","V"\n"SampleRate",12800,12800\n"BlockSize",400,400\n"HOffset",0.0,0.0\n' + rows(",{x},{y}"), ["CH1", "CH2"], 12800, "V"),
    "clock and its fraction": ("Number,Date&Time,us,CH1\nNO.,Time,us,V\n" + rows("{n},2024-03-01 10:00:00,{us},{x}"), ["CH1"], 12800, "V"),
    "each row in quotes": ('"t,a"\n' + rows('"{t},{x}"'), ["a"], 12800, None),
    "serial plotter": ("Ready\n" + rows("ax:{x},ay:{y}"), ["ax", "ay"], None, None),
    "serial monitor": (rows("us={us} us  X: {x} g  Y: {y} g"), ["X", "Y"], 12800, "g"),
    "stamped serial monitor": (stamps("10:00:00.{f} -> a=").replace("=,", "="), ["a"], 12800, None),
    "gyroscope": ("Acc X(g),Rate X(°/s),Angle X,Magnetic field X\n" + rows("{x},{y},{y},{y}"), ["Acc X(g)"], None, "g"),
    "folded along the rows": ("Sample rate: 12800\nRPM= 1480.  Units=G-s\nPoints: 400\n" + "".join(" ".join(map(str, X[n : n + 6])) + "\n" for n in range(0, COUNT, 6)), ["1"], 12800, "g"),
    "folded in pairs": ("Time(s) Amp Time(s) Amp\n" + "".join(f"{T[n]} {X[n]} {T[n + 200]} {X[n + 200]}\n" for n in range(200)), ["Amp"], 12800, None),
    "Russian velocity": ("Время, мс;Скорость, мм/с\n" + rows("{ms};{x}", True), ["Скорость, мм/с"], 12800, "mm/s"),
    "one row": (",".join(map(str, X)), ["1"], None, None),
    "channels in rows": ("".join(f"{name};{';'.join(map(str, row))}\n" for name, row in (("time", T), ("a", X))).replace(".", ","), ["a"], 12800, None),
}  # fmt: skip


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_text(read, kind):
    text, names, rate_hz, unit = KINDS[kind]
    recording = read(text)
    first = recording.signals[0]
    assert [signal.name for signal in recording.signals] == names
    assert first.sample_rate_hz == (rate_hz and pytest.approx(rate_hz, rel=1e-4))
    assert first.unit == unit
    assert not any("which is empty" in note for note in recording.notes)
    np.testing.assert_allclose(first.samples, X)


@pytest.mark.parametrize(
    ("preamble", "rate_hz"),
    [
        ("Sample rate: 25600", 25600),
        ("Sample rate: 25,600 Hz", 25600),
        ("Sample rate: 25 600 Hz", 25600),
        ("Sampling Frequency (kHz),25.6", 25600),
        ("Abtastrate;25,6 kHz", 25600),
        ('"Sample Rate","25600"', 25600),
        ("# fs=25600, rpm=1480", 25600),
        ("# rpm=1480 sample rate=25600", 25600),
        ("% Fs = 25.6kHz", 25600),
        ("Pump 3, sampled at 25.6 kHz", 25600),
        ("Sensor: 352C33, Sampling rate: 25600 Hz, Samples: 400", 25600),
        ("SampleRate 25600", 25600),
        ("sample_rate_hz,25600", 25600),
        ("Sample rate, 25.6, kS/s", 25600),
        ("Sample rate [S/s]\t25600", 25600),
        ("dt = 3.90625e-5", 25600),
        ("Delta t [ms]: 0.0390625", 25600),
        ("Sample interval: 39.0625 µs", 25600),
        ("Time step: 0.000039 s", 25600),
        ("Operator,Sample rate,Samples\nKim,25600,400", 25600),
        ("Fréquence d'échantillonnage : 25600", 25600),
        ("Channel 1 sample rate: 25600", 25600),
        ("Max sample rate: 51200\nSample rate: 25600", 25600),
        ("Fmax: 10000 Hz", None),
        ("Baud rate: 115200", None),
        ("FS: 16 g", None),
        ("Sample interval: 40", None),
        ("Sample rate: 25600\nSample rate: 12800", None),
        ("Rate: 25", None),
    ],
)
def test_rate_in_the_preamble(read, preamble, rate_hz):
    (signal,) = read(f"{preamble}\nacc\n" + rows("{x}")).signals
    assert (signal.name, signal.sample_rate_hz, len(signal.samples)) == ("acc", rate_hz, COUNT)


@pytest.mark.parametrize(
    ("preamble", "rpm"),
    [
        ("RPM,1480", 1480),
        ("Speed: 1480 rpm", 1480),
        ("Shaft speed (Hz): 25", 1500),
        ("Pump 3 at 1480 RPM", 1480),
        ("Drehzahl;1480;U/min", 1480),
        ("Vitesse de rotation;1 480;tr/min", 1480),
        ("Частота вращения;1480;об/мин", 1480),
        ("Speed: 25", None),
        ("Belt speed: 300 m/min", None),
        ("Max speed: 3000 rpm", None),
    ],
)
def test_speed_in_the_preamble(read, preamble, rpm):
    assert read(f"{preamble}\nacc\n" + rows("{x}")).signals[0].shaft_rpm == rpm


def test_a_measured_speed_column_gives_the_speed(read):
    text = "a,Speed (rpm)\n" + "".join(f"{x},{1480 + y:.2f}\n" for x, y in zip(X, Y, strict=True))
    (signal,) = read(text).signals
    assert signal.shaft_rpm == pytest.approx(1480, abs=0.5)


@pytest.mark.parametrize(
    ("stated", "unit", "per_g"),
    [
        ("100 mV/g", "V", 0.1),
        ("100 mV/g", "mV", 100),
        ("10 mV/(m/s²)", "mV", 98.0665),
        ("4096 LSB/g", "counts", 4096),
        ("100 mV/g", "g", None),
        ("100", "V", None),
    ],
)
def test_sensitivity_calibrates_raw_units_only(read, stated, unit, per_g):
    (signal,) = read(f"Sensitivity: {stated}\nUnit: {unit}\nch\n" + rows("{x}")).signals
    assert (signal.unit, signal.sensitivity) == (unit, per_g and pytest.approx(per_g))


def test_two_columns_of_whole_numbers_are_not_decimals(read):
    counts = np.abs(X * 1000).round()
    (signal,) = read("".join(f"{n},{count:.0f}\n" for n, count in enumerate(counts))).signals
    np.testing.assert_array_equal(signal.samples, counts)


@pytest.mark.parametrize(
    ("grouping", "decimal", "separator"), [(".", ",", ";"), (",", ".", "\t"), ("\u00a0", ",", ";")]
)
def test_thousands_separators(read, grouping, decimal, separator):
    values = (X * 3000).round(2)
    spelled = (f"{value:,.2f}".translate({44: grouping, 46: decimal}) for value in values)
    (signal,) = read(
        f"n{separator}a\n" + "".join(f"{n}{separator}{cell}\n" for n, cell in enumerate(spelled))
    ).signals
    np.testing.assert_allclose(signal.samples, values)


def test_a_stated_rate_settles_the_unit_of_the_times(read):
    assert read("fs=12800\ntime,a\n" + rows("{ms},{x}")).signals[0].sample_rate_hz == 12800


def test_times_that_contradict_the_stated_rate_win_with_a_note(read):
    (signal,) = read("fs=25600\ntime (s),a\n" + rows("{t},{x}")).signals
    assert signal.sample_rate_hz == 12800
    assert "25600" in signal.notes[0]


def test_newest_first_is_turned_round(read):
    (signal,) = read("t,a\n" + "".join(reversed(rows("{t},{x}").splitlines(True)))).signals
    assert signal.sample_rate_hz == 12800
    np.testing.assert_allclose(signal.samples, X)


def test_a_clock_may_pass_midnight(read):
    clocks = [f"23:59:59.{n:03d}" for n in range(800, 1000)] + [f"00:00:00.{n:03d}" for n in range(200)]
    (signal,) = read("".join(f"{clock},{x}\n" for clock, x in zip(clocks, X, strict=True))).signals
    assert (signal.sample_rate_hz, len(signal.samples), signal.notes) == (1000, COUNT, ())


def test_a_gap_is_kept_open_and_reported(read):
    lines = rows("{t},{x}").splitlines(True)
    (signal,) = read("t,a\n" + "".join(lines[:100] + lines[150:])).signals
    assert (signal.sample_rate_hz, signal.gap_samples) == (12800, 50)
    assert np.isnan(signal.samples[100:150]).all()
    np.testing.assert_allclose(signal.samples[150:], X[150:])
    assert "after sample 100" in signal.notes[0]


@pytest.mark.parametrize("row", [0, 2, 200])
@pytest.mark.parametrize("cell", ["", "NaN", "#N/A", "inf", "OVER", "1.#QNAN", "ca. 3"])
def test_a_missing_value_keeps_its_place(read, cell, row):
    lines = rows("{t},{x}").splitlines()
    lines[row] = f"{T[row]},{cell}"
    (signal,) = read("t,a\n" + "\n".join(lines)).signals
    np.testing.assert_allclose(signal.samples, np.where(np.arange(COUNT) == row, np.nan, X))
    assert f"sample {row + 1}" in signal.notes[0]


def test_a_shorter_channel_ends_early(read):
    lines = [f"{x},{y if n < 100 else ''}" for n, (x, y) in enumerate(zip(X, Y, strict=True))]
    assert [len(signal.samples) for signal in read("a,b\n" + "\n".join(lines)).signals] == [COUNT, 100]


def test_a_row_cut_in_half_is_left_out_with_a_note(read):
    recording = read("t,a,b\n" + rows("{t},{x},{y}") + "0.03125,0.")
    assert len(recording.signals[0].samples) == COUNT
    assert "cut off" in recording.notes[0]


def test_a_date_and_a_time_stated_apart_are_joined(read):
    assert str(read("Date,14.03.2021\nTime,10:00:01\na\n" + rows("{x}")).recorded_at) == "2021-03-14 10:00:01"


def test_a_tachometer_stays_for_its_pulses(read):
    text = "a,tacho\n" + "".join(f"{X[n % COUNT]},{5 * (n % 200 < 10)}\n" for n in range(8000))
    assert [signal.name for signal in read(text).signals] == ["a", "tacho"]


def test_decimal_commas_that_begin_far_down_are_no_thousands(read):
    (signal,) = read("a\n" + "0\n" * 40_000 + "".join(f"{x:.3f}\n" for x in X).replace(".", ",")).signals
    np.testing.assert_allclose(signal.samples[-COUNT:], X, atol=1e-3)


def test_decaying_impacts_are_no_counter(read):
    impacts = np.exp(-(np.arange(3000) % 100) / 20)
    np.testing.assert_allclose(read("\n".join(map(str, impacts))).signals[0].samples, impacts)


def test_a_dead_sensor_still_opens(read):
    (signal,) = read("t,a\n" + rows("{t},0")).signals
    assert (signal.name, signal.sample_rate_hz) == ("a", 12800)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Frequency (Hz),Amplitude (g)\n" + rows("{n},{x}"), "not a time signal"),
        ("CPM;mm/s\n" + rows("{n};{x}"), "not a time signal"),
        ("f,PSD\n" + rows("{n},{x}"), "not a time signal"),
        ("X unit: Hz\nx,y\n" + rows("{ms},{x}"), "not a time signal"),
        ("t,a\n" + rows("{t}|{x}", True).replace("|", ","), "commas both"),
        (rows("{ms},{size}"), "not a time signal"),
        ("axis,a\n" + rows("x,{x}\ny,{y}"), "take turns"),
        (f'{{"fs": 100, "x": {X.tolist()}}}', "JSON"),
        ("time\n" + rows("{t}"), "only times"),
        ("t,a\n", "no rows of numbers"),
        ("t,a\n0,1.5\n", "only one row"),
        ("Dear Kim,\nthe pump is loud.\n", "no rows of numbers"),
        ("", "empty"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals_name_the_file_and_the_cause(read, text, cause):
    with pytest.raises(ReadError, match=f"file.csv.*{cause}"):
        read(text)


def test_a_long_file_is_read_whole_across_chunks_and_can_be_cancelled(tmp_path):
    values = np.random.default_rng(1).integers(-999, 999, 262_144)
    path = tmp_path / "long.txt"
    path.write_text("n,a\n" + "".join(f"{n},{value}\n" for n, value in enumerate(values)) + "End\n")
    np.testing.assert_array_equal(read_recording(path).signals[0].samples, values)
    progress = Progress(lambda fraction, _: fraction > 0.2 and progress.cancel())
    with pytest.raises(Cancelled):
        read_recording(path, progress)


@pytest.mark.parametrize(
    ("heading", "encoding"),
    [
        ("Schwingung [m/s²]", "cp1252"),
        ("Accélération µ", "cp1252"),
        ("Ускорение подшипника", "cp1251"),
        ("a [m/s²]", "cp1252"),
        ("Prüfstand Größe", "cp1252"),
        ("Датчик", "cp1251"),
        ("Lüfter [m/s²] Насос", "utf-8"),
        ("Lüfter [m/s²] Насос", "utf-16"),
        ("振动", "utf-8"),
        ("acc", "utf-16-le"),
        ("acc", "utf-16-be"),
    ],
)
@pytest.mark.parametrize("preamble_lines", [0, 20])
def test_encodings(read, heading, encoding, preamble_lines):
    assert (
        read("Operator: Kim\n" * preamble_lines + f"t;{heading}\n" + rows("{t};{x}"), encoding)
        .signals[0]
        .name
        == heading
    )


@settings(max_examples=200)
@given(data=st.data())
def test_any_dialect_reads_back(tmp_path_factory, data):
    def pick(*options):
        return data.draw(st.sampled_from(options))

    separator = pick(",", ";", "\t", " ")
    decimal = "." if separator == "," else pick(".", ",")
    rate_hz, count, width = pick(1000, 12000, 25600, 51200), pick(40, 333, 3000), pick(1, 2, 4)
    form = pick("{:.6f}", "{:.8e}", "{:+.7g}", "{!r}")
    channels = np.random.default_rng(pick(*range(50))).normal(
        pick(0, 9.81), pick(0.05, 1, 400), (width, count)
    )
    timing = pick("s", "ms", "preamble")
    times = [] if timing == "preamble" else [np.arange(count) / rate_hz * (1000 if timing == "ms" else 1)]
    names = [f"time[{timing}]"] * len(times) + [f"ch{n}[m/s²]" for n in range(width)]
    ending = pick("", separator)
    lines = [
        *pick([], ["Pump 3, drive end"], ["# exported 2024-03-01 10:00", ""], [f"Samples{separator}{count}"])
    ]
    lines += [f"Sample rate{pick(': ', '=', separator)}{rate_hz}"] * (timing == "preamble")
    lines += [separator.join(pick("{}", '"{}"').format(name) for name in names) + ending, *pick([], [""])]
    for row in np.array([*times, *channels]).T.tolist():
        lines.append(separator.join(form.format(value).replace(".", decimal) for value in row) + ending)
    lines += pick([], [""], ["", "End of file"], [f"Mean{separator}0{decimal}5"])
    path = tmp_path_factory.mktemp("dialect") / pick("a.csv", "a.txt", "a", "a.mat")
    path.write_bytes(
        pick("\n", "\r\n", "\r").join(lines).encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252"))
    )

    signals = read_recording(path).signals

    np.testing.assert_allclose([signal.samples for signal in signals], channels, rtol=1e-5, atol=1e-6)
    assert [signal.sample_rate_hz for signal in signals] == pytest.approx([rate_hz] * width, rel=1e-3)
    assert {(signal.unit, signal.notes) for signal in signals} == {("m/s^2", ())}
