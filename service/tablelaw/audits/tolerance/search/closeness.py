"""Decides exactly which values are close. A float counts as its shortest decimal spelling."""

from dataclasses import dataclass
from fractions import Fraction
from math import floor

import numpy as np
import pyarrow as pa

from tablelaw.audits.tolerance.search.decimals import INT64_LIMIT, Numbers, parse_decimals
from tablelaw.compute.arrow import to_arrow
from tablelaw.compute.counts import Flags, Floats, Integers

# Far more than the rounding error of a bound: as a share of it, and among subnormal numbers.
_MARGIN = 1e-14
_TINY = 1e-300
# Past this, a bound could overflow.
_HUGE = 1e280


@dataclass(frozen=True, slots=True)
class Tolerance:
    """Gives the largest distance that is still close: |x − y|, or that over max(|x|, |y|)."""

    amount: Fraction
    relative: bool

    def reach(self, values: Floats) -> Floats:
        """Return the largest number that is close to each value, up to rounding."""
        if not self.relative:
            return values + float(self.amount)
        kept = float(1 - self.amount)
        return np.where(values < 0, values * kept, values / kept)

    def last_close(self, numbers: Numbers, scale: int) -> Integers:
        """Return for each of the ascending `numbers / 10**scale` its last close index."""
        if not self.amount or not len(numbers):
            return np.arange(len(numbers))
        if numbers.dtype == np.float64:
            return self._last_close_float(numbers)
        largest = max(abs(int(numbers[0])), abs(int(numbers[-1])), 1)
        if self.relative:
            whole = self.amount.denominator
            kept = whole - self.amount.numerator
            numbers = _widened(numbers, largest * whole)
            bounds = np.where(numbers < 0, numbers * kept // whole, numbers * whole // kept)
        else:
            step = floor(self.amount * 10**scale)
            numbers = _widened(numbers, largest + step)
            bounds = numbers + step
        stops: Integers = np.searchsorted(numbers, bounds, side="right")
        return stops - 1

    def _last_close_float(self, values: Floats) -> Integers:
        """Bracket each bound in floating point, and spell out only the values inside a bracket."""
        huge = np.abs(values) > _HUGE
        tame = np.where(huge, 0, values)
        bounds = self.reach(tame)
        margins = _MARGIN * (np.abs(bounds) + np.abs(tame)) + _TINY
        surely: Integers = np.searchsorted(values, bounds - margins, side="right") - 1
        following = np.append(values, np.inf)[surely + 1]
        unsure = np.flatnonzero((following <= bounds + margins) | huge)
        if not len(unsure):
            return surely
        first = np.where(huge[unsure], unsure, np.maximum(surely[unsure], unsure))
        limits = np.where(huge, np.inf, bounds + margins)
        stop = np.searchsorted(values, limits[unsure], side="right")
        involved = _covered(first, stop, len(values))
        involved[unsure] = True
        subset = np.flatnonzero(involved)
        last = self.last_close(*parse_decimals(to_arrow(values[subset]).cast(pa.string())))
        surely[unsure] = subset[last[np.searchsorted(subset, unsure)]]
        return surely


EQUALITY = Tolerance(Fraction(0), relative=False)


def _widened(numbers: Numbers, largest_result: int) -> Numbers:
    return numbers if largest_result < INT64_LIMIT else numbers.astype(object)


def _covered(starts: Integers, stops: Integers, length: int) -> Flags:
    edges = np.bincount(starts, minlength=length + 1) - np.bincount(stops, minlength=length + 1)
    return np.cumsum(edges[:length]) > 0
