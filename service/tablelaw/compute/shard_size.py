"""Decides how large a shard may be under the memory limit, for every kind of work."""

from math import ceil
from typing import NamedTuple

from tablelaw.compute.table import OpenTable
from tablelaw.sources.partitioning import capabilities

# The source's own cache fills up only as the table is read, so no work takes all that is free.
_WHOLE_TABLE_SHARE, _SHARD_SHARE = 0.7, 0.25
# Work on a stream also holds a sample, the batches in transit, and whatever class a shard ends in.
_STREAM_SHARE = 0.25
# The libraries alone may use up a low limit, and smaller shards would not help that.
_LEAST_FREE_BYTES = 64 * 10**6
_MAX_PUSHDOWN_ROWS = 1_500_000


class ShardSize(NamedTuple):
    shard_rows: int
    """This is the size to aim for."""
    most_rows: int
    """A shard of more rows is oversized, and is worked on from disk."""


def fitting_shard_size(table: OpenTable, row_bytes: int, *, streamed: bool = False) -> ShardSize:
    """Size shards by the memory that is free now. Unless `streamed`, a table that fits is one."""
    budget = table.budget
    least_bytes = min(max(budget.memory_bytes, _LEAST_FREE_BYTES // 4), _LEAST_FREE_BYTES)
    fitting = max(budget.free_bytes * (_STREAM_SHARE if streamed else 1), least_bytes) / row_bytes
    most_rows = ceil(_WHOLE_TABLE_SHARE * fitting)
    is_whole = table.row_count <= most_rows and not streamed
    rows = most_rows if is_whole else ceil(_SHARD_SHARE * fitting)
    if table.engine == "pushdown":
        rows = min(rows, _MAX_PUSHDOWN_ROWS)
    return ShardSize(min(rows, capabilities(table.snapshot).max_shard_rows), most_rows)
