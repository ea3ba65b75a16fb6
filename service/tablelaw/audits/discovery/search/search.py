"""Finds the minimal tolerance dependencies and keys of a table at one level.

A dependency that is exact, or holds at another level, says nothing about this one, and closeness
gives no partition. So every candidate is judged on its own pairs.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Protocol

from tablelaw.audits.discovery.search.close_pairs import Columns, PairCounts
from tablelaw.audits.discovery.search.usual_values import Histogram, UsualValue
from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Verdicts
from tablelaw.laws.dependency.search.minimal_sets import MinimalSets
from tablelaw.laws.dependency.search.search import search_levels

# The most rows that may be set aside, given the dependent and how many rows have a neighbour.
Allowance = Callable[[int, int], int]
# For each determinant, the dependents that are asked about, with their allowances.
Questions = Mapping[Columns, Mapping[int, int]]
Counted = tuple[Columns, int, PairCounts]
UsualValues = Mapping[int, UsualValue]


class Pairs(Protocol):
    """Describes a table's close pairs. A missing value is close to other missing values alone.

    The bounds only save counts: how tight they are does not change the findings.
    """

    def unrefuted(self, questions: Questions) -> Questions:
        """Drop the candidates for which a quick lower bound passes the allowance."""

    def most_compared(self, determinants: Sequence[Columns]) -> list[int]:
        """Return upper bounds on the rows that have a neighbour, for determinants of one size."""

    def count(self, questions: Questions, usual: UsualValues) -> Iterable[Counted]:
        """Count exactly. A candidate past its allowance may be left out, or counted in part."""

    def histograms(self, columns: Collection[int]) -> Mapping[int, Histogram]:
        """Return the histograms of these numeric columns."""

    def is_plain(self, column: int) -> bool:
        """Whether no two of its distinct values are close."""


class ToleranceSearch:
    """Searches level by level. The columns are numbered as in `Counts`."""

    def __init__(
        self, pairs: Pairs, width: int, usual: UsualValues, max_size: int | None, budget: Budget
    ) -> None:
        self._pairs = pairs
        self._width = width
        self._usual = usual
        self._max_size = max_size
        self._budget = budget
        self._counts: dict[Columns, dict[int, PairCounts]] = {}

    def exact(self) -> MinimalSets:
        """Find the exact dependencies, and the keys: the sets that determine every column."""
        return self.approximate(range(self._width + 1), lambda _dependent, _compared: 0)

    def approximate(
        self, dependents: Iterable[int], allowance: Allowance, support: int = 0
    ) -> MinimalSets:
        """Find the dependencies that hold within an allowance.

        A determinant under which fewer than `support` rows have a neighbour may go uncounted.
        Without a `support`, the allowance must not depend on how many rows have one.
        """
        allowed = dict.fromkeys(dependents, range(self._width))
        judge = partial(self._judge, allowance, support)
        return search_levels(judge, allowed, self._width, self._max_size, self._budget)

    def counted(self, determinant: Columns, dependent: int) -> PairCounts | None:
        return self._counts.get(determinant, {}).get(dependent)

    def _judge(
        self, allowance: Allowance, support: int, determinants: ColumnSets, dependents: ColumnSets
    ) -> Verdicts:
        row_column = self._width
        asked = dict(zip(*map(column_sets.members, (determinants, dependents)), strict=True))
        bounds = self._pairs.most_compared(list(asked)) if support else [0] * len(asked)
        most = dict(zip(asked, bounds, strict=True))
        uncounted = {}
        for x, wanted in asked.items():
            if most[x] >= support and (ys := set(wanted) - {row_column, *self._counts.get(x, ())}):
                uncounted[x] = {y: allowance(y, most[x]) for y in ys}
        for x, y, counts in self._pairs.count(self._pairs.unrefuted(uncounted), self._usual):
            if counts.violating_rows <= uncounted[x][y]:
                self._counts.setdefault(x, {})[y] = counts

        accepted = []
        for x, wanted in asked.items():
            holding = [
                y
                for y, counts in self._counts.get(x, {}).items()
                if y in wanted
                and counts.violating_rows <= allowance(y, counts.rows_with_neighbours)
            ]
            # The columns that were not asked about are determined by a subset already.
            is_key = set(wanted) - set(holding) == {row_column}
            accepted.append(wanted if is_key or most[x] < support else tuple(holding))
        return Verdicts(column_sets.pack(accepted, row_column), column_sets.empty(0, row_column))
