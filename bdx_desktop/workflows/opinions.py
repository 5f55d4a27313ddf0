"""The opinions of the two published diagnosis networks. torch loads when the first is asked for."""

from pathlib import Path

from bdx_desktop.domain.diagnosis import Opinion
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Signal
from bdx_desktop.networks.cards import PUBLISHED_MODELS


def warm_up_networks() -> None:
    from bdx_desktop.networks.published import load_published

    for name in PUBLISHED_MODELS:
        load_published(name)


def network_opinion(model_name_or_dir: str | Path, signal: Signal, progress: Progress = SILENT) -> Opinion:
    """It is `counted` only on a familiar signal. A signal that it cannot judge gives `inconclusive`."""
    from bdx_desktop.networks import published, voting

    model = published.load_published(model_name_or_dir)
    progress.report(0, f"Asking {model.card.name} about {signal.label}")
    return voting.opinion_of(model, signal)


def knows(model_name_or_dir: str | Path, signal: Signal) -> bool:
    from bdx_desktop.networks import published, voting

    return voting.knows(published.load_published(model_name_or_dir), signal)
