"""Refutes most tolerance dependencies in a fraction of one pass over the rows.

Each axis is cut into cells whose values are all close to one another. Rows that share their cells
are paired off, and of each violating pair one row must be set aside: a proven lower bound.
"""

from collections.abc import Sequence

import numpy as np

from tablelaw.analysis.audits.axes import Axis, Ranks
from tablelaw.analysis.counts import Integers
from tablelaw.analysis.kernels import kernel

_RANK, _HIGH, _CELL = range(3)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Matcher:
    def __init__(self, axes: Sequence[Axis]) -> None:
        rows = len(axes[0].ranks)
        self._table = np.empty((rows, len(axes), 3), dtype=np.int32)
        for column, axis in enumerate(axes):
            by_rank = np.stack([np.arange(len(axis.high)), axis.high, _cells(axis)], axis=1)
            self._table[:, column] = by_rank[axis.ranks]

    def unrefuted(
        self, determinant: Sequence[int], dependents: Sequence[int], allowance: int
    ) -> list[int]:
        """The dependents for which no more than `allowance` rows are known to be in the way."""
        asked = np.array(dependents, dtype=np.int64)
        violations = np.zeros_like(asked)
        waiting = np.zeros(1 << len(self._table).bit_length(), dtype=np.int32)
        columns = np.array(determinant, dtype=np.int64)
        _match(self._table, columns, asked, allowance, waiting, violations)
        remaining: list[int] = asked[violations <= allowance].tolist()
        return remaining

    def rows_sharing_cells(self, determinant: Sequence[int]) -> int:
        mixed = np.zeros(len(self._table), dtype=np.uint64)
        for column in determinant:
            mixed = (mixed + self._table[:, column, _CELL].astype(np.uint64)) * _MIX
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
    table: Ranks,
    determinant: Integers,
    dependents: Integers,
    allowance: int,
    waiting: Ranks,
    violations: Integers,
) -> None:
    """`waiting` holds, by hash, a row number plus one. A collision only loses a pair."""
    unrefuted = len(dependents)
    for row in range(len(table)):
        mixed = np.uint64(0)
        for column in determinant:
            mixed = (mixed + np.uint64(table[row, column, _CELL])) * _MIX
        slot = (mixed >> np.uint64(32)) & np.uint64(len(waiting) - 1)
        other = waiting[slot] - 1
        matched = other >= 0
        for column in determinant:
            matched = matched and table[row, column, _CELL] == table[other, column, _CELL]
        waiting[slot] = 0 if matched else row + 1
        if matched:
            for index in range(len(dependents)):
                column = dependents[index]
                above = table[row, column, _RANK] > table[other, column, _HIGH]
                below = table[other, column, _RANK] > table[row, column, _HIGH]
                violating = above | below
                violations[index] += violating
                unrefuted -= violating & (violations[index] == allowance + 1)
            if not unrefuted:
                return
