"""Refutes many candidates at once, for a monotone judge whose refusals name no pair of rows.

Deep in the lattice, most candidates differ only in coarse columns, which explain little. If one
is refused even with those columns added, so is every set in between, at this level and later.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Counts, Judge, Verdicts
from tablelaw.compute.kernels import in_place_kernel

# In smaller tables and at lower levels, asking costs less than looking ahead.
_FROM_ROWS = 5000
_FROM_SIZE = 4
_PADDING_SIZES = (6, 3, 0)
_REMEMBERED_SETS = 1 << 13


class Lookahead:
    """A judge that gives the same verdicts as `judge`. Only `columns` are added to a set."""

    def __init__(self, judge: Judge, counts: Counts, columns: Sequence[int]) -> None:
        self._judge = judge
        self._counts = counts
        self._columns = np.array(columns, dtype=np.int64)
        self._width = len(counts.columns)
        self._sets = self._accepted = self._refused = column_sets.empty(0, self._width)

    def __call__(self, determinants: ColumnSets, dependents: ColumnSets) -> Verdicts:
        size = column_sets.sizes(determinants).max(initial=0)
        if size < _FROM_SIZE or self._counts.rows < _FROM_ROWS:
            return self._judge(determinants, dependents)
        for padding in self._paddings:
            dependents = dependents & ~_inherited(~determinants, ~self._sets, self._refused)
            if padding.any():
                self._try_padded(determinants, dependents, padding)
        return Verdicts(self._ask(determinants, dependents), determinants[:0])

    @cached_property
    def _paddings(self) -> ColumnSets:
        nothing = column_sets.empty(len(self._columns), self._width)
        squares = self._counts.class_sums(nothing, self._columns).dependent_squares
        coarsest = self._columns[np.argsort(-squares, kind="stable")]
        return column_sets.pack((coarsest[:size] for size in _PADDING_SIZES), self._width)

    def _try_padded(self, sets: ColumnSets, dependents: ColumnSets, padding: ColumnSets) -> None:
        sets, columns = column_sets.pairs(sets, dependents)
        singles = column_sets.singletons(columns, self._width)
        padded, asked = column_sets.grouped((sets | padding) & ~singles, singles)
        asked &= ~_inherited(padded, self._sets, self._accepted)
        accepted = self._ask(padded, asked)
        new = asked.any(axis=1)
        self._sets, self._accepted, self._refused = (
            np.concatenate([known, learned[new]])[-_REMEMBERED_SETS:]
            for known, learned in (
                (self._sets, padded),
                (self._accepted, accepted),
                (self._refused, asked & ~accepted),
            )
        )

    def _ask(self, determinants: ColumnSets, dependents: ColumnSets) -> ColumnSets:
        accepted = np.zeros_like(dependents)
        if (asked := dependents.any(axis=1)).any():
            accepted[asked] = self._judge(determinants[asked], dependents[asked]).accepted
        return accepted


def _inherited(sets: ColumnSets, known: ColumnSets, verdicts: ColumnSets) -> ColumnSets:
    """For each set, unite the verdicts on the known sets inside it."""
    united = np.zeros_like(sets)
    _unite(sets, known, verdicts, united)
    return united


@in_place_kernel
def _unite(sets: ColumnSets, known: ColumnSets, verdicts: ColumnSets, united: ColumnSets) -> None:
    for index in range(len(sets)):
        for other in range(len(known)):
            outside = np.uint64(0)
            for word in range(sets.shape[1]):
                outside |= known[other, word] & ~sets[index, word]
            if not outside:
                for word in range(sets.shape[1]):
                    united[index, word] |= verdicts[other, word]
