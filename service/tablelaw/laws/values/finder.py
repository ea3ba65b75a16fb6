"""Proposes the columns that hold only a few values."""

import numpy as np
import pyarrow as pa

from tablelaw.compute.sample import by_frequency, is_cut
from tablelaw.laws.column_finder import ColumnFinder
from tablelaw.laws.values.law import Values
from tablelaw.sources.protocols import Column

_MOST = 12
# Each listed value is seen this often, and this many times more often than any that is left out.
_MIN_COUNT, _MIN_GAP = 5, 10


def usual_values(column: Column, cells: pa.ChunkedArray, error: float) -> tuple[str, ...]:
    """Return a column's values if they are a closed list, which a thinning tail is not."""
    if column.kind not in ("text", "other", "integer"):
        return ()
    values, codes = by_frequency(cells)
    counts = [*np.bincount(codes)[1:], 0]
    for size in range(min(len(values), _MOST), 0, -1):
        gap = counts[size - 1] >= max(_MIN_COUNT, _MIN_GAP * counts[size])
        if gap and sum(counts[size:]) <= error * sum(counts):
            listed = sorted(values[:size].to_pylist())
            if column.kind == "integer" and not _are_codes(listed, values[size:].to_pylist()):
                return ()
            return () if any(is_cut(str(each)) for each in listed) else tuple(map(str, listed))
    return ()


def _are_codes(listed: list[int], others: list[int]) -> bool:
    """Years and other large numbers move on, and so does a count whose next value is rare."""
    return max(map(abs, listed)) < 1000 and listed[-1] + 1 not in others


class ValuesFinder(ColumnFinder):
    def law(self, column: Column, cells: pa.ChunkedArray, error: float) -> Values | None:
        values = usual_values(column, cells, error)
        # The type itself allows a boolean no third value.
        trivial = column.data_type.lower() == "boolean" and len(values) == 2
        return Values(column.name, values) if values and not trivial else None


FINDER = ValuesFinder
