"""Reads a table once for the search: into memory, or at random onto piles on disk."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, pairwise
from math import ceil

import pyarrow as pa
from sqlalchemy import Integer, cast, func, select

from tablelaw.audits.discovery.columns import Encodings, axes_of, value_columns
from tablelaw.audits.discovery.partition_reader import PartitionReader, row_bytes
from tablelaw.audits.discovery.partitioned_pairs import PROBE_PARTITION, PartitionedPairs
from tablelaw.audits.discovery.search.in_memory_pairs import InMemoryPairs
from tablelaw.audits.discovery.search.probes import PROBES
from tablelaw.audits.discovery.search.search import Pairs
from tablelaw.audits.discovery.shard_rounds import RoundPlanner
from tablelaw.audits.tolerance.dimensions import dimensions_of
from tablelaw.audits.tolerance.encoding import double
from tablelaw.audits.tolerance.long_cells import TEXT_COPIES, text_bytes
from tablelaw.audits.tolerance.search.axes import stable_order, starts_of
from tablelaw.audits.tolerance.shards import ShardSize, in_steps
from tablelaw.budget import Budget
from tablelaw.compute.arrow import from_arrow, to_arrow
from tablelaw.compute.partitioning import on_cluster, partitioned
from tablelaw.sources.protocols import Batches, Expression, PartitionedRows, Snapshot

# More would lie on disk in crumbs. A pile is read in as many parts as it needs.
_MOST_PARTITIONS = 256
# Fewer than fit, since their number is left to chance.
_EXPECTED_PROBES = 0.875 * PROBES
# For a table that seemed to fit, until its texts were read.
_SHARDS_OF_LONG_ROWS = 8


@contextmanager
def open_pairs(
    snapshot: Snapshot, encodings: Encodings, rows: int, shard_size: ShardSize, budget: Budget
) -> Iterator[Pairs]:
    """Hold the table in memory if it fits, unless it is on a cluster."""
    if rows <= shard_size.most_rows and not on_cluster(snapshot):
        if held := _held(snapshot, encodings, rows, budget):
            yield held
            return
        shard_size = ShardSize(ceil(rows / _SHARDS_OF_LONG_ROWS), shard_size.most_rows)
    count = min(ceil(rows / shard_size.shard_rows), _MOST_PARTITIONS)
    dimensions = dimensions_of(snapshot, encodings.values()) if count > 1 else {}
    values = value_columns(snapshot, encodings)
    is_probe = func.random() < double(_EXPECTED_PROBES / rows)
    lots = _partition_number(snapshot, values, count).label("partition"), is_probe.label("probe")
    query = select(*values, *dimensions.values(), *lots)
    with partitioned(
        snapshot, query, partial(_distribute, count), budget, partitions=count
    ) as partitions:
        [(_, probes)] = partitions.map(_probes, [PROBE_PARTITION])
        reader = PartitionReader(encodings, shard_size).measured_on(probes)
        planner = RoundPlanner(snapshot, dimensions, reader, rows)
        yield PartitionedPairs(
            snapshot, rows, reader, partitions, range(count), probes, planner, budget
        )


def _held(
    snapshot: Snapshot, encodings: Encodings, rows: int, budget: Budget
) -> InMemoryPairs | None:
    """Give up as soon as the rows so far show that all would not fit."""
    held, unread, work_bytes = [], rows, rows * row_bytes(len(encodings))
    with closing(snapshot.batches(select(*value_columns(snapshot, encodings)))) as batches:
        for batch in filter(len, batches):
            held.append(batch)
            unread -= len(batch)
            work_bytes += (TEXT_COPIES - 1) * text_bytes(batch)
            if not budget.has_room(unread * batch.nbytes // len(batch) + work_bytes):
                return None
    return InMemoryPairs(axes_of(pa.Table.from_batches(held), encodings, budget), budget)


def _partition_number(snapshot: Snapshot, values: Sequence[Expression], count: int) -> Expression:
    """A cluster may deal a part again, and must then send each row the same way."""
    if on_cluster(snapshot):
        return func.pmod(func.hash(*values, *snapshot.row_key.values()), count)
    return cast(func.floor(func.random() * count), Integer) % count


def _distribute(count: int, batches: Batches) -> PartitionedRows:
    """Each table is let go before the next is read."""
    return chain.from_iterable(map(partial(_distribute_table, count), in_steps(batches)))


def _distribute_table(count: int, table: pa.Table) -> PartitionedRows:
    numbers, cells = from_arrow(table["partition"]), table.drop_columns(["partition", "probe"])
    yield PROBE_PARTITION, cells.filter(table["probe"])
    order = stable_order(numbers)
    for number, (start, stop) in enumerate(pairwise(starts_of(numbers, count).tolist())):
        yield number, cells.take(to_arrow(order[start:stop]))


def _probes(_: int, batches: Batches, _budget: Budget) -> pa.Table:
    return pa.Table.from_batches(batches)[:PROBES].combine_chunks()
