"""Reads a table once for the search: into memory, or into random partitions on disk."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from math import ceil

import pyarrow as pa
from sqlalchemy import func, select

from tablelaw.audits.discovery.columns import Encodings, axes_of, value_columns
from tablelaw.audits.discovery.partition_reader import PartitionReader
from tablelaw.audits.discovery.partitioned_pairs import PROBE_PARTITION, PartitionedPairs
from tablelaw.audits.discovery.search.in_memory_pairs import InMemoryPairs
from tablelaw.audits.discovery.search.probes import PROBES
from tablelaw.audits.discovery.search.search import Pairs
from tablelaw.audits.discovery.shard_rounds import RoundPlanner
from tablelaw.audits.tolerance.encoding import dimensions_of
from tablelaw.budget import Budget
from tablelaw.compute.arrow import from_arrow, scattered
from tablelaw.compute.halo_shards import ShardPlanner, in_steps
from tablelaw.compute.row_size import TEXT_COPIES, TOLERANCE_DISCOVERY, text_bytes
from tablelaw.compute.shard_size import ShardSize
from tablelaw.sources.functions.doubles import double
from tablelaw.sources.partitioning import capabilities, partitioned, random_partition
from tablelaw.sources.protocols import Batches, PartitionedRows, Snapshot

# More would be written in very small batches. A partition is read in as many steps as it needs.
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
    if rows <= shard_size.most_rows and capabilities(snapshot).local_rows:
        if held := _in_memory(snapshot, encodings, rows, budget):
            yield held
            return
        shard_size = ShardSize(ceil(rows / _SHARDS_OF_LONG_ROWS), shard_size.most_rows)
    count = min(ceil(rows / shard_size.shard_rows), _MOST_PARTITIONS)
    dimensions = dimensions_of(snapshot, encodings.values()) if count > 1 else {}
    values = value_columns(snapshot, encodings)
    is_probe = func.random() < double(_EXPECTED_PROBES / rows)
    routing = random_partition(snapshot, values, count).label("partition"), is_probe.label("probe")
    query = select(*values, *dimensions.values(), *routing)
    with partitioned(
        snapshot, query, partial(_distribute, count), budget, partitions=count
    ) as partitions:
        [(_, probes)] = partitions.map(_probes, [PROBE_PARTITION])
        reader = PartitionReader(encodings, shard_size).measured_on(probes)
        planner = RoundPlanner(ShardPlanner(snapshot, dimensions, rows, reader.shard_size), reader)
        yield PartitionedPairs(
            snapshot, rows, reader, partitions, range(count), probes, planner, budget
        )


def _in_memory(
    snapshot: Snapshot, encodings: Encodings, rows: int, budget: Budget
) -> InMemoryPairs | None:
    """Read the table into memory, or return None as soon as it is clear that it will not fit."""
    held, unread, work_bytes = [], rows, rows * TOLERANCE_DISCOVERY.of(len(encodings))
    with closing(snapshot.batches(select(*value_columns(snapshot, encodings)))) as batches:
        for batch in filter(len, batches):
            held.append(batch)
            unread -= len(batch)
            work_bytes += (TEXT_COPIES - 1) * text_bytes(batch)
            if not budget.has_free(unread * batch.nbytes // len(batch) + work_bytes):
                return None
    return InMemoryPairs(axes_of(pa.Table.from_batches(held), encodings, budget), budget)


def _distribute(count: int, batches: Batches) -> PartitionedRows:
    """Assign the rows to their partitions. Each table is released before the next is read."""
    return chain.from_iterable(map(partial(_distribute_table, count), in_steps(batches)))


def _distribute_table(count: int, table: pa.Table) -> PartitionedRows:
    numbers, cells = from_arrow(table["partition"]), table.drop_columns(["partition", "probe"])
    yield PROBE_PARTITION, cells.filter(table["probe"])
    yield from scattered(cells, numbers, count)


def _probes(_: int, batches: Batches, _budget: Budget) -> pa.Table:
    return pa.Table.from_batches(batches)[:PROBES].combine_chunks()
