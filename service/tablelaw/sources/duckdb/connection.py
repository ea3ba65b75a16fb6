"""A private DuckDB instance whose queries obey a budget."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from tablelaw.budget import Budget
from tablelaw.errors import EXPRESSION_REMEDY, MemoryLimitError, SourceError, TablelawError
from tablelaw.scratch import scratch_folder

_SHARE_OF_BUDGET = 0.4
# What a low limit must keep for the libraries, for evidence, and for DuckDB to overrun its share.
_KEPT_BYTES = 430 * 10**6
# Below this for each thread, DuckDB fails instead of spilling to disk.
_BYTES_PER_THREAD = 128 * 2**20
# Each with its type. SQL's keywords, such as current_timestamp, call these.
_CLOCK_FUNCTIONS = {
    **dict.fromkeys(("now", "get_current_timestamp", "transaction_timestamp"), "TIMESTAMPTZ"),
    **dict.fromkeys(("today", "current_date"), "DATE"),
    "current_localtimestamp": "TIMESTAMP",
    "get_current_time": "TIMETZ",
    "current_localtime": "TIMESTAMP::TIME",
}


class Connection:
    def __init__(self, raw: duckdb.DuckDBPyConnection, budget: Budget, folder: Path) -> None:
        self.raw = raw
        self.budget = budget
        self.folder = folder
        """Private, and deleted with the connection."""
        self._began_at: str | None = None
        self._has_first_limit = True
        # Each thread holds a fixed number of rows, so long rows need more room or fewer threads.
        self._remedies = [
            f"SET memory_limit = '{_share_of(budget)}B';"
            "SET threads = (current_setting('threads') + 1) // 2",
            "SET threads = 1",
        ]

    def begin(self) -> None:
        """Hold now() and current_date still, which a filter or a view may depend on."""
        [(self._began_at,)] = self.rows("BEGIN; SELECT now()::text")

    def pause(self) -> None:
        """End the transaction, and spill most tables, whose memory the next budget cannot see."""
        self._began_at = None
        asked = "SELECT sum(memory_usage_bytes) FROM duckdb_memory()"
        [(used_bytes,)] = self.raw.execute(f"ROLLBACK; {asked}").fetchall()
        if used_bytes > (kept_bytes := _share_of(self.budget) // 4):
            self._has_first_limit = False
            self.raw.execute(f"SET memory_limit = '{kept_bytes}B'")

    def resumed(self, budget: Budget) -> "Connection":
        # Setting the limit makes DuckDB hand back all free memory, which the next table needs.
        if not self._has_first_limit or budget.memory_bytes != self.budget.memory_bytes:
            self.raw.execute(f"SET memory_limit = '{_first_limit(budget)}B'")
        return Connection(self.raw, budget, self.folder)

    @contextmanager
    def outside_transaction(self) -> Iterator[None]:
        """Keep what the block creates from being rolled back when a later query fails."""
        began_at, self._began_at = self._began_at, None
        if began_at is not None:
            self.rows("COMMIT")
        try:
            yield
        finally:
            self._began_at = began_at
            if began_at is not None:
                self.rows(f"{_stopped_clock(began_at)} BEGIN")

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        while True:
            try:
                with self.guarded():
                    return self.raw.execute(sql).fetchall()
            except MemoryLimitError:
                if not self._remedies:
                    raise
                self._has_first_limit = False
                self.rows(self._remedies.pop(0))

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Cancel the block's query with the budget, and word its error."""
        try:
            with self.budget.cancelling(self.raw.interrupt):
                yield
        # Arrow's reader passes on DuckDB's errors as OSError.
        except (duckdb.Error, OSError) as error:
            if self._began_at is not None:
                with suppress(duckdb.Error):
                    self.raw.execute(f"ROLLBACK; {_stopped_clock(self._began_at)} BEGIN")
            self.budget.check()
            raise _failure(error) from None


@contextmanager
def connect(budget: Budget) -> Iterator[Connection]:
    memory = _first_limit(budget)
    with scratch_folder() as folder:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
            "memory_limit": f"{memory}B",
            "temp_directory": str(folder),
        }
        with duckdb.connect(config=config) as raw:
            raw.execute(
                "SET TimeZone = 'UTC'; SET enable_progress_bar = false;"
                f"SET threads = least(current_setting('threads'), {memory // _BYTES_PER_THREAD})"
            )
            yield Connection(raw, budget, folder)


def _stopped_clock(moment: str) -> str:
    """A failed query ends the transaction, and the next would have a clock of its own."""
    return " ".join(
        f"CREATE OR REPLACE TEMP MACRO \"{name}\"() AS '{moment}'::TIMESTAMPTZ::{data_type};"
        for name, data_type in _CLOCK_FUNCTIONS.items()
    )


def _first_limit(budget: Budget) -> int:
    return min(_share_of(budget), max(_BYTES_PER_THREAD, budget.memory_bytes - _KEPT_BYTES))


def _share_of(budget: Budget) -> int:
    return max(_BYTES_PER_THREAD, int(budget.memory_bytes * _SHARE_OF_BUDGET))


def _failure(error: Exception) -> TablelawError:
    """DuckDB's own text quotes cells, so only the kind of error that it names is kept."""
    kind = str(error).partition(" Error: ")[0]
    if kind == "Out of Memory":
        return MemoryLimitError("DuckDB ran out of memory. Raise limits.memory or exclude columns.")
    if kind in ("Conversion", "Out of Range", "Invalid Input"):
        return SourceError(
            f"A value does not suit an expression ({kind} Error). {EXPRESSION_REMEDY}."
        )
    if kind == "Catalog":
        return SourceError("The table is gone, or its view needs a table or function that is.")
    if kind == "IO":
        return SourceError(
            "DuckDB could not read or spill. Check the file and the free disk space."
        )
    return SourceError(f"DuckDB could not run a query ({type(error).__name__}).")
