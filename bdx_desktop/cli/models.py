"""`bdx models`, `train` and `evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bdx_desktop.cli import options
from bdx_desktop.cli.output import print_failure, print_json, print_rows, print_table, progress_bar
from bdx_desktop.domain.errors import ModelError, SettingError
from bdx_desktop.domain.job import Job

Data = Annotated[Path | None, Option(envvar="BDX_DATA", help="The folder with recordings/ and runs/.")]
Originals = Annotated[Path | None, Option(help="The folder with the complete public data sets.")]
Work = Annotated[Path, Option(help="Caches and checkpoints, from which a stopped job resumes.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")]
Quick = Annotated[bool, Option("--quick", help="A few steps only, to check that everything works.")]

_WORK = Path("build", "work")


def models(
    names: Annotated[list[str] | None, Argument(metavar="[NAME_OR_DIR]...")] = None,
    as_json: options.AsJson = False,
) -> None:
    """List the bundled models and your own, or print the cards of the named ones."""
    from bdx_desktop.networks.cards import read_card
    from bdx_desktop.workflows.tuning.library import all_models, checked

    shelved = [] if names else [*map(checked, all_models())]
    cards = [*map(read_card, names or ()), *(each.card for each in shelved if each.card)]
    if as_json:
        for card in cards:
            print_json(asdict(card))
    elif not names:
        print_table(
            ("Model", "Version", "Tasks", "What it does"),
            [(c.name, c.version, c.tasks, c.summary) for c in cards],
        )
    else:
        for card in cards:
            fields = {**asdict(card), **card.scores}
            shown = [
                (key, value)
                for key, value in fields.items()
                if value and key not in ("name", "scores", "config")
            ]
            print_table((card.name, ""), shown)
    damaged = [each for each in shelved if each.problem]
    for each in damaged:
        print_failure(each.name, ModelError(each.problem), as_json)
    raise typer.Exit(int(bool(damaged)))


def train(
    model: Annotated[str, Argument(help="A name from `bdx models`.")] = "envelope",
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to save it. [default: build/models/MODEL]")
    ] = None,
    data: Data = None,
    originals: Originals = None,
    work: Work = _WORK,
    seed: Seed = 0,
    quick: Quick = False,
    as_json: options.AsJson = False,
) -> None:
    """Rebuild a model from its recipe. The result can be given to --model."""
    from bdx_desktop.workflows.models import train_model

    job = Job(out or Path("build", "models", model), work, data, originals, seed, quick)
    with progress_bar() as progress:
        card = train_model(model, job, progress)
    print_rows([{"model": card.name, "saved_in": str(job.out_dir), **card.scores}], as_json)


def evaluate(
    manifest: Annotated[
        Path | None, Argument(help="A manifest with a label column. [default: DATA/recordings/manifest.csv]")
    ] = None,
    listed: Annotated[
        Path | None, Option("--manifest", metavar="LIST.csv", help="The same, as an option.")
    ] = None,
    model: options.Model = None,
    study: Annotated[str | None, Option(metavar="NAME", help="Rerun a published table instead.")] = None,
    part: Annotated[list[str] | None, Option(metavar="NAME", help="Only this part of the study.")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where a study saves its pictures.")] = Path(
        "build", "studies"
    ),
    data: Data = None,
    originals: Originals = None,
    work: Work = _WORK,
    seed: Seed = 0,
    quick: Quick = False,
    as_json: options.AsJson = False,
) -> None:
    """Score the verdicts on labelled recordings, rig by rig."""
    manifest = manifest or listed or (data / "recordings" / "manifest.csv" if data else None)
    with progress_bar() as progress:
        if study:
            from bdx_desktop.workflows.models import run_study

            rows = list(
                run_study(study, Job(out, work, data, originals, seed, quick, tuple(part or ())), progress)
            )
        elif manifest:
            from bdx_desktop.workflows.evaluate import evaluate_manifest

            rows = list(evaluate_manifest(manifest, model, progress))
        else:
            raise SettingError("Name a labelled manifest, or give --data or --study.")
    print_rows(rows, as_json)
    raise typer.Exit(int(any("error" in row for row in rows)))
