"""Finds neighbours in one sorted range of an oversized shard.

A row's *point* is its place in the order of each determinant. Rows at one point have the same
neighbours, so each point is looked up once.
"""

from dataclasses import dataclass

import numpy as np

from tablelaw.audits.tolerance.search.axes import MISSING, Axis
from tablelaw.audits.tolerance.search.kd_tree import weights_within
from tablelaw.audits.tolerance.search.neighbours import Neighbourhoods, Space
from tablelaw.budget import Budget
from tablelaw.compute.counts import Integers


@dataclass(frozen=True, slots=True)
class Points:
    """Holds points, with a row for each dimension. What lies from `low` up to `stop` is close."""

    at: Integers
    low: Integers
    stop: Integers

    def __len__(self) -> int:
        return int(self.at.shape[1])

    def take(self, points: Integers) -> "Points":
        return Points(self.at[:, points], self.low[:, points], self.stop[:, points])

    def distinct(self) -> tuple["Points", Integers]:
        """Return the distinct points in ascending order, and each point's index among them."""
        numbers = np.zeros(len(self), dtype=np.int64)
        for along in self.at:
            _, numbers = np.unique(numbers * (along.max() + 1) + along, return_inverse=True)
        return self.take(examples_of(numbers)), numbers

    def weights_within(self, coordinates: Integers, weights: Integers, budget: Budget) -> Integers:
        """Sum for each point the weights of the close `coordinates`, which must ascend."""
        if len(coordinates) > 1:
            return weights_within(coordinates, weights, self.low, self.stop, budget)
        before = np.append(0, np.cumsum(weights))
        first, stop = (np.searchsorted(coordinates[0], end[0]) for end in (self.low, self.stop))
        within: Integers = before[stop] - before[first]
        return within


def examples_of(numbers: Integers) -> Integers:
    """Return for each number from 0 to the largest an index at which it occurs."""
    examples = np.empty(numbers.max(initial=-1) + 1, dtype=np.int64)
    examples[numbers] = np.arange(len(numbers))
    return examples


class RangeIndex:
    """Looks up some points' neighbours among a range's rows, which are sorted by the dependent."""

    def __init__(self, points: Points, rows: Points, budget: Budget) -> None:
        space = Space([_axis(points, rows, dimension) for dimension in range(len(rows.at))])
        places = np.arange(-len(points), len(rows), dtype=np.int32)
        self._around = Neighbourhoods(space, Axis.of_categories(places.clip(MISSING)), budget)
        self._positions = examples_of(space.rows)[: len(points)]

    def count_before(self, points: Integers, rows: Integers) -> Integers:
        """Count for each point how many of its neighbours come before a row."""
        return self._around.count_before(self._positions[points], rows)

    def nth(self, points: Integers, ordinals: Integers) -> Integers:
        return self._around.nth_places(self._positions[points], ordinals)


def _axis(points: Points, rows: Points, dimension: int) -> Axis:
    def joined(one: Integers, other: Integers) -> Integers:
        return np.concatenate([one[dimension], other[dimension]])

    values, ranks = np.unique(joined(points.at, rows.at), return_inverse=True)
    examples = examples_of(ranks)
    low = np.searchsorted(values, joined(points.low, rows.low)[examples])
    stop = np.searchsorted(values, joined(points.stop, rows.stop)[examples])
    return Axis(ranks.astype(np.int32), low.astype(np.int32), (stop - 1).astype(np.int32))
