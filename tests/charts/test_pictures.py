import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdx_desktop.charts.chart import Axis, Chart, Curve, Marker
from bdx_desktop.charts.export import write_csv
from bdx_desktop.charts.layout import placed_markers, ticks
from bdx_desktop.charts.spectrogram import Method, Transform, spectrogram_chart
from bdx_desktop.charts.wording import figure, percent
from bdx_desktop.domain.signal import Signal
from bdx_desktop.dsp.decimation import MinMaxLevels


@given(st.integers(1, 400_000), st.floats(0, 1), st.floats(0, 1), st.floats(0, 1), st.integers(50, 2000))
def test_thinning_keeps_a_lone_peak_in_its_column(length, a, b, c, columns):
    start, peak, last = sorted(int(share * (length - 1)) for share in (a, b, c))
    values = np.zeros(length)
    values[peak - 1], values[peak] = np.nan, -7
    x, y = MinMaxLevels(values).outline(start, last + 1, columns)
    assert np.nanmin(y) == -7
    assert abs(x[np.nanargmin(y)] - peak) <= max((last - start) / columns, 1)
    assert len(x) <= 4 * columns + 8


def test_thinning_keeps_a_gap():
    values = np.ones(1_000_000)
    values[400_000:410_000] = np.nan
    x, y = MinMaxLevels(values).outline(0, len(values), 1000)
    assert (x[np.isnan(y)].min(), x[np.isnan(y)].max()) == pytest.approx((400_000, 410_000), abs=1500)


@pytest.mark.parametrize("transform", Transform)
@given(bin_index=st.integers(8, 100), columns=st.integers(20, 900))
def test_a_burst_lands_at_its_time_frequency_and_level(transform, bin_index, columns):
    time_s, tone_hz = np.arange(24000) / 12000, bin_index * 12000 / 256
    samples = 5 + np.sqrt(2) * np.sin(2 * np.pi * tone_hz * time_s) * (np.abs(time_s - 1.2) < 0.2)
    heatmap = spectrogram_chart(Signal("x", samples, 12000), Method(transform), (0.5, 1.9), columns).heatmap
    middle = heatmap.decibels[:, np.abs(heatmap.column_centres - 1.2).argmin()]
    assert heatmap.row_centres[middle.argmax()] == pytest.approx(tone_hz, rel=0.025)
    assert middle.max() == pytest.approx(0, abs=0.5)
    loud_s = heatmap.column_centres[heatmap.decibels[middle.argmax()] > -6]
    assert (loud_s[0], loud_s[-1]) == pytest.approx((1.0, 1.4), abs=1.4 / columns + 0.01)


def test_colours_hold_steady_but_a_quiet_start_does_not_wash_out_the_rest():
    noise = np.random.default_rng(0).normal(size=36000)
    signal, limits = Signal("x", noise * np.repeat([0, 1, 1.2], 12000), 12000), [None]
    for span_s in ((0, 0.9), (1.1, 1.9), (2.1, 3)):
        limits.append(spectrogram_chart(signal, Method(), span_s, 100, limits[-1]).heatmap.limits_db)
    assert limits[1][1] < limits[2][0] and limits[3] == limits[2]


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e6), st.integers(3, 12))
def test_ticks_lie_within_the_axis(low, width, most):
    values = ticks((low, low + width), most)
    assert 2 <= len(values) <= max(most, 5)
    assert low - 1e-6 * width <= values[0] and values[-1] <= low + width * (1 + 1e-6)


def test_crowded_labels_take_a_second_row_and_then_give_way():
    chart = Chart(
        "", Axis(""), Axis(""), markers=tuple(Marker(x, "BPFO", "trace") for x in (50, 52, 54, 200))
    )
    places = [place for _, _, place in placed_markers(chart, (0, 100), 100, lambda _: 20)]
    assert places == [(40, 0), (42, 1), None]


def test_curves_with_different_points_share_one_table(tmp_path):
    curves = (
        Curve("A", np.array([0.0, 1]), np.array([5.0, 6])),
        Curve("B", np.array([1.0, 2]), np.array([7.0, 8])),
    )
    write_csv(Chart("", Axis("Time", "s"), Axis("Level", "g"), curves), (0, 2), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text("utf-8-sig").splitlines() == [
        "Time (s),A (g),B (g)",
        "0,5,",
        "1,6,7",
        "2,,8",
    ]


def test_figures_read_plainly():
    assert [figure(value) for value in (0.0, 0.012345, 12345.6, None)] == ["0", "0.0123", "12346", "–"]
    assert [percent(value) for value in (0.874, 0.9999)] == ["87%", ">99%"]
