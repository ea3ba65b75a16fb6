"""Estimates the memory that a row takes while it is worked on."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tablelaw.compute.arrow import from_arrow
from tablelaw.compute.counts import Integers

SHORT_CELL_BYTES = 16
"""Every estimate allows a cell this much."""
TEXT_COPIES = 3
"""A longer one is held so many times over while it is sorted and ranked."""
_TEXTS = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


class RowSize(NamedTuple):
    """The bytes that one kind of work needs for each row, and for each cell of it."""

    row_bytes: int
    cell_bytes: int

    def of(self, columns: int) -> int:
        return self.row_bytes + columns * self.cell_bytes


HYBRID_TABLE = RowSize(100, 8)
"""The hybrid engine reads a table and searches it."""
HYBRID_SEARCH = RowSize(48, 6)
"""The search alone keeps a partition for each column, the packed rows and scratch space."""
CLASS_COUNTING = RowSize(64, 12)
"""Beside its values, a shard of the pushdown engine needs codes, partitions and scratch space."""
AUDIT = RowSize(150, 20)
"""Beside its values, an audit needs an axis for each column and the scores of one dependent."""
TOLERANCE_DISCOVERY = RowSize(150, 32)
"""Tolerance discovery needs an axis, grid cells and windows for each column, and one sweep."""
DECISION_CLASS = RowSize(250, 12)
"""A class of a decision table is read and refined."""


def text_bytes(rows: pa.RecordBatch | pa.Table) -> int:
    """Return what the cells take beyond `SHORT_CELL_BYTES`."""
    return sum(max(0, int(column.nbytes) - SHORT_CELL_BYTES * len(rows)) for column in rows.columns)


def text_lengths(rows: pa.Table) -> Integers:
    """Return the bytes of each row's texts."""
    import pyarrow.compute as pc

    lengths = np.zeros(len(rows), dtype=np.int64)
    for column in rows.columns:
        if column.type in _TEXTS:
            own = pc.binary_length(column)
            lengths[from_arrow(pc.is_valid(own))] += from_arrow(pc.drop_null(own))
    return lengths


def text_work_bytes(sample: pa.RecordBatch | pa.Table) -> int:
    """Estimate what long texts add to the work on one row like these."""
    return TEXT_COPIES * text_bytes(sample) // max(len(sample), 1)
