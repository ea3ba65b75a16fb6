"""Opens a Spark cluster's tables, or Parquet files that it can read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date

from sqlalchemy import func, select

from tablelaw.budget import Budget
from tablelaw.errors import SourceError
from tablelaw.sources.protocols import Snapshot, TableName
from tablelaw.sources.settings import ReadSettings, SourceSettings
from tablelaw.sources.spark.connection import connect
from tablelaw.sources.spark.session import SparkTableSession, list_tables
from tablelaw.sources.spark.snapshot import SparkSnapshot


class SparkSource:
    def __init__(self, settings: SourceSettings) -> None:
        self._settings = settings

    def tables(self) -> Sequence[TableName]:
        if self._settings.parquet:
            return [TableName(None, name) for name in sorted(self._settings.parquet)]
        with connect(self._settings, Budget(seconds=300)) as connection:
            return list_tables(connection, {})

    @contextmanager
    def snapshot(
        self, name: TableName, settings: ReadSettings, run_date: date, budget: Budget
    ) -> Iterator[Snapshot]:
        with connect(self._settings, budget) as connection:
            session = SparkTableSession(connection, name, self._settings.parquet, {})
            snapshot = SparkSnapshot(session, settings, run_date)
            # Spark has no transactions. Files stay pinned, but other kinds of table may move.
            row_count = select(func.count()).select_from(snapshot.relation)
            before = snapshot.rows(row_count)
            yield snapshot
            if budget.seconds_left and snapshot.rows(row_count) != before:
                raise SourceError(
                    f"{name} changed while it was read. Run after the load, or read a view "
                    "of one version.",
                    transient=True,
                )
