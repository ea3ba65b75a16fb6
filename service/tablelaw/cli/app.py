"""The `tablelaw` command."""

import sys

import typer

from tablelaw.errors import TablelawError

app = typer.Typer(
    help="Find the rules that a database's tables obey, and the rows that break them.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback's local variables would show passwords and cells.
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app()
    except TablelawError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
