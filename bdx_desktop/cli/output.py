"""Results on standard output, as tables or JSON Lines; progress and errors on standard error."""

import json
import math
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from typing import Any

from bdx_desktop.domain.errors import BdxError, SettingError
from bdx_desktop.domain.progress import Progress

Row = Mapping[str, Any]

_OPTIONS = {
    "sample_rate_hz": "--rate HZ",
    "shaft_rpm": "--rpm",
    "unit": "--unit",
    "sensitivity": "--sensitivity",
    "channel": "--channel NAME",
    "interval_s": "--interval SECONDS",
    "bearing": "--bearing, --orders or --geometry",
}


def option_for(setting: str) -> str:
    return _OPTIONS.get(setting, "")


def explain(error: BdxError) -> str:
    option = option_for(error.setting) if isinstance(error, SettingError) else ""
    return f"{error} Use {option}." if option and option.split()[0] not in str(error) else str(error)


def print_json(row: Row) -> None:
    print(json.dumps(_plain(row), allow_nan=False), flush=True)


def print_failure(file: str | None, error: BdxError, as_json: bool) -> None:
    if as_json:
        print_json({"file": file, "error": explain(error)})
    else:
        print(f"Error: {explain(error)}", file=sys.stderr)


def print_rows(rows: Sequence[Row], as_json: bool) -> None:
    """Consecutive rows with the same keys share a table."""
    if as_json:
        for row in rows:
            print_json(row)
        return
    for keys, group in groupby(rows, key=tuple):
        print_table(
            [key.replace("_", " ").capitalize() for key in keys], [list(row.values()) for row in group]
        )


def print_table(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(Text(heading), overflow="fold") for heading in headings), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Ctrl+C reaches only the main thread, so it also cancels the job's other threads."""
    progress = Progress()

    def interrupt(*_: object) -> None:
        progress.cancel()
        raise KeyboardInterrupt

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        with _bar() as listener:
            yield replace(progress, listener=listener)
    finally:
        signal.signal(signal.SIGINT, usual)


@contextmanager
def _bar() -> Iterator[Callable[[float, str], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn, TimeRemainingColumn
    from rich.progress import Progress as Bar

    columns = BarColumn(), TimeRemainingColumn(), TextColumn("{task.description}", markup=False)
    with Bar(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda fraction, message: bar.update(task, completed=fraction, description=message)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.5g}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    return "–" if value is None else str(value)


def _plain(value: Any) -> Any:
    """JSON has no NaN, and does not know numpy's numbers."""
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value
