"""`bdx finetune`: adapt a model to one kind of machine."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from bdx_desktop.cli import options
from bdx_desktop.cli.models import Seed
from bdx_desktop.cli.output import print_failure, print_json, print_table, progress_bar
from bdx_desktop.domain.errors import BdxError, SettingError

if TYPE_CHECKING:
    from bdx_desktop.workflows.tuning.tune import Tuning


def finetune(
    runs: Annotated[
        Path | None, Option(metavar="LIST.csv", help="Runs, with the columns path, interval_s and failed.")
    ] = None,
    recordings: Annotated[
        Path | None, Option(metavar="LIST.csv", help="To tune a classifier: a manifest with a label column.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Save the model in this folder.")] = None,
    name: Annotated[str | None, Option(help="Keep the model among your own, under this name.")] = None,
    model: Annotated[
        str | None, Option(metavar="NAME_OR_DIR", help="The model to start from. [default: trend, dann-lstm]")
    ] = None,
    channel: options.Channel = None,
    interval: Annotated[float | None, Option(metavar="SECONDS", help="For rows that give none.")] = None,
    rate: options.Rate = None,
    unit: options.Unit = None,
    seed: Seed = 0,
    effort: Annotated[float, Option(help="Multiplies a network's training steps.")] = 1.0,
    as_json: options.AsJson = False,
) -> None:
    """Tune a model on your own failures or recordings, and say whether that made it better."""
    from bdx_desktop.domain.run import RunSettings
    from bdx_desktop.domain.tuning import Goal, TuningOptions
    from bdx_desktop.networks.cards import local_models_dir
    from bdx_desktop.networks.model_store import check_destination, check_name, save_local
    from bdx_desktop.workflows.tuning.sources import listed_lives, listed_specimens
    from bdx_desktop.workflows.tuning.tune import starting_card, tune_on_lives, tune_on_specimens

    if (runs is None) == (recordings is None):
        raise SettingError("Give either --runs or --recordings.")
    if out is None and name is None:
        raise SettingError("Give --out DIR or --name NAME, to say where the model goes.")
    if out is not None:
        check_destination(out)
    if name is not None:
        check_name(name)
        check_destination(local_models_dir() / name)
    choices = TuningOptions(model, seed, effort)
    starting_card(Goal.LIFE if runs else Goal.FAULTS, choices)
    settings = RunSettings(
        channel=channel, interval_s=interval, signal=options.settings_from(rate, unit=unit)
    )
    unread = []

    def skip(file: str, error: BdxError) -> None:
        unread.append(file)
        print_failure(file, error, as_json)

    with progress_bar() as progress:
        reading, training = progress.part(0, 0.4), progress.part(0.4, 1)
        if runs:
            tuning = tune_on_lives(listed_lives(runs, skip, settings, reading), choices, training)
        elif recordings:
            tuning = tune_on_specimens(
                listed_specimens(recordings, skip, settings, reading), choices, training
            )
    if out is not None:
        tuning.save(out)
    if name is not None:
        save_local(tuning.model, name)
    (_print_json if as_json else _print_words)(tuning, name or str(out))
    raise typer.Exit(int(bool(unread)))


def _print_json(tuning: "Tuning", model: str) -> None:
    trials = [
        {"name": trial.name, "error_before": trial.error_before, "error_after": trial.error_after}
        for trial in tuning.validation.trials
    ]
    about = {"model": model, "tuned_from": tuning.model.card.tuned_from, "used": tuning.used}
    print_json({**tuning.scores, **about, "held_out": trials, "notes": tuning.notes})


def _print_words(tuning: "Tuning", model: str) -> None:
    print("Recommended." if tuning.recommended else "Not recommended.", tuning.validation.sentence)
    if trials := tuning.validation.trials:
        print_table(
            ("Tested on", "Error before", "Error after"),
            [(trial.name, f"{trial.error_before:.3f}", f"{trial.error_after:.3f}") for trial in trials],
        )
    print(*tuning.notes, f'Saved. Use it with --model "{model}".', sep="\n")
