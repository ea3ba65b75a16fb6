"""A store in a SQLite file."""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, Engine, QueuePool, create_engine

from tablelaw.errors import StoreError, UsageError

PREFIX = "sqlite:///"
WAIT_SECONDS = 120
# The store uses RETURNING.
OLDEST_VERSION = (3, 35)
FILE_MODE = 0o660
"""A new store, report or export is closed to other users, whatever the umask."""

# Keyed by primary result code. The flag says whether trying again may help.
_FAILURES = {
    sqlite3.SQLITE_BUSY: ("stayed locked by another process", True),
    sqlite3.SQLITE_FULL: ("is on a full disk. Free some space, or run tablelaw prune", True),
    sqlite3.SQLITE_IOERR: ("could not be read or written. Check the disk and its free space", True),
    sqlite3.SQLITE_CANTOPEN: ("cannot be opened. Check that its folder exists", False),
    sqlite3.SQLITE_READONLY: ("is read-only. Check the rights on it and on its folder", False),
    sqlite3.SQLITE_NOTADB: ("is not a SQLite file. Name another store", False),
    sqlite3.SQLITE_CORRUPT: ("is damaged. Restore it from a backup", False),
}


class SqliteBackend:
    driver_error = sqlite3.Error

    def __init__(self, url: str, *, create: bool) -> None:
        self.path = Path(url.removeprefix(PREFIX)).expanduser().absolute()
        self.name = str(self.path)
        self.url = PREFIX + self.name
        if url.removeprefix(PREFIX) == ":memory:" or self.path.is_dir():
            raise UsageError("A SQLite store is a file. Write sqlite:///path/to/store.sqlite.")
        if sqlite3.sqlite_version_info < OLDEST_VERSION:
            raise StoreError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and a store needs "
                f"{OLDEST_VERSION[0]}.{OLDEST_VERSION[1]} or later. "
                "Upgrade it, or use a Postgres store."
            )
        if not create and not self.path.exists():
            raise UsageError(f"There is no store at {self.name}. Name one with --store or -c.")

    def engine(self) -> Engine:
        return create_engine(
            "sqlite://", creator=self._connect, poolclass=QueuePool, hide_parameters=True
        )

    def begin(self, connection: Connection, purpose: str) -> None:
        connection.exec_driver_sql(f"PRAGMA query_only = {purpose == 'reading'}")
        # A migration alters a table by dropping it, which must not cascade to its children.
        connection.exec_driver_sql(f"PRAGMA foreign_keys = {purpose != 'migrating'}")
        # A writer that began as a reader would fail at once on a busy store, and not wait.
        connection.exec_driver_sql("BEGIN" if purpose == "reading" else "BEGIN IMMEDIATE")

    def failure(self, error: BaseException) -> StoreError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        name = getattr(error, "sqlite_errorname", type(error).__name__)
        unknown = ("refused a statement. Check that only tablelaw has written to it", False)
        cause, transient = _FAILURES.get(code, unknown)
        return StoreError(f"The store {self.name} {cause} ({name}).", transient=transient)

    def query_mistake(self, error: BaseException) -> str | None:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
        return str(error) if code in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_READONLY) else None

    def _connect(self) -> sqlite3.Connection:
        # SQLite gives its -wal and -shm files the same mode, and reports any failure itself.
        with suppress(OSError):
            self.path.resolve().touch(FILE_MODE, exist_ok=False)
        connection = sqlite3.connect(
            self.path, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        # ATTACH in a user's query would create a file, even when read-only.
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        connection.execute("PRAGMA cache_size = -64000")
        if connection.execute("PRAGMA page_count").fetchone() == (0,):
            # Large results are written a fifth faster than with pages of half this size.
            connection.execute("PRAGMA page_size = 8192")
            _use_write_ahead_log(connection)
        return connection


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """Let readers and a writer work at once. SQLite does not wait for the lock that this takes."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
