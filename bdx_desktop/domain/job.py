"""The inputs of a training recipe or an evaluation study."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Job:
    """`data_dir` holds `recordings/` and `runs/`; `originals_dir` holds the complete public data sets.

    `work_dir` keeps caches and checkpoints, so that a stopped job resumes. `quick` asks for a few
    steps only, to check that everything works. `parts` limits a study to the named parts.
    """

    out_dir: Path
    work_dir: Path
    data_dir: Path | None = None
    originals_dir: Path | None = None
    seed: int = 0
    quick: bool = False
    parts: tuple[str, ...] = ()
