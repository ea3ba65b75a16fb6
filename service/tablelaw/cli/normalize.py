"""`tablelaw normalize`."""

from typing import Annotated, Literal

import typer

from tablelaw.cli import one_table, options
from tablelaw.errors import UsageError


@one_table.with_run_options
def normalize(
    run: one_table.RunOptions,
    source: Annotated[
        str | None, typer.Argument(help="As for `profile`; not needed with --dependency.")
    ] = None,
    table: one_table.TableArgument = None,
    dependency: Annotated[
        list[str] | None,
        typer.Option(
            "--dependency", "-d", metavar="'A,B -> C'", help="Start from these; repeatable."
        ),
    ] = None,
    columns: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="The columns.", show_default="all")
    ] = None,
    max_error: Annotated[
        str, typer.Option(metavar="SHARE", help="The share of rows that may break a dependency.")
    ] = "0",
    tolerance: Annotated[
        str | None, typer.Option(metavar="SHARE", help="Start from tolerance dependencies.")
    ] = None,
    max_lhs: Annotated[
        int, typer.Option(help="The most columns in a determinant; 0 for no limit.")
    ] = 3,
    keep: Annotated[
        Literal["useful", "all"], typer.Option(help="Leave out what chance explains, or not.")
    ] = "useful",
    closure: Annotated[
        list[str] | None, typer.Option(metavar="A,B,...", help="Show what these determine.")
    ] = None,
    implies: Annotated[
        list[str] | None, typer.Option(metavar="'A,B -> C'", help="Say whether this follows.")
    ] = None,
    output_format: Annotated[
        Literal["table", "json", "sql"],
        typer.Option("--format", help="For people, for programs, or the split as DDL."),
    ] = "table",
    top: one_table.TopOption = 15,
) -> None:
    """Find a table's keys and normal form, and how to split it without loss."""
    from tablelaw.advice.normal_forms.analysis import LISTED_TABLE, advise_on_list
    from tablelaw.advice.settings import NormalizeSettings
    from tablelaw.budget import Budget
    from tablelaw.cli.advice import print_advice
    from tablelaw.findings.tables import TableResult

    settings = NormalizeSettings.checked(
        options.given(
            dependencies=dependency,
            columns=one_table.names(columns),
            max_error=max_error,
            tolerance=tolerance,
            max_lhs=max_lhs,
            keep=keep,
            closures=[one_table.names(each) for each in closure or ()],
            implies=implies,
        )
    )
    if source is not None:
        result = run.analyse("normalize", source, table, normalize=settings)
    elif run.store is None:
        advice = advise_on_list(LISTED_TABLE, settings, Budget())
        result = TableResult("", LISTED_TABLE, "ok", schema_advice=advice)
    else:
        raise UsageError("The store keeps results by table, so --store needs a source.")
    print_advice(result, output_format, top)
