"""Each row's neighbours: how many there are, how many disagree, and their quartiles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tablelaw.analysis.audits import sweep
from tablelaw.analysis.audits.axes import MISSING, Axis, Ranks, stable_order, starts_of
from tablelaw.analysis.audits.kd_tree import build_tree
from tablelaw.analysis.counts import Integers
from tablelaw.analysis.kernels import in_threads
from tablelaw.budget import Budget

# Each stretch of a sweep starts by gathering a whole neighbourhood, so there are few of them.
_STRETCHES = 8
_LEAST_STRETCH_ROWS = 20_000
_NO_ORDINALS = np.empty(0, dtype=np.int32)


class Space:
    """Rows laid out so that close ones lie together: along a line, or in a k-d tree.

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
class Survey:
    """What the sweep saw from each of the visited `positions`."""

    positions: Ranks
    answers: Ranks

    @property
    def neighbours(self) -> Ranks:
        return self.answers[:, sweep.NEIGHBOURS]

    @property
    def violations(self) -> Ranks:
        return self.answers[:, sweep.BELOW] + self.answers[:, sweep.ABOVE]

    def take(self, visits: Integers | slice) -> "Survey":
        return Survey(self.positions[visits], self.answers[visits])


class Neighbourhoods:
    """A dependent laid over a space. Places order the rows by the dependent, then by row."""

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

    def survey(self, positions: Integers) -> Survey:
        """Look around from those of the ascending `positions` that have the dependent."""
        visits = positions[self.places[positions] != MISSING].astype(np.int32)
        answers = np.zeros((len(visits), sweep.ANSWERS), dtype=np.int32)
        step = max(_LEAST_STRETCH_ROWS, -(-len(visits) // _STRETCHES))
        seen = Survey(visits, answers)
        stretches = [seen.take(slice(at, at + step)) for at in range(0, len(visits), step)]
        in_threads(self._sweep, stretches, self.budget)
        return seen

    def own_ranks(self, seen: Survey) -> Ranks:
        return self._ranks[seen.positions]

    def nth_violators(self, seen: Survey, nths: Integers) -> Integers:
        """For each surveyed row, one row that disagrees with it, counting on from the median."""
        below, violations = seen.answers[:, sweep.BELOW], seen.violations
        agreeing = seen.neighbours - violations
        median = (seen.neighbours - 1) // 2
        among_violators = (np.clip(below, median - agreeing, median) + nths) % violations
        ordinals = among_violators + np.where(among_violators < below, 0, agreeing)
        order = stable_order(seen.positions)
        again = seen.take(order)
        self._sweep(again, ordinals[order].astype(np.int32))
        rows = np.empty_like(order)
        rows[order] = self.rows_by_place[again.answers[:, sweep.LOWER_MEDIAN]]
        return rows

    def neighbours_with_rank(self, seen: Survey, ranks: Ranks) -> Ranks:
        """How many neighbours of each surveyed row have the given category, other than its own."""
        again = Survey(seen.positions, np.empty_like(seen.answers))
        self._sweep(again, ranks=ranks)
        return seen.neighbours + 1 - again.violations

    def _sweep(
        self, seen: Survey, ordinals: Ranks = _NO_ORDINALS, ranks: Ranks | None = None
    ) -> None:
        """Fill in the answers, as if the rows had `ranks`."""
        space = self.space
        words = 1 << (len(self.rows_by_place) // 64).bit_length()
        sweep.sweep(
            space.coordinates,
            space.windows,
            space.leaf_starts,
            space.boxes,
            self.places,
            seen.positions,
            np.take(self._agreeing, self.own_ranks(seen) if ranks is None else ranks, axis=0),
            ordinals,
            seen.answers,
            np.zeros(len(space.leaf_starts), dtype=np.uint64),
            np.zeros(words, dtype=np.uint64),
            np.zeros(2 * words, dtype=np.int32),
            self.budget.halted,
        )
        self.budget.check()
