"""Finds a route's files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.readers.run_names import natural_key

MAX_FILES = 200_000
_NO_READINGS = re.compile(
    r"^(\.|~|__)|\.(bdx(-journal)?|md|pdf|png|jpe?g|ini|db|json|log|zip|docx?|tdms_index|tmp|temp|part|partial"
    r"|filepart|crdownload|lock|bak)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class RouteFile:
    """`name` is its path from the folder that was given, and `label` how the user would name it."""

    path: Path
    name: str
    label: str
    saved_at: datetime | None
    size: int = 0


def find_files(paths: Iterable[str | Path]) -> list[RouteFile]:
    """Files as given, and those below each folder, less documents and files that are still being copied."""
    found: dict[Path, RouteFile] = {}
    for given in paths:
        root = Path(os.path.normpath(Path(given).absolute()))
        alone = _route_file(root, root.relative_to(root.parent.parent).as_posix(), str(given))
        for file in _below(root, Path(given)) if os.path.isdir(root) else (alone,):
            found[file.path] = file
            if len(found) > MAX_FILES:
                raise ReadError(f"That is over {MAX_FILES:,} files. Import a folder at a time.")
    return list(found.values())


def _route_file(path: Path, name: str, label: str) -> RouteFile:
    try:
        stat = path.stat()
        return RouteFile(path, name, label, datetime.fromtimestamp(stat.st_mtime), stat.st_size)
    except (OSError, ValueError, OverflowError):
        return RouteFile(path, name, label, None)


def _below(root: Path, given: Path) -> Iterator[RouteFile]:
    """A folder that cannot be listed is given as if it were a file, so that it is reported."""

    def within(folder: Path, names: Iterable[str]) -> Iterator[RouteFile]:
        inner = folder.relative_to(root)
        named, labelled = Path(root.name, inner).as_posix(), given / inner
        return (_route_file(folder / each, f"{named}/{each}", str(labelled / each)) for each in names)

    closed: list[OSError] = []
    for parent, folders, names in os.walk(root, onerror=closed.append):
        folders[:] = sorted((name for name in folders if not name.startswith((".", "__"))), key=natural_key)
        readings = (name for name in names if not _NO_READINGS.search(name))
        yield from within(Path(parent), sorted(readings, key=natural_key))
    for path in (Path(error.filename) for error in closed):
        yield _route_file(path, path.relative_to(root.parent).as_posix(), str(given / path.relative_to(root)))
