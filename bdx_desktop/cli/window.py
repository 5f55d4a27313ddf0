"""`bdx open` and `selftest`: the commands that show the window."""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from bdx_desktop.domain.errors import BdxError


def open_window(files: Annotated[list[str] | None, typer.Argument(metavar="[FILE]...")] = None) -> None:
    """Open the window."""
    from bdx_desktop.gui.launch import launch

    raise typer.Exit(launch(files or ()))


def selftest(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Check this installation: open the window, diagnose, train a step, and write a PDF and a screenshot."""
    from bdx_desktop.domain.job import Job
    from bdx_desktop.gui.launch import check_system, has_screen

    if not has_screen():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    check_system()
    from bdx_desktop.gui.selftest import exercise_window
    from bdx_desktop.workflows.models import train_model

    with tempfile.TemporaryDirectory() as scratch:
        # The test must leave the user's own settings and recent files alone.
        os.environ["BDX_HOME"] = scratch
        try:
            exercise_window(folder)
        except OSError as error:
            raise BdxError(f"Could not write to {folder}: {error.strerror}.") from error
        train_model("envelope", Job(Path(scratch, "model"), Path(scratch, "work"), quick=True))
    print(f"BDX works. See report.pdf and window.png in {folder}.")
