"""`tablelaw report`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tablelaw.cli.options import OptionalConfig, StoreOption, store_url
from tablelaw.cli.stores import implied_config
from tablelaw.errors import SourceError


def report(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The HTML file to write.")
    ] = Path("tablelaw-report.html"),
    job: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this job.", show_default="all")
    ] = None,
    values: Annotated[
        bool,
        typer.Option("--values", help="Read cell values from the source into the page."),
    ] = False,
    store: StoreOption = None,
    config: OptionalConfig = None,
) -> None:
    """Write the current findings as one HTML file that works offline."""
    from tablelaw.cli.console import progress_line
    from tablelaw.reports.html import write_report
    from tablelaw.store.connection import open_store

    config = implied_config(store, config)
    with open_store(store_url(store, config), create=False) as opened, progress_line() as progress:
        read = None
        if values:
            from tablelaw.config.loading import load_config
            from tablelaw.runner.control import RunControl
            from tablelaw.runner.values import read_values

            loaded = load_config(config) if config else None
            read = partial(read_values, opened, loaded, RunControl(progress))
        unread = write_report(opened, output, job or (), config=config, read_values=read)
    print(f"Wrote {output}" + ". It holds cell values, so mind whom you send it to." * values)
    if unread:
        reasons = (f"\n  {name}: {reason}" for name, reason in unread.items())
        raise SourceError(f"The report lacks the values of these tables:{''.join(reasons)}")
