"""Passes a fine-tuned model to another computer as one file."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from bdx_desktop.domain.errors import ModelError
from bdx_desktop.domain.run import Snapshot
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.dsp.indicators import measure
from bdx_desktop.networks.cards import local_models_dir, read_card
from bdx_desktop.networks.model_store import (
    Packed,
    free_name,
    read_archive,
    save_local,
    save_to_folder,
    write_archive,
)
from bdx_desktop.readers.run_builder import Reading, assemble
from bdx_desktop.workflows.forecast import forecast_run


def export_model(name: str, path: Path) -> None:
    folder = local_models_dir() / name
    Packed.read(folder)
    write_archive(folder, path)


def import_model(path: Path) -> str:
    """From an exported file, or a model's folder. Returns its name, which is changed if it was taken."""
    model = Packed.read(path) if path.is_dir() else read_archive(path)
    if not model.card.tuned_from:
        raise ModelError(f"{path.name} is not a fine-tuned model. Export one from the Models page.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        save_to_folder(model, folder)
        try:
            if read_card(folder).weights_sha256 != model.card.weights_sha256:
                raise ModelError("The weights have changed.")
            _try_out(folder, model.card.tasks)
        except Exception as error:
            # A foreign card can make the networks fail in any way.
            raise ModelError(f"{path.name} is damaged, or is not a BDX model. Export it again.") from error
    name = free_name(model.card.name)
    save_local(model, name)
    return name


def _try_out(folder: Path, tasks: Iterable[str]) -> None:
    noise = Signal("noise", np.random.default_rng(0).normal(size=8192), 25_600.0)
    if list(tasks) == ["diagnose"]:
        from bdx_desktop.workflows.opinions import network_opinion

        network_opinion(folder, noise)
        return
    snapshot = Snapshot("noise", lambda: Recording("noise", (noise,)))
    run = assemble("noise", [Reading(60.0 * n, snapshot, measure(noise.samples)) for n in range(10)], noise)
    if not forecast_run(run, folder, onset_index=5).rul_high_hours[-1] > 0:
        raise ModelError("It gives no forecast.")
