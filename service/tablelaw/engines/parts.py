"""Runs a function over the rows of a query, as near to them as the source allows.

On Postgres and DuckDB the rows stream through this process. On a cluster the function travels to
the executors, so it and its result must pickle, and only the result comes back.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from typing import Protocol, TypeVar, cast

import pyarrow as pa
from sqlalchemy import SelectBase

from tablelaw.budget import Budget
from tablelaw.engines.spill import Spill
from tablelaw.sources.protocols import Batches, Query, Snapshot

T = TypeVar("T")
Deal = Callable[[Batches], Iterable[tuple[int, pa.RecordBatch | pa.Table]]]
"""Sends rows to numbered piles, each by its own values alone: a cluster may deal a part again."""


class Piles(Protocol):
    def map(
        self, function: Callable[[int, Batches, Budget], T], numbers: Collection[int] | None = None
    ) -> Iterator[tuple[int, T]]:
        """Call `function` on each pile that has rows, or on those of `numbers`, in any order."""


class Cluster(Protocol):
    """What a snapshot on executors offers besides."""

    def map_parts(
        self,
        query: SelectBase,
        function: Callable[[Batches, Budget], T],
        parts: int,
        by: str | None,
    ) -> list[T]: ...

    def map_queries(
        self, queries: Iterable[SelectBase], function: Callable[[Batches, Budget], T]
    ) -> Iterator[T]: ...

    def dealt(self, query: SelectBase, deal: Deal, piles: int) -> AbstractContextManager[Piles]: ...


def on_cluster(snapshot: Snapshot) -> bool:
    return snapshot.dialect == "spark"


def map_queries(
    snapshot: Snapshot,
    queries: Iterable[SelectBase],
    function: Callable[[Batches, Budget], T],
    budget: Budget,
) -> Iterator[T]:
    """Call `function` on all the rows of each query; keep their order."""
    if on_cluster(snapshot):
        return cast(Cluster, snapshot).map_queries(queries, function)
    return (_stream(snapshot, query, function, budget) for query in queries)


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
    if on_cluster(snapshot):
        return cast(Cluster, snapshot).map_parts(query, function, parts, by)
    ordered = query if by is None else query.order_by(query.selected_columns[by])
    return [_stream(snapshot, ordered, function, budget)]


@contextmanager
def dealt(
    snapshot: Snapshot, query: SelectBase, deal: Deal, budget: Budget, *, piles: int
) -> Iterator[Piles]:
    """Scan a query once, and keep its rows on disk in about so many piles."""
    if on_cluster(snapshot):
        with cast(Cluster, snapshot).dealt(query, deal, piles) as on_executors:
            yield on_executors
        return
    with Spill() as spill:
        with closing(snapshot.batches(query)) as batches:
            for number, rows in deal(batches):
                spill.add(number, rows)
        yield _SpilledPiles(spill, budget)


@dataclass(frozen=True, slots=True)
class _SpilledPiles:
    spill: Spill
    budget: Budget

    def map(
        self, function: Callable[[int, Batches, Budget], T], numbers: Collection[int] | None = None
    ) -> Iterator[tuple[int, T]]:
        for number in sorted(self.spill.sizes):
            if numbers is None or number in numbers:
                self.budget.check()
                yield number, function(number, self.spill.batches(number), self.budget)


def _stream(
    snapshot: Snapshot, query: SelectBase, function: Callable[[Batches, Budget], T], budget: Budget
) -> T:
    with closing(snapshot.batches(query)) as batches:
        return function(batches, budget)
