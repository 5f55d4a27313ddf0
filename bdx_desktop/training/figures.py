"""The pictures of the studies. They need the `studies` extra."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.manifold import TSNE

from bdx_desktop.domain.saving import replacing
from bdx_desktop.domain.signal import Array
from bdx_desktop.networks.classes import FaultClass
from bdx_desktop.training.scoring import Score


def save_confusions(scores: dict[str, Score], classes: Sequence[FaultClass], path: Path) -> None:
    side = 3 + 0.3 * len(classes)
    figure = Figure(figsize=(side * len(scores), side), layout="constrained")
    names = [fault.name for fault in classes]
    for axes, (title, score) in zip(
        figure.subplots(1, len(scores), squeeze=False)[0], scores.items(), strict=True
    ):
        shares = score.confusion / score.confusion.sum(axis=1, keepdims=True).clip(min=1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for row, column in np.argwhere(score.confusion):
            ink = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, score.confusion[row, column], ha="center", va="center", color=ink, size=8)
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right")
        axes.set_yticks(range(len(names)), names)
        axes.set(title=f"{title}: {score.percent:.2f}%", xlabel="Predicted", ylabel="True")
    _save(figure, path)


def save_embeddings(
    features: dict[str, Array],
    labels: NDArray[np.int64],
    is_target: NDArray[np.bool_],
    classes: Sequence[FaultClass],
    path: Path,
) -> None:
    """A t-SNE picture of each set of features, with the paper's settings."""
    figure = Figure(figsize=(5 * len(features) + 2, 4.5), layout="constrained")
    for axes, (title, values) in zip(figure.subplots(1, len(features)), features.items(), strict=True):
        points = TSNE(perplexity=30, learning_rate=200, random_state=42).fit_transform(values)
        for label, fault in enumerate(classes):
            source, target = (points[(labels == label) & side].T for side in (~is_target, is_target))
            axes.scatter(
                *source, s=22, facecolors="none", edgecolors=f"C{label}", label=f"{fault.name}, source"
            )
            axes.scatter(*target, s=22, marker="x", color=f"C{label}", label=f"{fault.name}, target")
        axes.set(title=title, xticks=[], yticks=[])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    _save(figure, path)


def save_reliability(bins: Sequence[tuple[float, float, int]], path: Path) -> None:
    """Each bin is a mean stated confidence, the share of its verdicts that were right, and their number."""
    figure = Figure(figsize=(4.8, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot((50, 100), (50, 100), "--", color="grey")
    axes.plot([100 * stated for stated, _, _ in bins], [100 * right for _, right, _ in bins], "o-")
    for stated, right, count in bins:
        axes.annotate(
            f"{count} verdicts", (100 * stated, 100 * right), (-6, 6), textcoords="offset points", ha="right"
        )
    axes.set(xlabel="Stated confidence (%)", ylabel="Right (%)", xlim=(45, 102), ylim=(0, 106))
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=90)
