"""A source of tables whose rows are numbered: files, sheets or data frames."""

import glob
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from itertools import count
from pathlib import Path

from tablelaw.budget import Budget
from tablelaw.sources.duckdb.connection import Connection
from tablelaw.sources.duckdb.reuse import CatalogPool
from tablelaw.sources.duckdb.session import DuckdbSession, stored_columns
from tablelaw.sources.names import unused_name
from tablelaw.sources.protocols import Snapshot, TableName
from tablelaw.sources.session import Place, StoredColumn, StoredTable
from tablelaw.sources.settings import ReadSettings
from tablelaw.sources.snapshot import SqlSnapshot
from tablelaw.sources.spelling import quoted, text_literal

_ROW_NUMBER = "_row"


@dataclass(frozen=True, slots=True)
class Written:
    """A hidden column that holds another column as text, with the cells that its type loses."""

    column: str
    unreadable_cells: int
    unreadable_rows: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Loaded:
    query: str
    """As `numbered` makes it."""
    query_for_user: str | None = None
    """The same without anything that the session has made, if there is such a query."""
    check_unchanged: Callable[[], None] = lambda: None
    """Raises if a file that is read in place is no longer what it was."""
    written: Mapping[str, Written] = field(default_factory=dict)
    notices: tuple[str, ...] = ()


def numbered(names: Sequence[str], values: Sequence[str], number: str, origin: str) -> str:
    """A query of the table's columns followed by the row's number, which counts from 1."""
    pairs = zip([*values, number], [*names, unused_name(_ROW_NUMBER, names)], strict=True)
    return (
        f"SELECT {', '.join(f'{value} AS {quoted(name)}' for value, name in pairs)} FROM {origin}"
    )


def path_literal(path: Path) -> str:
    """DuckDB takes every path for a pattern."""
    return text_literal(glob.escape(str(path)))


Loader = Callable[[Connection, str], Loaded]
"""Reads one table. If it copies the rows, it creates the table that its second argument names."""


class LoadedSource:
    """The names must differ by more than case. A table is loaded when it is first opened.

    Each snapshot may open the other tables too, so what one has loaded is kept for the next.
    """

    def __init__(
        self, loaders: Mapping[str, Loader], sizes: Mapping[str, int] | None = None
    ) -> None:
        self._sizes = {TableName(None, name): size for name, size in (sizes or {}).items()}
        self._loaders = {TableName(None, name): load for name, load in loaders.items()}
        self._pool = CatalogPool(partial(_LoadedTables, loaders=self._loaders))

    def tables(self) -> Sequence[TableName]:
        return list(self._loaders)

    def table_sizes(self) -> Mapping[TableName, int]:
        return self._sizes

    @contextmanager
    def snapshot(
        self, name: TableName, settings: ReadSettings, run_date: date, budget: Budget
    ) -> Iterator[Snapshot]:
        with self._pool.borrowed(budget, keep=lambda _: len(self._loaders) > 1) as catalog:
            yield SqlSnapshot(DuckdbSession(catalog.connection, catalog, name), settings, run_date)
            catalog.check_unchanged()


class _LoadedTables:
    """Implements `Catalog`."""

    def __init__(self, connection: Connection, loaders: Mapping[TableName, Loader]) -> None:
        self.connection = connection
        self._loaders = loaders
        self._loaded: dict[TableName, tuple[Loaded, StoredTable]] = {}
        self._numbers = count()
        connection.rows("CREATE SCHEMA loaded")

    @property
    def stand_ins(self) -> Mapping[TableName, str]:
        queries = {name: loaded.query_for_user for name, (loaded, _) in self._loaded.items()}
        return {name: query for name, query in queries.items() if query}

    def tables(self) -> Sequence[TableName]:
        return list(self._loaders)

    def read(self, name: TableName) -> StoredTable:
        if name not in self._loaded:
            with self.connection.outside_transaction():
                self._loaded[name] = self._load(name)
        return self._loaded[name][1]

    def check_unchanged(self) -> None:
        for loaded, _ in self._loaded.values():
            loaded.check_unchanged()

    def _load(self, name: TableName) -> tuple[Loaded, StoredTable]:
        connection, view = self.connection, quoted(name)
        loaded = self._loaders[name](connection, f"loaded.rows_{next(self._numbers)}")
        [(rows,)] = connection.rows(
            f"CREATE OR REPLACE VIEW {view} AS {loaded.query}; SELECT count(*) FROM {view}"
        )
        *columns, number = stored_columns(connection, f"FROM {view}", may_collate=False)
        place = Place(_ROW_NUMBER, number.column.name)
        hidden = {each.column for each in loaded.written.values()}
        shown = tuple(_marked(c, loaded.written) for c in columns if c.column.name not in hidden)
        return loaded, StoredTable(
            name, shown, (place,), estimated_rows=rows, notices=loaded.notices
        )


def _marked(stored: StoredColumn, written: Mapping[str, Written]) -> StoredColumn:
    if (own := written.get(stored.column.name)) is None:
        return stored
    column = replace(
        stored.column, unreadable_cells=own.unreadable_cells, unreadable_rows=own.unreadable_rows
    )
    return replace(stored, column=column, written=own.column)
