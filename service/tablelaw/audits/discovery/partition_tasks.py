"""Computes one partition's share of the answers of `PartitionedPairs`, where the rows are."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from tablelaw.audits.discovery.columns import axes_of
from tablelaw.audits.discovery.oversized_pairs import OversizedPairs
from tablelaw.audits.discovery.partition_reader import PartitionReader, columns_of
from tablelaw.audits.discovery.search.close_pairs import Columns
from tablelaw.audits.discovery.search.in_memory_pairs import InMemoryPairs
from tablelaw.audits.discovery.search.probes import both, no_hits
from tablelaw.audits.discovery.search.search import Counted, Questions, UsualValues
from tablelaw.audits.discovery.search.usual_values import NO_ROWS, Histogram
from tablelaw.audits.tolerance.oversized.shard import OversizedShard, read_shard
from tablelaw.audits.tolerance.search.sweep import Bits
from tablelaw.budget import Budget
from tablelaw.compute.row_size import TOLERANCE_DISCOVERY
from tablelaw.sources.protocols import Batches


def histograms(
    reader: PartitionReader, _: int, batches: Batches, budget: Budget
) -> dict[int, Histogram]:
    sums = dict.fromkeys(reader.encodings, NO_ROWS)
    for table in reader.tables(batches):
        sums = {
            c: sums[c] + each for c, each in reader.held(table, budget).histograms(sums).items()
        }
    return sums


def least_set_aside(
    reader: PartitionReader, questions: Questions, _: int, batches: Batches, budget: Budget
) -> list[tuple[Columns, int, int]]:
    """Bound each candidate's violating rows from below, stopping once it passes the allowance."""
    spare = questions
    for table in reader.tables(batches):
        if not (spare := reader.of(columns_of(spare)).held(table, budget).spare(spare)):
            break
    return [
        (x, y, allowance - spare.get(x, {}).get(y, -1))
        for x, allowances in questions.items()
        for y, allowance in allowances.items()
    ]


def hits(
    reader: PartitionReader,
    probes: pa.Table,
    determinants: Sequence[Columns],
    _: int,
    batches: Batches,
    budget: Budget,
) -> Bits:
    seen = no_hits(len(determinants))
    for table in reader.tables(batches):
        joined = pa.concat_tables([probes, table])
        own = np.arange(len(joined)) >= len(probes)
        held = InMemoryPairs(axes_of(joined, reader.encodings, budget), budget, own)
        seen = both(seen, held.probed_by(np.flatnonzero(~own)).hits(determinants, budget))
    return seen


def counts(
    usual: UsualValues,
    reader: PartitionReader,
    questions: Questions,
    _: int,
    batches: Batches,
    budget: Budget,
) -> list[Counted]:
    """Count the candidates for a shard's own rows.

    Its halo must hold their neighbours' neighbours.
    """
    most_rows, work_bytes = (
        reader.shard_size.most_rows,
        TOLERANCE_DISCOVERY.of(len(reader.encodings)),
    )
    with read_shard(reader.narrowed(batches), {}, most_rows, work_bytes, budget) as rows:
        if isinstance(rows, OversizedShard):
            return list(OversizedPairs(rows, reader.encodings, budget).count(questions, usual))
        held = reader.held(pa.Table.from_batches(rows), budget)
        rows.clear()
        return list(held.count(questions, usual))
