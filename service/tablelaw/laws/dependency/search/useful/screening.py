"""Refutes candidates on a few random rows, for all of a determinant's dependents at once.

The rows of each class of the determinant are put in a line, and a row's *mate* is the next one. So
as many rows have a mate as are duplicates. A row that differs from its mate in a dependent shows a
violation, and no violating row is in more than two such pairs. A candidate is refuted once more
rows show one than a Chernoff bound allows a useful candidate, and the engine need not be asked.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Floats, Integers
from tablelaw.compute.kernels import in_threads
from tablelaw.laws.dependency.search.useful import mates, vectors
from tablelaw.laws.dependency.search.useful.chance import Scales

# A bound fails with a chance of e to the minus this, and a candidate faces some 40 of them.
_SURPRISE = 20
_SAMPLE_ROWS = 1 << 15
_FIRST_LOOK, _LOOKS = 64, 18
_GRADES = 64
# Drawing the rows pays only for many candidates.
_FROM_CANDIDATES = 2000
_SETS_PER_TASK = 1 << 11


class Demands(NamedTuple):
    """What a useful dependency keeps to."""

    allowances: Integers
    """For each dependent, this many rows may violate it."""
    violating_share: float
    """Nor may more violate it than this share of the determinant's duplicate rows."""
    duplicates: int
    """The determinant has at least this many duplicate rows."""


class Screen:
    """It is quickest if the sets come in dictionary order of the columns `finest_first`."""

    def __init__(self, scales: Scales, budget: Budget) -> None:
        self._counts = counts = scales.counts
        self._budget = budget
        distinct = np.array([column.distinct_count for column in counts.columns], dtype=np.int64)
        self.finest_first = np.append(np.lexsort((scales.agreeing_pairs, -distinct)), len(distinct))
        # A set of grade g has from `_steps[g]` duplicate rows up to `_steps[g + 1]`.
        self._steps = np.arange(_GRADES + 1) * counts.rows // _GRADES

    def survivors(
        self, sets: ColumnSets, dependents: ColumnSets, demands: Demands, key_allowances: Integers
    ) -> tuple[ColumnSets, Integers]:
        """Return the dependents that are not refuted, and the most duplicate rows of each set.

        The sets are of one size, and each has its own allowance for the row.
        """
        left, grades = dependents.copy(), np.full(len(sets), _GRADES - 1)
        if column_sets.sizes(dependents).sum() >= _FROM_CANDIDATES and self._sample.shuffled.size:
            bounds = self._bounds(demands)
            places = np.argsort(self.finest_first)[column_sets.entries(sets)[1]]
            members = np.sort(places.reshape(len(sets), -1))
            if members.shape[1] == 1:
                members = np.insert(members, 1, len(self._counts.columns), axis=1)
            work = members, key_allowances.clip(0), left, grades

            def screen(start: int) -> None:
                part = mates.Sets._make(each[start : start + _SETS_PER_TASK] for each in work)
                mates.refute(self._sample, bounds, part)

            in_threads(screen, range(0, len(left), _SETS_PER_TASK), self._budget)
        return left, self._steps[grades + 1]

    @cached_property
    def _sample(self) -> mates.Sample:
        return mates.Sample.of(self._counts.random_rows(_SAMPLE_ROWS), self.finest_first)

    def _bounds(self, demands: Demands) -> mates.Bounds:
        """Each is found in two steps: from the table to the sample, and on to the rows read."""
        rows, drawn = self._counts.rows, len(self._sample.shuffled)
        groups = np.geomspace(min(_FIRST_LOOK, drawn), drawn, _LOOKS) / vectors.ROWS
        looks = np.unique(np.ceil(groups)).astype(np.int64)
        read, share = np.minimum(looks * vectors.ROWS, drawn)[:, None], drawn / rows

        def most_read(allowed: Floats | Integers, pairs: int) -> Floats:
            return _most_drawn(pairs * _most_drawn(allowed, drawn, rows), read, drawn)

        # A duplicate row is one in the sample too if the row before it in its class is drawn.
        mean = self._steps[:-1] * share**2
        least = mean - np.sqrt(2 * _SURPRISE * mean * (1 + 2 * share)) * (share < 1)
        allowed, places = np.unique(demands.allowances[self.finest_first[:-1]], return_inverse=True)
        return mates.Bounds(
            rows,
            int(np.searchsorted(self._steps[1:], demands.duplicates)),
            looks,
            read - _most_drawn(drawn - least, read, drawn),
            most_read(allowed, 2)[:, places].astype(np.uint16, "C"),
            most_read(np.ceil(demands.violating_share * self._steps[1:]), 2).astype(np.uint16),
            most_read(2 ** np.arange(rows.bit_length() + 1) - 1, 1),
        )


def _most_drawn(marked: Floats | Integers, drawn: Integers | int, rows: int) -> Floats:
    """The most of the `marked` rows that can be among those drawn (Hoeffding 1963, theorem 4)."""
    chance = np.clip(marked / rows, 1e-9, 1 - 1e-9)
    low, high = chance, np.ones_like(chance)
    for _ in range(14):
        share = (low + high) / 2
        entropy = share * np.log(share / chance) + (1 - share) * np.log((1 - share) / (1 - chance))
        likely = drawn * entropy < _SURPRISE
        low, high = np.where(likely, share, low), np.where(likely, high, share)
    most: Floats = np.minimum(marked, high * drawn)
    return most
