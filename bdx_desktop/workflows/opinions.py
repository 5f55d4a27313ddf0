"""The opinions of the two published diagnosis networks."""

from pathlib import Path

from bdx_desktop.domain.diagnosis import Opinion
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Signal
from bdx_desktop.networks.published import PUBLISHED_MODELS, load_published
from bdx_desktop.networks.voting import opinion_of

__all__ = ["PUBLISHED_MODELS", "network_opinion"]


def network_opinion(model_name_or_dir: str | Path, signal: Signal, progress: Progress = SILENT) -> Opinion:
    """It is `counted` only on a familiar signal. A signal that it cannot judge gives `inconclusive`."""
    model = load_published(model_name_or_dir)
    progress.report(0, f"Asking {model.card.name} about {signal.label}")
    return opinion_of(model, signal)
