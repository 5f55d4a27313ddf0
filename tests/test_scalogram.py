import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st

from bdx_desktop.dsp.scalogram import Morlet, scalogram


@pytest.mark.parametrize("wavelet", [Morlet(1.0, 2.0), Morlet(2.0, 0.955)])
@pytest.mark.parametrize(("length", "width"), [(1024, 256), (2560, 32), (999, 333)])
@pytest.mark.parametrize("rows", [40, 224])
def test_matches_pywavelets(wavelet, length, width, rows):
    samples = np.random.default_rng(0).normal(size=length)
    frequencies_hz = np.geomspace(200, 20_000, rows)
    name = f"cmor{wavelet.bandwidth}-{wavelet.centre}"
    exact, _ = pywt.cwt(samples, wavelet.centre * 48_000 / frequencies_hz, name, method="fft", precision=16)
    expected = np.abs(exact).reshape(rows, width, -1).mean(axis=-1)
    found = scalogram(samples, 48_000, frequencies_hz, width, wavelet)
    assert np.linalg.norm(found - expected) < 0.02 * np.linalg.norm(expected)


@given(st.integers(3000, 9000), st.integers(9, 700), st.floats(300, 4000))
def test_a_sine_gives_its_amplitude_in_its_own_row(length, width, tone_hz):
    samples = 3 * np.sin(2 * np.pi * tone_hz * np.arange(length) / 12_000)
    image = scalogram(samples, 12_000, np.array([tone_hz, tone_hz / 2]), width, amplitude=True)
    assert image[:, width // 2] == pytest.approx([3, 0], abs=0.02)


def test_an_impact_between_columns_shows_in_its_column():
    samples = np.zeros(100_000)
    samples[37_123] = 1
    assert np.argmax(scalogram(samples, 1.0, np.array([0.3]), 100)) == 37


def test_a_row_does_not_depend_on_how_many_lie_beside_it():
    samples = np.random.default_rng(2).normal(size=1024)
    frequencies_hz = np.geomspace(150, 3900, 321)
    crowded, apart = (scalogram(samples, 8000, frequencies_hz[::step], 1024) for step in (1, 8))
    assert np.abs(crowded[::8] - apart).max() < 5e-3 * apart.max()


def test_a_batch_equals_its_members():
    batch = np.random.default_rng(1).normal(size=(2, 3, 500))
    frequencies_hz = np.linspace(40, 500, 9)
    images = scalogram(batch, 1000, frequencies_hz, 17)
    assert images[1, 2] == pytest.approx(scalogram(batch[1, 2], 1000, frequencies_hz, 17), rel=1e-4)


@given(st.integers(1, 40), st.integers(1, 100))
def test_tiny_signals_give_finite_images(length, width):
    image = scalogram(np.ones(length), 100, np.array([5.0, 50.0]), width)
    assert image.shape == (2, width)
    assert np.all(image >= 0)


def test_a_frequency_above_half_the_rate_is_refused():
    with pytest.raises(ValueError, match="half the rate"):
        scalogram(np.ones(100), 100, np.array([60.0]), 10)
