"""A snapshot that also runs Python functions where the rows are."""

import pickle
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import partial, reduce
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, TypeVar

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame
from sqlalchemy import SelectBase

from tablelaw.budget import Budget
from tablelaw.config.tables import TableSettings
from tablelaw.errors import TablelawError
from tablelaw.sources.protocols import Batches
from tablelaw.sources.snapshot import SqlSnapshot
from tablelaw.sources.spark.connection import SPARK_ERRORS, Connection
from tablelaw.sources.spark.session import PAYLOAD, SparkTableSession, as_payload, as_stream

T = TypeVar("T")
Task = Callable[[Batches, Budget], T]
PileTask = Callable[[int, Batches, Budget], T]
Deal = Callable[[Batches], Iterable[tuple[int, pa.RecordBatch | pa.Table]]]

_DEALT = f"pile bigint, {PAYLOAD}"
# Spark holds a payload whole, and many of them at once.
_PAYLOAD_ROWS = 1 << 13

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

    @contextmanager
    def dealt(self, query: SelectBase, deal: Deal, piles: int) -> Iterator["_ShuffledPiles"]:
        with self._connection.guarded():
            rows = self._frame(query).mapInArrow(partial(_deal_on_executor, deal), _DEALT)
            rows = rows.repartition(piles, "pile").sortWithinPartitions("pile")
            rows.persist(StorageLevel.DISK_ONLY)
        try:
            yield _ShuffledPiles(self._connection, rows, piles)
        finally:
            with suppress(*SPARK_ERRORS):
                rows.unpersist()

    def _frame(self, query: SelectBase) -> DataFrame:
        return self._connection.spark.sql(self._session.spell(query))

    def _mapped(self, rows: DataFrame, task: Task[T], number: int) -> DataFrame:
        budget = self._connection.budget
        run = partial(_run_on_executor, task, number, budget.seconds, budget.memory_bytes)
        return rows.mapInArrow(run, PAYLOAD)


@dataclass(frozen=True, slots=True)
class _ShuffledPiles:
    connection: Connection
    rows: DataFrame
    count: int

    def map(
        self, task: PileTask[T], numbers: Collection[int] | None = None
    ) -> Iterator[tuple[int, T]]:
        budget, rows = self.connection.budget, self.rows
        run = partial(_run_on_piles, task, budget.seconds, budget.memory_bytes)
        with self.connection.guarded():
            if numbers is not None:
                rows = rows.where(rows["pile"].isin(list(numbers)))
            # Behind a shuffle the tasks run side by side, while few results come at once.
            results = rows.mapInArrow(run, PAYLOAD).repartition(-(-self.count // _QUERIES_PER_JOB))
            for (payload,) in results.toLocalIterator():
                number, result = pickle.loads(payload)
                if isinstance(result, TablelawError):
                    raise result
                yield number, result


def _deal_on_executor(deal: Deal, batches: Batches) -> Batches:
    for number, rows in deal(filter(len, batches)):
        for batch in filter(len, pa.table(rows).to_batches(_PAYLOAD_ROWS)):
            yield pa.record_batch({"pile": [number], "payload": [as_stream(batch)]})


def _run_on_piles(task: PileTask[T], seconds: float, memory_bytes: int, dealt: Batches) -> Batches:
    payloads = (pair for batch in dealt for pair in zip(*batch.columns, strict=True))
    for number, pile in groupby(payloads, key=itemgetter(0)):
        batches = (b for _, payload in pile for b in pa.ipc.open_stream(payload.as_buffer()))
        number = number.as_py()
        yield from _run_on_executor(partial(task, number), number, seconds, memory_bytes, batches)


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
