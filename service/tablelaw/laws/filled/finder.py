"""Proposes the columns that are filled in all, or nearly all, of a table's sample."""

import pyarrow as pa

from tablelaw.laws.column_finder import ColumnFinder
from tablelaw.laws.filled.law import Filled
from tablelaw.sources.protocols import Column


class FilledFinder(ColumnFinder):
    def law(self, column: Column, cells: pa.ChunkedArray, error: float) -> Filled | None:
        # A cell that cannot be read would count as an exception, and so be called NULL.
        if column.unreadable_cells:
            return None
        return Filled((column.name,)) if cells.null_count <= error * len(cells) else None


FINDER = FilledFinder
