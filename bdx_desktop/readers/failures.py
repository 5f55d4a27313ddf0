"""Turns whatever goes wrong while reading into a message that names the file."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bdx_desktop.domain.errors import BdxError, ReadError

CUT_OFF = "it is cut off: it ends before the data that it declares. Export or copy it again."
CUT_MID_ROW = "The file is cut off in the middle of a row, which was left out."
DAMAGED = "it is damaged: its structure makes no sense. Export or copy it again."


@contextmanager
def unchanged(path: Path) -> Iterator[None]:
    """What was read of a file that changed meanwhile is void, and so is what seemed wrong with it."""
    before = _state(path)
    try:
        yield
    except ReadError:
        _require_state(path, before)
        raise
    _require_state(path, before)


def _state(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def _require_state(path: Path, expected: tuple[int, int] | None) -> None:
    if (state := _state(path)) != expected:
        raise ReadError(
            f"Cannot read {path.name}: it is still being written. Wait until it is complete, or open a copy."
            if state
            else f"Cannot read {path.name}: it was moved or deleted while it was being read."
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Inside this block, a `ReadError` gives the cause alone: "it is empty."."""
    with unchanged(path), _explained(path):
        size = path.stat().st_size
        if path.is_dir():
            raise ReadError("it is a folder. Choose a file inside it.")
        if not size or not path.is_file():
            raise ReadError("it is empty. Export or copy it again.")
        yield


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except ReadError as error:
        raise ReadError(f"Cannot read {path.name}: {error}") from error
    except BdxError:
        raise
    except (FileNotFoundError, NotADirectoryError) as error:
        raise ReadError(f"Cannot read {path}: there is no such file. Check the name and folder.") from error
    except PermissionError as error:
        raise ReadError(
            f"Cannot read {path.name}: permission denied. Close the program that has it open, or copy it."
        ) from error
    except BlockingIOError as error:
        raise ReadError(
            f"Cannot read {path.name}: another program has locked it. Close that program, or copy the file."
        ) from error
    except MemoryError as error:
        raise ReadError(
            f"Cannot read {path.name}: it is damaged, or too large for this computer's memory. "
            "Export it again, with a shorter stretch or fewer channels."
        ) from error
    except ImportError as error:
        raise ReadError(
            f"Cannot read {path.name}: a part of BDX is missing ({error}). Install it again."
        ) from error
    except Exception as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise ReadError(
                f"Cannot read {path.name}: {os.strerror(error.errno or 0).lower()}. "
                "Check the name, and the disk or network that it is on."
            ) from error
        # The format libraries signal damage with every kind of exception.
        detail = " ".join(str(error).split())[:160]
        raise ReadError(
            f"Cannot read {path.name}: it is damaged or cut off ({detail}). Export or copy it again."
        ) from error
