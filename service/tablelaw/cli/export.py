"""`tablelaw export`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast, get_args

import typer

from tablelaw.cli.options import OptionalConfig, StoreOption, store_url
from tablelaw.errors import UsageError
from tablelaw.reports.files import written

if TYPE_CHECKING:
    from tablelaw.store.connection import Store
    from tablelaw.store.exports import TableRule

Format = Literal["csv", "json", "parquet", "xlsx"]


def export(
    what: Annotated[
        str,
        typer.Argument(
            help="dbt for dbt tests, ddl for constraints, mermaid or dbml for a diagram of "
            "the references, or a view's name."
        ),
    ],
    findings: Annotated[
        list[str] | None,
        typer.Argument(help="For dbt and ddl: findings' ids.", show_default="all rules"),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The file to write; for dbt, the project's folder."),
    ] = None,
    format: Annotated[
        Format | None, typer.Option(help="For a view.", show_default="the file's suffix, or csv")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this source. Not for a view.")
    ] = None,
    store: StoreOption = None,
    config: OptionalConfig = None,
) -> None:
    """Write rules as dbt tests or constraints, references as a diagram, or a view as a file."""
    from tablelaw.store.connection import open_store

    rules, diagram = what in ("dbt", "ddl"), what in ("mermaid", "dbml")
    if (format if rules or diagram else source) or (findings and not rules):
        raise UsageError(
            "--format goes with a view; findings and --source go with dbt and ddl, "
            "and --source also with a diagram."
        )
    with open_store(store_url(store, config), create=False) as opened:
        if what == "dbt":
            _export_dbt(_rules(opened, findings or (), source), output)
        elif what == "ddl":
            _export_constraints(_rules(opened, findings or (), source), output)
        elif diagram:
            _export_diagram(opened, what, source, output)
        else:
            _export_view(opened, what, format or _format_of(output), output)


def _rules(store: "Store", ids: Sequence[str], source: str | None) -> "list[TableRule]":
    from tablelaw.store.exports import rules_to_export

    rules = [rule for rule in rules_to_export(store, ids) if source in (None, rule.source)]
    if not rules:
        raise UsageError(
            f"There are no rules to export{f' from the source {source!r}' if source else ''}. "
            "Give the ids of findings, or accept some first."
        )
    return rules


def _export_dbt(rules: "Sequence[TableRule]", project: Path | None) -> None:
    from tablelaw.reports.dbt import dbt_files

    if project is None:
        raise UsageError("Name the dbt project's folder with -o.")
    for path, text in dbt_files(rules).items():
        with written(project / path) as file:
            file.write(text)


def _export_constraints(rules: "Sequence[TableRule]", output: Path | None) -> None:
    from tablelaw.reports.constraints import constraints_sql

    with written(output) as file:
        file.write(constraints_sql(rules))


def _export_diagram(store: "Store", form: str, source: str | None, output: Path | None) -> None:
    from tablelaw.reports.diagrams import read_diagram

    diagram = read_diagram(store, source)
    with written(output) as file:
        file.write("\n".join(diagram.mermaid() if form == "mermaid" else diagram.dbml()) + "\n")


def _export_view(store: "Store", name: str, format: Format, output: Path | None) -> None:
    from tablelaw.reports.rows import write_rows
    from tablelaw.store.queries import read_view
    from tablelaw.store.views import view

    if format in ("parquet", "xlsx") and output is None:
        raise UsageError("Name the file with -o.")
    if format == "xlsx":
        from tablelaw.reports.workbook import open_workbook

        with read_view(store, name) as (names, rows), open_workbook(cast(Path, output)) as workbook:
            workbook.add_sheet(name, names, rows)
        return
    with read_view(store, name) as (names, rows), written(output) as file:
        if format == "parquet":
            from tablelaw.reports.parquet import write_parquet

            write_parquet(view(name), rows, file.buffer)
        else:
            write_rows(names, rows, format, file)


def _format_of(output: Path | None) -> Format:
    suffix = output.suffix[1:].lower() if output else None
    return cast(Format, suffix) if suffix in get_args(Format) else "csv"
