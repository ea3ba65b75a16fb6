"""Refutes most tolerance dependencies in a fraction of one pass over the rows.

Each axis is cut into cells whose values are all close to one another. Rows that share their cells
are paired off, and of each violating pair one row must be set aside: a proven lower bound.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from tablelaw.audits.tolerance.search.axes import Axis, Ranks
from tablelaw.compute.counts import Integers
from tablelaw.compute.kernels import kernel

_RANK, _HIGH = range(2)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Matcher:
    """Its bounds add up over any disjoint sets of `rows`. No value may be missing."""

    def __init__(self, axes: Mapping[int, Axis], rows: Integers) -> None:
        self._places = {column: place for place, column in enumerate(axes)}
        # Every row is read on a few determinants, but a pair on all its dependents.
        self._cells = np.empty((len(axes), len(rows)), dtype=np.int32)
        self._table = np.empty((len(rows), len(axes), 2), dtype=np.int32)
        for place, axis in enumerate(axes.values()):
            ranks = axis.ranks[rows]
            self._cells[place] = _cells(axis)[ranks]
            self._table[:, place, _RANK], self._table[:, place, _HIGH] = ranks, axis.high[ranks]

    def spare(self, determinant: Sequence[int], allowances: Mapping[int, int]) -> dict[int, int]:
        """Take the proven violations from each allowance, and drop the refuted dependents."""
        columns, asked = (
            np.array([self._places[column] for column in each], dtype=np.int64)
            for each in (determinant, allowances)
        )
        spare = np.fromiter(allowances.values(), dtype=np.int64)
        waiting = np.zeros(1 << len(self._table).bit_length(), dtype=np.int32)
        _match(self._cells, self._table, columns, asked, spare, waiting)
        return {y: rows for y, rows in zip(allowances, spare.tolist(), strict=True) if rows >= 0}


def _cells(axis: Axis) -> Ranks:
    if axis.is_equality:
        return axis.high
    opens = np.zeros(len(axis.high), dtype=np.int32)
    rank = 0
    while rank < len(opens):
        opens[rank] = 1
        rank = int(axis.high[rank]) + 1
    return np.cumsum(opens, dtype=np.int32)


@kernel
def _match(
    cells: Ranks,
    table: Ranks,
    determinant: Integers,
    dependents: Integers,
    spare: Integers,
    waiting: Ranks,
) -> None:
    """Take each violating pair from its dependent's `spare` rows.

    `waiting` holds, by hash, a row number plus one. A collision only loses a pair.
    """
    unrefuted = len(dependents)
    for row in range(len(table)):
        mixed = np.uint64(0)
        for column in determinant:
            mixed = (mixed + np.uint64(cells[column, row])) * _MIX
        slot = (mixed >> np.uint64(32)) & np.uint64(len(waiting) - 1)
        other = waiting[slot] - 1
        matched = other >= 0
        for column in determinant:
            matched = matched and cells[column, row] == cells[column, other]
        waiting[slot] = 0 if matched else row + 1
        if matched:
            for index in range(len(dependents)):
                column = dependents[index]
                above = table[row, column, _RANK] > table[other, column, _HIGH]
                below = table[other, column, _RANK] > table[row, column, _HIGH]
                violating = above | below
                spare[index] -= violating
                unrefuted -= violating & (spare[index] == -1)
            if not unrefuted:
                return
