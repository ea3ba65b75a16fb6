"""A Spark cluster as a source: its catalog's tables, or Parquet files that it can read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date

from sqlalchemy import func, select

from tablelaw.budget import Budget
from tablelaw.errors import SourceError
from tablelaw.sources.protocols import Snapshot, TableName
from tablelaw.sources.settings import ReadSettings, SourceSettings
from tablelaw.sources.spark.connection import connect
from tablelaw.sources.spark.session import SparkTableSession
from tablelaw.sources.spark.snapshot import SparkSnapshot
from tablelaw.sources.spark.spelling import quoted


class SparkSource:
    def __init__(self, settings: SourceSettings) -> None:
        self._settings = settings

    def tables(self) -> Sequence[TableName]:
        if self._settings.parquet:
            return [TableName(None, name) for name in sorted(self._settings.parquet)]
        with connect(self._settings, Budget(seconds=300)) as connection, connection.guarded():
            sql = connection.spark.sql
            # Spark quotes a schema's name here where it needs quotes.
            found = sorted(
                (schema.strip("`").replace("``", "`"), table.tableName)
                for (schema,) in sql("SHOW SCHEMAS").collect()
                for table in sql(f"SHOW TABLES IN {schema}").collect()
                if not table.isTemporary
            )
        return [TableName(*name) for name in found]

    @contextmanager
    def snapshot(
        self, name: TableName, settings: ReadSettings, run_date: date, budget: Budget
    ) -> Iterator[Snapshot]:
        paths = self._settings.parquet
        origin = quoted("parquet", paths[name.name]) if paths else quoted(name.schema, name.name)
        with connect(self._settings, budget) as connection:
            snapshot = SparkSnapshot(
                SparkTableSession(connection, name, origin), settings, run_date
            )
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
