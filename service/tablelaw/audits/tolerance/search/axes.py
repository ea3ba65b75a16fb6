"""An axis holds a column as ranks, each with the window of ranks that are close to it.

All exact arithmetic ends here, so the kernels see small integers whatever the column's type.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tablelaw.audits.tolerance.search.closeness import EQUALITY, Tolerance
from tablelaw.audits.tolerance.search.decimals import INT64_LIMIT, Numbers
from tablelaw.compute.counts import Flags, Floats, Integers

Ranks = NDArray[np.int32]

MISSING = -1
LARGEST = 1e300
"""Distances stop here, so that what is computed from them stays finite."""


@dataclass(frozen=True, slots=True)
class Axis:
    ranks: Ranks
    """This is the rank of each row's value among the distinct values, or MISSING."""
    low: Ranks
    high: Ranks
    """`low` and `high` give for each rank the first and the last rank that is close to it."""
    tolerance: Tolerance = EQUALITY
    numbers: Numbers | None = None
    """This is each rank's value times `10**scale`. Categories have none."""
    scale: int = 0

    @classmethod
    def of_numbers(cls, values: Numbers, scale: int, tolerance: Tolerance) -> Self:
        numbers, ranks = np.unique(values, return_inverse=True)
        if numbers.dtype == np.int64 and len(numbers):
            fits = numbers[0] > -INT64_LIMIT and numbers[-1] < INT64_LIMIT
            numbers = numbers if fits else numbers.astype(object)
        high = tolerance.last_close(numbers, scale).astype(np.int32)
        # Closeness is symmetric: a window starts at the first rank whose own window reaches it.
        low = starts_of(high, len(high))[:-1]
        return cls(ranks.astype(np.int32), low, high, tolerance, numbers, scale)

    @classmethod
    def of_categories(cls, ranks: Ranks) -> Self:
        each = np.arange(ranks.max(initial=MISSING) + 1, dtype=np.int32)
        return cls(ranks, each, each)

    def spread_over(self, known: Flags) -> Self:
        """Place the rows where `known` is true in a longer column, whose other rows are missing."""
        ranks = np.full(len(known), MISSING, dtype=np.int32)
        ranks[known] = self.ranks
        return replace(self, ranks=ranks)

    def missing_as_value(self) -> "Axis":
        """Give the missing values a rank, close only to itself. The numbers are dropped."""
        extra = np.int32(len(self.low))
        ranks = np.where(self.ranks == MISSING, extra, self.ranks)
        return Axis(ranks, np.append(self.low, extra), np.append(self.high, extra))

    def take(self, rows: Integers) -> Self:
        return replace(self, ranks=self.ranks[rows])

    @property
    def is_equality(self) -> bool:
        return bool(np.array_equal(self.low, self.high))

    def within(self, groups: "Axis") -> "Axis":
        """Return an axis that is close where this one is close and `groups` is equal."""
        width = len(self.low)
        keys, ranks = np.unique(groups.ranks * np.int64(width) + self.ranks, return_inverse=True)
        own = keys % width
        low = np.searchsorted(keys, keys - own + self.low[own])
        high = np.searchsorted(keys, keys - own + self.high[own], side="right") - 1
        return Axis(ranks.astype(np.int32), low.astype(np.int32), high.astype(np.int32))

    def values(self, ranks: Ranks) -> Floats:
        assert self.numbers is not None
        return self._floats(self.numbers[ranks])

    def differences(self, ranks: Ranks, others: Ranks) -> Floats:
        """Subtract before rounding, so that large numbers keep their small differences."""
        if self.numbers is None:
            return np.asarray(ranks != others, dtype=np.float64)
        with np.errstate(over="ignore"):
            return self._floats(self.numbers[ranks] - self.numbers[others])

    def distances(self, ranks: Ranks, others: Ranks) -> Floats:
        """Return distances as the tolerance measures them: as differences or as shares."""
        gaps = np.abs(self.differences(ranks, others))
        if not self.tolerance.relative:
            return gaps
        sizes = np.maximum(np.abs(self.values(ranks)), np.abs(self.values(others)))
        return gaps / np.where(sizes > 0, sizes, 1)

    def _floats(self, numbers: Numbers) -> Floats:
        unit = 10**self.scale
        if numbers.dtype == object:
            most = int(LARGEST) * unit
            return np.asarray(np.clip(numbers, -most, most) / unit, dtype=np.float64)
        return np.asarray(np.clip(numbers / float(unit), -LARGEST, LARGEST))


def starts_of(ranks: Ranks, count: int) -> Ranks:
    """Count for each of `count` ranks, and for one more, how many of `ranks` lie below it."""
    starts = np.zeros(count + 1, dtype=np.int32)
    np.cumsum(np.bincount(ranks, minlength=count), out=starts[1:])
    return starts


def stable_order(ranks: Ranks) -> Integers:
    """Return a stable argsort. Sorting rank and row as one integer is several times faster."""
    packed = ranks.astype(np.int64)
    packed <<= 32
    packed |= np.arange(len(ranks))
    packed.sort()
    packed &= 2**32 - 1
    return packed
