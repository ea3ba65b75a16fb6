"""A snapshot that also runs Python functions where the rows are."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import partial, reduce
from itertools import islice
from typing import Any, TypeVar

from pyspark.sql import DataFrame
from sqlalchemy import SelectBase

from tablelaw.budget import Budget
from tablelaw.config.tables import TableSettings
from tablelaw.errors import TablelawError
from tablelaw.sources.protocols import Batches
from tablelaw.sources.snapshot import SqlSnapshot
from tablelaw.sources.spark.session import PAYLOAD, SparkTableSession, as_payload

T = TypeVar("T")
Task = Callable[[Batches, Budget], T]

# Enough to keep the executors busy, while the plan and the results stay small.
_QUERIES_PER_JOB = 32


class SparkSnapshot(SqlSnapshot):
    """Implements `Cluster`. A task only computes, so Spark may repeat one whose executor died."""

    def __init__(self, session: SparkTableSession, settings: TableSettings, run_date: date) -> None:
        super().__init__(session, settings, run_date)
        self._connection = session.connection

    def map_parts(self, query: SelectBase, task: Task[T], parts: int, by: str | None) -> list[T]:
        with self._connection.guarded():
            rows = self._frame(query)
            if by is not None:
                rows = rows.repartition(parts, by).sortWithinPartitions(by)
            return [result for _, result in _results(self._mapped(rows, task, 0))]

    def map_queries(self, queries: Iterable[SelectBase], task: Task[T]) -> Iterator[T]:
        waiting = iter(queries)
        while group := list(islice(waiting, _QUERIES_PER_JOB)):
            with self._connection.guarded():
                frames = (
                    self._mapped(self._frame(query).repartition(1), task, number)
                    for number, query in enumerate(group)
                )
                results = dict(_results(reduce(lambda a, b: a.union(b), frames)))
            for number in range(len(group)):
                # Spark calls no function on an empty result.
                if number not in results:
                    results[number] = task(iter(()), self._connection.budget)
                yield results.pop(number)

    def _frame(self, query: SelectBase) -> DataFrame:
        return self._connection.spark.sql(self._session.spell(query))

    def _mapped(self, rows: DataFrame, task: Task[T], number: int) -> DataFrame:
        budget = self._connection.budget
        run = partial(_run_on_executor, task, number, budget.seconds, budget.memory_bytes)
        return rows.mapInArrow(run, PAYLOAD)


def _run_on_executor(
    task: Task[T], number: int, seconds: float, memory_bytes: int, batches: Batches
) -> Batches:
    budget = Budget(seconds, memory_bytes)
    budget.allow_overhead()
    try:
        result: T | TablelawError = task(filter(len, batches), budget)
    except TablelawError as error:
        result = error
    yield as_payload(pickle.dumps((number, result)))


def _results(frame: DataFrame) -> list[tuple[int, Any]]:
    results = [pickle.loads(payload) for (payload,) in frame.collect()]
    for _, result in results:
        if isinstance(result, TablelawError):
            raise result
    return results
