"""Writes a file whole or not at all."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bdx_desktop.domain.errors import ExportError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    scratch = path.parent / f".bdx-{uuid.uuid4().hex}{path.suffix}"
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise ExportError(
            f"Could not save {path}: {error.strerror or error}. "
            "Close it if another program has it open, or choose another folder."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()
