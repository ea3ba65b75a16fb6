"""`tablelaw normalize`."""

from typing import Annotated, Literal

import typer

from tablelaw.cli import one_table, options
from tablelaw.errors import UsageError


def normalize(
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
    store: one_table.StoreOption = None,
    engine: options.EngineOption = "auto",
    where: options.WhereOption = None,
    exclude: options.ExcludeOption = None,
    memory: options.MemoryOption = None,
    time_per_table: options.TimeOption = None,
    delimiter: options.DelimiterOption = None,
    encoding: options.EncodingOption = None,
    header: options.HeaderOption = None,
    null: options.NullOption = None,
) -> None:
    """Find a table's keys and normal form, and how to split it without loss."""
    from tablelaw.budget import Budget
    from tablelaw.cli.advice import print_advice
    from tablelaw.config.decisions import NormalizeSettings
    from tablelaw.findings.tables import TableResult
    from tablelaw.jobs.normalize import LISTED_TABLE, advise_on_list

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
        result = one_table.analyse(
            *("normalize", source, table, store),
            reading=options.given(delimiter=delimiter, encoding=encoding, header=header, null=null),
            of_job={
                "engine": engine,
                "limits": options.given(memory=memory, time_per_table=time_per_table),
            },
            of_table=options.given(where=where, exclude=exclude, normalize=settings),
        )
    elif store is None:
        advice = advise_on_list(LISTED_TABLE, settings, Budget())
        result = TableResult("", LISTED_TABLE, "ok", schema_advice=advice)
    else:
        raise UsageError("The store keeps results by table, so --store needs a source.")
    print_advice(result, output_format, top)
