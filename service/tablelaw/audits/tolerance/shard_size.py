"""Decides how many rows a shard may have."""

from math import ceil

from tablelaw.audits.tolerance.shards import ShardSize
from tablelaw.compute.partitioning import on_cluster
from tablelaw.compute.table import OpenTable

# Shares of the memory. The source's own cache fills up only as the table is read.
_WHOLE_TABLE_SHARE = 0.7
_SHARD_SHARE = 0.25
# The libraries alone may use up a low limit, and smaller shards would not help that.
_LEAST_SHARD_BYTES = 16 * 10**6
_MOST_SHARD_ROWS = {"hybrid": 100_000_000, "pushdown": 1_500_000, "cluster": 500_000}


def plan_shard_size(table: OpenTable, row_bytes: int) -> ShardSize:
    fitting = max(table.budget.free_bytes, _LEAST_SHARD_BYTES / _SHARD_SHARE) / row_bytes
    most_rows = ceil(_WHOLE_TABLE_SHARE * fitting)
    shard_rows = most_rows if table.row_count <= most_rows else ceil(_SHARD_SHARE * fitting)
    largest = _MOST_SHARD_ROWS["cluster" if on_cluster(table.snapshot) else table.engine]
    return ShardSize(min(shard_rows, largest), most_rows)
