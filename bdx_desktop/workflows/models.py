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
from bdx_desktop.training import recipes, studies
from bdx_desktop.workflows import studies as verdict_studies


def train_model(name: str, job: Job, progress: Progress = SILENT) -> ModelCard:
    card: ModelCard = _module(name, "model", recipes).train(job, progress)
    return card


def run_study(name: str, job: Job, progress: Progress = SILENT) -> Iterator[dict[str, Any]]:
    yield from _module(name, "study", verdict_studies, studies).run(job, progress)


def _module(name: str, kind: str, *packages: ModuleType) -> ModuleType:
    modules = {
        module.name.replace("_", "-"): f"{package.__name__}.{module.name}"
        for package in packages
        for module in pkgutil.iter_modules(package.__path__)
    }
    if name.replace("_", "-") not in modules:
        raise SettingError(f"There is no {kind} “{name}”. Choose one of: {', '.join(modules)}.")
    try:
        return import_module(modules[name.replace("_", "-")])
    except ModuleNotFoundError as error:
        raise BdxError(
            f'This {kind} needs {error.name}. In a checkout, run: pip install ".[studies]"'
        ) from error
