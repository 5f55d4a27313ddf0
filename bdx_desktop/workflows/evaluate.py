"""Scores the verdicts on a labelled manifest."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import BdxError, ReadError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.readers.manifest import ManifestRow
from bdx_desktop.workflows.batch import diagnose_rows, rows_of_manifest
from bdx_desktop.workflows.verdict_scores import score_verdicts

_LABELS = [verdict for verdict in Verdict if verdict is not Verdict.INCONCLUSIVE]


def evaluate_manifest(
    manifest: Path, model: str | None = None, progress: Progress = SILENT
) -> Iterator[dict[str, Any]]:
    """A row per rig, then the total over rows with a bearing. A bad file is reported and not scored."""
    rows = rows_of_manifest(manifest)
    labels = [label_of(row, manifest) for row in rows]
    by_rig = defaultdict(list)
    located = []
    for label, outcome in zip(labels, diagnose_rows(rows, model=model, progress=progress), strict=True):
        if isinstance(outcome.result, BdxError):
            yield {"file": outcome.row.file, "error": str(outcome.result)}
            continue
        headline = outcome.result.headline
        by_rig[outcome.row.extra.get("rig") or "unnamed"].append((label, headline.verdict))
        if headline.signal.bearing:
            located.append((label, headline.verdict))
    for rig, pairs in (*by_rig.items(), ("all with a bearing", located)):
        yield {"rig": rig, **score_verdicts(pairs)}


def label_of(row: ManifestRow, manifest: Path) -> Verdict:
    written = row.extra.get("label", "")
    label = re.sub(r"[\s-]+", "_", written.strip().lower())
    if label not in _LABELS:
        raise ReadError(
            f"{manifest.name} gives {row.file} the label “{written}”. "
            f"Its “label” column must hold one of: {', '.join(_LABELS)}."
        )
    return Verdict(label)
