"""Proposes the columns that are never negative. Any other bound would be a cell's value."""

import numpy as np
import pyarrow as pa

from tablelaw.compute.sample import as_floats
from tablelaw.laws.column_finder import ColumnFinder
from tablelaw.laws.range.law import Range
from tablelaw.laws.values.finder import usual_values
from tablelaw.sources.protocols import Column


class RangeFinder(ColumnFinder):
    def law(self, column: Column, cells: pa.ChunkedArray, error: float) -> Range | None:
        if not column.numeric or usual_values(column, cells, error):
            return None
        values = as_floats(cells)
        negative, positive = values[values < 0], values[values > 0]
        if not len(positive) or len(negative) > error * (len(cells) - cells.null_count):
            return None
        # A temperature thins out below zero, while wrong signs are as large as right ones.
        tail = len(negative) > 2 and np.median(-negative) < np.median(positive) / 4
        return None if tail and len(np.unique(negative)) > 1 else Range(column.name, min="0")


FINDER = RangeFinder
