from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import ModelError, SettingError
from bdx_desktop.domain.run import Run, Snapshot
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.dsp.course import follow
from bdx_desktop.dsp.resampling import resampled
from bdx_desktop.networks.classes import TEN_CLASSES, class_index
from bdx_desktop.networks.dann_life import life_fractions
from bdx_desktop.networks.dann_lstm import (
    FEATURES,
    DannLstm,
    HalvingConv,
    LifeHead,
    histories_to,
    reversal_ramp,
)
from bdx_desktop.networks.large_kernel import LargeKernelConv
from bdx_desktop.networks.mmdsc_cbam_bilstm import MmdscCbamBilstm


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.mark.parametrize(("size", "kernel", "stride"), [(224, 128, 8), (24, 12, 4), (20, 16, 4)])
def test_the_stem_and_its_gradient_equal_a_plain_convolution(size, kernel, stride):
    stem, images = LargeKernelConv(3, kernel, stride), torch.randn(2, 1, size, size)
    outputs = stem(images), nn.Conv2d.forward(stem, images)
    torch.testing.assert_close(*outputs, atol=1e-4, rtol=0)
    gradients = [torch.autograd.grad(output.square().mean(), stem.weight)[0] for output in outputs]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("inputs", "kernel", "cell"), [(1, 64, 32), (32, 32, 2), (64, 16, 2)])
def test_a_halving_convolution_and_its_gradients_equal_a_strided_one(inputs, kernel, cell):
    layer, rows = HalvingConv(inputs, 5, kernel, cell), torch.randn(3, inputs, 1, 128, requires_grad=True)
    outputs = layer(rows), nn.Conv2d.forward(layer, rows)
    torch.testing.assert_close(*outputs)
    gradients = [torch.autograd.grad(out.square().mean(), [rows, *layer.parameters()]) for out in outputs]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("part", ["mmdsc", "bilstm", "cbam"])
def test_an_ablation_has_fewer_parameters_and_uses_them_all(part):
    whole, ablated = MmdscCbamBilstm(), MmdscCbamBilstm(without=part)
    assert sum(p.numel() for p in ablated.parameters()) < sum(p.numel() for p in whole.parameters())
    ablated(torch.randn(2, 1, 224, 224)).square().sum().backward()
    assert all(parameter.grad is not None for parameter in ablated.parameters())


def test_the_discriminator_pushes_the_encoder_the_other_way():
    network = DannLstm().eval()
    features = network.encode(torch.randn(3, 1024))
    assert features.shape == (3, FEATURES)
    (plain,) = torch.autograd.grad(network.discriminator(features).sum(), features)
    (reversed_,) = torch.autograd.grad(network.condition(features, 0.5).sum(), features)
    torch.testing.assert_close(reversed_, -0.5 * plain)
    assert [reversal_ramp(done) for done in (0, 0.1, 1)] == pytest.approx([0, 0.4621, 0.9999], abs=1e-4)


def test_the_life_head_equals_two_plain_lstm_layers():
    head, features = LifeHead().eval(), torch.randn(50, FEATURES) / 8
    lower = nn.LSTM(FEATURES, 128)
    lower.load_state_dict({f"{name}_l0": value for name, value in head.lower.state_dict().items()})
    histories = histories_to(torch.tensor([0, 7, 49]))
    expected = head.output(head.upper(lower(features[histories])[0])[0][-1]).squeeze(1)
    torch.testing.assert_close(head(features, histories), expected)


def course_of(signals):
    """Damage begins at the fifth."""
    snapshots = tuple(Snapshot("", partial(Recording, "", (signal,))) for signal in signals)
    return follow(Run("pump", np.arange(len(signals)), {"rms": np.ones(len(signals))}, snapshots), 4)


def worsening(gain=1.0, rate_hz=25_600, length=2560):
    rng = np.random.default_rng(0)
    levels = [*np.ones(4), *np.geomspace(1.2, 10, 20)]
    return [Signal("1", gain * level * rng.normal(size=length), rate_hz) for level in levels]


def test_life_falls_as_vibration_grows_whatever_the_gain_and_the_future():
    fractions = life_fractions("dann-lstm", course_of(worsening()))
    assert fractions[0] > 0.7
    assert fractions[-1] < 0.4
    assert life_fractions("dann-lstm", course_of(worsening()[:13])) == pytest.approx(fractions[:9], abs=1e-4)
    assert life_fractions("dann-lstm", course_of(worsening(gain=9810))) == pytest.approx(fractions, abs=1e-3)


def test_life_survives_short_flat_and_missing_snapshots():
    odd = [Signal("1", samples, 96_000) for samples in (np.zeros(300), np.full(300, np.nan))]
    fractions = life_fractions("dann-lstm", course_of(worsening(rate_hz=5000, length=256)[:7] + odd))
    assert np.all((fractions >= 0) & (fractions <= 1))


def test_life_needs_a_rate_and_a_life_head():
    with pytest.raises(SettingError, match="sample rate"):
        life_fractions("dann-lstm", course_of(worsening(rate_hz=None)))
    with pytest.raises(ModelError, match="no life head"):
        life_fractions("mmdsc-cbam-bilstm", course_of(worsening()))


def test_a_larger_defect_joins_the_largest_class():
    assert TEN_CLASSES[class_index(TEN_CLASSES, Verdict.INNER_RACE, "0.028 in")].name == "inner race 0.021 in"


@given(st.integers(1000, 6000), st.integers(1, 400))
def test_resampling_keeps_tones_in_band_and_drops_the_rest(length, cycles):
    def tone(cycles, length):
        return np.sin(2 * np.pi * cycles * np.arange(length) / length)

    samples = 5 + tone(cycles, 8000) + tone(3500, 8000)
    assert resampled(samples, length) == pytest.approx(tone(cycles, length), abs=1e-4)
