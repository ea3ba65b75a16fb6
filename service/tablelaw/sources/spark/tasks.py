"""Runs Python functions over Arrow rows on the executors, each under a budget of its own.

Results travel pickled, and so do our errors, which Spark would otherwise bury in its own.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa

from tablelaw.budget import Budget
from tablelaw.errors import TablelawError
from tablelaw.sources.protocols import Batches, PartitionedRows
from tablelaw.sources.spark.session import PAYLOAD, as_payload, as_stream

T = TypeVar("T")
Work = Callable[[Batches], Iterable[T]]

PARTITIONED = f"partition bigint, {PAYLOAD}"
FAILED = -(2**63)
"""This partition holds the errors that occurred while the rows were distributed."""
# Spark holds a payload whole, and many of them at once.
_PAYLOAD_ROWS = 1 << 13


class Limits(NamedTuple):
    seconds: float
    memory_bytes: int

    def budget(self) -> Budget:
        budget = Budget(*self)
        budget.allow_overhead()
        return budget


def as_results(work: Work[Any], batches: Batches) -> Batches:
    try:
        for result in work(filter(len, batches)):
            yield as_payload(pickle.dumps(result))
    except TablelawError as error:
        yield as_payload(pickle.dumps(error))


def as_partitions(distribute: Callable[[Batches], PartitionedRows], batches: Batches) -> Batches:
    try:
        for number, rows in distribute(filter(len, batches)):
            for batch in filter(len, pa.table(rows).to_batches(_PAYLOAD_ROWS)):
                yield pa.record_batch({"partition": [number], "payload": [as_stream(batch)]})
    except TablelawError as error:
        yield pa.record_batch({"partition": [FAILED], "payload": [pickle.dumps(error)]})


def on_each_partition(
    task: Callable[[int, Batches, Budget], T], limits: Limits, partitioned: Batches
) -> Iterator[tuple[int, T]]:
    """Run a task on each partition that `as_partitions` made. The rows must be sorted by it."""
    rows = (
        row for batch in partitioned for row in zip(batch[0].to_pylist(), batch[1], strict=True)
    )
    for number, partition in groupby(rows, key=itemgetter(0)):
        batches = (
            each for _, payload in partition for each in pa.ipc.open_stream(payload.as_buffer())
        )
        yield number, task(number, batches, limits.budget())


def unpickled(payload: bytes) -> Any:
    """Give a result, or raise an error."""
    if isinstance(result := pickle.loads(payload), TablelawError):
        raise result
    return result
