"""Turns whatever goes wrong while reading into a message that names the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bdx_desktop.domain.errors import BdxError, ReadError


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Inside this block, a `ReadError` gives the cause alone: "it is empty."."""
    try:
        if path.is_dir():
            raise ReadError("it is a folder. Choose a file inside it.")
        if path.stat().st_size == 0:
            raise ReadError("it is empty. Export or copy it again.")
        yield
    except ReadError as error:
        raise ReadError(f"Cannot read {path.name}: {error}") from error
    except BdxError:
        raise
    except FileNotFoundError as error:
        raise ReadError(f"Cannot read {path}: there is no such file. Check the name and folder.") from error
    except PermissionError as error:
        raise ReadError(
            f"Cannot read {path.name}: permission denied. Close the program that has it open, or copy it."
        ) from error
    except Exception as error:
        # The format libraries signal damage with every kind of exception.
        raise ReadError(
            f"Cannot read {path.name}: it is damaged or cut off ({error}). Export or copy it again."
        ) from error
