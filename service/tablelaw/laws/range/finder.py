"""Proposes the columns that are never negative. Any other bound would be a cell's value."""

from statistics import median

import pyarrow as pa

from tablelaw.compute.sample import as_floats
from tablelaw.identifiers import names_coordinate
from tablelaw.laws.column_finder import ColumnFinder
from tablelaw.laws.range.law import Range
from tablelaw.laws.values.finder import usual_values
from tablelaw.sources.protocols import Column


class RangeFinder(ColumnFinder):
    def law(self, column: Column, cells: pa.ChunkedArray, error: float) -> Range | None:
        # A cell that is no number would count as an exception, and so be called negative.
        if not column.numeric or column.unreadable_cells or usual_values(column, cells, error):
            return None
        values = as_floats(cells)
        if names_coordinate(column.name) and not (abs(values) > 180).any():
            return None
        negative, positive = values[values < 0], values[values > 0]
        if not len(positive) or len(negative) > error * (len(cells) - cells.null_count):
            return None
        # A temperature thins out below zero, while wrong signs are as large as right ones.
        tail = len(set(negative)) > 2 and -median(negative) < median(positive) / 4
        return None if tail else Range(column.name, min="0")


FINDER = RangeFinder
