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
_REDUNDANT_SETS = 1 << 8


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
        return Verdicts(_ask(self._judge, determinants, dependents), determinants[:0])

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
        accepted = _ask(self._judge, padded, asked)
        new = asked.any(axis=1)
        self._sets, self._accepted, self._refused = (
            np.concatenate([known, learned[new]])[-_REMEMBERED_SETS:]
            for known, learned in (
                (self._sets, padded),
                (self._accepted, accepted),
                (self._refused, asked & ~accepted),
            )
        )


class SkipRedundant:
    """A judge that refuses, unasked, a determinant of which one column follows from the others.

    It has the classes of a subset, which a search by levels has seen refused.
    """

    def __init__(self, judge: Judge, counts: Counts) -> None:
        self._judge = judge
        self._counts = counts
        self._width = len(counts.columns)
        self._redundant = column_sets.empty(0, self._width)

    def __call__(self, determinants: ColumnSets, dependents: ColumnSets) -> Verdicts:
        if self._counts.rows < _FROM_ROWS:
            return self._judge(determinants, dependents)
        known = self._redundant
        left = dependents & ~_inherited(determinants, known, ~np.zeros_like(known))
        accepted = _ask(self._judge, determinants, left)
        if len(known) < _REDUNDANT_SETS:
            sets, columns = column_sets.pairs(determinants, accepted)
            exact = self._counts.class_sums(sets, columns).violating_rows == 0
            sets |= column_sets.singletons(columns, self._width)
            self._redundant = np.concatenate([known, sets[exact]])[:_REDUNDANT_SETS]
        return Verdicts(accepted, determinants[:0])


def _ask(judge: Judge, determinants: ColumnSets, dependents: ColumnSets) -> ColumnSets:
    accepted = np.zeros_like(dependents)
    if (asked := dependents.any(axis=1)).any():
        accepted[asked] = judge(determinants[asked], dependents[asked]).accepted
    return accepted


def _inherited(sets: ColumnSets, known: ColumnSets, verdicts: ColumnSets) -> ColumnSets:
    """For each set, unite the verdicts on the known sets inside it."""
    united = np.zeros_like(sets)
    _unite(sets, known.T.copy(), verdicts.T.copy(), np.empty(len(known), np.uint64), united)
    return united


@in_place_kernel
def _unite(
    sets: ColumnSets,
    known: ColumnSets,
    verdicts: ColumnSets,
    outside: ColumnSets,
    united: ColumnSets,
) -> None:
    """The known sets and their verdicts have a line for each word, so that the loops vectorise."""
    for index in range(len(sets)):
        for other in range(len(outside)):
            outside[other] = 0
        for word in range(len(known)):
            absent = ~sets[index, word]
            for other in range(len(outside)):
                outside[other] |= known[word, other] & absent
        for word in range(len(known)):
            found = nothing = np.uint64(0)
            for other in range(len(outside)):
                verdict = verdicts[word, other]
                found |= nothing if outside[other] else verdict
            united[index, word] = found
