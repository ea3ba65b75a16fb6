"""`tablelaw demo`."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import typer

from tablelaw.cli import options

FOLDER = Path("tablelaw-demo")


def demo(store: options.StoreOption = None) -> None:
    """Check a generated shop on a clean night, and then on one with planted errors."""
    from tablelaw.cli.console import out, progress_line
    from tablelaw.cli.running import Terminal
    from tablelaw.errors import ExitStatus
    from tablelaw.reports.html import write_report
    from tablelaw.runner.control import RunControl
    from tablelaw.runner.demo import JOB, create_demo
    from tablelaw.runner.run import run_job
    from tablelaw.store.connection import open_store

    today = datetime.now(UTC).date()
    config = create_demo(FOLDER, options.store_url(store, None), today)
    with progress_line() as progress:
        # A clean day before gives today's run something to compare with.
        run_job(config, JOB, run_date=today - timedelta(days=1), control=RunControl(progress))
    status = Terminal(top=6).run_jobs(config, [JOB], today)
    report = FOLDER / "report.html"
    with open_store(config.store) as opened:
        write_report(opened, report)
    same_store = "" if store is None else " --store URL"
    out.print(f"The report is in {report.absolute()}", soft_wrap=True)
    out.print(f"`tablelaw explain ID{same_store}` shows the rows behind any line above.")
    # The planted errors are meant to fail their checks.
    raise typer.Exit(ExitStatus.CLEAN if status == ExitStatus.CHECK_FAILED else status)
