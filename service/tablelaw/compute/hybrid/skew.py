"""Chooses the dependencies that are bounded by votes before they are counted.

If most rows share one value of the dependent, its violations are few and often near the slack.
Pairs of rows bound them too weakly, so most of the table would be counted for each dependent.
"""

from collections.abc import Collection

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute.counts import Integers
from tablelaw.compute.frequencies import Frequencies
from tablelaw.compute.hybrid.arrays import PackedRows, Votes
from tablelaw.compute.hybrid.packing import unpack
from tablelaw.compute.kernels import LANES

_FROM_ROWS = 5000
# Pairs of rows refute a dependency early if they differ this many times as often as it needs.
_CLEAR_MARGIN = 4
# One pass over the votes costs about as much as bounding this many dependents by pairs.
_LEAST_DEPENDENTS = 4
_BYTES_PER_ROW = 24


class SkewedColumns:
    """A column is skewed if two random rows are more likely to agree on it than not."""

    def __init__(self, table: PackedRows, frequencies: Frequencies, budget: Budget) -> None:
        self._table = table
        self._budget = budget
        rows = max(1, frequencies.rows)
        # If all rows were paired at random, this many pairs would differ in each column.
        self._differing_pairs = np.append((rows - frequencies.squares[:-1] / rows) / 2, rows)
        skewed = (self._differing_pairs > 0) & (self._differing_pairs <= rows / 4)
        self._columns = np.flatnonzero(skewed & (len(table.weights) >= _FROM_ROWS))
        self.votes: Votes = np.zeros((0, 0), dtype=np.uint16)
        """They are filled in once a dependency has been given a lane."""

    def lanes(
        self,
        determinants: Integers,
        dependents: Integers,
        slack: Integers,
        left_out: Collection[int],
    ) -> Integers:
        """Return the lane of each dependency that is worth bounding by votes, and else -1."""
        chosen = np.full(len(dependents), -1)
        if not len(self._columns):
            return chosen
        lanes = np.full(len(self._differing_pairs), -1)
        lanes[self._columns] = range(len(self._columns))
        lanes[list(left_out)] = -1
        pairs = self._differing_pairs[dependents]
        near = (slack < 2 * pairs) & (pairs / _CLEAR_MARGIN < slack)
        items = np.flatnonzero(near & (lanes[dependents] >= 0))
        passes = determinants[items] * len(self._columns) + lanes[dependents[items]] // LANES
        _, places, sizes = np.unique(passes, return_inverse=True, return_counts=True)
        items = items[sizes[places] >= _LEAST_DEPENDENTS]
        chosen[items] = lanes[dependents[items]]
        if len(items) and not len(self.votes):
            self._fill_votes()
        return chosen

    def _fill_votes(self) -> None:
        words, fields, weights = self._table
        lines = -(-len(self._columns) // LANES)
        self._budget.require_memory((_BYTES_PER_ROW + 2 * lines) * len(weights))
        self.votes = np.zeros((lines, len(weights)), dtype=np.uint16)
        for lane, column in enumerate(self._columns.tolist()):
            codes = unpack(words, fields[column])
            commonest = codes == np.bincount(codes, weights).argmax()
            self.votes[lane // LANES] |= commonest * np.uint16(1 << lane % LANES)
