"""A Postgres database as a source."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from typing import Any, Literal, Self

import psycopg
import pyarrow as pa
from psycopg import errors
from sqlalchemy import SelectBase, Text, cast

from tablelaw.budget import Budget
from tablelaw.errors import SourceError
from tablelaw.sources.postgres import catalog
from tablelaw.sources.postgres.connection import Transaction, connect, connection_options
from tablelaw.sources.postgres.copying import copy_batches
from tablelaw.sources.protocols import Expression, Snapshot, TableName
from tablelaw.sources.session import StoredColumn, unrepeatable
from tablelaw.sources.settings import ReadSettings, SourceSettings
from tablelaw.sources.snapshot import SqlSnapshot
from tablelaw.sources.spelling import quoted, spell

_ATTEMPTS = 3
# pg_class is read as of the snapshot, while the function sees the present.
_REWRITTEN_SINCE_SNAPSHOT = """
    SELECT FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation
    WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND l.relation >= 16384
      AND (c.oid IS NULL OR c.relfilenode <> pg_relation_filenode(c.oid))
"""


class PostgresSource:
    def __init__(self, settings: SourceSettings) -> None:
        connection_options(settings.url)
        self._url = settings.url
        self._lock_seconds = settings.lock_timeout.total_seconds()
        self._idle: list[tuple[psycopg.Connection[Any], ExitStack]] = []
        self._may_keep = False

    def tables(self) -> Sequence[TableName]:
        with connect(self._url, Budget(seconds=60)) as transaction:
            transaction.begin(self._lock_seconds)
            return catalog.list_tables(transaction)

    def table_sizes(self) -> dict[TableName, int]:
        with connect(self._url, Budget(seconds=60)) as transaction:
            transaction.begin(self._lock_seconds)
            return catalog.table_sizes(transaction)

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """Let the snapshots in the block share a connection. Each has a transaction of its own."""
        self._may_keep = True
        try:
            yield
        finally:
            self._may_keep = False
            while self._idle:
                self._idle.pop()[1].close()

    @contextmanager
    def snapshot(
        self, name: TableName, settings: ReadSettings, run_date: date, budget: Budget
    ) -> Iterator[Snapshot]:
        with ExitStack() as held:
            transaction = self._connected(held, budget)
            self._lock(transaction, name)
            transaction.limit_statements()
            yield SqlSnapshot(PostgresSession(transaction, name), settings, run_date)
            if self._may_keep and transaction.is_reusable():
                with suppress(psycopg.Error):
                    transaction.connection.rollback()
                    self._idle.append((transaction.connection, held.pop_all()))

    def _connected(self, held: ExitStack, budget: Budget) -> Transaction:
        if self._idle:
            connection, kept = self._idle.pop()
            held.push(kept)
            # The server may have ended it meanwhile.
            with suppress(psycopg.Error):
                connection.execute("")
                return Transaction(connection, budget)
        return held.enter_context(connect(self._url, budget))

    def _lock(self, transaction: Transaction, name: TableName) -> None:
        """Lock, then take the snapshot: one from before a TRUNCATE would see no rows at all."""
        for _ in range(_ATTEMPTS):
            transaction.begin(self._lock_seconds)
            # LOCK refuses materialized views, foreign tables and rights on single columns.
            # There a query takes the lock, after its snapshot, and `_hold` makes up for it.
            with (
                transaction.guarded(),
                suppress(errors.WrongObjectType, errors.InsufficientPrivilege),
            ):
                transaction.connection.execute(f"LOCK TABLE {quoted(name)} IN ACCESS SHARE MODE")
            if _hold(transaction, name):
                return
        raise _being_reloaded(name)


def _hold(transaction: Transaction, name: TableName) -> bool:
    """Keep a table locked, unless it was truncated or rewritten after the snapshot was taken."""
    transaction.rows(f"SELECT FROM {quoted(name)} LIMIT 0")
    intact = not transaction.rows(_REWRITTEN_SINCE_SNAPSHOT)
    with transaction.guarded():
        # Going back to a savepoint frees the locks taken since, so a new one keeps this lock.
        transaction.connection.execute("SAVEPOINT usable" if intact else "ROLLBACK TO usable")
    return intact


def _being_reloaded(name: TableName) -> SourceError:
    return SourceError(f"{name} is being reloaded. Run after the load.", transient=True)


class PostgresSession:
    """Implements `Session`."""

    dialect: Literal["postgres"] = "postgres"

    def __init__(self, transaction: Transaction, name: TableName) -> None:
        self._transaction = transaction
        self.table = catalog.read_table(transaction, name)

    def tables(self) -> Sequence[TableName]:
        return catalog.list_tables(self._transaction)

    def other(self, name: TableName) -> Self:
        if not _hold(self._transaction, name):
            raise _being_reloaded(name)
        return type(self)(self._transaction, name)

    def spell(self, query: SelectBase, *, for_user: bool = False) -> str:
        return spell(query)

    def objection(self, sql: str) -> str | None:
        with self._transaction.guarded():
            try:
                self._transaction.parse(sql)
            except (
                psycopg.ProgrammingError,
                psycopg.DataError,
                psycopg.NotSupportedError,
            ) as error:
                return f"{error.diag.message_primary}. {error.diag.message_hint or ''}".strip()
        return unrepeatable(catalog.volatile_functions(self._transaction, sql, self.table))

    def describe(self, name: str, sql: str) -> StoredColumn:
        return catalog.describe_result(self._transaction, name, sql)

    def as_text(self, value: Expression) -> Expression:
        return cast(value, Text)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._transaction.rows(sql)

    def batches(self, sql: str) -> Generator[pa.RecordBatch]:
        return copy_batches(self._transaction, sql)
