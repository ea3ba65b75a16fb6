"""Answers the search for tolerance dependencies from rows in memory: a table, or a part of one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from operator import itemgetter

import numpy as np

from tablelaw.audits.discovery.search.close_pairs import ClosePairs, Columns, PairCounts, not_alone
from tablelaw.audits.discovery.search.matching import Matcher
from tablelaw.audits.discovery.search.probes import PROBES, Probes, most_with_neighbours
from tablelaw.audits.discovery.search.search import Counted, Questions, UsualValues
from tablelaw.audits.discovery.search.usual_values import Histogram, grid_cells
from tablelaw.audits.tolerance.search.axes import Axis, starts_of
from tablelaw.budget import Budget
from tablelaw.compute.counts import Flags, Integers
from tablelaw.compute.kernels import in_threads

# Neighbouring determinants share their columns of equality.
_KEPT_ARRAYS = 3
_MOST_RANGES, _LEAST_RANGE_ROWS = 4, 40_000
# Rows near the end of a range are laid out twice.
_MOST_LAID_OUT = 1.25


class InMemoryPairs:
    """Implements `Pairs`. Rows that are not its `own` count only as the neighbours of those."""

    def __init__(self, axes: Mapping[int, Axis], budget: Budget, own: Flags | None = None) -> None:
        self._budget = budget
        self._cells = {c: grid_cells(axis) for c, axis in axes.items() if axis.tolerance.relative}
        self._axes = {column: axis.missing_as_value() for column, axis in axes.items()}
        rows = len(next(iter(axes.values())).ranks)
        self._own = np.ones(rows, dtype=np.bool_) if own is None else own

    def unrefuted(self, questions: Questions) -> Questions:
        return {x: {y: questions[x][y] for y in ys} for x, ys in self.spare(questions).items()}

    def spare(self, questions: Questions) -> Questions:
        """Take the proven violations from each allowance, and drop the refuted candidates."""
        matcher = self._matcher
        spare = in_threads(lambda x: matcher.spare(x, questions[x]), questions, self._budget)
        return {x: own for x, own in zip(questions, spare, strict=True) if own}

    def most_compared(self, determinants: Sequence[Columns]) -> list[int]:
        rows, seen = len(self._own), self._probes.hits(determinants, self._budget)
        return most_with_neighbours(seen, min(PROBES, rows), rows)

    def count(self, questions: Questions, usual: UsualValues) -> Iterator[Counted]:
        @lru_cache(_KEPT_ARRAYS)
        def candidates(equal: Columns) -> Integers:
            if len(equal) == 1:
                return not_alone([self._axes[equal[0]]])
            rows = candidates((max(equal, key=lambda column: len(self._axes[column].low)),))
            return rows[not_alone([self._axes[column].take(rows) for column in equal])]

        @cache
        def unusual(y: int) -> Flags | None:
            return usual[y].excludes(self._cells[y]) if y in usual else None

        for x, allowances in questions.items():
            equal = tuple(column for column in x if self.is_plain(column))
            rows = candidates(equal) if equal else np.arange(len(self._own))
            axes, sums = [self._axes[c] for c in x], dict.fromkeys(allowances, PairCounts())
            for own, needed in _in_ranges(axes, self._own, rows):
                close = ClosePairs(axes, own, self._budget, needed)
                for y, allowance in allowances.items():
                    if (spare := allowance - sums[y].violating_rows) >= 0:
                        sums[y] += close.count(self._axes[y], unusual(y), spare)
            yield from ((x, y, counts) for y, counts in sums.items())

    def histograms(self, columns: Collection[int]) -> dict[int, Histogram]:
        return {
            c: Histogram(
                self._cells[c], np.bincount(self._axes[c].ranks, None, len(self._cells[c]))
            )
            for c in columns
        }

    def is_plain(self, column: int) -> bool:
        return self._axes[column].is_equality

    def probed_by(self, rows: Integers) -> Probes:
        return Probes(self._axes, rows, self._shuffled)

    @cached_property
    def _shuffled(self) -> Integers:
        """Shuffle the rows, since in a sorted table each would first meet the one most like it."""
        return np.random.default_rng(0).permutation(np.flatnonzero(self._own))

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._axes, self._shuffled)

    @cached_property
    def _probes(self) -> Probes:
        return self.probed_by(self._shuffled[:PROBES])


def _in_ranges(
    axes: Sequence[Axis], own: Flags, rows: Integers
) -> Iterator[tuple[Flags, Integers]]:
    """Cut a count along one axis, so that a candidate that passes its allowance can stop early.

    Yield each range's own rows, and those of `rows` that lie within two steps of them. It pays
    only where several axes have a tolerance, since the matcher then misses most close pairs.
    """
    count = min(_MOST_RANGES, len(rows) // _LEAST_RANGE_ROWS)
    ranged = [axis for axis in axes if not axis.is_equality] if count > 1 else []
    options = []
    for axis in ranged if len(ranged) > 1 else ():
        starts = starts_of(axis.ranks[rows], len(axis.low))
        stops = np.unique(np.searchsorted(starts, np.arange(1, count + 1) * len(rows) // count))
        firsts, lasts = np.append(0, stops[:-1]), stops - 1
        lows, highs = axis.low[axis.low[firsts]], axis.high[axis.high[lasts]]
        sizes = starts[highs + 1] - starts[lows]
        if sizes.sum() <= _MOST_LAID_OUT * len(rows):
            options.append((sizes.max(), axis.ranks, zip(firsts, lasts, lows, highs, strict=True)))
    if not options:
        yield own, rows
        return
    _, ranks, ranges = min(options, key=itemgetter(0))
    along = ranks[rows]
    for first, last, low, high in ranges:
        yield own & (first <= ranks) & (ranks <= last), rows[(low <= along) & (along <= high)]
