"""`bdx forecast`: the onset and remaining life of each run."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from bdx_desktop.cli import options
from bdx_desktop.cli.output import print_failure, print_json, progress_bar
from bdx_desktop.domain.errors import BdxError

if TYPE_CHECKING:
    from bdx_desktop.domain.forecast import Forecast


def forecast(
    runs: Annotated[
        list[str],
        typer.Argument(
            metavar="RUN...", help="A folder of snapshots, an HDF5 or MAT matrix, or a trend table."
        ),
    ],
    channel: options.Channel = None,
    interval: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Time between readings, in place of the run's own."),
    ] = None,
    fpt: Annotated[
        int | None, typer.Option(metavar="INDEX", help="Place the onset at this reading; the first is 0.")
    ] = None,
    failed: Annotated[
        bool, typer.Option("--failed", help="The run ended in failure: chart its true line.")
    ] = False,
    rate: options.Rate = None,
    rpm: options.Rpm = None,
    unit: options.Unit = None,
    bearing: options.BearingName = None,
    orders: options.Orders = None,
    model: options.Model = None,
    report: options.Report = None,
    machine: options.ReportMachine = "",
    point: options.ReportPoint = "",
    analyst: options.Analyst = "",
    letter: options.Letter = False,
    logo: options.Logo = None,
    as_json: options.AsJson = False,
) -> None:
    """Say when a bearing's damage began, and how long it has left."""
    from dataclasses import replace

    from bdx_desktop.domain.run import RunSettings
    from bdx_desktop.workflows.forecast import forecast_run, life_card, open_run

    signal = options.settings_from(rate, rpm, unit, bearing=bearing, orders=orders)
    settings = RunSettings(channel=channel, interval_s=interval, signal=signal)
    details = options.details_from(analyst, letter, logo, machine, point)
    life_card(model)
    forecasts = []
    with progress_bar() as progress:
        for done, path in enumerate(runs):
            step = progress.step(done, len(runs))
            try:
                run = replace(open_run(path, settings, step.part(0, 0.8)), failed=failed)
                result = forecast_run(run, model, fpt, step.part(0.8, 1))
            except BdxError as error:
                print_failure(path, error, as_json)
                continue
            forecasts.append(result)
            if as_json:
                print_json({"file": path, **_described(result)})
            else:
                print(_in_words(path, result))
    if report and forecasts:
        from bdx_desktop.report.life_pages import write_life_report

        write_life_report(forecasts, report, details)
    raise typer.Exit(int(len(forecasts) < len(runs)))


def _described(forecast: "Forecast") -> dict[str, Any]:
    from datetime import datetime

    from bdx_desktop.domain.forecast import Stage
    from bdx_desktop.workflows.outlook import outlook_of

    run, onset, outlook = forecast.run, forecast.onset, outlook_of(forecast, datetime.now())
    names = ("life_fraction", "rul_hours", "rul_low_hours", "rul_high_hours")
    columns = {"time_s": run.time_s.tolist()} | {name: getattr(forecast, name).tolist() for name in names}
    return {
        "channel": run.channel,
        "model": forecast.model,
        "status": forecast.stages[-1],
        "summary": outlook.heading,
        "action": outlook.action,
        "fpt_index": onset.index if onset else None,
        "confirmed_index": onset.confirmed_index if onset else None,
        "started_at": run.started_at and run.started_at.isoformat(timespec="seconds"),
        "replace_by": outlook.replace_by and outlook.replace_by.isoformat(timespec="seconds"),
        "overdue": forecast.stages[-1] is Stage.OVERDUE,
        "familiar": forecast.familiar if onset else None,
        "readings_needed": forecast.readings_needed[-1],
        "next_reading_hours": outlook.next_reading_hours,
        "notes": outlook.notes,
        "points": [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)],
    }


def _in_words(path: str, forecast: "Forecast") -> str:
    from datetime import datetime

    from bdx_desktop.workflows.outlook import outlook_of

    run, outlook = forecast.run, outlook_of(forecast, datetime.now())
    source = ("Readings", f"{len(run):,}, timed by {run.timed_by}")
    rows = [*outlook.facts, source, ("Model", forecast.model)]
    width = max(len(name) for name, _ in rows)
    lines = [outlook.action, *(f"{name:<{width}}  {value}" for name, value in rows), *outlook.notes]
    return "\n  ".join([f"{path}, {run.channel}: {outlook.heading}", *lines]) + "\n"
