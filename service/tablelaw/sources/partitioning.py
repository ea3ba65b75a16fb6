"""Runs a function over the rows of a query, as near to them as the source allows.

On Postgres and DuckDB the rows stream through this process. On a cluster the function travels to
the executors, so it and its result must pickle, and only the result comes back.
"""

import typing
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from sqlalchemy import Integer, SelectBase, cast, func

from tablelaw.budget import Budget
from tablelaw.sources.protocols import Batches, Expression, PartitionedRows, Query, Snapshot
from tablelaw.sources.spill import Spill

T = TypeVar("T")
PartitionFunction = Callable[[int, Batches, Budget], T]


class Partitions(Protocol):
    """Holds rows in numbered partitions, which can be read again and again."""

    def map(
        self, function: PartitionFunction[T], numbers: Collection[int] | None = None, /
    ) -> Iterator[tuple[int, T]]:
        """Call `function` on each partition with rows, or on those of `numbers`, in any order."""

    def partitioned(
        self, function: PartitionFunction[PartitionedRows], /, *, partitions: int
    ) -> AbstractContextManager["Partitions"]:
        """Make about so many new partitions from the rows that `function` returns for each."""


class Cluster(Protocol):
    """A snapshot on a cluster also offers these methods."""

    def map_parts(
        self,
        query: SelectBase,
        function: Callable[[Batches, Budget], T],
        parts: int,
        by: str | None,
    ) -> list[T]: ...

    def partitioned(
        self, query: SelectBase, distribute: Callable[[Batches], PartitionedRows], partitions: int
    ) -> AbstractContextManager[Partitions]: ...


class Capabilities(NamedTuple):
    """Describes where a source's rows are processed, as far as that matters for planning."""

    local_rows: bool
    """The rows pass through this process, so it may as well keep some."""
    parallel_tasks: int
    max_shard_rows: int


_LOCAL = Capabilities(local_rows=True, parallel_tasks=1, max_shard_rows=100_000_000)
_CLUSTER = Capabilities(local_rows=False, parallel_tasks=16, max_shard_rows=500_000)


def capabilities(snapshot: Snapshot) -> Capabilities:
    return _CLUSTER if snapshot.dialect == "spark" else _LOCAL


def random_partition(snapshot: Snapshot, values: Sequence[Expression], count: int) -> Expression:
    """Return a number below `count` that spreads the rows evenly.

    A cluster may repeat a task, and must then send each row the same way, so it hashes `values`.
    """
    if capabilities(snapshot).local_rows:
        return cast(func.floor(func.random() * count), Integer) % count
    return func.pmod(func.hash(*values, *snapshot.row_key.values()), count)


def map_parts(
    snapshot: Snapshot,
    query: Query,
    function: Callable[[Batches, Budget], T],
    budget: Budget,
    *,
    parts: int,
    by: str | None,
) -> list[T]:
    """Call `function` on disjoint parts of a query's rows, which a cluster works on at once.

    With `by`, rows that are equal on that column come in one part, and each part is sorted by it.
    """
    if not capabilities(snapshot).local_rows:
        return typing.cast(Cluster, snapshot).map_parts(query, function, parts, by)
    ordered = query if by is None else query.order_by(query.selected_columns[by])
    with closing(snapshot.batches(ordered)) as batches:
        return [function(batches, budget)]


@contextmanager
def partitioned(
    snapshot: Snapshot,
    query: SelectBase,
    distribute: Callable[[Batches], PartitionedRows],
    budget: Budget,
    *,
    partitions: int,
) -> Iterator[Partitions]:
    """Scan a query once, and keep its rows on disk in about so many partitions.

    A row's partition must depend on its own values alone, as a cluster may repeat a task.
    """
    if not capabilities(snapshot).local_rows:
        with typing.cast(Cluster, snapshot).partitioned(
            query, distribute, partitions
        ) as on_executors:
            yield on_executors
    else:
        with (
            closing(snapshot.batches(query)) as batches,
            spilled(distribute(batches), budget) as kept,
        ):
            yield kept


@contextmanager
def spilled(rows: PartitionedRows, budget: Budget) -> Iterator[Partitions]:
    """Keep numbered rows on this machine's disk."""
    with Spill() as spill:
        for number, some in rows:
            spill.add(number, some)
        yield _SpilledPartitions(spill, budget)


@dataclass(frozen=True, slots=True)
class QueryPartition:
    """Serves a query's rows as one partition, by asking the source again on each pass."""

    snapshot: Snapshot
    query: SelectBase
    budget: Budget

    def map(
        self, function: PartitionFunction[T], numbers: Collection[int] | None = None
    ) -> Iterator[tuple[int, T]]:
        if numbers is None or 0 in numbers:
            with closing(self.snapshot.batches(self.query)) as batches:
                yield 0, function(0, batches, self.budget)


@dataclass(frozen=True, slots=True)
class _SpilledPartitions:
    spill: Spill
    budget: Budget

    def map(
        self, function: PartitionFunction[T], numbers: Collection[int] | None = None
    ) -> Iterator[tuple[int, T]]:
        for number in sorted(self.spill.sizes):
            if numbers is None or number in numbers:
                self.budget.check()
                yield number, function(number, self.spill.batches(number), self.budget)

    def partitioned(
        self, function: PartitionFunction[PartitionedRows], *, partitions: int
    ) -> AbstractContextManager[Partitions]:
        return spilled((each for _, rows in self.map(function) for each in rows), self.budget)
