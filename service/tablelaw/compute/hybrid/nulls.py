"""The rows that are left to compare once those with a NULL are set aside."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnCounts, ColumnSets, Floats, Integers
from tablelaw.compute.hybrid.arrays import PackedRows
from tablelaw.compute.hybrid.packing import unpack
from tablelaw.compute.kernels import in_threads

_BYTES_PER_ROW = 24


class NullRows:
    def __init__(self, table: PackedRows, columns: Sequence[ColumnCounts], budget: Budget) -> None:
        self._table = table
        self._budget = budget
        self._width = len(columns)
        nullable = (place for place, column in enumerate(columns) if column.null_count)
        self._nullable = column_sets.pack([nullable], self._width)
        self._bitmaps: dict[int, NDArray[np.uint8]] = {}
        self._frequencies: dict[int, Floats] = {}

    def set_aside(
        self, determinants: ColumnSets, dependents: Integers, rows: Integers, squares: Floats
    ) -> None:
        """Correct the whole table's `rows` and `squares` (Σ n_j²) of each dependency, in place."""
        sides = determinants | column_sets.singletons(dependents, self._width)
        nullable_sides, places = column_sets.distinct(sides & self._nullable)
        sharing = np.split(np.argsort(places, kind="stable"), np.cumsum(np.bincount(places))[:-1])

        def correct(task: tuple[tuple[int, ...], Integers]) -> None:
            columns, items = task
            listed, are_compared = self._fewer_rows(columns)
            words, weights = self._table.words.take(listed, axis=0), self._table.weights[listed]
            rows[items] = weights.sum() if are_compared else rows[items] - weights.sum()
            squares[items] = rows[items]
            for dependent in set(dependents[items].tolist()) - {self._width}:
                codes = unpack(words, self._table.fields[dependent])
                whole = self._frequency(dependent)
                counts = np.bincount(codes, weights, minlength=len(whole)).astype(np.float64)
                counts = counts if are_compared else whole - counts
                squares[items[dependents[items] == dependent]] = np.einsum("i,i", counts, counts)

        tasks = zip(column_sets.members(nullable_sides), sharing, strict=False)
        cells = len(dependents) * len(self._table.weights)
        in_threads(correct, (task for task in tasks if task[0]), self._budget, cells)

    def _fewer_rows(self, columns: tuple[int, ...]) -> tuple[Integers, bool]:
        """List the rows with a NULL, or else those without, and say if it is the latter."""
        count = len(self._table.weights)
        self._budget.require_memory(_BYTES_PER_ROW * count)
        bitmap = np.bitwise_or.reduce([self._bitmap(column) for column in columns])
        has_null = np.unpackbits(bitmap, count=count).view(np.bool_)
        mostly_null = 2 * np.count_nonzero(has_null) > count
        return np.flatnonzero(~has_null if mostly_null else has_null), bool(mostly_null)

    def _bitmap(self, column: int) -> NDArray[np.uint8]:
        if column not in self._bitmaps:
            self._bitmaps[column] = np.packbits(self._codes(column) == 0)
        return self._bitmaps[column]

    def _frequency(self, column: int) -> Floats:
        if column not in self._frequencies:
            counts = np.bincount(self._codes(column), self._table.weights)
            self._frequencies[column] = counts.astype(np.float64)
        return self._frequencies[column]

    def _codes(self, column: int) -> Integers:
        return unpack(self._table.words, self._table.fields[column])
