"""Refutes most tolerance dependencies in a fraction of one pass over the rows.

Each axis is cut into cells whose values are all close to one another. Rows that share their cells
are paired off, and of each violating pair one row must be set aside: a proven lower bound.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from tablelaw.audits.tolerance.search.axes import Axis, Ranks
from tablelaw.compute.counts import Integers
from tablelaw.compute.kernels import inlined, kernel

_RANK, _HIGH = range(2)
_ONE = np.uint64(1)
_BLOCK_ROWS = 1024
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Matcher:
    """Its bounds add up over any disjoint sets of `rows`. No value may be missing."""

    def __init__(self, axes: Mapping[int, Axis], rows: Integers) -> None:
        self._places = {column: place for place, column in enumerate(axes)}
        # Every row is read on a few determinants, but a pair on all its dependents.
        self._cells = np.empty((len(axes), len(rows)), dtype=np.int32)
        self._table = np.empty((len(rows), len(axes), 2), dtype=np.uint16)
        for place, axis in enumerate(axes.values()):
            ranks = axis.ranks[rows]
            self._cells[place] = _cells(axis)[ranks]
            # Pairs are read at random, so 16 bits halve the time. Rounding only hides violations.
            shift = max(0, len(axis.high).bit_length() - 16)
            by_rank = np.stack([np.arange(len(axis.high)), axis.high], axis=1) >> shift
            # NumPy moves one word much faster than its two halves.
            words = by_rank.astype(np.uint16).view(np.uint32)[:, 0]
            self._table.view(np.uint32)[:, place, 0] = words[ranks]

    def spare(self, determinant: Sequence[int], allowances: Mapping[int, int]) -> dict[int, int]:
        """Take the proven violations from each allowance, and drop the refuted dependents."""
        columns, asked = (
            np.array([self._places[column] for column in each], dtype=np.int64)
            for each in (determinant, allowances)
        )
        spare = np.fromiter(allowances.values(), dtype=np.int64)
        waiting = np.zeros(1 << len(self._table).bit_length(), dtype=np.uint32)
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
    table: NDArray[np.uint16],
    determinant: Integers,
    dependents: Integers,
    spare: Integers,
    waiting: NDArray[np.uint32],
) -> None:
    """Take each violating pair from its dependent's `spare` rows.

    `waiting` holds, by hash, a row number plus one beneath more bits of that hash. A collision
    only loses a pair. Each step runs over a block of rows without a branch, so that the processor
    can wait for many memory reads at once.
    """
    mask = np.uint64(len(waiting) - 1)
    hashes = np.empty(_BLOCK_ROWS, np.uint64)
    pairs = np.empty((2, _BLOCK_ROWS), np.uint64)
    for first in range(0, len(table), _BLOCK_ROWS):
        start, rows = np.uint64(first), np.uint64(min(_BLOCK_ROWS, len(table) - first))
        hashes[:] = 0
        for column in determinant:
            for row in range(rows):
                hashes[row] = (hashes[row] + np.uint64(cells[column, start + row])) * _MIX
        count = np.uint64(0)
        for row in range(rows):
            slot = (hashes[row] >> np.uint64(32)) & mask
            check = hashes[row] & np.uint64(2**32 - 1) & ~mask
            other = (waiting[slot] ^ check) - _ONE
            matched = other < mask
            waiting[slot] = (check | start + row + _ONE) * np.uint64(not matched)
            pairs[0, count], pairs[1, count] = start + row, other
            count += np.uint64(matched)
        if _count_violations(cells, table, determinant, dependents, spare, pairs, count):
            return


@inlined
def _count_violations(
    cells: Ranks,
    table: NDArray[np.uint16],
    determinant: Integers,
    dependents: Integers,
    spare: Integers,
    pairs: NDArray[np.uint64],
    count: np.uint64,
) -> bool:
    """Check `count` pairs whose hashes are equal, and say whether all dependents are refuted."""
    close = np.ones(count, np.bool_)
    for column in determinant:
        for pair in range(count):
            close[pair] &= cells[column, pairs[0, pair]] == cells[column, pairs[1, pair]]
    refuted = True
    for index, column in enumerate(dependents):
        if spare[index] >= 0:
            violations = 0
            for pair in range(count):
                row, other = pairs[0, pair], pairs[1, pair]
                above = table[row, column, _RANK] > table[other, column, _HIGH]
                below = table[other, column, _RANK] > table[row, column, _HIGH]
                violations += (above | below) & close[pair]
            spare[index] -= violations
            refuted &= spare[index] < 0
    return refuted
