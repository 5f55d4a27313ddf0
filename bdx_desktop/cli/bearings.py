"""`bdx bearings`: the bearing table."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bdx_desktop.cli import options
from bdx_desktop.cli.output import print_rows


def bearings(
    words: Annotated[list[str] | None, Argument(metavar="[WORD]...")] = None,
    add: Annotated[Path | None, Option(metavar="LIST.csv", help="Add these bearings to your table.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Search the bearing table, or extend it."""
    from bdx_desktop.workflows.bearings import import_bearings, search_bearings

    found = import_bearings(add) if add else search_bearings(" ".join(words or ()))
    keys = ("designation", "maker", "kind", "bpfo", "bpfi", "bsf", "ftf")
    print_rows([{key: getattr(bearing, key) for key in keys} for bearing in found], as_json)
