import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bdx_desktop
from bdx_desktop.domain.errors import BdxError, ExportError, ModelError
from bdx_desktop.locations import MODELS_DIR
from bdx_desktop.networks.cards import local_models_dir, local_names
from bdx_desktop.networks.model_store import check_name, delete_local, free_name, save_local
from bdx_desktop.workflows.tuning.library import all_models, choose_for_files, chosen_for_files
from bdx_desktop.workflows.tuning.sharing import export_model, import_model

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture(scope="module")
def tuning(life):
    return bdx_desktop.fine_tune([life(seed) for seed in range(3)])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_model_stored_in_format_1_still_gives_its_forecast():
    """Users hold such models. If this fails, add a way to read them; never make the fixture again."""
    rms = 0.4 * 12 ** (np.clip(np.arange(140) - 80, 0, None) / 90) * (1 + 0.03 * np.sin(np.arange(140) ** 2))
    run = bdx_desktop.Run("pump", np.arange(140) * 600.0, {"rms": rms})
    forecast = bdx_desktop.forecast(run, model=FORMAT_1, fpt_index=82)
    last = [each[-1] for each in (forecast.life_fraction, forecast.rul_low_hours, forecast.rul_high_hours)]
    assert last == pytest.approx([0.41532, 1.5339, 19.098], rel=1e-3)
    assert import_model(FORMAT_1) == "format_1"


def test_a_newer_format_is_refused_and_left_as_it_is(tuning, life):
    folder = shutil.copytree(FORMAT_1, local_models_dir() / "future")
    card = json.loads((folder / "card.json").read_bytes()) | {"format": 2, "novelty": 1}
    (folder / "card.json").write_text(json.dumps(card))
    before = contents(folder)
    for attempt in (
        lambda: bdx_desktop.forecast(life(0).run, model="future"),
        lambda: tuning.save(folder),
        lambda: import_model(folder),
    ):
        with pytest.raises(ModelError, match="newer release"):
            attempt()
    assert "newer release" in all_models()[-1].problem
    assert contents(folder) == before


def test_out_overwrites_nothing_but_an_earlier_tuning(tuning, tmp_path):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers" / "notes.txt").write_text("mine")
    shutil.copytree(MODELS_DIR / "trend", tmp_path / "copy")
    tuning.save(tmp_path / "annotated")
    (tmp_path / "annotated" / "notes.txt").write_text("mine")
    before = contents(tmp_path), contents(MODELS_DIR)
    for name in ("papers", "papers/notes.txt", "papers/notes.txt/below", "copy", "annotated", "x" * 400):
        with pytest.raises(ExportError):
            tuning.save(tmp_path / name)
    for folder in (MODELS_DIR, MODELS_DIR / "trend", MODELS_DIR / "new"):
        with pytest.raises(ExportError, match="bundled"):
            tuning.save(folder)
    assert (contents(tmp_path), contents(MODELS_DIR)) == before
    (tmp_path / "trend").mkdir()
    for _ in range(2):
        tuning.save(tmp_path / "trend")
    assert json.loads((tmp_path / "trend" / "card.json").read_bytes())["name"] == "trend (tuned)"
    assert list(tmp_path.glob(".*")) == []


@pytest.mark.parametrize("earlier", [False, True])
def test_an_interrupted_save_leaves_the_folder_as_it_was(tuning, tmp_path, monkeypatch, earlier):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    if earlier:
        shutil.copytree(FORMAT_1, tmp_path / "model")
    before = contents(tmp_path), list(tmp_path.iterdir())
    monkeypatch.setattr(Path, "write_text", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tuning.save(tmp_path / "model")
    assert (contents(tmp_path), list(tmp_path.iterdir())) == before


def test_a_local_model_is_used_by_name_passed_on_and_deleted(tuning, life, tmp_path, bdx):
    save_local(tuning.model, "Feed pumps")
    choose_for_files("forecast", "Feed pumps")
    export_model("Feed pumps", tmp_path / "pumps.bdxmodel")
    assert import_model(tmp_path / "pumps.bdxmodel") == "Feed pumps 2"
    first, second = (bdx_desktop.forecast(life(9).run, model=name) for name in local_names())
    assert (second.model, second.model_version) == ("Feed pumps 2", first.model_version)
    np.testing.assert_array_equal(first.rul_hours, second.rul_hours)
    assert chosen_for_files("forecast") == "Feed pumps"
    delete_local("Feed pumps")
    assert (bdx("models")[-1]["name"], chosen_for_files("forecast")) == ("Feed pumps 2", None)
    for name in ("trend", "..", "Feed pumps"):
        with pytest.raises(ModelError):
            delete_local(name)


@pytest.mark.parametrize(
    "change",
    [
        {"weights_sha256": "0" * 64},
        {"tasks": ["diagnose"]},
        {"tasks": "forecast"},
        {"config": {}},
        {"config": {"architecture": "trend", "hours": {"unfamiliar_factors": ["x"], "machines": []}}},
        {"format": "one"},
        {"tuned_from": ""},
    ],
)
def test_a_damaged_or_foreign_model_is_not_imported(tmp_path, change):
    with zipfile.ZipFile(tmp_path / "odd.bdxmodel", "w") as archive:
        archive.write(FORMAT_1 / "weights.safetensors", "weights.safetensors")
        archive.writestr("card.json", json.dumps(json.loads((FORMAT_1 / "card.json").read_bytes()) | change))
    for path in (tmp_path / "odd.bdxmodel", FORMAT_1 / "card.json"):
        with pytest.raises(ModelError, match=path.name):
            import_model(path)
    assert local_names() == []


def test_one_changed_bit_in_the_weights_is_noticed(life, tmp_path):
    weights = shutil.copytree(FORMAT_1, tmp_path / "model") / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-8] + bytes(8))
    with pytest.raises(ModelError, match="damaged"):
        bdx_desktop.forecast(life(0).run, model=tmp_path / "model")


@pytest.mark.parametrize("name", ["", "../up", "a/b", "a\\b", ".hidden", "NUL", "end.", "TREND", "x" * 61])
def test_a_name_that_is_no_safe_folder_is_refused(tuning, name):
    with pytest.raises(BdxError):
        save_local(tuning.model, name)


@given(st.text(max_size=80))
def test_any_imported_name_becomes_a_usable_one(wanted):
    assert check_name(free_name(wanted)) is None
