"""Answers the search for tolerance dependencies from rows in memory: a table, or a part of one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache

import numpy as np

from tablelaw.audits.discovery.search.close_pairs import ClosePairs, Columns, not_alone
from tablelaw.audits.discovery.search.matching import Matcher
from tablelaw.audits.discovery.search.probes import PROBES, Probes, most_with_neighbours
from tablelaw.audits.discovery.search.search import Counted, Questions, UsualValues
from tablelaw.audits.discovery.search.usual_values import Histogram, grid_cells
from tablelaw.audits.tolerance.search.axes import Axis
from tablelaw.budget import Budget
from tablelaw.compute.counts import Flags, Integers
from tablelaw.compute.kernels import in_threads

# Neighbouring determinants share their columns of equality.
_KEPT_ARRAYS = 3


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
        def candidates(equal: Columns) -> Integers | None:
            return not_alone([self._axes[column] for column in equal]) if equal else None

        @cache
        def unusual(y: int) -> Flags | None:
            return usual[y].excludes(self._cells[y]) if y in usual else None

        for x, dependents in questions.items():
            rows = candidates(tuple(column for column in x if self.is_plain(column)))
            close = ClosePairs([self._axes[c] for c in x], self._own, self._budget, rows)
            for y, allowance in dependents.items():
                yield x, y, close.count(self._axes[y], unusual(y), allowance)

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
