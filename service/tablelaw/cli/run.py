"""`tablelaw run`."""

from datetime import datetime
from typing import Annotated

import typer

from tablelaw.cli import options


def run(
    jobs: Annotated[list[str] | None, typer.Argument(help="Job names.", show_default="all")] = None,
    config: options.ConfigOption = options.DEFAULT_CONFIG,
    day: Annotated[
        datetime | None,
        typer.Option("--date", formats=["%Y-%m-%d"], metavar="DAY", help="Run as of this day."),
    ] = None,
    output_format: options.FormatOption = "table",
) -> None:
    """Run jobs once, for cron, Airflow or CI."""
    from tablelaw.cli.running import Terminal
    from tablelaw.config.loading import load_config

    loaded = load_config(config)
    names = loaded.job_names(jobs or ())
    raise typer.Exit(Terminal(output_format == "json").run_jobs(loaded, names, day and day.date()))
