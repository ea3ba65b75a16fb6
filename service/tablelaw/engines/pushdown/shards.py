"""Counts a stream of rows in shards of bounded size, with the hybrid engine's kernels.

The violations of disjoint shards add up to a lower bound, since the rows that the whole table
keeps are a valid choice in each shard. Where no class of a determinant is split between shards,
every sum over its classes adds up exactly.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from tablelaw.analysis.counts import Floats
from tablelaw.analysis.discovery.column_sets import from_flags
from tablelaw.budget import Budget
from tablelaw.engines.hybrid.encoding import as_numpy
from tablelaw.engines.hybrid.reading import counts_of_batches
from tablelaw.engines.pushdown.candidates import Candidates, as_matrix, no_sums, violating_rows
from tablelaw.engines.pushdown.parts import Batches

Shard = list[pa.RecordBatch]

CUT = "cut"
"""The last column of a stream that is sorted by it. Rows equal on it stay in one shard."""

# What the kernels need beside the Arrow data: for each cell a code, its packed form and a place
# in a partition; for each row, scratch space.
_CODE_BYTES = 12
_KERNEL_BYTES_PER_ROW = 64
_TYPICAL_CELL_BYTES = 12


def typical_row_bytes(columns: int) -> int:
    return columns * (_TYPICAL_CELL_BYTES + _CODE_BYTES) + _KERNEL_BYTES_PER_ROW


def split(batches: Batches, shard_bytes: int) -> Iterator[Shard]:
    """Regroup a stream into shards that take `shard_bytes` to count. Each empties the last."""
    held: Shard = []
    room = float(shard_bytes)
    for batch in filter(len, batches):
        row_bytes = batch.nbytes / len(batch) + batch.num_columns * _CODE_BYTES
        row_bytes += _KERNEL_BYTES_PER_ROW
        while (end := _shard_end(batch, int(room // row_bytes), held)) < len(batch):
            held.append(batch[:end])
            yield held
            held.clear()
            batch, room = batch[end:], shard_bytes
        held.append(batch)
        room -= len(batch) * row_bytes
    if held:
        yield held


def _shard_end(batch: pa.RecordBatch, fitting: int, held: Shard) -> int:
    """How many rows of the batch go to the shard being filled: those that fit, and their class."""
    fitting = max(fitting, 0 if held else 1)
    if fitting >= len(batch) or CUT not in batch.schema.names:
        return fitting
    last = batch[CUT][fitting - 1] if fitting else held[-1][CUT][-1]
    return int(np.searchsorted(as_numpy(batch[CUT], np.int64), last.as_py(), side="right"))


def tally(candidates: Candidates, shard_bytes: int, batches: Batches, budget: Budget) -> Floats:
    """Add up each candidate's sums over a stream, until it passes its allowance."""
    sums = no_sums(len(candidates))
    determinants = from_flags(candidates.determinants)
    counting = np.arange(len(candidates))
    for shard in split(batches, shard_bytes):
        names = [name for name in shard[0].schema.names if name != CUT]
        sums[counting] += as_matrix(
            counts_of_batches(names, (batch.select(names) for batch in shard), budget).class_sums(
                determinants[counting],
                candidates.dependents[counting],
                ignore_nulls=candidates.ignore_nulls,
            )
        )
        counting = counting[violating_rows(sums[counting]) <= candidates.allowances[counting]]
        if not len(counting):
            break
    return sums
