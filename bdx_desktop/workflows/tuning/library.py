"""The bundled and the user's own models: listing them, and choosing one for open files."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from bdx_desktop.domain.errors import ModelError
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.saving import replacing
from bdx_desktop.networks.cards import bundled_names, local_models_dir, local_names, read_card, read_weights

Task = Literal["forecast", "diagnose"]


@dataclass(frozen=True)
class Shelved:
    """A model that cannot be read has a `problem` in place of its card."""

    name: str
    folder: Path | None
    card: ModelCard | None
    problem: str = ""

    @property
    def is_own(self) -> bool:
        return self.folder is not None

    @property
    def task(self) -> Task | None:
        """What it can be assigned for. The bundled classifiers are always asked."""
        if self.card and "forecast" in self.card.tasks:
            return "forecast"
        return "diagnose" if self.card and self.is_own else None


def all_models() -> list[Shelved]:
    bundled = [_shelved(name, None) for name in bundled_names()]
    return bundled + [_shelved(name, local_models_dir() / name) for name in local_names()]


def checked(model: Shelved) -> Shelved:
    """With a `problem` if its weights are missing or damaged, which takes reading them all."""
    try:
        read_weights(model.folder or model.name)
    except ModelError as error:
        return replace(model, card=None, problem=str(error))
    return model


def _shelved(name: str, folder: Path | None) -> Shelved:
    try:
        return Shelved(name, folder, read_card(folder or name))
    except ModelError as error:
        return Shelved(name, folder, None, str(error))


def chosen_for_files(task: Task) -> str | None:
    """The model that the window uses outside a plant. One that has been deleted gives way to the default."""
    try:
        name = json.loads(_choice_path(task).read_bytes())
    except (OSError, ValueError):
        return None
    return name if name in bundled_names() + local_names() else None


def choose_for_files(task: Task, name: str | None) -> None:
    with replacing(_choice_path(task)) as scratch:
        scratch.parent.mkdir(parents=True, exist_ok=True)
        scratch.write_text(json.dumps(name), encoding="utf-8")


def _choice_path(task: Task) -> Path:
    return local_models_dir() / f".{task}.json"
