"""Reads a table into memory, encoding each batch while the next one is fetched."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from typing import Any

import numpy as np
import pyarrow as pa
from sqlalchemy import Select, func, select

from tablelaw.budget import Budget
from tablelaw.compute.arrow import from_arrow
from tablelaw.compute.counts import Integers
from tablelaw.compute.hybrid.counts import HybridCounts
from tablelaw.compute.hybrid.encoding import Codes, Encoder
from tablelaw.compute.hybrid.partitions import MAX_ROWS
from tablelaw.compute.kernels import in_background
from tablelaw.compute.row_size import HYBRID_SEARCH
from tablelaw.errors import MemoryLimitError
from tablelaw.sources.protocols import Batches, Snapshot


def hybrid_counts(
    snapshot: Snapshot, columns: Sequence[str], budget: Budget, probed_rows: int = 1 << 16
) -> HybridCounts:
    """Raise MemoryLimitError as soon as the rows read would leave too little memory for a search.

    The database groups the table into its finest classes only if that at least halves the first
    rows. Otherwise the GROUP BY costs more than the rows that it saves.
    """
    snapshot = snapshot.as_written()
    query = rows_query(snapshot, columns)
    table = _Table(columns, budget)
    with closing(_budgeted(snapshot, query, budget)) as batches:
        table.read(batches, probed_rows)
        if table.rows < probed_rows or 2 * table.distinct_rows() > table.rows:
            table.read(batches)
            return table.counts()
    values = query.subquery().c
    table = _Table(columns, budget)
    finest_classes = select(*values, func.count()).group_by(*values)
    with closing(_budgeted(snapshot, finest_classes, budget)) as batches:
        table.read(batches)
    return table.counts()


def rows_query(snapshot: Snapshot, columns: Sequence[str]) -> Select[Any]:
    values = [snapshot.canonical(name).label(f"c{index}") for index, name in enumerate(columns)]
    return select(*values).select_from(snapshot.relation)


def counts_of_batches(
    names: Sequence[str], batches: Iterable[pa.RecordBatch], budget: Budget
) -> HybridCounts:
    table = _Table(names, budget)
    table.read(iter(batches))
    return table.counts()


def _budgeted(snapshot: Snapshot, query: Select[Any], budget: Budget) -> Generator[pa.RecordBatch]:
    rows = 0
    with closing(snapshot.batches(query)) as batches:
        for batch in batches:
            rows += len(batch)
            budget.progress(f"reading, {rows:,} rows")
            budget.require_memory(rows * HYBRID_SEARCH.of(batch.num_columns))
            yield batch


class _Table:
    """A batch may have one more column than there are names: the sizes of its classes."""

    def __init__(self, names: Sequence[str], budget: Budget) -> None:
        self.rows = 0
        self._names = names
        self._budget = budget
        self._encoders = [Encoder() for _ in names]
        self._parts: list[list[Codes]] = [[np.zeros(0, dtype=np.uint8)] for _ in names]
        self._weights: list[Codes] = []

    def read(self, batches: Batches, enough_rows: int = MAX_ROWS) -> None:
        wait = in_background(self._encode, [], self._budget)
        for batch in batches:
            wait()
            self.rows += len(batch)
            self._budget.require_memory(3 * batch.nbytes)
            if batch.num_columns > len(self._names):
                self._weights.append(from_arrow(batch.columns[-1]))
            # With the largest first, the threads end together.
            own = enumerate(batch.columns[: len(self._names)])
            columns = sorted(own, key=lambda column: -column[1].get_total_buffer_size())
            wait = in_background(
                self._encode, columns, self._budget, len(batch) * batch.num_columns
            )
            if self.rows >= enough_rows:
                break
        wait()

    def distinct_rows(self) -> int:
        """Estimate their number by a hash of each row's codes."""
        hashes = np.zeros(self.rows, dtype=np.uint64)
        for parts in self._parts:
            hashes *= np.uint64(1_000_003)
            hashes += np.concatenate(parts)
        return 1 + int(np.count_nonzero(np.diff(np.sort(hashes))))

    def counts(self) -> HybridCounts:
        self._encoders.clear()
        weights: Integers | None = np.concatenate(self._weights) if self._weights else None
        if (self.rows if weights is None else weights.sum()) >= MAX_ROWS:
            raise MemoryLimitError(
                f"The hybrid engine takes under {MAX_ROWS:,} rows. Use `engine: pushdown`."
            )
        columns = {name: np.concatenate(self._parts.pop(0)) for name in self._names}
        return HybridCounts.from_codes(columns, self._budget, weights)

    def _encode(self, column: tuple[int, pa.Array]) -> None:
        index, values = column
        self._parts[index].append(self._encoders[index].encode(values))
