"""The pairs that are close on a determinant, and how many of them differ on a dependent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tablelaw.analysis.audits import sweep
from tablelaw.analysis.audits.axes import MISSING, Axis
from tablelaw.analysis.audits.neighbours import Neighbourhoods, Space, Survey
from tablelaw.analysis.audits.selection import worst_first
from tablelaw.analysis.counts import Integers
from tablelaw.budget import Budget

Columns = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class PairCounts:
    close_pairs: int = 0
    rows_with_neighbours: int = 0
    violating_pairs: int = 0
    violating_rows: int = 0
    """Setting aside this many rows leaves no violating pair. The fewest is NP-hard to find."""
    variety: int = 0
    """Of the dependent, among the rows with neighbours."""


class ClosePairs:
    """Holds the rows less those without neighbours, where these are the most.

    The axes must have no missing values.
    """

    def __init__(self, axes: Sequence[Axis], budget: Budget, determinant: Columns) -> None:
        self._budget = budget
        constant = Axis.of_categories(np.zeros_like(axes[0].ranks))
        self._axes = [axes[column] for column in determinant] or [constant]
        self._keep(_not_alone(self._axes))
        if len(self._rows):
            neighbours = self._survey(constant)[1].neighbours
            if 2 * np.count_nonzero(neighbours) < len(neighbours):
                self._keep(self._rows[np.sort(self._space.rows[neighbours > 0])])

    def count(self, dependent: Axis) -> PairCounts:
        """Set aside the rows that their neighbours outvote, then one side of each pair left."""
        if not len(self._rows):
            return PairCounts()
        rest = seen = self._survey(dependent)[1]
        outvoted = 2 * seen.violations > seen.neighbours + 1
        if outvoted.any():
            ranks = dependent.ranks.copy()
            ranks[self._rows[self._space.rows[outvoted]]] = MISSING
            _, rest = self._survey(replace(dependent, ranks=ranks), np.flatnonzero(seen.violations))
        sides = (np.count_nonzero(rest.answers[:, side]) for side in (sweep.BELOW, sweep.ABOVE))
        with_neighbours = self._rows[self._space.rows[seen.neighbours > 0]]
        return PairCounts(
            close_pairs=int(seen.neighbours.sum(dtype=np.int64)) // 2,
            rows_with_neighbours=len(with_neighbours),
            violating_pairs=int(seen.violations.sum(dtype=np.int64)) // 2,
            violating_rows=int(np.count_nonzero(outvoted) + min(sides)),
            variety=dependent.take(with_neighbours).variety(),
        )

    def worst(self, dependent: Axis, count: int) -> list[tuple[int, int]]:
        """The rows that their neighbours outvote most clearly, each with one that disagrees."""
        if not len(self._rows):
            return []
        around, seen = self._survey(dependent)
        seen = seen.take(np.flatnonzero(seen.violations))
        shares, rows = seen.violations / (seen.neighbours + 1), self._space.rows[seen.positions]
        visits = worst_first(shares, shares, rows, count)
        others = around.nth_violators(seen.take(visits), np.zeros_like(visits))
        return list(zip(*self._rows[np.stack([rows[visits], others])].tolist(), strict=True))

    def _keep(self, rows: Integers) -> None:
        self._rows = rows
        if len(rows):
            self._space = Space([axis.take(rows) for axis in self._axes])

    def _survey(
        self, dependent: Axis, positions: Integers | None = None
    ) -> tuple[Neighbourhoods, Survey]:
        around = Neighbourhoods(self._space, dependent.take(self._rows), self._budget)
        return around, around.survey(np.arange(len(self._rows)) if positions is None else positions)


def _not_alone(axes: Sequence[Axis]) -> Integers:
    """Drop, without sorting, most rows that the axes of equality leave without neighbours."""
    rows = np.arange(len(axes[0].ranks))
    slots = np.zeros_like(rows)
    size = 4 * len(rows) + 1
    for axis in axes:
        if axis.is_equality:
            slots = (slots * 1_000_003 + axis.ranks) % size
    return rows[np.bincount(slots)[slots] > 1]
