"""`tablelaw serve`."""

import gc
from typing import Annotated

import typer

from tablelaw.cli.options import DEFAULT_CONFIG, ConfigOption


def serve(
    config: ConfigOption = DEFAULT_CONFIG,
    workers: Annotated[
        int, typer.Option(min=1, max=256, help="How many jobs may run at once.")
    ] = 2,
) -> None:
    """Run jobs on their schedules, until SIGTERM or Ctrl-C."""
    from tablelaw.config.loading import load_config
    from tablelaw.runner.logs import log_as_json
    from tablelaw.scheduler.service import run_scheduler

    # Short commands put off collecting garbage, which a service would then keep for days.
    gc.set_threshold(2000)
    log_as_json()
    run_scheduler(load_config(config), workers)
