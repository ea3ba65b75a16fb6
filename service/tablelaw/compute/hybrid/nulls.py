"""The rows that are left to compare once those with a NULL are set aside."""

from collections.abc import Sequence

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnCounts, ColumnSets, Floats, Integers
from tablelaw.compute.hybrid.arrays import PackedRows
from tablelaw.compute.hybrid.packing import unpack
from tablelaw.compute.kernels import count_ones, in_place_kernel, in_threads

_BYTES_PER_ROW = 24
_CELLS_PER_TASK = 1 << 26


class NullRows:
    def __init__(self, table: PackedRows, columns: Sequence[ColumnCounts], budget: Budget) -> None:
        self._table = table
        self._budget = budget
        self._width = len(columns)
        nullable = (place for place, column in enumerate(columns) if column.null_count)
        self._nullable = column_sets.pack([nullable], self._width)
        # Only the lines that are filled take memory.
        self._bitmaps = np.zeros((self._width, len(table.weights) // 64 + 1), dtype=np.int64)
        self._mapped: set[int] = set()
        self._frequencies: dict[int, Integers] = {}

    def set_aside(
        self, determinants: ColumnSets, dependents: Integers, rows: Integers, squares: Floats
    ) -> None:
        """Correct the whole table's `rows` and `squares` (Σ n_j²) of each dependency, in place."""
        sides = (determinants | column_sets.singletons(dependents, self._width)) & self._nullable
        if not len(items := np.flatnonzero(sides.any(axis=1))):
            return
        count = len(self._table.weights)
        self._budget.require_memory(_BYTES_PER_ROW * count)
        owners, columns = column_sets.entries(sides)
        starts = np.searchsorted(owners, np.arange(len(sides) + 1))
        unmapped = set(np.unique(columns).tolist()) - self._mapped
        in_threads(self._map_nulls, unmapped, self._budget, len(unmapped) * count)

        def correct(own: Integers) -> None:
            dependent = int(dependents[own[0]])
            whole, listed = self._frequency(dependent), (own, starts, columns)
            scratch = np.zeros((len(whole), 2), np.int64), np.empty_like(self._bitmaps[0])
            _recount(self._table, self._bitmaps, dependent, whole, *listed, *scratch, rows, squares)

        items = items[np.argsort(dependents[items], kind="stable")]
        shares = np.arange(len(items)) * count // _CELLS_PER_TASK
        tasks = np.split(items, np.flatnonzero(np.diff(dependents[items] + shares)) + 1)
        in_threads(correct, tasks, self._budget, len(items) * count)
        np.copyto(squares, rows, where=dependents == self._width)

    def _map_nulls(self, column: int) -> None:
        octets = np.packbits(self._codes(column) == 0, bitorder="little")
        self._bitmaps[column].view(np.uint8)[: len(octets)] = octets
        self._mapped.add(column)

    def _frequency(self, column: int) -> Integers:
        if column not in self._frequencies:
            counts = np.bincount(self._codes(column), self._table.weights)
            self._frequencies[column] = counts.astype(np.int64)
        return self._frequencies[column]

    def _codes(self, column: int) -> Integers:
        return unpack(self._table.words, self._table.fields[column])


@in_place_kernel
def _recount(
    table: PackedRows,
    bitmaps: Integers,
    dependent: int,
    whole: Integers,
    items: Integers,
    starts: Integers,
    columns: Integers,
    tallies: Integers,
    has_null: Integers,
    rows: Integers,
    squares: Floats,
) -> None:
    """Take the rows with a NULL off the `whole` frequencies, or add up the others if fewer.

    A value's tally is marked with the item that it is for, which spares clearing it.
    """
    word, shift, mask = table.fields[dependent]
    for item in items:
        nulls = total = change = 0
        for at in range(len(has_null)):
            has_null[at] = 0
            for column in columns[starts[item] : starts[item + 1]]:
                has_null[at] |= bitmaps[column, at]
            nulls += count_ones(has_null[at])
        adds = 2 * nulls > len(table.weights)
        for at in range(len(has_null)):
            bits = ~has_null[at] if adds else has_null[at]
            while bits:
                row = 64 * at + count_ones(~bits & bits - 1)
                if row >= len(table.weights):
                    break
                code, weight = table.words[row, word] >> shift & mask, table.weights[row]
                if tallies[code, 0] != item + 1:
                    tallies[code, 0], tallies[code, 1] = item + 1, 0 if adds else -whole[code]
                change += weight * (2 * tallies[code, 1] + weight)
                tallies[code, 1] += weight
                total, bits = total + weight, bits & bits - 1
        rows[item] = total if adds else rows[item] - total
        squares[item] = change if adds else squares[item] + change
