"""Proposes the text columns whose values have one shape."""

import pyarrow as pa

from tablelaw.laws.column_finder import ColumnFinder
from tablelaw.laws.format.law import Format
from tablelaw.laws.format.search import find_pattern
from tablelaw.laws.values.finder import usual_values
from tablelaw.sources.protocols import Column

# The shape of fewer values would say too much of them, and less than their list.
_MIN_DISTINCT = 13
_SCREENED_ROWS = 100


class FormatFinder(ColumnFinder):
    def law(self, column: Column, cells: pa.ChunkedArray, error: float) -> Format | None:
        texts = cells.drop_null()
        if column.kind != "text" or len(texts[: _SCREENED_ROWS * 10].unique()) < _MIN_DISTINCT:
            return None
        if not find_pattern(texts[:_SCREENED_ROWS].to_pylist(), error + 0.04):
            return None
        if usual_values(column, cells, error):
            return None
        pattern = find_pattern(texts.to_pylist(), error)
        return Format(column.name, pattern) if pattern else None


FINDER = FormatFinder
