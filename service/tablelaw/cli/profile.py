"""`tablelaw profile`."""

from typing import Annotated, Literal

import typer

from tablelaw.cli import options
from tablelaw.cli.one_table import names


def profile(
    source: options.SourceArgument,
    tables: Annotated[
        list[str] | None, typer.Argument(help="Tables or patterns.", show_default="all")
    ] = None,
    store: options.StoreOption = None,
    kinds: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,...", help="Kinds of law, such as key,reference.", show_default="all"
        ),
    ] = None,
    max_error: Annotated[
        str, typer.Option(metavar="SHARE", help="The share of rows that may break a finding.")
    ] = "0.05",
    max_lhs: Annotated[
        int, typer.Option(help="The most columns in a determinant or key; 0 for no limit.")
    ] = 3,
    keep: Annotated[
        Literal["useful", "all"],
        typer.Option(help="What a person wants to read, or every minimal finding."),
    ] = "useful",
    tolerance: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="Also find which numbers move together, this closely."),
    ] = None,
    engine: options.EngineOption = "auto",
    evidence: options.EvidenceOption = "keys",
    where: options.WhereOption = None,
    key: options.KeyOption = None,
    exclude: options.ExcludeOption = None,
    memory: options.MemoryOption = None,
    time_per_table: options.TimeOption = None,
    output_format: options.FormatOption = "table",
    top: Annotated[int, typer.Option(min=2, help="Findings to print of each kind.")] = 12,
    delimiter: options.DelimiterOption = None,
    encoding: options.EncodingOption = None,
    header: options.HeaderOption = None,
    null: options.NullOption = None,
) -> None:
    """Find a source's laws and suspect cells, with no configuration."""
    from tablelaw.cli.console import err
    from tablelaw.cli.running import Terminal
    from tablelaw.runner.ad_hoc import ad_hoc_config

    reading = options.given(where=where, key=key, exclude=exclude)
    config = ad_hoc_config(
        "profile",
        options.source_settings(
            source, delimiter=delimiter, encoding=encoding, header=header, null=null
        ),
        options.store_url(store, None),
        [{"name": name, **reading} for name in tables or ["*"]],
        engine=engine,
        evidence=evidence,
        discovery=options.given(
            kinds=names(kinds), max_error=max_error, max_lhs=max_lhs, keep=keep, tolerance=tolerance
        ),
        limits=options.given(memory=memory, time_per_table=time_per_table),
    )
    status = Terminal(output_format == "json", top).run_jobs(config, ["profile"], ad_hoc=True)
    if options.DEFAULT_CONFIG.is_file():
        options.name_default_store(store)
    if output_format == "table" and err.is_terminal:
        err.print(
            "`tablelaw explain ID` shows a finding's rows, and `tablelaw report` every finding.",
            style="dim",
        )
    raise typer.Exit(status)
