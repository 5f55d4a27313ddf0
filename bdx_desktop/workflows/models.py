"""Lists the models, rebuilds them, and reruns the studies behind their published figures."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType
from typing import Any

from bdx_desktop.domain.errors import BdxError, SettingError
from bdx_desktop.domain.job import Job
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.networks.cards import bundled_names, read_card
from bdx_desktop.training import recipes, studies


def model_cards(names: list[str] | None = None) -> list[ModelCard]:
    return [read_card(name) for name in names or bundled_names()]


def train_model(name: str, job: Job, progress: Progress = SILENT) -> ModelCard:
    card: ModelCard = _module(recipes, name, "model").train(job, progress)
    return card


def run_study(name: str, job: Job, progress: Progress = SILENT) -> Iterator[dict[str, Any]]:
    yield from _module(studies, name, "study").run(job, progress)


def _module(package: ModuleType, name: str, kind: str) -> ModuleType:
    names = [module.name.replace("_", "-") for module in pkgutil.iter_modules(package.__path__)]
    if name.replace("_", "-") not in names:
        raise SettingError(f"There is no {kind} “{name}”. Choose one of: {', '.join(names)}.")
    try:
        return import_module(f"{package.__name__}.{name.replace('-', '_')}")
    except ModuleNotFoundError as error:
        raise BdxError(
            f'This {kind} needs {error.name}. In a checkout, run: pip install ".[studies]"'
        ) from error
