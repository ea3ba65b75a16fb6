"""The `tablelaw` command."""

import logging
import signal
import sys
from typing import Annotated, Literal

import typer

from tablelaw.cli.demo import demo
from tablelaw.cli.profile import profile
from tablelaw.cli.run import run
from tablelaw.errors import TablelawError

app = typer.Typer(
    help="Find the rules that a database's tables obey, and the rows that break them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (demo, profile, run):
    app.command()(command)


class _MessageOnly(logging.Formatter):
    """Leaves out tracebacks, whose text may quote a row or a password."""

    def format(self, record: logging.LogRecord) -> str:
        return record.getMessage()


@app.callback()
def set_up_logging(
    log_format: Annotated[
        Literal["text", "json"], typer.Option(help="Warnings in words, or every event as JSON.")
    ] = "text",
) -> None:
    if log_format == "json":
        from tablelaw.jobs.logs import log_as_json

        log_as_json()
        return
    handler = logging.StreamHandler()
    handler.setFormatter(_MessageOnly())
    handler.addFilter(logging.Filter("tablelaw"))
    logging.basicConfig(handlers=[handler])


def main() -> None:
    # A job that is told to stop cancels its query and records that, as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except TablelawError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
