"""Refutes most tolerance dependencies in a fraction of one pass over the rows.

Each axis is cut into cells whose values are all close to one another. Rows that share their cells
are paired off, and of each violating pair one row must be set aside: a proven lower bound.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from tablelaw.analysis.audits.axes import Axis, Ranks
from tablelaw.analysis.counts import Integers
from tablelaw.analysis.kernels import kernel

_RANK, _HIGH = range(2)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Matcher:
    def __init__(self, axes: Sequence[Axis]) -> None:
        rows = len(axes[0].ranks)
        # In a sorted table, each row would be paired with the one that is most like it.
        shuffled = np.random.default_rng(0).permutation(rows)
        # Every row is read on a few determinants, but a pair on all its dependents.
        self._cells = np.empty((len(axes), rows), dtype=np.int32)
        self._table = np.empty((rows, len(axes), 2), dtype=np.int32)
        for column, axis in enumerate(axes):
            ranks = axis.ranks[shuffled]
            self._cells[column] = _cells(axis)[ranks]
            self._table[:, column, _RANK], self._table[:, column, _HIGH] = ranks, axis.high[ranks]

    def unrefuted(self, determinant: Sequence[int], allowances: Mapping[int, int]) -> list[int]:
        """The dependents for which no more rows are known to be in the way than they allow."""
        asked = np.fromiter(allowances, dtype=np.int64)
        spare = np.fromiter(allowances.values(), dtype=np.int64)
        waiting = np.zeros(1 << len(self._table).bit_length(), dtype=np.int32)
        columns = np.array(determinant, dtype=np.int64)
        _match(self._cells, self._table, columns, asked, spare, waiting)
        remaining: list[int] = asked[spare >= 0].tolist()
        return remaining

    def rows_sharing_cells(self, determinant: Sequence[int]) -> int:
        mixed = np.zeros(len(self._table), dtype=np.uint64)
        for column in determinant:
            mixed = (mixed + self._cells[column].astype(np.uint64)) * _MIX
        sizes = np.unique(mixed, return_counts=True)[1]
        return int(sizes[sizes > 1].sum())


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
