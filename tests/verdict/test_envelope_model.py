import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import bdx_desktop as bdx
from bdx_desktop.domain.errors import ModelError
from bdx_desktop.dsp.fourier import lowest_lines
from bdx_desktop.locations import MODELS_DIR
from bdx_desktop.networks.envelope import Ensemble, EnvelopeNetwork, load_ensemble


@given(st.integers(4090, 4200), st.sampled_from([4, 5]), st.integers(1, 4), st.floats(0.001, 0.3))
def test_the_lowest_lines_are_those_of_the_plain_transform(quarter, parts, rows, share):
    samples = np.random.default_rng(quarter).standard_normal((rows, parts * quarter), np.float32)
    count = round(share * parts * quarter)
    assert np.allclose(lowest_lines(samples, count), np.fft.rfft(samples)[:, :count], atol=1e-3)


@pytest.mark.parametrize("families", [7, 16])
def test_a_batch_in_training_gives_what_the_ensemble_believes(families):
    card, ensemble = load_ensemble("envelope")
    torch.manual_seed(0)
    features = torch.rand(3, families, card.config["features"])
    geometry = torch.rand(3, families, card.config["geometry_features"]) if families == 16 else None
    logits = [
        EnvelopeNetwork({name: torch.tensor(each) for name, each in member.items()}, torch).logits(
            features, geometry
        )
        for member in ensemble.members
    ]
    classes, damaged, lines = (torch.stack(each)[:, 1] for each in zip(*logits, strict=True))
    beliefs = ensemble.beliefs(features[1].numpy(), None if geometry is None else geometry[1].numpy())
    assert np.allclose(beliefs.classes, classes.softmax(-1).mean(0).numpy(), atol=1e-5)
    assert np.allclose(beliefs.damaged, damaged.sigmoid().mean(0).numpy(), atol=1e-5)
    assert np.allclose(beliefs.families, lines.sigmoid().mean(0).numpy(), atol=1e-5)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda member: {name: each for name, each in member.items() if name != "role"},
        lambda member: {name: each[..., :3].copy() for name, each in member.items()},
        lambda member: {name: each * np.nan for name, each in member.items()},
        lambda member: {},
    ],
)
def test_weights_that_do_not_fit_are_refused_even_after_good_ones(waveform, signal_of, tmp_path, spoil):
    folder = shutil.copytree(MODELS_DIR / "envelope", tmp_path / "copy")
    signal = signal_of(waveform(3.585))
    assert bdx.diagnose(signal, model=folder).headline.verdict == "outer_race"
    card, ensemble = load_ensemble(str(folder))
    Ensemble([spoil(member) for member in ensemble.members]).save(replace(card, version="2"), folder)
    with pytest.raises(ModelError, match="is damaged"):
        bdx.diagnose(signal, model=folder)
