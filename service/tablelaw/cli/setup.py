"""`tablelaw init`, `check` and `schema`: getting a configuration right."""

from pathlib import Path
from typing import Annotated

import typer

from tablelaw.cli import options
from tablelaw.errors import ExitStatus, UsageError


def init(
    source: options.SourceArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write; - prints it.")
    ] = options.DEFAULT_CONFIG,
    delimiter: options.DelimiterOption = None,
    encoding: options.EncodingOption = None,
    header: options.HeaderOption = None,
    null: options.NullOption = None,
) -> None:
    """Write a commented configuration with the laws that a source's tables obey."""
    from tablelaw.cli.console import progress_line
    from tablelaw.runner.control import RunControl
    from tablelaw.runner.init import PASSWORD_VARIABLE, starting_config

    settings = options.source_settings(
        source, delimiter=delimiter, encoding=encoding, header=header, null=null
    )
    with progress_line() as progress:
        text, has_values = starting_config(settings, output.resolve().parent, RunControl(progress))
    if output == Path("-"):
        print(text, end="")
        return
    try:
        with output.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(
            f"Cannot write {output} ({error.strerror}). Choose a file with -o."
        ) from None
    if has_values:
        print("Some of the commented rules name cell values. Read them before you share the file.")
    password = f"set {PASSWORD_VARIABLE}, then run " if PASSWORD_VARIABLE in text else ""
    print(f"Wrote {output}. Next: {password}tablelaw check -c {output}")


def check(config: options.ConfigOption = options.DEFAULT_CONFIG) -> None:
    """Validate a configuration, with its connections, rights, tables and columns."""
    from tablelaw.cli.console import out, print_grid, printable, progress_line, verdict_mark
    from tablelaw.config.loading import load_config
    from tablelaw.runner.check import check_config
    from tablelaw.runner.control import RunControl

    loaded = load_config(config)
    with progress_line() as progress:
        sections = check_config(loaded, RunControl(progress))
    for title, results in sections.items():
        out.print(printable(title), style="bold")
        lines = [(verdict_mark(not r.error), r.name, str(r.error or r.plan)) for r in results]
        print_grid(lines, indent=2)
    errors = [result.error for results in sections.values() for result in results if result.error]
    raise typer.Exit(max((error.exit_status for error in errors), default=ExitStatus.CLEAN))


def schema() -> None:
    """Print the JSON Schema of the configuration, for editors."""
    import json

    from tablelaw.config.json_schema import json_schema

    print(json.dumps(json_schema(), indent=2))
