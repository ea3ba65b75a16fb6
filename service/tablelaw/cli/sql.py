"""`tablelaw sql`."""

import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from numbers import Number
from typing import Annotated, Literal

import typer

from tablelaw.cli.options import OptionalConfig, StoreOption, store_url
from tablelaw.cli.stores import implied_config

# Columns are as wide as this many first rows need, so that a long result is printed as it comes.
_MEASURED_ROWS = 2000
_WIDEST_PADDING = 80


def sql(
    query: Annotated[
        str | None,
        typer.Argument(help="One SELECT, or a view to describe. Without it, views are listed."),
    ] = None,
    format: Annotated[
        Literal["table", "json", "csv"], typer.Option(help="For people, or for programs.")
    ] = "table",
    store: StoreOption = None,
    config: OptionalConfig = None,
) -> None:
    """Query the findings. The store is only read."""
    from tablelaw.store.connection import open_store
    from tablelaw.store.queries import run_query
    from tablelaw.store.views import VIEWS
    from tablelaw.store.views.comments import meanings

    if query is None:
        _write(("view", "shows"), [(name, VIEWS[name].__doc__) for name in sorted(VIEWS)], format)
        return
    if query in VIEWS:
        _write(("column", "meaning"), meanings(query).items(), format)
        return
    config = implied_config(store, config)
    with (
        open_store(store_url(store, config), create=False) as opened,
        run_query(opened, query) as (names, rows),
    ):
        _write(names, rows, format)


def _write(
    names: Sequence[str], rows: Iterable[Sequence[object]], format: Literal["table", "json", "csv"]
) -> None:
    from tablelaw.reports.rows import write_rows

    if format == "table":
        _print_table(names, rows)
    else:
        write_rows(names, rows, format, sys.stdout)


def _print_table(names: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a line for each row and cut nothing off: ids and keys get copied from here."""
    from rich.cells import cell_len

    from tablelaw.cli.console import printable
    from tablelaw.reports.rows import as_json
    from tablelaw.words import counted

    def text(value: object) -> str:
        if isinstance(value, dict | list | bool):
            return printable(as_json(value))
        return printable(float(f"{value:.10g}") if isinstance(value, float) else value)

    def line(row: Sequence[object]) -> str:
        cells = []
        for value, width in zip(row, widths, strict=True):
            cell = text(value)
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if isinstance(value, Number) else cell + padding)
        return "  ".join(cells).rstrip()

    rest = iter(rows)
    first = list(islice(rest, _MEASURED_ROWS))
    widths = [
        min(max(cell_len(text(value)) for value in column), _WIDEST_PADDING)
        for column in zip(names, *first, strict=True)
    ]
    print(line(names), line(["-" * width for width in widths]), sep="\n")
    count = 0
    for row in chain(first, rest):
        print(line(row))
        count += 1
    print(f"({counted(count, 'row')})")
