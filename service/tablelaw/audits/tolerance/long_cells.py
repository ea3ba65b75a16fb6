"""What long texts add to the memory that the work on some rows takes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tablelaw.compute.arrow import from_arrow
from tablelaw.compute.counts import Integers

SHORT_CELL_BYTES = 16
"""Every estimate allows a cell this much."""
TEXT_COPIES = 3
"""A longer one is held so many times over while it is sorted and ranked."""
_TEXTS = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def text_bytes(rows: pa.RecordBatch | pa.Table) -> int:
    """What the cells take beyond `SHORT_CELL_BYTES`."""
    return sum(max(0, int(column.nbytes) - SHORT_CELL_BYTES * len(rows)) for column in rows.columns)


def text_lengths(rows: pa.Table) -> Integers:
    """The bytes of each row's texts."""
    lengths = np.zeros(len(rows), dtype=np.int64)
    for column in rows.columns:
        if column.type in _TEXTS:
            own = pc.binary_length(column)
            lengths[from_arrow(pc.is_valid(own))] += from_arrow(pc.drop_null(own))
    return lengths


def text_work_bytes(sample: pa.RecordBatch | pa.Table) -> int:
    """For one row like these."""
    return TEXT_COPIES * text_bytes(sample) // max(len(sample), 1)
