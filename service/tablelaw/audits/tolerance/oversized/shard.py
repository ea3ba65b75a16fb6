"""Keeps on disk a shard that outgrows memory, as too many of its rows are close to one another.

The rows are sorted along each determinant, which turns closeness into intervals of row numbers, and
then into ranges by a dependent.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from math import ceil

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tablelaw.audits.tolerance.encoding import ColumnEncoding
from tablelaw.audits.tolerance.oversized.neighbour_counts import SortedShard
from tablelaw.audits.tolerance.oversized.sorted_ranges import (
    RangeSize,
    SortedRanges,
    SortKey,
    Tables,
)
from tablelaw.budget import Budget
from tablelaw.compute.arrow import to_arrow
from tablelaw.compute.row_size import TEXT_COPIES, text_bytes
from tablelaw.sources.protocols import Batches
from tablelaw.sources.spill import Spill, in_tables

_ARRIVAL = "arrival"
# The work on one range takes about as much memory as this many ranges would in a shard.
_RANGES_IN_MEMORY = 5
# Its texts are copied more often than in a shard, and leave holes in Arrow's pool.
_RANGE_TEXTS_IN_MEMORY = 30
# The libraries alone may use up a low limit, and smaller shards or ranges would not help that.
_LEAST_BYTES = 48 * 10**6


class OversizedShard:
    """Holds rows on disk, sorted along their determinants. A missing value is close to itself."""

    def __init__(
        self, tables: Tables, sort_keys: Sequence[SortKey], range_size: RangeSize, budget: Budget
    ) -> None:
        self.tables, self._sort_keys = tables, sort_keys
        self.range_size, self._budget = range_size, budget

    @contextmanager
    def by(
        self,
        label: str,
        dependent: ColumnEncoding,
        *,
        ties: Sequence[str] = (),
        known_only: bool = False,
    ) -> Iterator[SortedShard]:
        """Order the rows by a dependent, and then by the `ties` columns."""

        def tables() -> Iterator[pa.Table]:
            for table in self.tables():
                yield table.filter(pc.is_valid(table[label])) if known_only else table

        sort_key = SortKey("dependent", {label: dependent})
        with Spill() as rows, Spill() as points:
            ranges = SortedRanges(
                rows, tables, sort_key, [*ties, _ARRIVAL], self.range_size, self._budget
            )
            yield SortedShard(ranges, self._sort_keys, points, self._budget)


@contextmanager
def read_shard(
    batches: Batches,
    determinants: Mapping[str, ColumnEncoding],
    most_rows: int,
    row_bytes: int,
    budget: Budget,
) -> Iterator[list[pa.RecordBatch] | OversizedShard]:
    """Hold a shard's rows in memory if they fit with `row_bytes` of work on each, else on disk."""
    # Else what the last shard left in Arrow's pool would count against this one.
    pa.default_memory_pool().release_unused()
    held, rows, held_bytes, work_bytes = [], 0, 0, 0
    for batch in filter(len, batches):
        held.append(batch)
        rows += len(batch)
        held_bytes += batch.nbytes
        work_bytes += len(batch) * row_bytes + (TEXT_COPIES - 1) * text_bytes(batch)
        is_small = held_bytes + work_bytes < _LEAST_BYTES
        if rows > most_rows or not (is_small or budget.has_free(work_bytes)):
            break
    else:
        yield held
        return
    # The last batch may have gone far past the memory allowance.
    allowed_bytes = max(min(work_bytes, budget.free_bytes) + held_bytes, _LEAST_BYTES)
    fitting = min(rows, most_rows, rows * allowed_bytes / (held_bytes + work_bytes))
    range_size = RangeSize(
        ceil(fitting / _RANGES_IN_MEMORY), allowed_bytes // _RANGE_TEXTS_IN_MEMORY
    )
    everything = chain((held.pop() for _ in range(len(held))), batches)
    with sorted_on_disk(everything, determinants, range_size, budget) as oversized:
        yield oversized


@contextmanager
def sorted_on_disk(
    batches: Batches,
    determinants: Mapping[str, ColumnEncoding],
    range_size: RangeSize,
    budget: Budget,
) -> Iterator[OversizedShard]:
    sort_keys = _sort_keys(determinants)
    with ExitStack() as spills:
        arrived = spills.enter_context(Spill())
        for batch in batches:
            numbers = arrived.sizes[0] + np.arange(len(batch))
            arrived.add(0, batch.append_column(_ARRIVAL, to_arrow(numbers)))

        def as_arrived() -> Iterator[pa.Table]:
            return in_tables(arrived.batches(0), range_size.rows, range_size.text_bytes)

        tables: Tables = as_arrived
        for sort_key in sort_keys:
            # Each order is dropped once the next is made.
            with spills.pop_all():
                spill = spills.enter_context(Spill())
                tables = SortedRanges(
                    spill, tables, sort_key, [_ARRIVAL], range_size, budget
                ).tables
        yield OversizedShard(tables, sort_keys, range_size, budget)


def _sort_keys(determinants: Mapping[str, ColumnEncoding]) -> list[SortKey]:
    """The columns that must be equal join the first sort key, which saves their dimensions."""
    ranged = [{label: encoding} for label, encoding in determinants.items() if encoding.is_ranged]
    equal = {label: encoding for label, encoding in determinants.items() if not encoding.is_ranged}
    first, *others = ranged or [{}]
    return [SortKey(f"line_{n}", each) for n, each in enumerate([equal | first, *others]) if each]
