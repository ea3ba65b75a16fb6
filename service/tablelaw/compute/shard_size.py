"""Decides how large a shard may be under the memory limit, for each kind of work."""

from math import ceil
from typing import NamedTuple

from tablelaw.budget import Budget
from tablelaw.compute.row_size import DECISION_CLASS
from tablelaw.compute.table import OpenTable
from tablelaw.sources.partitioning import capabilities

_MB = 10**6
# The source's own cache fills up only as the table is read, so no work takes all that is free.
_WHOLE_TABLE_SHARE, _SHARD_SHARE, _COUNTING_SHARE = 0.7, 0.25, 0.15
_MAX_PUSHDOWN_ROWS = 1_500_000
FEW_CLASSES = 10_000
"""So many classes of a decision table fit under any limit, and no more leave a cluster."""


class ShardSize(NamedTuple):
    shard_rows: int
    """This is the size to aim for."""
    most_rows: int
    """A shard of more rows is oversized, and is worked on from disk."""


def tolerance_shard_size(table: OpenTable, row_bytes: int) -> ShardSize:
    """Size the shards of an audit or of tolerance discovery by the memory that is free now."""
    # The libraries alone may use up a low limit, and smaller shards would not help that.
    fitting = max(table.budget.free_bytes, 64 * _MB) / row_bytes
    most_rows = ceil(_WHOLE_TABLE_SHARE * fitting)
    rows = most_rows if table.row_count <= most_rows else ceil(_SHARD_SHARE * fitting)
    source = capabilities(table.snapshot)
    if table.engine == "pushdown":
        rows = min(rows, _MAX_PUSHDOWN_ROWS)
    return ShardSize(min(rows, source.max_shard_rows), most_rows)


def decision_shard_rows(table: OpenTable, columns: int) -> int:
    """Return the most classes of a decision table to work on at once."""
    # Under pushdown the database shares the process's memory, or the table may be far larger.
    share = 1 if table.engine == "hybrid" else _SHARD_SHARE
    return max(FEW_CLASSES, int(share * table.budget.memory_bytes) // DECISION_CLASS.of(columns))


def counting_shard_bytes(budget: Budget) -> int:
    """Size a shard of the pushdown engine, which also keeps one shard as its sample."""
    # The libraries and the batches in transit take 500 MB. A lower limit is stretched for them.
    spare = max(budget.memory_bytes - 500 * _MB, min(budget.memory_bytes, 100 * _MB))
    # A larger shard would only put off the moment when a refuted candidate is dropped.
    return min(max(int(spare * _COUNTING_SHARE), 4 * _MB), 200 * _MB)
