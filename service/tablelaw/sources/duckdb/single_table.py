"""A source of one table whose rows are numbered: a file or a data frame."""

import glob
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from tablelaw.budget import Budget
from tablelaw.sources.duckdb.connection import Connection, connect
from tablelaw.sources.duckdb.session import DuckdbSession, stored_columns
from tablelaw.sources.names import unused_name
from tablelaw.sources.protocols import Snapshot, TableName
from tablelaw.sources.session import Place, StoredTable
from tablelaw.sources.settings import ReadSettings
from tablelaw.sources.snapshot import SqlSnapshot
from tablelaw.sources.spelling import quoted, text_literal

# Where a loader may put its rows; no file's name can clash with it.
LOADED = "loaded.rows"
_ROW_NUMBER = "_row"


@dataclass(frozen=True, slots=True)
class Loaded:
    query: str
    """As `numbered` makes it."""
    query_for_user: str | None = None
    """The same without anything that the session has made, if there is such a query."""
    check_unchanged: Callable[[], None] = lambda: None
    """Raises if a file that is read in place is no longer what it was."""


def numbered(names: Sequence[str], values: Sequence[str], number: str, origin: str) -> str:
    """A query of the table's columns followed by the row's number, which counts from 1."""
    pairs = zip([*values, number], [*names, unused_name(_ROW_NUMBER, names)], strict=True)
    return (
        f"SELECT {', '.join(f'{value} AS {quoted(name)}' for value, name in pairs)} FROM {origin}"
    )


def path_literal(path: Path) -> str:
    """DuckDB takes every path for a pattern."""
    return text_literal(glob.escape(str(path)))


class SingleTableSource:
    def __init__(self, name: str, load: Callable[[Connection], Loaded]) -> None:
        self._name = TableName(None, name)
        self._load = load

    def tables(self) -> Sequence[TableName]:
        return [self._name]

    @contextmanager
    def snapshot(
        self, name: TableName, settings: ReadSettings, run_date: date, budget: Budget
    ) -> Iterator[Snapshot]:
        with connect(budget) as connection:
            connection.rows("CREATE SCHEMA loaded")
            loaded = self._load(connection)
            view = quoted(self._name)
            [(rows,)] = connection.rows(
                f"CREATE VIEW {view} AS {loaded.query}; SELECT count(*) FROM {view}"
            )
            *columns, number = stored_columns(connection, f"FROM {view}", may_collate=False)
            place = Place(_ROW_NUMBER, number.column.name)
            table = StoredTable(self._name, tuple(columns), (place,), estimated_rows=rows)
            session = DuckdbSession(connection, table, loaded.query_for_user)
            yield SqlSnapshot(session, settings, run_date)
            loaded.check_unchanged()
