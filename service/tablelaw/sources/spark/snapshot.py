"""Extends a snapshot so that it also runs Python functions where the rows are."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from math import ceil
from typing import Any, TypeVar

from pyspark import StorageLevel
from pyspark.sql import DataFrame
from sqlalchemy import SelectBase

from tablelaw.budget import Budget
from tablelaw.sources.protocols import Batches, PartitionedRows
from tablelaw.sources.settings import ReadSettings
from tablelaw.sources.snapshot import SqlSnapshot
from tablelaw.sources.spark import tasks
from tablelaw.sources.spark.connection import SPARK_ERRORS, Connection
from tablelaw.sources.spark.session import PAYLOAD, SparkTableSession

T = TypeVar("T")

_RESULTS_PER_FETCH = 32


class SparkSnapshot(SqlSnapshot):
    """Implements `Cluster`. A task only computes, so Spark may repeat one whose executor died."""

    def __init__(self, session: SparkTableSession, settings: ReadSettings, run_date: date) -> None:
        super().__init__(session, settings, run_date)
        self._connection = session.connection

    def map_parts(
        self, query: SelectBase, task: Callable[[Batches, Budget], T], parts: int, by: str | None
    ) -> list[T]:
        limits = _limits(self._connection)
        with self._connection.guarded():
            rows = self._frame(query)
            if by is not None:
                rows = rows.repartition(parts, by).sortWithinPartitions(by)
            results = _results(rows, lambda batches: [task(batches, limits.budget())])
            return [tasks.unpickled(payload) for (payload,) in results.collect()]

    def partitioned(
        self, query: SelectBase, distribute: Callable[[Batches], PartitionedRows], partitions: int
    ) -> AbstractContextManager["_ShuffledPartitions"]:
        with self._connection.guarded():
            return _shuffled(self._connection, self._frame(query), distribute, partitions)

    def _frame(self, query: SelectBase) -> DataFrame:
        return self._connection.spark.sql(self._session.spell(query))


@dataclass(frozen=True, slots=True)
class _ShuffledPartitions:
    """Implements `Partitions`, on the executors' disks."""

    connection: Connection
    rows: DataFrame
    count: int

    def map(
        self, task: Callable[[int, Batches, Budget], T], numbers: Collection[int] | None = None
    ) -> Iterator[tuple[int, T]]:
        rows, work = self.rows, partial(tasks.on_each_partition, task, _limits(self.connection))
        with self.connection.guarded():
            if numbers is not None:
                rows = rows.where(rows["partition"].isin(list(numbers)))
            # Behind a shuffle the tasks run side by side, while few results come at once.
            results = _results(rows, work).repartition(ceil(self.count / _RESULTS_PER_FETCH))
            for (payload,) in results.toLocalIterator():
                yield tasks.unpickled(payload)

    def partitioned(
        self, task: Callable[[int, Batches, Budget], PartitionedRows], *, partitions: int
    ) -> AbstractContextManager["_ShuffledPartitions"]:
        work = partial(tasks.on_each_partition, task, _limits(self.connection))

        def distribute(batches: Batches) -> PartitionedRows:
            return (each for _, partitioned in work(batches) for each in partitioned)

        return _shuffled(self.connection, self.rows, distribute, partitions)


@contextmanager
def _shuffled(
    connection: Connection,
    source: DataFrame,
    distribute: Callable[[Batches], PartitionedRows],
    partitions: int,
) -> Iterator[_ShuffledPartitions]:
    with connection.guarded():
        rows = source.mapInArrow(partial(tasks.as_partitions, distribute), tasks.PARTITIONED)
        rows = rows.repartition(partitions, "partition").sortWithinPartitions("partition")
        rows.persist(StorageLevel.DISK_ONLY)
    try:
        with connection.guarded():
            for _, error in rows.where(rows["partition"] == tasks.FAILED).collect():
                tasks.unpickled(error)
        yield _ShuffledPartitions(connection, rows, partitions)
    finally:
        with suppress(*SPARK_ERRORS):
            rows.unpersist()


def _results(rows: DataFrame, work: tasks.Work[Any]) -> DataFrame:
    return rows.mapInArrow(partial(tasks.as_results, work), PAYLOAD)


def _limits(connection: Connection) -> tasks.Limits:
    return tasks.Limits(connection.budget.seconds, connection.budget.memory_bytes)
