"""Counts the neighbours of an oversized shard's rows, once it is sorted by a dependent.

Each row's neighbours are counted in each sorted range. After that, only the few ranges that hold
the ends of its tolerance or its quartiles have to be searched.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import pyarrow as pa

from tablelaw.audits.tolerance.oversized.sorted_ranges import SortedRanges, SortKey
from tablelaw.audits.tolerance.search.range_index import Points, RangeIndex, examples_of
from tablelaw.budget import Budget
from tablelaw.compute.arrow import from_arrow, to_arrow
from tablelaw.compute.counts import Integers
from tablelaw.sources.spill import Spill


class SortedShard:
    """Keeps each range's points in the empty `spill`, so that they can be read without the cells.

    Partition `n` holds the distinct points of range n with their counts, and `~n` all its points.
    """

    def __init__(
        self, ranges: SortedRanges, sort_keys: Sequence[SortKey], spill: Spill, budget: Budget
    ) -> None:
        self.ranges, self.budget = ranges, budget
        self._sort_keys, self._spill = sort_keys, spill
        for range_number, table in enumerate(ranges.tables()):
            points = self._points_of(table)
            distinct, numbers = points.distinct()
            spill.add(range_number, _as_table(np.bincount(numbers), *distinct.at))
            spill.add(~range_number, _as_table(*points.at, *points.low, *points.stop))

    def points(self, range_number: int) -> Points:
        self.budget.check()
        return Points(*np.split(_as_array(self._spill.table(~range_number)), 3))

    def _points_of(self, rows: pa.Table) -> Points:
        if not self._sort_keys:
            together = np.zeros((1, len(rows)), dtype=np.int64)
            return Points(together, together, together + 1)
        return Points(*np.stack([sort_key.bounds(rows) for sort_key in self._sort_keys], axis=1))

    def count(self, points: Points, range_number: int) -> Integers:
        """Count for each point the rows of a range that are close to it."""
        self.budget.check()
        stored = _as_array(self._spill.table(range_number))
        return points.weights_within(stored[1:], stored[0], self.budget)

    @contextmanager
    def neighbour_counts(self, range_number: int, rows: Integers) -> Iterator["NeighbourCounts"]:
        """Count the neighbours of some rows of a range."""
        with Spill() as counts:
            yield NeighbourCounts(self, range_number, rows, counts)


class NeighbourCounts:
    """Knows where in the whole shard the neighbours of some `rows` lie. A visit indexes `rows`."""

    def __init__(
        self, oversized: SortedShard, range_number: int, rows: Integers, counts: Spill
    ) -> None:
        self._oversized, self._counts = oversized, counts
        self.rows = oversized.ranges.table(range_number).take(to_arrow(rows))
        self._places = oversized.ranges.starts[range_number] + rows
        self._visits = np.arange(len(rows))
        self._points, self._point_of_visit = oversized.points(range_number).take(rows).distinct()
        so_far = np.zeros(len(self._points), dtype=np.int64)
        for other in range(len(oversized.ranges)):
            counts.add(other, pa.table([to_arrow(so_far)], ["earlier"]))
            so_far = so_far + oversized.count(self._points, other)
        self._sizes = so_far

    def counts(self) -> tuple[Integers, Integers, Integers]:
        """Count each row's neighbours, and those below and above its tolerance."""
        sizes = self._sizes[self._point_of_visit]
        below, not_above = self.count_up_to_ends(self._visits, self.rows)
        return sizes - 1, below, sizes - not_above

    def count_up_to_ends(self, visits: Integers, rows: pa.Table) -> Integers:
        """Count neighbours, and the visited row, before each end of what agrees with `rows`."""
        return self._answered(
            visits, self._oversized.ranges.sort_key.bounds(rows)[1:], self._count_before
        )

    def nth_neighbours(self, visits: Integers, ordinals: Integers) -> tuple[pa.Table, Integers]:
        """Find the nth neighbours.

        Return the distinct rows, and which of them answers each question.
        """
        ordinals = ordinals + (ordinals >= self._own_ordinals[visits])
        places = self._answered(visits, ordinals, self._nth_places)
        distinct, which = np.unique(places, return_inverse=True)
        return pa.concat_tables([self.rows[:0], *self._oversized.ranges.rows_at(distinct)]), which

    @cached_property
    def _own_ordinals(self) -> Integers:
        return self._answered(self._visits, self._places, self._count_before)

    def _answered(
        self, visits: Integers, numbers: Integers, answer: Callable[[Integers, Integers], Integers]
    ) -> Integers:
        """Ask each distinct question once. The arguments broadcast."""
        span = self._oversized.ranges.starts[-1] + 1
        asked, which = np.unique(self._point_of_visit[visits] * span + numbers, return_inverse=True)
        return answer(*np.divmod(asked, span))[which]

    def _count_before(self, points: Integers, places: Integers) -> Integers:
        counts, ranges = np.empty_like(places), self._oversized.ranges
        for range_number, asking in ranges.holding(places):
            index, numbers = self._range_index(points[asking], range_number)
            within = index.count_before(numbers, places[asking] - ranges.starts[range_number])
            counts[asking] = self._earlier(range_number)[points[asking]] + within
        return counts

    def _nth_places(self, points: Integers, ordinals: Integers) -> Integers:
        places, ranges = np.full_like(ordinals, -1), self._oversized.ranges
        for range_number in reversed(range(len(ranges))):
            within = ordinals - self._earlier(range_number)[points]
            if len(asking := np.flatnonzero((within >= 0) & (places < 0))):
                index, numbers = self._range_index(points[asking], range_number)
                places[asking] = index.nth(numbers, within[asking]) + np.int64(
                    ranges.starts[range_number]
                )
        return places

    def _earlier(self, range_number: int) -> Integers:
        """Return each point's number of neighbours in the ranges before this one."""
        return from_arrow(self._counts.table(range_number)["earlier"])

    def _range_index(self, points: Integers, range_number: int) -> tuple[RangeIndex, Integers]:
        """Index a range for some ascending points, and return also their numbers in that index."""
        numbers = np.cumsum(np.diff(points, prepend=points[0]) > 0, dtype=np.int64)
        theirs = self._oversized.points(range_number)
        return RangeIndex(
            self._points.take(points[examples_of(numbers)]), theirs, self._oversized.budget
        ), numbers


def _as_table(*columns: Integers) -> pa.Table:
    return pa.table({str(number): to_arrow(column) for number, column in enumerate(columns)})


def _as_array(table: pa.Table) -> Integers:
    return np.stack([from_arrow(column) for column in table.columns])
