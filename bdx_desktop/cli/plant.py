"""`bdx import`, `watch`, `status`, `report` and `export`: a plant's week, from a scheduled task."""

import os
import sys
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bdx_desktop.cli import options
from bdx_desktop.cli.output import print_failure, progress_bar
from bdx_desktop.cli.plant_output import (
    print_alerts,
    print_listed,
    print_outcome,
    print_preview,
    print_saved,
    print_status,
)
from bdx_desktop.domain.errors import BdxError, SettingError

if TYPE_CHECKING:
    from bdx_desktop.domain.plant import Target
    from bdx_desktop.domain.standing import Standing
    from bdx_desktop.plant.file import Plant
    from bdx_desktop.workflows.plant.placing import Placement
    from bdx_desktop.workflows.plant.preparing import Options

PlantFile = Annotated[Path, typer.Argument(metavar="PLANT.bdx")]
OnPoint = Annotated[str | None, typer.Option(metavar="MACHINE/POINT", help="Put every file on this point.")]
ByPattern = Annotated[
    str | None,
    typer.Option(
        help="Find each file's point in its path, as in {machine}/{point}_{date}. It is remembered."
    ),
]
Load = Annotated[float | None, typer.Option(metavar="PERCENT", help="The load, if it is not the usual one.")]
Search = Annotated[
    str, typer.Option(metavar="WORDS", help="Only points whose area, machine or name has these.")
]


def import_readings(
    plant_file: PlantFile,
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH...", help="Files or folders.")] = None,
    point: OnPoint = None,
    pattern: ByPattern = None,
    machines: Annotated[
        Path | None, typer.Option(metavar="LIST.csv", help="First import this machine list.")
    ] = None,
    channel: options.Channel = None,
    rate: options.Rate = None,
    rpm: options.Rpm = None,
    unit: options.Unit = None,
    sensitivity: options.Sensitivity = None,
    bearing: options.BearingName = None,
    orders: options.Orders = None,
    geometry: options.Geometry = None,
    machine_class: options.Machine = None,
    load: Load = None,
    interval: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="With --point: the time between undated files.")
    ] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Only show where the files would land.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Add readings to a plant and diagnose them. Makes the plant, machine and point if need be."""
    if not (paths or machines):
        raise SettingError("Name the files or folders to import, or give --machines.")
    if interval is not None and not point:
        raise SettingError("--interval times the files of one point, so it needs --point.")
    if preview and machines:
        raise SettingError("--preview changes nothing, so import the machine list first, without it.")
    settings = options.settings_from(rate, rpm, unit, sensitivity, bearing, orders, geometry, machine_class)

    from bdx_desktop.workflows.plant import editing, finding, placing

    target, files = _target(point, pattern), finding.find_files(paths or ())
    is_new = not os.path.exists(plant_file)
    if paths and not files and is_new:
        raise SettingError(f"There are no readings in {', '.join(paths)}.")
    plant = None if preview and is_new else _open_or_create(plant_file)
    failed = False
    if plant and machines:
        from bdx_desktop.workflows.plant.machine_list import import_machine_list

        listed = import_machine_list(plant, machines)
        print_listed(str(machines), listed, as_json)
        failed = bool(listed.skipped)
    if target:
        placements = placing.place_on(files, target, interval)
    else:
        remembered = plant.get("pattern") if plant else ""
        placements = placing.place_by_name(
            files, editing.points(plant) if plant else [], pattern or remembered
        )
    if plant is None or preview:
        print_preview(placements, as_json)
        return
    if pattern:
        plant.set("pattern", pattern)
    if paths:
        from bdx_desktop.workflows.plant.preparing import Options

        failed |= _import_route(plant, placements, Options(settings, channel or "", load), as_json)
    raise typer.Exit(int(failed))


def watch(
    plant_file: PlantFile,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER")],
    point: OnPoint = None,
    pattern: ByPattern = None,
    channel: options.Channel = None,
    rate: options.Rate = None,
    rpm: options.Rpm = None,
    unit: options.Unit = None,
    sensitivity: options.Sensitivity = None,
    bearing: options.BearingName = None,
    orders: options.Orders = None,
    as_json: options.AsJson = False,
) -> None:
    """Import a logger's files as they arrive, and print an alert when a point gets worse. Ctrl+C stops."""
    from bdx_desktop.workflows.plant.preparing import Options
    from bdx_desktop.workflows.plant.watching import POLL_S, FolderWatch

    if not os.path.isdir(folder):
        raise SettingError(f"{folder} is not a folder.")
    chosen = Options(options.settings_from(rate, rpm, unit, sensitivity, bearing, orders), channel or "")
    target, plant = _target(point, pattern), _open_or_create(plant_file)
    watching, trouble = FolderWatch(plant, folder, target, pattern or plant.get("pattern"), chosen), ""
    print(f"Watching {folder}. Ctrl+C stops.", file=sys.stderr)
    while True:
        try:
            news, trouble = watching.poll(), ""
        except BdxError as error:
            if str(error) != trouble:
                print_failure(str(folder), error, as_json)
            trouble = str(error)
        else:
            for outcome in news.outcomes:
                print_outcome(outcome, as_json)
            print_alerts(news.alerts, as_json)
        time.sleep(POLL_S)


def status(
    plant_file: PlantFile,
    search: Search = "",
    csv: Annotated[Path | None, typer.Option(metavar="OUT.csv", help="Also write the list as CSV.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """List a plant's points, worst first."""
    from bdx_desktop.workflows.plant.exports import write_status_csv

    plant, standings = _standings(plant_file, search)
    if csv:
        write_status_csv(plant, standings, csv)
    print_status(standings, as_json)


def report(
    plant_file: PlantFile,
    out: Annotated[Path, typer.Argument(metavar="OUT.pdf", help="The route PDF; or OUT.csv, for the list.")],
    search: Search = "",
    analyst: options.Analyst = "",
    letter: options.Letter = False,
    logo: options.Logo = None,
    as_json: options.AsJson = False,
) -> None:
    """Write a plant's route report: a summary, then a page for each machine that needs action."""
    if out.suffix.lower() not in (".pdf", ".csv"):
        raise SettingError(f"The report's name must end in .pdf or .csv, not “{out.name}”.")
    plant, standings = _standings(plant_file, search)
    if out.suffix.lower() == ".csv":
        from bdx_desktop.workflows.plant.exports import write_status_csv

        write_status_csv(plant, standings, out)
    else:
        from bdx_desktop.report.route_pages import write_route_report

        details = options.details_from(analyst, letter, logo)
        with progress_bar() as progress:
            write_route_report(plant, standings, out, details, progress)
    print_saved(out, as_json)


def export(
    plant_file: PlantFile,
    point: Annotated[str, typer.Argument(metavar="MACHINE/POINT")],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="Ends in .csv, .mat or .h5.")],
    taken: Annotated[
        str,
        typer.Option(metavar="DATE", help="Such as 2027-03-01 or '2027-03-01 14:05'. Default: the latest."),
    ] = "",
    as_json: options.AsJson = False,
) -> None:
    """Save one of a plant's readings as a file."""
    from bdx_desktop.domain.plant import Target
    from bdx_desktop.plant.file import Plant
    from bdx_desktop.workflows.plant.reading_export import export_measurement, find_measurement

    plant, target = Plant.open(plant_file), Target.parse(point)
    export_measurement(plant, find_measurement(plant, target, taken).id, out)
    print_saved(out, as_json)


def _import_route(plant: "Plant", placements: "list[Placement]", chosen: "Options", as_json: bool) -> bool:
    """Whether any file failed."""
    from bdx_desktop.workflows.plant.importing import import_files
    from bdx_desktop.workflows.plant.status import plant_status

    counts: Counter[str] = Counter()
    touched = set()
    with progress_bar() as progress:
        for outcome in import_files(plant, placements, chosen, progress.part(0, 0.95)):
            print_outcome(outcome, as_json)
            landed = outcome.result
            counts["failed" if isinstance(landed, BdxError) else landed.state] += 1
            if not isinstance(landed, BdxError) and landed.is_new:
                touched.add(landed.point.id)
        standings = plant_status(plant, progress.part(0.95, 1))
    if not as_json:
        print(", ".join(f"{count} {state}" for state, count in counts.items()) or "No files.")
        print_alerts([each for each in standings if each.worse and each.point.id in touched], as_json)
    return "failed" in counts


def _open_or_create(plant_file: Path) -> "Plant":
    """A forgotten first argument must not turn a reading's name into a plant."""
    from bdx_desktop.domain.plant import PLANT_SUFFIX
    from bdx_desktop.plant.file import Plant

    if plant_file.suffix.lower() != PLANT_SUFFIX:
        raise SettingError(
            f"Name the plant file first. It ends in {PLANT_SUFFIX}, and “{plant_file}” does not."
        )
    return Plant.open(plant_file, create=True)


def _target(point: str | None, pattern: str | None) -> "Target | None":
    from bdx_desktop.domain.plant import Target
    from bdx_desktop.workflows.plant.patterns import Pattern

    if point is not None and pattern is not None:
        raise SettingError("Give --point or --pattern, but not both.")
    if pattern:
        Pattern.parse(pattern)
    return None if point is None else Target.parse(point)


def _standings(plant_file: Path, search: str) -> "tuple[Plant, list[Standing]]":
    from bdx_desktop.plant.file import Plant
    from bdx_desktop.workflows.plant.status import plant_status

    plant = Plant.open(plant_file)
    with progress_bar() as progress:
        return plant, [each for each in plant_status(plant, progress) if each.point.matches(search)]
