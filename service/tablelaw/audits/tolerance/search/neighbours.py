"""Finds how many neighbours each row has, how many of them disagree, and their quartiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tablelaw.audits.tolerance.search import sweep
from tablelaw.audits.tolerance.search.axes import MISSING, Axis, Ranks, stable_order, starts_of
from tablelaw.audits.tolerance.search.kd_tree import build_tree
from tablelaw.budget import CORES, Budget
from tablelaw.compute.counts import Integers
from tablelaw.compute.kernels import in_threads

# Each stretch of a sweep starts by gathering a whole neighbourhood, so there are few of them.
_STRETCHES = 8
_LEAST_STRETCH_ROWS = 20_000
_NO_ORDINALS = np.empty(0, dtype=np.int32)
# Of 32 bits for rows in memory, and of 64 beyond.
Counters = NDArray[np.signedinteger[Any]]


class Space:
    """Lays rows out so that close ones lie together: along a line, or in a k-d tree.

    The axes must have no missing values. A row's index in the layout is its position.
    """

    def __init__(self, axes: Sequence[Axis]) -> None:
        axes = _folded(axes)
        if len(axes) == 1:
            self._lay_out_line(axes[0])
        else:
            self._lay_out_tree(axes)

    def _lay_out_line(self, axis: Axis) -> None:
        self.rows = stable_order(axis.ranks)
        starts = starts_of(axis.ranks, len(axis.low))
        windows = np.stack([starts[axis.low], starts[axis.high + 1] - 1], axis=1)
        self.windows = np.repeat(windows, np.diff(starts), axis=0)[:, np.newaxis]
        self.coordinates = np.empty((1, 0), dtype=np.int32)
        self.leaf_starts = np.empty(0, dtype=np.int32)
        self.boxes = np.empty((0, 1, 2), dtype=np.int32)

    def _lay_out_tree(self, axes: Sequence[Axis]) -> None:
        points = np.stack([axis.ranks for axis in axes], axis=1)
        widths = np.stack([(axis.high - axis.low + 1)[axis.ranks] for axis in axes], axis=1)
        order, self.leaf_starts, self.boxes = build_tree(points, widths)
        self.rows = order.astype(np.int64)
        self.coordinates = points.T.copy()
        self.windows = np.empty((*points.shape, 2), dtype=np.int32)
        for dimension, (axis, ranks) in enumerate(zip(axes, self.coordinates, strict=True)):
            self.windows[:, dimension, 0] = axis.low[ranks]
            self.windows[:, dimension, 1] = axis.high[ranks]


def _folded(axes: Sequence[Axis]) -> list[Axis]:
    """Fold the axes that ask for equality into another, which saves their dimensions."""
    first, *others = sorted(axes, key=lambda axis: axis.is_equality)
    kept = []
    for axis in others:
        if axis.is_equality:
            first = first.within(axis)
        else:
            kept.append(axis)
    return [first, *kept]


@dataclass(frozen=True, slots=True)
class NeighbourStats:
    """Holds the counts and quartiles of the neighbours of the rows at some `positions`."""

    positions: Ranks
    answers: Counters

    @property
    def neighbours(self) -> Counters:
        return self.answers[:, sweep.NEIGHBOURS]

    @property
    def violations(self) -> Counters:
        return self.answers[:, sweep.BELOW] + self.answers[:, sweep.ABOVE]

    def take(self, visits: Integers | slice) -> "NeighbourStats":
        return NeighbourStats(self.positions[visits], self.answers[visits])

    def violator_ordinals(self, nths: Integers) -> Integers:
        """Return which neighbour of each row is the nth to disagree, counting from the median."""
        below, violations = self.answers[:, sweep.BELOW], self.violations
        agreeing = self.neighbours - violations
        median = (self.neighbours - 1) // 2
        among_violators = (np.clip(below, median - agreeing, median) + nths) % violations
        ordinals: Integers = among_violators + np.where(among_violators < below, 0, agreeing)
        return ordinals


class Neighbourhoods:
    """Describes the neighbours' values of a dependent.

    A row's *place* is its rank by that value.
    """

    def __init__(self, space: Space, dependent: Axis, budget: Budget) -> None:
        self.space = space
        self.dependent = dependent
        self.budget = budget
        ranks = dependent.ranks
        self.rows_by_place = stable_order(ranks)[np.count_nonzero(ranks == MISSING) :]
        self.ranks_by_place = ranks[self.rows_by_place]
        starts = starts_of(self.ranks_by_place, len(dependent.low))
        places = np.full(len(ranks), MISSING, dtype=np.int32)
        places[self.rows_by_place] = np.arange(len(self.rows_by_place), dtype=np.int32)
        self.places = places[space.rows]
        self._ranks = ranks[space.rows]
        self._agreeing = starts[np.stack([dependent.low, dependent.high + 1], axis=1)]

    def measure(self, positions: Integers, *, quartiles: bool = True) -> NeighbourStats:
        """Describe the neighbours of those of the ascending `positions` that have the dependent."""
        visits = positions[self.places[positions] != MISSING].astype(np.int32)
        seen = NeighbourStats(visits, np.zeros((len(visits), sweep.ANSWERS), dtype=np.int32))

        def look(stretch: slice) -> None:
            part = seen.take(stretch)
            ordinals = _NO_ORDINALS if quartiles else np.full_like(part.positions, -1)
            self._sweep(part, np.take(self._agreeing, self.own_ranks(part), axis=0), ordinals)

        in_threads(look, _stretches(len(visits), _STRETCHES), self.budget)
        return seen

    def own_ranks(self, seen: NeighbourStats) -> Ranks:
        return self._ranks[seen.positions]

    def nth_violators(self, seen: NeighbourStats, nths: Integers) -> Integers:
        """Return for each measured row one row that disagrees with it."""
        return self.rows_by_place[self.nth_places(seen.positions, seen.violator_ordinals(nths))]

    def nth_places(self, positions: Counters, ordinals: Integers) -> Integers:
        """Return the place of the nth neighbour of each position."""
        return self._asked(sweep.LOWER_QUARTILE, positions, ordinals)

    def count_before(self, positions: Counters, places: Counters) -> Integers:
        """Count for each position the neighbours that lie before a place, and itself if it does."""
        return self._asked(sweep.BELOW, positions, places)

    def count_like_median(self, seen: NeighbourStats) -> Integers:
        """Count for each row in a violating pair how many rows near it agree with their median."""
        counts, disputed = np.zeros(len(seen.positions), np.int64), np.flatnonzero(seen.violations)
        ends = self._agreeing[self.ranks_by_place[seen.answers[disputed, sweep.LOWER_MEDIAN]]]
        before = self.count_before(np.repeat(seen.positions[disputed], 2), ends.ravel())
        counts[disputed] = before[1::2] - before[::2]
        return counts

    def _asked(self, answer: int, positions: Counters, numbers: Counters) -> Integers:
        """Give BELOW for places, or LOWER_QUARTILE for ordinals. Positions may be in any order."""
        order = stable_order(positions.astype(np.int32))
        found = np.empty_like(order)

        def look(stretch: slice) -> None:
            asking = order[stretch]
            answers = np.empty((len(asking), sweep.ANSWERS), dtype=np.int32)
            asked = numbers[asking].astype(np.int32)
            ordinals = np.full_like(asked, -1) if answer == sweep.BELOW else asked
            agreeing = np.stack([asked, asked], axis=1)
            self._sweep(
                NeighbourStats(positions[asking].astype(np.int32), answers), agreeing, ordinals
            )
            found[asking] = answers[:, answer]

        in_threads(look, _stretches(len(order), min(CORES, _STRETCHES)), self.budget)
        return found

    def _sweep(self, seen: NeighbourStats, agreeing: Ranks, ordinals: Ranks) -> None:
        """Fill in the answers."""
        space = self.space
        words = 1 << (len(self.rows_by_place) // 64).bit_length()
        sweep.sweep(
            space.coordinates,
            space.windows,
            space.leaf_starts,
            space.boxes,
            self.places,
            seen.positions,
            agreeing,
            ordinals,
            seen.answers,
            np.zeros(len(space.leaf_starts), dtype=np.uint64),
            np.zeros(words, dtype=np.uint64),
            np.zeros(2 * words, dtype=np.int32),
            self.budget.halted,
        )


def _stretches(visits: int, most: int) -> list[slice]:
    step = max(_LEAST_STRETCH_ROWS, -(-visits // most))
    return [slice(start, start + step) for start in range(0, visits, step)]
