"""Proposes the text columns whose values have one shape."""

import numpy as np
import pyarrow as pa

from tablelaw.compute.sample import by_frequency
from tablelaw.laws.column_finder import ColumnFinder
from tablelaw.laws.format.law import Format
from tablelaw.laws.format.search import find_pattern
from tablelaw.sources.protocols import Column

# The shape of a few values would say too much of them, and less than their list.
_FEW_VALUES, _MIN_OTHERS = 12, 0.05
_SCREENED_ROWS = 100


class FormatFinder(ColumnFinder):
    def law(self, column: Column, cells: pa.ChunkedArray, error: float) -> Format | None:
        texts = cells.drop_null()
        if column.kind != "text" or np.mean(by_frequency(texts)[1] > _FEW_VALUES) < _MIN_OTHERS:
            return None
        if not find_pattern(texts[:_SCREENED_ROWS].to_pylist(), error + 0.04):
            return None
        pattern = find_pattern(texts.to_pylist(), error)
        return Format(column.name, pattern) if pattern else None


FINDER = FormatFinder
