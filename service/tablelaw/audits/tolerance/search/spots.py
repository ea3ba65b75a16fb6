"""Neighbours among rows that are held a band at a time, and known only by places in an order.

Rows that are equal on every determinant have the same neighbours, so they are asked about once,
as a *spot*.
"""

from dataclasses import dataclass

import numpy as np

from tablelaw.audits.tolerance.search.axes import MISSING, Axis
from tablelaw.audits.tolerance.search.kd_tree import weights_within
from tablelaw.audits.tolerance.search.neighbours import Neighbourhoods, Space
from tablelaw.budget import Budget
from tablelaw.compute.counts import Integers


@dataclass(frozen=True, slots=True)
class Spots:
    """Each array has a row for each dimension. What lies from `low` up to `stop` is close."""

    at: Integers
    low: Integers
    stop: Integers

    def __len__(self) -> int:
        return int(self.at.shape[1])

    def take(self, spots: Integers) -> "Spots":
        return Spots(self.at[:, spots], self.low[:, spots], self.stop[:, spots])

    def distinct(self) -> tuple["Spots", Integers]:
        """In ascending order, and the number that each spot has among them."""
        numbers = np.zeros(len(self), dtype=np.int64)
        for along in self.at:
            _, numbers = np.unique(numbers * (along.max() + 1) + along, return_inverse=True)
        return self.take(examples_of(numbers)), numbers

    def weights_within(self, points: Integers, weights: Integers, budget: Budget) -> Integers:
        """For each spot, the weight of the close ones among distinct, ascending `points`."""
        if len(points) > 1:
            return weights_within(points, weights, self.low, self.stop, budget)
        before = np.append(0, np.cumsum(weights))
        first, stop = (np.searchsorted(points[0], end[0]) for end in (self.low, self.stop))
        within: Integers = before[stop] - before[first]
        return within


def examples_of(numbers: Integers) -> Integers:
    """For each number from 0 to the largest, an index at which it occurs."""
    examples = np.empty(numbers.max(initial=-1) + 1, dtype=np.int64)
    examples[numbers] = np.arange(len(numbers))
    return examples


class Meeting:
    """Some spots among the rows of a band. Those are numbered in the order of the dependent."""

    def __init__(self, spots: Spots, band: Spots, budget: Budget) -> None:
        space = Space([_axis(spots, band, dimension) for dimension in range(len(band.at))])
        places = np.arange(-len(spots), len(band), dtype=np.int32)
        self._around = Neighbourhoods(space, Axis.of_categories(places.clip(MISSING)), budget)
        self._positions = examples_of(space.rows)[: len(spots)]

    def count_before(self, spots: Integers, rows: Integers) -> Integers:
        """For each spot, how many of its neighbours come before a row."""
        return self._around.count_before(self._positions[spots], rows)

    def nth(self, spots: Integers, ordinals: Integers) -> Integers:
        return self._around.nth_places(self._positions[spots], ordinals)


def _axis(spots: Spots, band: Spots, dimension: int) -> Axis:
    def joined(one: Integers, other: Integers) -> Integers:
        return np.concatenate([one[dimension], other[dimension]])

    values, ranks = np.unique(joined(spots.at, band.at), return_inverse=True)
    examples = examples_of(ranks)
    low = np.searchsorted(values, joined(spots.low, band.low)[examples])
    stop = np.searchsorted(values, joined(spots.stop, band.stop)[examples])
    return Axis(ranks.astype(np.int32), low.astype(np.int32), (stop - 1).astype(np.int32))
