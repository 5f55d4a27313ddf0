import pytest
import torch
from torch.nn import functional

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import SILENT
from bdx_desktop.networks.ms_convlstm import MsConvLstm, MultiScaleCell
from bdx_desktop.training.recipes import ms_convlstm, trend
from bdx_desktop.training.studies import life
from bdx_desktop.workflows.forecast import forecast_run


def test_the_folded_kernel_equals_three_branches_and_their_fusion():
    torch.manual_seed(0)
    cell, image = MultiScaleCell(8, (3, 5, 7)), torch.randn(2, 24, 16, 16)
    unfolded = cell.fusion(torch.cat([branch(image) for branch in cell.branches], dim=1))
    torch.testing.assert_close(
        functional.conv2d(image, *cell.folded(), padding=3), unfolded, atol=1e-5, rtol=1e-4
    )


@pytest.mark.parametrize("steepness", [-30.0, 0.0, 30.0])
def test_the_prior_never_rises_and_the_curve_starts_at_one(steepness):
    network = MsConvLstm().requires_grad_(False)
    network.steepness.fill_(steepness)
    curve = network.calibrated(torch.full((50,), 0.3), network.source_tau(torch.arange(50)))
    assert curve[0] == pytest.approx(1)
    assert (curve.diff() <= 0).all()


@pytest.mark.parametrize("recipe", [trend, ms_convlstm])
def test_a_recipe_gives_a_usable_model(data_dir, tmp_path, waveform_run, recipe):
    recipe.train(Job(tmp_path / "model", tmp_path, data_dir, quick=True), SILENT)
    forecast = forecast_run(waveform_run(), tmp_path / "model")
    assert 0 < forecast.rul_low_hours[-1] < forecast.rul_high_hours[-1]


def test_held_out_hours_beat_a_constant_and_fall_in_the_interval(data_dir, tmp_path):
    rows = life.run(Job(tmp_path, tmp_path, data_dir, parts=("hours",)), SILENT)
    dense = [row for row in rows if row["every"] == 1 and row["bearings"] > 1]
    assert len(dense) == 8
    for row in dense:
        if row["left_out"] == "bearing":
            assert 0.75 <= row["coverage"] <= 0.9
            assert row["error_factor"] < row["constant"]
        else:
            assert row["coverage"] >= 0.7
