"""`tablelaw export`."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal, cast, get_args

import typer

from tablelaw.cli.options import OptionalConfig, StoreOption, store_url
from tablelaw.cli.stores import implied_config
from tablelaw.errors import UsageError
from tablelaw.reports.files import written

if TYPE_CHECKING:
    from tablelaw.findings.history import StoredFinding
    from tablelaw.store.connection import Store
    from tablelaw.store.exports import TableRule

Format = Literal["csv", "json", "parquet", "xlsx"]


def export(
    what: Annotated[
        str,
        typer.Argument(
            help="A finding's id for its rows, a view's name, dbt for dbt tests, ddl for "
            "constraints, or mermaid or dbml for a diagram of the references."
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
        Format | None,
        typer.Option(help="For a finding or a view.", show_default="the file's suffix, or csv"),
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="For rules and diagrams: only this source.")
    ] = None,
    store: StoreOption = None,
    config: OptionalConfig = None,
) -> None:
    """Write a finding's rows or a view to a file, rules for other tools, or a diagram."""
    from tablelaw.store.connection import open_store
    from tablelaw.store.lookup import find_finding

    rules, diagram = what in ("dbt", "ddl"), what in ("mermaid", "dbml")
    if (format if rules or diagram else source) or (findings and not rules):
        raise UsageError(
            "--format goes with a view or a finding; more ids and --source go with dbt and ddl, "
            "and --source also with a diagram."
        )
    format = format or _format_of(output)
    if format in ("parquet", "xlsx") and output is None:
        raise UsageError("Name the file with -o.")
    finding = what if re.fullmatch("[0-9a-f]+", what.lower()) else None
    config = implied_config(store, config, findings[0] if findings else finding)
    with open_store(store_url(store, config), create=False) as opened:
        if what == "dbt":
            _export_dbt(_rules(opened, findings or (), source), output)
        elif what == "ddl":
            _export_constraints(_rules(opened, findings or (), source), output)
        elif diagram:
            _export_diagram(opened, what, source, output)
        elif finding:
            _export_finding(find_finding(opened, what), config, format, output)
        else:
            _export_view(opened, what, format, output)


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
    from tablelaw.cli.console import err
    from tablelaw.reports.dbt import dbt_files

    if project is None:
        raise UsageError("Name the dbt project's folder with -o.")
    texts, left_out = dbt_files(rules)
    for path, text in texts.items():
        with written(project / path) as file:
            file.write(text)
    for line in left_out:
        err.print(line)


def _export_constraints(rules: "Sequence[TableRule]", output: Path | None) -> None:
    from tablelaw.reports.constraints import constraints_sql

    script = constraints_sql(rules)
    with written(output) as file:
        file.write(script)


def _export_diagram(store: "Store", form: str, source: str | None, output: Path | None) -> None:
    from tablelaw.reports.diagrams import read_diagram

    diagram = read_diagram(store, source)
    with written(output) as file:
        file.write("\n".join(diagram.mermaid() if form == "mermaid" else diagram.dbml()) + "\n")


def _export_finding(
    finding: "StoredFinding", config: Path | None, format: Format, output: Path | None
) -> None:
    import pyarrow.parquet as pq

    from tablelaw.cli.console import err, printable, progress_line
    from tablelaw.config.loading import load_config
    from tablelaw.runner.control import RunControl
    from tablelaw.runner.recipe import recipe_from
    from tablelaw.runner.violating_rows import violating_rows
    from tablelaw.words import counted

    recipe = recipe_from(finding, load_config(config) if config else None)
    if output and output.resolve() == Path(recipe.source.url).resolve():
        raise UsageError(f"{output} is the source, which is only read. Name another file.")
    with progress_line() as progress:
        table = violating_rows(finding, recipe, RunControl(progress))
    batches = ([c.to_pylist() for c in batch.columns] for batch in table.to_batches(10_000))
    rows = (row for columns in batches for row in zip(*columns, strict=True))
    _write("rows", table.column_names, rows, format, output, lambda to: pq.write_table(table, to))
    if output:
        err.print(f"Wrote {counted(len(table), 'row')} to {printable(output)}.")


def _export_view(store: "Store", name: str, format: Format, output: Path | None) -> None:
    from tablelaw.store.queries import read_view
    from tablelaw.store.views import view

    def as_parquet(file: BinaryIO) -> None:
        from tablelaw.reports.parquet import write_parquet

        write_parquet(view(name), rows, file)

    with read_view(store, name) as (names, rows):
        _write(name, names, rows, format, output, as_parquet)


def _write(
    title: str,
    names: Sequence[str],
    rows: Iterable[Sequence[object]],
    format: Format,
    output: Path | None,
    as_parquet: Callable[[BinaryIO], object],
) -> None:
    from tablelaw.reports.rows import write_rows

    if format == "xlsx":
        from tablelaw.reports.workbook import open_workbook

        with open_workbook(cast(Path, output)) as workbook:
            workbook.add_sheet(title, names, rows)
        return
    with written(output) as file:
        if format == "parquet":
            as_parquet(file.buffer)
        else:
            write_rows(names, rows, format, file)


def _format_of(output: Path | None) -> Format:
    suffix = output.suffix[1:].lower() if output else None
    return cast(Format, suffix) if suffix in get_args(Format) else "csv"
