"""Runs a function over the rows of a query, as near to them as the source allows.

On Postgres and DuckDB the rows stream through this process. On a cluster the function travels to
the executors, so it and its result must pickle, and only the result comes back.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Protocol, TypeVar, cast

from sqlalchemy import SelectBase

from tablelaw.budget import Budget
from tablelaw.sources.protocols import Batches, Query, Snapshot

T = TypeVar("T")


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


def _stream(
    snapshot: Snapshot, query: SelectBase, function: Callable[[Batches, Budget], T], budget: Budget
) -> T:
    with closing(snapshot.batches(query)) as batches:
        return function(batches, budget)
