"""The `bdx` command. Each command imports its workflow only when it runs, so that help is instant."""

import io
import sys
from contextlib import suppress
from typing import Annotated

import typer

from bdx_desktop import __version__
from bdx_desktop.cli.bearings import bearings
from bdx_desktop.cli.diagnose import diagnose
from bdx_desktop.cli.finetune import finetune
from bdx_desktop.cli.forecast import forecast
from bdx_desktop.cli.inspect import inspect
from bdx_desktop.cli.models import evaluate, models, train
from bdx_desktop.cli.output import print_failure
from bdx_desktop.cli.plant import export, import_readings, report, status, watch
from bdx_desktop.cli.window import open_window, selftest
from bdx_desktop.domain.cores import keep_cores_for_batches
from bdx_desktop.domain.errors import BdxError

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)
app.command("open")(open_window)
app.command("import")(import_readings)
for command in (
    inspect,
    diagnose,
    forecast,
    finetune,
    watch,
    status,
    report,
    export,
    bearings,
    models,
    evaluate,
    train,
    selftest,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def about(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Rolling-bearing diagnosis from vibration files."""
    if version:
        print(f"BDX {__version__}")
        raise typer.Exit


def _report(error: OSError) -> None:
    """A failure of the system that no command put into its own words, such as a full disk."""
    if error.filename:
        print_failure(
            str(error.filename), BdxError(f"{error.filename}: {error.strerror}."), "--json" in sys.argv
        )
        return
    print_failure(None, BdxError(f"{error.strerror or error}."), as_json=False)
    # If the output itself is what failed, Python would try it again on its way out.
    with suppress(OSError, AttributeError):
        sys.stdout.close()


def main() -> None:
    # A redirected Windows console is not UTF-8, and would fail on a file name or a unit.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    keep_cores_for_batches()
    try:
        try:
            app(prog_name="bdx")
        finally:
            print(end="", flush=True)
    except BdxError as error:
        print_failure(None, error, as_json="--json" in sys.argv)
        sys.exit(1)
    except OSError as error:
        _report(error)
        sys.exit(1)
    except Exception as error:
        from bdx_desktop.logs import log_unexpected, start_logging

        start_logging()
        log_unexpected(error)
        raise
