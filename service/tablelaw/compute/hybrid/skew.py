"""Chooses the dependencies that `partitions.screen` tries to refute before they are counted.

If most rows share one value of the dependent, its violations are few and often near the slack.
`partitions.scan` would then read most of the table for each such dependent.
"""

from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from tablelaw.budget import Budget
from tablelaw.compute.counts import Floats, Integers
from tablelaw.compute.hybrid.arrays import PackedRows, Work
from tablelaw.compute.hybrid.packing import unpack
from tablelaw.compute.kernels import LANES

Votes = NDArray[np.uint16]

_FROM_ROWS = 5000
# Pairs of rows refute a dependency early if they differ this many times as often as it needs.
_CLEAR_MARGIN = 4
# One pass of the screen costs about as much as bounding this many dependents by pairs.
_LEAST_DEPENDENTS = 4
_BYTES_PER_ROW = 24


class SkewedColumns:
    """A column is skewed if two random rows are more likely to agree on it than not."""

    def __init__(self, table: PackedRows, squares: Floats, budget: Budget) -> None:
        self._table = table
        self._budget = budget
        rows = max(1, int(table.weights.sum()))
        # If all rows were paired at random, this many pairs would differ in each column.
        self._differing_pairs = np.append((rows - squares / rows) / 2, rows)
        skewed = (self._differing_pairs > 0) & (self._differing_pairs <= rows / 4)
        columns = np.flatnonzero(skewed & (len(table.weights) >= _FROM_ROWS)).tolist()
        self._groups = [tuple(columns[at : at + LANES]) for at in range(0, len(columns), LANES)]
        self._votes: dict[tuple[int, ...], Votes] = {}

    def worth_screening(
        self, work: Work, left_out: Collection[int]
    ) -> Iterator[tuple[Integers, Integers, Votes]]:
        """Yield some items of the work, the lane of each one's dependent, and the rows' votes."""
        if not self._groups:
            return
        pairs = self._differing_pairs[work.dependents]
        near = (work.slack < 2 * pairs) & (pairs / _CLEAR_MARGIN < work.slack)
        candidates = np.flatnonzero(near & (work.ends > work.starts))
        for group in self._groups:
            lanes = np.full(len(self._differing_pairs), -1)
            lanes[list(group)] = range(len(group))
            lanes[list(left_out)] = -1
            items = candidates[lanes[work.dependents[candidates]] >= 0]
            determinants = work.starts[items]
            items = items[np.bincount(determinants)[determinants] >= _LEAST_DEPENDENTS]
            if len(items):
                yield items, lanes[work.dependents[items]], self._votes_of(group)

    def _votes_of(self, group: tuple[int, ...]) -> Votes:
        """Return for each row a bit per column, which is set if it has the commonest value."""
        if group not in self._votes:
            words, fields, weights = self._table
            self._budget.require_memory(_BYTES_PER_ROW * len(weights))
            votes = np.zeros(len(weights), dtype=np.uint16)
            for lane, column in enumerate(group):
                codes = unpack(words, fields[column])
                votes |= (codes == np.bincount(codes, weights).argmax()) * np.uint16(1 << lane)
            self._votes[group] = votes
        return self._votes[group]
