"""Turns whatever goes wrong while reading into a message that names the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bdx_desktop.domain.errors import BdxError, ReadError

CUT_OFF = "it is cut off: it ends before the data that it declares. Export or copy it again."
CUT_MID_ROW = "The file is cut off in the middle of a row, which was left out."
DAMAGED = "it is damaged: its structure makes no sense. Export or copy it again."


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Inside this block, a `ReadError` gives the cause alone: "it is empty."."""
    try:
        size = path.stat().st_size
        if path.is_dir():
            raise ReadError("it is a folder. Choose a file inside it.")
        if not size or not path.is_file():
            raise ReadError("it is empty. Export or copy it again.")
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
        # The format libraries signal damage with every kind of exception.
        detail = " ".join(str(error).split())[:160]
        raise ReadError(
            f"Cannot read {path.name}: it is damaged or cut off ({detail}). Export or copy it again."
        ) from error
