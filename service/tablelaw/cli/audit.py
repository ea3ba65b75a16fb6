"""`tablelaw audit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tablelaw.cli import options
from tablelaw.cli.one_table import TableArgument
from tablelaw.errors import UsageError


def _column(meaning: str) -> Any:
    return typer.Option(metavar="COLUMN", help=meaning)


def audit(
    source: options.SourceArgument,
    amount: Annotated[str, _column("The amounts; payments are positive.")],
    table: TableArgument = None,
    date: Annotated[str | None, _column("The day of each payment.")] = None,
    party: Annotated[str | None, _column("Who is paid.")] = None,
    document: Annotated[str | None, _column("The invoice's or cheque's number.")] = None,
    account: Annotated[str | None, _column("Who pays, such as a card.")] = None,
    limit: Annotated[
        list[str] | None, typer.Option(metavar="N", help="An approval limit; repeatable.")
    ] = None,
    split_days: Annotated[int, typer.Option(help="The days that a split purchase may span.")] = 1,
    max_groups: Annotated[int, typer.Option(help="Groups to list for each test.")] = 10_000,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.xlsx", help="Write a workbook.")
    ] = None,
    store: options.StoreOption = None,
    evidence: options.EvidenceOption = "keys",
    where: options.WhereOption = None,
    key: options.KeyOption = None,
    exclude: options.ExcludeOption = None,
    memory: options.MemoryOption = None,
    time_per_table: options.TimeOption = None,
    output_format: options.FormatOption = "table",
    top: Annotated[int, typer.Option(min=2, help="Groups to print for each test.")] = 5,
    delimiter: options.DelimiterOption = None,
    encoding: options.EncodingOption = None,
    header: options.HeaderOption = None,
    null: options.NullOption = None,
) -> None:
    """Test a ledger for double payments, split purchases, gaps and odd amounts."""
    from tablelaw.audits.ledger.settings import AdHocLedger
    from tablelaw.cli.ledger import save_workbook
    from tablelaw.cli.running import Terminal
    from tablelaw.runner.ad_hoc import ad_hoc_config, one_table
    from tablelaw.runner.control import TableOutcome
    from tablelaw.sources.opening import open_source

    if output and output.suffix.lower() != ".xlsx":
        raise UsageError("-o writes an Excel workbook. Give a name that ends in .xlsx.")
    if output and output.resolve() == Path(source).resolve():
        raise UsageError(f"{output} is the source, which is only read. Name another file.")
    roles = options.given(amount=amount, date=date, party=party, document=document, account=account)
    steering = options.given(limits=limit, split_days=split_days, max_groups=max_groups)
    ledger = AdHocLedger.checked(roles | steering | {"whole_rows": output is not None})
    located = options.source_settings(
        source, delimiter=delimiter, encoding=encoding, header=header, null=null
    )
    name = str(one_table(open_source(located), table or "*"))
    config = ad_hoc_config(
        "audit",
        located,
        options.store_url(store, None),
        [options.given(name=name, ledger=ledger, where=where, key=key, exclude=exclude)],
        evidence=evidence,
        discovery=False,
        limits=options.given(memory=memory, time_per_table=time_per_table),
    )
    outcomes: list[TableOutcome] = []
    terminal = Terminal(output_format == "json", top, outcomes.append)
    status = terminal.run_jobs(config, ["audit"], ad_hoc=True)
    if not status:
        options.name_default_store(store)
    if output and not status:
        save_workbook(outcomes[-1], output)
    raise typer.Exit(status)
