"""`tablelaw explain`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from tablelaw.cli import options
from tablelaw.cli.stores import implied_config
from tablelaw.errors import UsageError

if TYPE_CHECKING:
    from tablelaw.findings.identity import RowKey


def explain(
    finding: options.FindingArgument,
    store: options.StoreOption = None,
    config: options.OptionalConfig = None,
    rows: Annotated[int, typer.Option(min=1, max=1000, help="Rows, or periods, to show.")] = 10,
    pair: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="KEY KEY", help="Compare two rows, named as in the views."),
    ] = None,
    audit_name: Annotated[
        str | None, typer.Option("--audit", help="Which of several audits of the same columns.")
    ] = None,
    sql: Annotated[bool, typer.Option("--sql", help="Print a query that lists them all.")] = False,
    output_format: options.FormatOption = "table",
) -> None:
    """Say what a finding means, and show its rows."""
    from tablelaw.cli.console import progress_line
    from tablelaw.cli.documents import print_json
    from tablelaw.cli.explanation import explanation_document, print_explanation
    from tablelaw.config.loading import load_config
    from tablelaw.findings.ledger import LEDGER_KIND
    from tablelaw.runner import explain as explaining
    from tablelaw.runner.control import RunControl
    from tablelaw.runner.recipe import recipe_from
    from tablelaw.store.connection import open_store
    from tablelaw.store.lookup import find_finding, listed_suspects
    from tablelaw.suspects.explaining import explain_suspects

    keys = pair and (_row_key(pair[0]), _row_key(pair[1]))
    config = implied_config(store, config, finding)
    with open_store(options.store_url(store, config), create=False) as opened:
        found = find_finding(opened, finding)
        if found.subject.kind == "metric":
            if sql or pair:
                raise UsageError("No rows break a metric. Leave out --sql and --pair.")
            from tablelaw.cli.metrics import explain_metric

            loaded = load_config(config) if config else None
            explain_metric(opened, found, loaded, rows, output_format == "json")
            return
        cells = listed_suspects(opened, found) if found.subject.kind == "cells" else ()
    if audit_name is not None and found.audit is not None:
        found = replace(found, audit=audit_name)
    recipe = recipe_from(found, load_config(config) if config else None)
    if found.subject.kind == LEDGER_KIND:
        if sql or pair:
            raise UsageError("A ledger group has no query and no pair. Leave out --sql and --pair.")
        from tablelaw.cli.ledger import explain_group

        explain_group(found, recipe, rows, output_format == "json")
        return
    with progress_line() as progress:
        examples, control = 0 if sql else rows, RunControl(progress)
        if cells:
            told = explaining.read_again(
                found,
                recipe,
                control,
                lambda table, _: explaining.with_context(
                    table.snapshot, explain_suspects(table, found.subject.label, cells, examples)
                ),
            )
        else:
            told = explaining.explain(found, recipe, examples, keys, control)
    if sql:
        if told.sql is None:
            raise UsageError("No rows break this finding, so there is no SQL that lists them.")
        print(f"{told.sql};")
    elif output_format == "json":
        print_json(explanation_document(found, told))
    else:
        print_explanation(found, recipe, told)


def _row_key(text: str) -> "RowKey":
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(dict[str, bool | int | str | None]).validate_json(text, strict=True)
    except ValidationError:
        raise UsageError("""Name a row as the views do, such as '{"entry_id": 17}'.""") from None
