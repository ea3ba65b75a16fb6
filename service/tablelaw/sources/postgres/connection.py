"""A read-only transaction whose queries obey a budget."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg import generators
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult

from tablelaw.budget import Budget
from tablelaw.errors import SourceError, UsageError
from tablelaw.sources.postgres.failures import connection_failure, query_failure
from tablelaw.urls import libpq_url, without_password

OLDEST_VERSION = 13
_DEFAULTS = {"fallback_application_name": "tablelaw", "keepalives_idle": 60}
_GRACE_SECONDS = 5
_LONGEST_TIMEOUT_MS = 2**31 - 1
# Values are compared and shown as text, which must not depend on the role's own settings.
FORMATS = {
    "TimeZone": "UTC",
    "DateStyle": "ISO",
    "IntervalStyle": "postgres",
    "extra_float_digits": "3",
    "bytea_output": "hex",
    "standard_conforming_strings": "on",
    # Compiling a query costs more than it saves on the many short ones.
    "jit": "off",
}
# A stricter timeout that the role already has is kept.
_LIMIT_STATEMENTS = """
    SELECT set_config(name, wanted::text, true)
    FROM (VALUES ('statement_timeout', {limit}),
                 ('client_connection_check_interval', 1000)) AS w(name, wanted)
    WHERE 1000 * extract(epoch FROM current_setting(name, true)::interval) NOT BETWEEN 1 AND wanted
      AND (name = 'statement_timeout' OR version() ~ 'linux');
    SAVEPOINT usable
"""


def connection_options(url: str) -> dict[str, Any]:
    defaults = {**_DEFAULTS, "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT") or 10}
    try:
        return {**defaults, **conninfo_to_dict(libpq_url(url)), "client_encoding": "UTF8"}
    except (psycopg.Error, UnicodeError):
        raise UsageError("The Postgres URL has an unknown or malformed option.") from None


def set_local(settings: dict[str, str]) -> str:
    return "".join(f"SET LOCAL {name} = '{value}';" for name, value in settings.items())


class Transaction:
    """Everything is set with SET LOCAL, since nothing else passes a transaction pooler."""

    def __init__(self, connection: psycopg.Connection[Any], budget: Budget) -> None:
        self.connection = connection
        self.budget = budget
        self._cancelled = False

    def begin(self, lock_timeout_seconds: float) -> None:
        """Start, or start afresh. The snapshot is taken by the first query that follows."""
        settings = FORMATS | {
            # Joins are of a table to its own classes, whose number the planner cannot estimate.
            "enable_nestloop": "off",
            "idle_in_transaction_session_timeout": self._backstop(),
            "lock_timeout": _milliseconds(lock_timeout_seconds),
        }
        with self.guarded():
            self.connection.rollback()
            self.connection.execute(
                "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
                + set_local(settings)
                + "SAVEPOINT usable"
            )

    def limit_statements(self) -> None:
        """Have the server end a query that outlives the budget or this process."""
        self.rows(_LIMIT_STATEMENTS.format(limit=self._backstop()))

    def rows(self, sql: str, parameters: dict[str, Any] | None = None) -> list[tuple[Any, ...]]:
        with self.guarded():
            return self.connection.execute(sql, parameters).fetchall()

    def parse(self, sql: str) -> PGresult:
        """Describe one statement without running it. Call it inside `guarded()`."""
        raw = self.connection.pgconn
        raw.send_prepare(b"", sql.encode())
        self.finish_command()
        raw.send_describe_prepared(b"")
        return self.finish_command()

    def finish_command(self) -> PGresult:
        """Wait for the result of a command that was sent past psycopg's cursors."""
        result: PGresult = self.connection.wait(generators.execute(self.connection.pgconn))[0]
        if result.status == ExecStatus.FATAL_ERROR:
            raise psycopg.errors.error_from_result(result)
        return result

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Cancel the block's query with the budget, word its error, and recover from it."""
        if self.connection.info.transaction_status == TransactionStatus.ACTIVE:
            # psycopg would wait for ever.
            raise RuntimeError("a query was started while a stream was still open")
        try:
            with self.budget.cancelling(self._cancel):
                yield
        except psycopg.Error as error:
            self.budget.check()
            raise query_failure(error) from None
        finally:
            if self.connection.info.transaction_status == TransactionStatus.INERROR:
                with suppress(psycopg.Error):
                    self.connection.execute("ROLLBACK TO usable")

    def is_reusable(self) -> bool:
        """A request to cancel may arrive late, and would then hit another table's query."""
        status = self.connection.info.transaction_status
        return status == TransactionStatus.INTRANS and not self._cancelled

    def _backstop(self) -> str:
        """The server's limits are for a client that hangs or dies: the budget acts first."""
        return _milliseconds(self.budget.seconds_left + _GRACE_SECONDS)

    def _cancel(self) -> None:
        self._cancelled = True
        with suppress(psycopg.Error):
            self.connection.cancel_safe(timeout=_GRACE_SECONDS)


@contextmanager
def connect(url: str, budget: Budget) -> Iterator[Transaction]:
    try:
        # Named prepared statements would outlive the transaction in a pooler's connection.
        connection = psycopg.connect(
            autocommit=True, prepare_threshold=None, **connection_options(url)
        )
    except psycopg.Error as error:
        cause, transient = connection_failure(error)
        message = f"Cannot connect to {without_password(url)}: {cause}."
        raise SourceError(message, transient=transient) from None
    try:
        if connection.info.server_version < OLDEST_VERSION * 10_000:
            raise SourceError(f"This Postgres is too old: tablelaw reads {OLDEST_VERSION} and up.")
        yield Transaction(connection, budget)
    finally:
        with suppress(psycopg.Error):
            if connection.info.transaction_status == TransactionStatus.ACTIVE:
                connection.cancel_safe(timeout=_GRACE_SECONDS)
            else:
                # A pooler throws away a server connection that is left inside a transaction.
                connection.rollback()
        connection.close()


def _milliseconds(seconds: float) -> str:
    return str(min(max(1, round(seconds * 1000)), _LONGEST_TIMEOUT_MS))
