"""Compares rows under a tolerance, for `explain`."""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from heapq import nsmallest
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
from sqlalchemy import or_, select

from tablelaw.audits.discovery import partition_tasks
from tablelaw.audits.discovery.columns import axes_of, value_columns
from tablelaw.audits.discovery.partition_reader import PartitionReader
from tablelaw.audits.discovery.search.close_pairs import ClosePairs, PairCounts
from tablelaw.audits.discovery.shard_rounds import HALO_STEPS
from tablelaw.audits.tolerance.encoding import dimensions_of
from tablelaw.audits.tolerance.oversized.sorted_ranges import order_by
from tablelaw.audits.tolerance.plan import Tolerances, encoding_of
from tablelaw.audits.tolerance.shard_rows import key_order, row_keys
from tablelaw.budget import Budget
from tablelaw.compute.arrow import to_arrow
from tablelaw.compute.halo_shards import ShardPlanner, is_own
from tablelaw.compute.shard_size import ShardSize
from tablelaw.findings.identity import RowKey, Subject
from tablelaw.sources.partitioning import partitioned
from tablelaw.sources.protocols import Batches, Snapshot
from tablelaw.sources.row_keys import has_row_key, key_labels, row_key_columns

Pair = tuple[RowKey, RowKey]
# A pair behind its priority, the least first.
_Ranked = tuple[Any, Pair]


def check_dependency(
    snapshot: Snapshot,
    subject: Subject,
    tolerance: Decimal,
    examples: int,
    rows: int,
    shard_size: ShardSize,
    budget: Budget,
) -> tuple[PairCounts, list[Pair]]:
    """Count a tolerance dependency as discovery does, and pair its worst rows with witnesses."""
    encodings = [encoding_of(snapshot, name, tolerance, {}) for name in subject.all_columns]
    reader = PartitionReader(dict(enumerate(encodings)), shard_size)
    dimensions = dimensions_of(snapshot, encodings[:-1]) if rows > shard_size.shard_rows else {}
    cells = select(*value_columns(snapshot, reader.encodings), *row_key_columns(snapshot))
    planner = ShardPlanner(snapshot, dimensions, rows, shard_size)
    shards, query = planner.plan_query(cells, HALO_STEPS)
    *determinant, dependent = reader.encodings
    count = partial(partition_tasks.counts, {}, reader, {tuple(determinant): {dependent: rows}})
    worst: list[_Ranked] = []
    with partitioned(
        snapshot, query, shards.distribute, budget, partitions=shards.count
    ) as partitions:
        total = sum((counts for _, [(_, _, counts)] in partitions.map(count)), PairCounts())
        if snapshot.row_key and total.violations:
            for _, more in partitions.map(
                partial(_worst, reader, list(snapshot.row_key), examples)
            ):
                worst = nsmallest(examples, worst + more, key=itemgetter(0))
    return total, [pair for _, pair in worst]


def _worst(
    reader: PartitionReader,
    key_parts: Sequence[str],
    examples: int,
    _: int,
    shard: Batches,
    budget: Budget,
) -> list[_Ranked]:
    """Find a shard's worst rows. If it is oversized, only the neighbours read with a row count."""
    labels = key_labels(key_parts)
    worst: list[_Ranked] = []
    for unsorted in reader.tables(shard, *labels):
        table = unsorted.take(to_arrow(order_by(unsorted, labels)))
        *axes, axis = (
            a.missing_as_value() for a in axes_of(table, reader.encodings, budget).values()
        )
        close = ClosePairs(axes, is_own(table), budget)
        for share, *rows in close.worst(axis, examples):
            row, witness = row_keys(table.take(to_arrow(np.array(rows))), key_parts)
            worst.append(((-share, key_order(row)), (row, witness)))
        worst = nsmallest(examples, worst, key=itemgetter(0))
    return worst


def agree_set(
    snapshot: Snapshot,
    keys: Pair,
    tolerance: Decimal,
    tolerances: Tolerances,
    budget: Budget,
) -> tuple[str, ...] | None:
    """Return the columns on which two rows are close, or None if either row is no longer there."""
    names = [column.name for column in snapshot.info.usable_columns]
    encodings = dict(
        enumerate(encoding_of(snapshot, name, tolerance, tolerances) for name in names)
    )
    either = or_(*(has_row_key(snapshot, key) for key in keys))
    batches = list(snapshot.batches(select(*value_columns(snapshot, encodings)).where(either)))
    if sum(map(len, batches)) != 2:
        return None
    table = pa.Table.from_batches(batches)
    axes = [axis.missing_as_value() for axis in axes_of(table, encodings, budget).values()]
    return tuple(
        name
        for name, axis in zip(names, axes, strict=True)
        if axis.ranks.max() <= axis.high[axis.ranks.min()]
    )
