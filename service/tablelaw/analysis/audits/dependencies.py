"""Finds the minimal tolerance dependencies and keys of a table at one level.

A dependency that is exact, or holds at another level, says nothing about this one, and closeness
gives no partition. So every candidate is judged on its own pairs.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial

from tablelaw.analysis.audits.axes import Axis
from tablelaw.analysis.audits.close_pairs import ClosePairs, Columns, PairCounts
from tablelaw.analysis.audits.matching import Matcher
from tablelaw.analysis.counts import ColumnSets, Verdicts
from tablelaw.analysis.discovery import column_sets
from tablelaw.analysis.discovery.minimal_sets import MinimalSets
from tablelaw.analysis.discovery.search import search_levels
from tablelaw.analysis.kernels import in_threads
from tablelaw.budget import Budget

# For each dependent, the most rows that may be set aside.
Allowances = Mapping[int, int]


class ToleranceSearch:
    """The axes must have no missing values. Columns are numbered as in `Counts`."""

    def __init__(self, axes: Sequence[Axis], max_size: int | None, budget: Budget) -> None:
        self._axes = axes
        self._max_size = max_size
        self._budget = budget
        self._matcher = Matcher(axes)
        self._counts: dict[tuple[Columns, int], PairCounts] = {}
        self._close_pairs = lru_cache(maxsize=1)(partial(ClosePairs, axes, budget))

    def exact(self) -> MinimalSets:
        """The row column is determined by the keys: the sets that determine every column."""
        return self.approximate(dict.fromkeys(range(len(self._axes) + 1), 0))

    def approximate(self, allowances: Allowances, support: int = 0) -> MinimalSets:
        """Where fewer than `support` rows share their cells, the search ends without a count."""
        width = len(self._axes)
        allowed = dict.fromkeys(allowances, range(width))
        judge = partial(self._judge, allowances, support)
        return search_levels(judge, allowed, width, self._max_size, self._budget)

    def counted(self, determinant: Columns, dependent: int) -> PairCounts | None:
        return self._counts.get((determinant, dependent))

    def _count(self, determinant: Columns, dependent: int) -> PairCounts:
        if (counts := self.counted(determinant, dependent)) is None:
            counts = self._close_pairs(determinant).count(self._axes[dependent])
            self._counts[determinant, dependent] = counts
        return counts

    def _judge(
        self, allowances: Allowances, support: int, determinants: ColumnSets, dependents: ColumnSets
    ) -> Verdicts:
        row_column = len(self._axes)
        asked = list(zip(*map(column_sets.members, (determinants, dependents)), strict=True))

        def unrefuted(question: tuple[Columns, Columns]) -> list[int]:
            own = {column: allowances[column] for column in question[1] if column != row_column}
            return self._matcher.unrefuted(question[0], own)

        accepted = []
        for (determinant, wanted), remaining in zip(
            asked, in_threads(unrefuted, asked, self._budget), strict=True
        ):
            if remaining and support and self._matcher.rows_sharing_cells(determinant) < support:
                accepted.append(wanted)
                continue
            holding = [
                c for c in remaining if self._count(determinant, c).violating_rows <= allowances[c]
            ]
            # The columns that were not asked about are determined by a subset already.
            is_key = set(wanted) - set(holding) == {row_column}
            accepted.append(wanted if is_key else tuple(holding))
        return Verdicts(column_sets.pack(accepted, row_column), column_sets.empty(0, row_column))
