"""Finds the minimal tolerance dependencies and keys of a table at one level.

A dependency that is exact, or holds at another level, says nothing about this one, and closeness
gives no partition. So every candidate is judged on its own pairs.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from tablelaw.analysis.audits import sweep
from tablelaw.analysis.audits.axes import Axis
from tablelaw.analysis.audits.matching import Matcher
from tablelaw.analysis.audits.neighbours import Neighbourhoods, Space, Survey
from tablelaw.analysis.counts import ColumnSets, Integers, Verdicts
from tablelaw.analysis.discovery import column_sets
from tablelaw.analysis.discovery.search import MinimalSets, search_levels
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
        self.counts: dict[tuple[Columns, int], PairCounts] = {}
        """Of every dependency that a search accepted."""

    def exact(self) -> MinimalSets:
        """The row column is determined by the keys: the sets that determine every column."""
        return self._search(range(len(self._axes) + 1), 0)

    def approximate(self, dependents: Iterable[int], allowance: int) -> MinimalSets:
        return self._search(dependents, allowance)

    def _search(self, dependents: Iterable[int], allowance: int) -> MinimalSets:
        width = len(self._axes)
        allowed = dict.fromkeys(dependents, range(width))
        judge = partial(self._judge, allowance)
        return search_levels(judge, allowed, width, self._max_size, self._budget)

    def _judge(self, allowance: int, determinants: ColumnSets, dependents: ColumnSets) -> Verdicts:
        row_column = len(self._axes)
        asked = list(zip(*map(column_sets.members, (determinants, dependents)), strict=True))

        def unrefuted(question: tuple[Columns, Columns]) -> list[int]:
            columns = [column for column in question[1] if column != row_column]
            return self._matcher.unrefuted(question[0], columns, allowance)

        accepted = []
        for (determinant, wanted), remaining in zip(
            asked, in_threads(unrefuted, asked, self._budget), strict=True
        ):
            holding = self._holding(determinant, remaining, allowance)
            # The columns that were not asked about are determined by a subset already.
            is_key = set(wanted) - set(holding) == {row_column}
            accepted.append(wanted if is_key else holding)
        return Verdicts(column_sets.pack(accepted, row_column), column_sets.empty(0, row_column))

    def _holding(self, determinant: Columns, dependents: list[int], allowance: int) -> list[int]:
        unknown = [column for column in dependents if (determinant, column) not in self.counts]
        if unknown:
            pairs = _ClosePairs([self._axes[c] for c in determinant], self._axes[0], self._budget)
            for column in unknown:
                self.counts[determinant, column] = pairs.count(self._axes[column])
        return [c for c in dependents if self.counts[determinant, c].violating_rows <= allowance]


class _ClosePairs:
    """The rows that have a neighbour under one determinant."""

    def __init__(self, determinant: list[Axis], any_axis: Axis, budget: Budget) -> None:
        self._budget = budget
        constant = Axis.of_categories(np.zeros_like(any_axis.ranks))
        self._axes = determinant or [constant]
        self._rows = _not_alone(self._axes)
        if len(self._rows) and len(determinant) > 1:
            space = self._space_of(self._rows)
            neighbours = self._survey(space, constant, self._rows).neighbours
            self._rows = self._rows[np.sort(space.rows[neighbours > 0])]
        if len(self._rows):
            self._space = self._space_of(self._rows)

    def count(self, dependent: Axis) -> PairCounts:
        """Set aside the rows that their neighbours outvote, then one side of each pair left."""
        if not len(self._rows):
            return PairCounts()
        seen = self._survey(self._space, dependent, self._rows)
        outvoted = 2 * seen.violations > seen.neighbours + 1
        rest = seen
        if outvoted.any():
            kept = np.ones(len(self._rows), dtype=np.bool_)
            kept[self._space.rows[outvoted]] = False
            fewer = dependent.take(self._rows[kept]).spread_over(kept)
            rest = Neighbourhoods(self._space, fewer, self._budget).survey(
                np.flatnonzero(seen.violations)
            )
        sides = (np.count_nonzero(rest.answers[:, side]) for side in (sweep.BELOW, sweep.ABOVE))
        return PairCounts(
            close_pairs=int(seen.neighbours.sum(dtype=np.int64)) // 2,
            rows_with_neighbours=int(np.count_nonzero(seen.neighbours)),
            violating_pairs=int(seen.violations.sum(dtype=np.int64)) // 2,
            violating_rows=int(np.count_nonzero(outvoted) + min(sides)),
        )

    def _space_of(self, rows: Integers) -> Space:
        return Space([axis.take(rows) for axis in self._axes])

    def _survey(self, space: Space, dependent: Axis, rows: Integers) -> Survey:
        return Neighbourhoods(space, dependent.take(rows), self._budget).survey(
            np.arange(len(rows))
        )


def _not_alone(axes: Sequence[Axis]) -> Integers:
    """Drop, without sorting, most rows that the axes of equality leave without neighbours."""
    rows = np.arange(len(axes[0].ranks))
    slots = np.zeros_like(rows)
    size = 4 * len(rows) + 1
    for axis in axes:
        if axis.is_equality:
            slots = (slots * 1_000_003 + axis.ranks) % size
    return rows[np.bincount(slots)[slots] > 1]
