"""`tablelaw report`."""

from pathlib import Path
from typing import Annotated

import typer

from tablelaw.cli.options import OptionalConfig, StoreOption, store_url


def report(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The HTML file to write.")
    ] = Path("tablelaw-report.html"),
    job: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this job.", show_default="all")
    ] = None,
    store: StoreOption = None,
    config: OptionalConfig = None,
) -> None:
    """Write the current findings as one HTML file that works offline."""
    from tablelaw.reports.html import write_report
    from tablelaw.store.connection import open_store

    with open_store(store_url(store, config), create=False) as opened:
        write_report(opened, output, job or ())
    print(f"Wrote {output}")
