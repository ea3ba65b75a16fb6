"""A source of one table whose rows are numbered: a file or a data frame."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

from tablelaw.budget import Budget
from tablelaw.config.tables import TableSettings
from tablelaw.sources.duckdb.connection import Connection, connect
from tablelaw.sources.duckdb.session import DuckdbSession, stored_columns
from tablelaw.sources.protocols import Snapshot, TableName
from tablelaw.sources.session import Place, StoredTable
from tablelaw.sources.snapshot import SqlSnapshot
from tablelaw.sources.spelling import quoted

ROW_NUMBER = "_row"


@dataclass(frozen=True, slots=True)
class Loaded:
    """Queries for the table's columns followed by the row's number, which counts from 1."""

    query: str
    query_for_user: str | None
    """The same without anything that the session has made, if there is such a query."""


class SingleTableSource:
    def __init__(self, name: str, load: Callable[[Connection], Loaded]) -> None:
        self._name = TableName(None, name)
        self._load = load

    def tables(self) -> Sequence[TableName]:
        return [self._name]

    @contextmanager
    def snapshot(
        self, name: TableName, settings: TableSettings, run_date: date, budget: Budget
    ) -> Iterator[Snapshot]:
        with connect(budget) as connection:
            loaded = self._load(connection)
            view = quoted(self._name)
            [(rows,)] = connection.rows(
                f"CREATE VIEW {view} AS {loaded.query}; SELECT count(*) FROM {view}"
            )
            *columns, number = stored_columns(connection, f"FROM {view}", may_collate=False)
            place = Place(ROW_NUMBER, number.column.name)
            table = StoredTable(self._name, tuple(columns), (place,), estimated_rows=rows)
            session = DuckdbSession(connection, table, loaded.query_for_user)
            yield SqlSnapshot(session, settings, run_date)
