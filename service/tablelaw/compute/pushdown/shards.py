"""Counts a stream of rows in shards of bounded size, with the hybrid engine's kernels.

The violations of disjoint shards add up to a lower bound, since the rows that the whole table
keeps are a valid choice in each shard. Where no class of a determinant is split between shards,
every sum over its classes adds up exactly.
"""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa

from tablelaw.budget import Budget
from tablelaw.compute.arrow import from_arrow
from tablelaw.compute.column_sets import from_flags
from tablelaw.compute.counts import Floats
from tablelaw.compute.hybrid.reading import counts_of_batches
from tablelaw.compute.pushdown.candidates import Candidates, as_matrix, no_sums, violating_rows
from tablelaw.compute.row_size import CLASS_COUNTING
from tablelaw.errors import MemoryLimitError
from tablelaw.sources.protocols import Batches

CUT = "cut"
"""A stream may be sorted by this last column. Rows that are equal on it stay in one shard."""

_TYPICAL_CELL_BYTES = 12
# How far a shard may stretch to keep its last class whole.
_MOST_STRETCH = 2


def typical_row_bytes(columns: int) -> int:
    return CLASS_COUNTING.of(columns) + columns * _TYPICAL_CELL_BYTES


def split(batches: Batches, shard_bytes: int) -> Iterator[Batches]:
    """Regroup a stream into shards that take `shard_bytes` to count, without the column `CUT`."""
    for _, pieces in groupby(_numbered(batches, shard_bytes), key=itemgetter(0)):
        yield (piece.select([n for n in piece.schema.names if n != CUT]) for _, piece in pieces)


def _numbered(batches: Batches, shard_bytes: int) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Cut the batches into pieces, each with the number of its shard."""
    shard, free_bytes, last_cut = 0, float(shard_bytes), 0
    for batch in batches:
        row_bytes = CLASS_COUNTING.of(batch.num_columns) + batch.nbytes / max(1, len(batch))
        while len(batch):
            end = min(len(batch), max(int(free_bytes // row_bytes), int(free_bytes == shard_bytes)))
            if CUT in batch.schema.names:
                cuts = from_arrow(batch[CUT])
                last_cut = int(cuts[end - 1]) if end else last_cut
                end = int(np.searchsorted(cuts, last_cut, side="right"))
            if end:
                yield shard, batch[:end]
                batch, free_bytes = batch[end:], free_bytes - end * row_bytes
            else:
                shard, free_bytes = shard + 1, shard_bytes


def _bounded(shard: Batches, shard_bytes: int) -> Batches:
    free_bytes = _MOST_STRETCH * shard_bytes
    for piece in shard:
        free_bytes -= piece.nbytes
        if free_bytes < 0:
            raise MemoryLimitError("A class does not fit into a shard.")
        yield piece


def sum_shards(
    candidates: Candidates, shard_bytes: int, batches: Batches, budget: Budget
) -> Floats:
    """Add up each candidate's sums over a stream, until it passes its allowance."""
    sums = no_sums(len(candidates))
    determinants = from_flags(candidates.determinants)
    names = [str(column) for column in range(candidates.determinants.shape[1] - 1)]
    counting = np.arange(len(candidates))
    for shard in split(batches, shard_bytes):
        sums[counting] += as_matrix(
            counts_of_batches(names, _bounded(shard, shard_bytes), budget).class_sums(
                determinants[counting],
                candidates.dependents[counting],
                ignore_nulls=candidates.ignore_nulls,
            )
        )
        counting = counting[violating_rows(sums[counting]) <= candidates.allowances[counting]]
        if not len(counting):
            break
    return sums
