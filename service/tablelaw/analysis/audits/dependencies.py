"""Finds the minimal tolerance dependencies and keys of a table at one level.

A dependency that is exact, or holds at another level, says nothing about this one, and closeness
gives no partition. So every candidate is judged on its own pairs.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from tablelaw.analysis.audits import sweep
from tablelaw.analysis.audits.axes import MISSING, Axis
from tablelaw.analysis.audits.matching import Matcher
from tablelaw.analysis.audits.neighbours import Neighbourhoods, Space, Survey
from tablelaw.analysis.counts import ColumnSets, Integers, Verdicts
from tablelaw.analysis.discovery import column_sets
from tablelaw.analysis.discovery.minimal_sets import MinimalSets
from tablelaw.analysis.discovery.search import search_levels
from tablelaw.analysis.kernels import in_threads
from tablelaw.budget import Budget

Columns = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class PairCounts:
    close_pairs: int = 0
    rows_with_neighbours: int = 0
    violating_pairs: int = 0
    violating_rows: int = 0
    """Setting aside this many rows leaves no violating pair. The fewest is NP-hard to find."""


class ToleranceSearch:
    """The axes must have no missing values. Columns are numbered as in `Counts`."""

    def __init__(self, axes: Sequence[Axis], max_size: int | None, budget: Budget) -> None:
        self._axes = axes
        self._max_size = max_size
        self._budget = budget
        self._matcher = Matcher(axes)
        self._counts: dict[tuple[Columns, int], PairCounts] = {}
        self._close_pairs = lru_cache(maxsize=1)(partial(_ClosePairs, axes, budget))

    def exact(self) -> MinimalSets:
        """The row column is determined by the keys: the sets that determine every column."""
        return self._search(range(len(self._axes) + 1), 0, 0)

    def approximate(self, dependents: Iterable[int], allowance: int, support: int) -> MinimalSets:
        """Where fewer than `support` rows share their cells, the search ends without a count."""
        return self._search(dependents, allowance, support)

    def counted(self, determinant: Columns, dependent: int) -> PairCounts | None:
        return self._counts.get((determinant, dependent))

    def count(self, determinant: Columns, dependent: int) -> PairCounts:
        if (counts := self.counted(determinant, dependent)) is None:
            counts = self._close_pairs(determinant).count(self._axes[dependent])
            self._counts[determinant, dependent] = counts
        return counts

    def _search(self, dependents: Iterable[int], allowance: int, support: int) -> MinimalSets:
        width = len(self._axes)
        allowed = dict.fromkeys(dependents, range(width))
        judge = partial(self._judge, allowance, support)
        return search_levels(judge, allowed, width, self._max_size, self._budget)

    def _judge(
        self, allowance: int, support: int, determinants: ColumnSets, dependents: ColumnSets
    ) -> Verdicts:
        row_column = len(self._axes)
        asked = list(zip(*map(column_sets.members, (determinants, dependents)), strict=True))

        def unrefuted(question: tuple[Columns, Columns]) -> list[int]:
            columns = [column for column in question[1] if column != row_column]
            return self._matcher.unrefuted(question[0], columns, allowance)

        accepted = []
        for (determinant, wanted), remaining in zip(
            asked, in_threads(unrefuted, asked, self._budget), strict=True
        ):
            if remaining and support and self._matcher.rows_sharing_cells(determinant) < support:
                accepted.append(wanted)
                continue
            holding = [
                c for c in remaining if self.count(determinant, c).violating_rows <= allowance
            ]
            # The columns that were not asked about are determined by a subset already.
            is_key = set(wanted) - set(holding) == {row_column}
            accepted.append(wanted if is_key else tuple(holding))
        return Verdicts(column_sets.pack(accepted, row_column), column_sets.empty(0, row_column))


class _ClosePairs:
    """A determinant's rows, less those without neighbours where they are the most."""

    def __init__(self, axes: Sequence[Axis], budget: Budget, determinant: Columns) -> None:
        self._budget = budget
        constant = Axis.of_categories(np.zeros_like(axes[0].ranks))
        self._axes = [axes[column] for column in determinant] or [constant]
        self._rows = _not_alone(self._axes)
        if len(self._rows):
            self._space = self._laid_out()
            neighbours = self._survey(
                constant.take(self._rows), np.arange(len(self._rows))
            ).neighbours
            if 2 * np.count_nonzero(neighbours) < len(neighbours):
                self._rows = self._rows[np.sort(self._space.rows[neighbours > 0])]
                if len(self._rows):
                    self._space = self._laid_out()

    def count(self, dependent: Axis) -> PairCounts:
        """Set aside the rows that their neighbours outvote, then one side of each pair left."""
        if not len(self._rows):
            return PairCounts()
        dependent = dependent.take(self._rows)
        rest = seen = self._survey(dependent, np.arange(len(self._rows)))
        outvoted = 2 * seen.violations > seen.neighbours + 1
        if outvoted.any():
            ranks = dependent.ranks.copy()
            ranks[self._space.rows[outvoted]] = MISSING
            rest = self._survey(replace(dependent, ranks=ranks), np.flatnonzero(seen.violations))
        sides = (np.count_nonzero(rest.answers[:, side]) for side in (sweep.BELOW, sweep.ABOVE))
        return PairCounts(
            close_pairs=int(seen.neighbours.sum(dtype=np.int64)) // 2,
            rows_with_neighbours=int(np.count_nonzero(seen.neighbours)),
            violating_pairs=int(seen.violations.sum(dtype=np.int64)) // 2,
            violating_rows=int(np.count_nonzero(outvoted) + min(sides)),
        )

    def _laid_out(self) -> Space:
        return Space([axis.take(self._rows) for axis in self._axes])

    def _survey(self, dependent: Axis, positions: Integers) -> Survey:
        return Neighbourhoods(self._space, dependent, self._budget).survey(positions)


def _not_alone(axes: Sequence[Axis]) -> Integers:
    """Drop, without sorting, most rows that the axes of equality leave without neighbours."""
    rows = np.arange(len(axes[0].ranks))
    slots = np.zeros_like(rows)
    size = 4 * len(rows) + 1
    for axis in axes:
        if axis.is_equality:
            slots = (slots * 1_000_003 + axis.ranks) % size
    return rows[np.bincount(slots)[slots] > 1]
