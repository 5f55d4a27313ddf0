import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import bdx_desktop
from bdx_desktop.domain.errors import ExportError, ModelError
from bdx_desktop.domain.run import Run, Snapshot
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.locations import MODELS_DIR
from bdx_desktop.networks import cards
from bdx_desktop.networks.model_store import Packed, check_destination, save_local, save_to_folder
from bdx_desktop.workflows.forecast import life_models
from bdx_desktop.workflows.opinions import network_opinion

TUNED = Path(__file__).parents[1] / "tuning" / "format_1"
NOISE = Signal("x", np.random.default_rng(0).normal(size=4096), 12_000.0)
RUN = Run("pump", np.arange(9.0), {"rms": np.ones(9)}, (Snapshot("", lambda: Recording("", (NOISE,))),) * 9)


def rewritten(name, change):
    return lambda folder: (folder / name).write_bytes(change((folder / name).read_bytes()))


def configured(**changes):
    def change(content):
        card = json.loads(content)
        return json.dumps(card | {"config": card["config"] | changes}).encode()

    return rewritten("card.json", change)


DAMAGE = {
    "no weights": lambda folder: (folder / "weights.safetensors").unlink(),
    "cut weights": rewritten("weights.safetensors", lambda content: content[:100]),
    "one bit": rewritten("weights.safetensors", lambda content: content[:-2] + bytes([content[-2] ^ 1, 0])),
    "no card": lambda folder: (folder / "card.json").unlink(),
    "cut card": rewritten("card.json", lambda content: content[:100]),
    "odd network": configured(architecture=["dann"]),
    "odd numbers": configured(
        hours={"unfamiliar_factors": [2, -1], "machines": []},
        front_end={"rate_hz": 0, "window": 1024, "top_hz": 3900},
    ),
}


def use(model):
    if "mmdsc" in str(model):
        return network_opinion(model, NOISE)
    return bdx_desktop.forecast(RUN, model=model, fpt_index=5)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["trend", "dann-lstm", "ms-convlstm", "mmdsc-cbam-bilstm", "tuned"])
def test_a_damaged_model_gives_an_error_and_never_an_answer(name, damage):
    folder = shutil.copytree(
        TUNED if name == "tuned" else MODELS_DIR / name, cards.local_models_dir() / f"my {name}"
    )
    DAMAGE[damage](folder)
    with pytest.raises(ModelError):
        use(folder)
    assert life_models()[0] == "trend"


@pytest.mark.parametrize("damage", ["no card", "cut card", "one bit"])
def test_a_damaged_bundled_model_spoils_no_other(bdx, tmp_path, monkeypatch, damage):
    for name in ("trend", "ms-convlstm"):
        shutil.copytree(MODELS_DIR / name, tmp_path / name)
    monkeypatch.setattr(cards, "MODELS_DIR", tmp_path)
    DAMAGE[damage](tmp_path / "ms-convlstm")
    with pytest.raises(ModelError, match="Reinstall BDX"):
        use("ms-convlstm")
    assert use(life_models()[0]).rul_hours[-1] > 0
    assert "Reinstall BDX" in str(bdx("models"))


def test_a_model_folder_that_takes_no_more_keeps_what_it_has(disk, spoil, monkeypatch):
    monkeypatch.setenv("BDX_HOME", str(disk.folder))
    model = Packed.read(TUNED)
    save_local(model, "Pumps")
    before = disk.contents()
    spoil()
    for save in (
        lambda: save_local(model, "Fans"),
        lambda: save_to_folder(model, cards.local_models_dir() / "Pumps"),
    ):
        with pytest.raises(ExportError, match=r"No space|read-only"):
            save()
    assert (disk.contents(), cards.local_names()) == (before, ["Pumps"])
    assert use("Pumps").rul_hours[-1] > 0


def test_a_read_only_destination_is_refused_before_any_training(disk):
    disk.lock()
    with pytest.raises(ExportError, match="read-only"):
        check_destination(disk.folder / "new")
