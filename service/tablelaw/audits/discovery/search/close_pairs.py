"""Counts the pairs that are close on a determinant, and those that then differ on a dependent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tablelaw.audits.tolerance.search import sweep
from tablelaw.audits.tolerance.search.axes import MISSING, Axis
from tablelaw.audits.tolerance.search.neighbours import Neighbourhoods, NeighbourStats, Space
from tablelaw.audits.tolerance.search.selection import worst_first
from tablelaw.budget import Budget
from tablelaw.compute.counts import Flags, Integers

Columns = tuple[int, ...]
_Counts = NDArray[np.int32] | Integers
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, slots=True)
class PairCounts:
    """Holds sums over rows, so that the counts of disjoint sets of rows add up."""

    neighbours: int = 0
    violations: int = 0
    rows_with_neighbours: int = 0
    unusual_rows: int = 0
    """These rows have neighbours, and lack the dependent's usual value, if one was given."""
    outvoted_rows: int = 0
    upper_rows: int = 0
    lower_rows: int = 0
    """These count the two sides of the pairs that still violate once the outvoted rows are gone."""

    @classmethod
    def of_all(cls, neighbours: _Counts, violations: _Counts, unusual: Flags | None) -> Self:
        return cls(
            int(neighbours.sum(dtype=np.int64)),
            int(violations.sum(dtype=np.int64)),
            int(np.count_nonzero(neighbours)),
            0 if unusual is None else int(np.count_nonzero(neighbours[unusual])),
            int(np.count_nonzero(outvoted(neighbours, violations))),
        )

    @classmethod
    def of_rest(cls, below: _Counts, above: _Counts) -> Self:
        return cls(upper_rows=int(np.count_nonzero(below)), lower_rows=int(np.count_nonzero(above)))

    def __add__(self, other: "PairCounts") -> "PairCounts":
        return PairCounts(*(getattr(self, name) + getattr(other, name) for name in self.__slots__))

    @property
    def close_pairs(self) -> int:
        return self.neighbours // 2

    @property
    def violating_pairs(self) -> int:
        return self.violations // 2

    @property
    def violating_rows(self) -> int:
        """Setting aside this many rows leaves no violating pair. The fewest is NP-hard to find."""
        return self.outvoted_rows + min(self.upper_rows, self.lower_rows)


def outvoted(neighbours: _Counts, violations: _Counts) -> Flags:
    return 2 * violations.astype(np.int64) > neighbours + 1


class ClosePairs:
    """Counts pairs for one determinant, and drops the rows without neighbours if most have none.

    It counts for its `own` rows, and so needs their neighbours, and the neighbours of those.
    The axes must have no missing values. `rows` is their `not_alone`, if that is at hand.
    """

    def __init__(
        self, determinant: Sequence[Axis], own: Flags, budget: Budget, rows: Integers | None = None
    ) -> None:
        self._budget = budget
        self._own = own
        self._axes = determinant or [Axis.of_categories(np.zeros(len(own), dtype=np.int32))]
        self._fewer_rows: Integers | None = not_alone(self._axes) if rows is None else rows

    def count(self, dependent: Axis, unusual: Flags | None, allowance: int) -> PairCounts:
        """Set aside the rows that their neighbours outvote, then one side of each pair left.

        `unusual` has a flag for each rank of the dependent. Once more than `allowance` rows are
        set aside, the counts may be left incomplete.
        """
        if not self._lay_out():
            return PairCounts()
        seen, rows = self._measure(dependent)[1], self._rows[self._space.rows]
        own, neighbours, violations = self._own[rows], seen.neighbours, seen.violations
        counts = PairCounts.of_all(
            neighbours[own],
            violations[own],
            None if unusual is None else unusual[dependent.ranks[rows[own]]],
        )
        if 2 * np.count_nonzero(neighbours) < len(rows):
            self._fewer_rows = np.sort(rows[neighbours > 0])
        if not counts.violations or counts.outvoted_rows > allowance:
            return counts
        lost, violating = outvoted(neighbours, violations), np.flatnonzero(violations * own)
        if lost.any():
            ranks = dependent.ranks.copy()
            ranks[rows[lost]] = MISSING
            _, rest = self._measure(replace(dependent, ranks=ranks), violating)
        else:
            rest = seen.take(violating)
        return counts + PairCounts.of_rest(*rest.answers[:, [sweep.BELOW, sweep.ABOVE]].T)

    def worst(self, dependent: Axis, count: int) -> list[tuple[float, int, int]]:
        """Return the most clearly outvoted rows as (share of dissent, row, witness)."""
        if not self._lay_out():
            return []
        around, seen = self._measure(dependent)
        seen = seen.take(np.flatnonzero(seen.violations * self._own[self._rows[self._space.rows]]))
        shares, rows = seen.violations / (seen.neighbours + 1), self._space.rows[seen.positions]
        visits = worst_first(shares, shares, rows, count)
        others = around.nth_violators(seen.take(visits), np.zeros_like(visits))
        pairs = self._rows[np.stack([rows[visits], others])].tolist()
        return list(zip(shares[visits].tolist(), *pairs, strict=True))

    def _lay_out(self) -> bool:
        """Drop the rows that were found to be alone, and tell whether any are left."""
        if self._fewer_rows is not None:
            self._rows, self._fewer_rows = self._fewer_rows, None
            if len(self._rows):
                self._space = Space([axis.take(self._rows) for axis in self._axes])
        return len(self._rows) > 0

    def _measure(
        self, dependent: Axis, positions: Integers | None = None
    ) -> tuple[Neighbourhoods, NeighbourStats]:
        around = Neighbourhoods(self._space, dependent.take(self._rows), self._budget)
        visited = np.arange(len(self._rows)) if positions is None else positions
        return around, around.measure(visited, quartiles=False)


def not_alone(axes: Sequence[Axis]) -> Integers:
    """Drop, without sorting, most rows that the axes of equality leave without neighbours."""
    rows = np.arange(len(axes[0].ranks))
    hashes = np.zeros(len(rows), dtype=np.uint64)
    for axis in axes:
        if axis.is_equality:
            hashes += axis.ranks.astype(np.uint64)
            hashes *= _MIX
    while True:
        slots = (hashes >> np.uint64(63 - len(rows).bit_length())).view(np.int64)
        shared = np.flatnonzero(np.bincount(slots)[slots] > 1)
        if 2 * len(shared) >= len(rows):
            return rows[shared]
        # Many of these only collided, and are unlikely to do so under another hash.
        rows, hashes = rows[shared], hashes[shared] * _MIX
