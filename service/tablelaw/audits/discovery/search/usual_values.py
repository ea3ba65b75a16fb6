"""Finds a numeric column's usual value: the interval, one tolerance wide, with the most rows.

It is sought on a fixed logarithmic grid, so the counts of any parts of a table add up. The grid
wraps round, which bounds its size: at a tolerance of 0.01, after seventy powers of ten.
"""

from dataclasses import dataclass
from math import log1p

import numpy as np

from tablelaw.audits.tolerance.search.axes import Axis, Ranks
from tablelaw.compute.counts import Flags, Integers

_CELLS = 1 << 18
_CELLS_PER_TOLERANCE = 16
# Values that are close to one another lie within this many cells, wherever the grid falls.
_STRETCH = _CELLS_PER_TOLERANCE + 1
# A finer grid would be blurred by the rounding of doubles.
_LEAST_TOLERANCE = 1e-8
_ZERO, _NEGATIVE, _MISSING = (quarter * _CELLS // 4 for quarter in (1, 2, 3))


def grid_cells(axis: Axis) -> Ranks:
    """Return the grid cell of each rank, and last that of NULL. The tolerance is relative."""
    values = axis.values(np.arange(len(axis.high), dtype=np.int32))
    width = -log1p(-max(float(axis.tolerance.amount), _LEAST_TOLERANCE)) / _CELLS_PER_TOLERANCE
    steps = np.rint(np.log(np.abs(np.where(values, values, 1))) / width).astype(np.int64)
    cells = steps + _ZERO * (values == 0) + _NEGATIVE * (values < 0)
    return np.append(cells % _CELLS, _MISSING).astype(np.int32)


@dataclass(frozen=True, slots=True)
class UsualValue:
    first_cell: int
    unusual_rows: int

    def excludes(self, cells: Ranks) -> Flags:
        return (cells - self.first_cell) % _CELLS >= _STRETCH


@dataclass(frozen=True, slots=True)
class Histogram:
    """Counts the rows in some grid cells. A cell may be listed more than once."""

    cells: Ranks
    rows: Integers

    def __add__(self, other: "Histogram") -> "Histogram":
        rows = np.bincount(np.append(self.cells, other.cells), np.append(self.rows, other.rows))
        cells = np.flatnonzero(rows > 0)
        return Histogram(cells.astype(np.int32), rows[cells].astype(np.int64))

    def usual_value(self) -> UsualValue:
        rows = np.bincount(self.cells, self.rows, _CELLS).astype(np.int64)
        before = np.cumsum(np.concatenate([[0], rows, rows[: _STRETCH - 1]]))
        within = before[_STRETCH:] - before[:_CELLS]
        return UsualValue(int(within.argmax()), int(before[_CELLS] - within.max()))


NO_ROWS = Histogram(np.empty(0, dtype=np.int32), np.empty(0, dtype=np.int64))
