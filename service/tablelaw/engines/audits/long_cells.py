"""What long texts add to the memory that the work on some rows takes."""

import pyarrow as pa

SHORT_CELL_BYTES = 16
"""Every estimate allows a cell this much."""
TEXT_COPIES = 3
"""A longer one is held so many times over while it is sorted and ranked."""


def text_bytes(rows: pa.RecordBatch | pa.Table) -> int:
    """What the cells take beyond `SHORT_CELL_BYTES`."""
    return sum(max(0, int(column.nbytes) - SHORT_CELL_BYTES * len(rows)) for column in rows.columns)


def text_work_bytes(sample: pa.RecordBatch | pa.Table) -> int:
    """For one row like these."""
    return TEXT_COPIES * text_bytes(sample) // max(len(sample), 1)
