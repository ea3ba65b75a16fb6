"""Scores how far a row lies from its neighbours' median, in units of their spread.

The spread is the interquartile range, scaled to a standard deviation. A few neighbours often agree
by luck, so it has two floors: the tolerance, and the spread that is usual in the table, which
counts for less the more neighbours a row has.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tablelaw.audits.tolerance.search import sweep
from tablelaw.audits.tolerance.search.axes import Axis, Ranks
from tablelaw.audits.tolerance.search.neighbours import Counters, NeighbourStats
from tablelaw.budget import Budget
from tablelaw.compute.counts import Floats, Integers
from tablelaw.compute.kernels import in_threads

MAX_SCORE = 1e6
"""A row reaches this score if the tolerance is 0 and its neighbours agree exactly."""
# The least score of a row whose category none of its neighbours has.
_SCORE_ALONE = 4
_QUARTILES_APART = 1.349
# The usual spread is a quantile over the rows with enough neighbours, in a table with enough such
# rows. It is rounded down to a fixed bin, so that the histograms of shards add up to it exactly.
_USUAL_QUANTILE = 0.8
_ENOUGH_NEIGHBOURS = 8
_ENOUGH_ROWS = 1000
_SPREAD_BINS = np.append(0, 2 ** (np.arange(-256, 512) / 4))
SPREAD_BIN_COUNT = len(_SPREAD_BINS)
_USUAL_WEIGHT = 1.5
_MANY_NEIGHBOURS = 64
_ROWS_PER_STEP = 1 << 16
_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class Comparisons:
    """Holds some rows' values of a dependent, and the statistics of their neighbours."""

    dependent: Axis
    seen: NeighbourStats
    own_ranks: Ranks
    ranks_by_place: Ranks
    like_median: Integers | None
    """For a category, this counts the row and its neighbours that share the median's value."""


@dataclass(frozen=True, slots=True)
class Deviations:
    """Holds figures for each measured row. One that agrees with all its neighbours has zeros."""

    neighbours: Counters
    impacts: Floats
    spreads: Floats
    units: Floats
    """The tolerance and the usual spread are shares of this: the median, or 1 if absolute."""
    spread_counts: Integers
    """This is a histogram of the rows' spreads, with a bin for each of `_SPREAD_BINS`."""

    def scores(self, tolerance: float, usual_spread: float) -> Floats:
        scores = np.zeros(len(self.impacts))
        for part, weights in self._weighted_parts():
            with np.errstate(all="ignore"):
                floors = np.maximum(weights * usual_spread, tolerance) * self.units[part]
                spreads = np.maximum(self.spreads[part], floors)
                np.divide(self.impacts[part], spreads, scores[part], where=self.impacts[part] > 0)
        return np.minimum(scores, MAX_SCORE, out=scores)

    def idle_spread(self, tolerance: float) -> float:
        """Return the largest usual spread that would be no row's floor, and so change no score."""
        idle = np.inf
        for part, weights in self._weighted_parts():
            scored = (self.impacts[part] > 0) & (self.units[part] > 0)
            with np.errstate(all="ignore"):
                floors = np.maximum(self.spreads[part] / self.units[part], tolerance)
                idle = np.min(floors / weights, where=scored, initial=idle)
        return float(idle) * (1 - _ROUNDING)

    def _weighted_parts(self) -> Iterator[tuple[slice, Floats]]:
        """Yield the rows in slices, with how much the usual spread counts for each."""
        for start in range(0, len(self.impacts), _ROWS_PER_STEP):
            part = slice(start, start + _ROWS_PER_STEP)
            yield part, _USUAL_WEIGHT / np.sqrt(1 + self.neighbours[part] / _MANY_NEIGHBOURS)


def measure_deviations(compared: Comparisons, budget: Budget) -> Deviations:
    seen = compared.seen
    rows = len(seen.positions)
    impacts, spreads, units = np.zeros((3, rows))
    measure = _of_categories if compared.dependent.numbers is None else _of_numbers

    def step(start: int) -> Integers:
        part = seen.take(slice(start, start + _ROWS_PER_STEP))
        disputed = start + np.flatnonzero(part.violations)
        impacts[disputed], spreads[disputed], units[disputed] = measure(compared, disputed)
        telling = start + np.flatnonzero(part.neighbours >= _ENOUGH_NEIGHBOURS)
        with np.errstate(over="ignore"):
            shares = spreads[telling] / np.where(units[telling] > 0, units[telling], np.inf)
        bins = np.searchsorted(_SPREAD_BINS, shares, side="right") - 1
        return np.bincount(bins, minlength=SPREAD_BIN_COUNT)

    counts = in_threads(step, range(0, max(rows, 1), _ROWS_PER_STEP), budget)
    return Deviations(seen.neighbours, impacts, spreads, units, np.sum(counts, axis=0))


def usual_spread(spread_counts: Integers) -> float:
    running = np.cumsum(spread_counts)
    if running[-1] < _ENOUGH_ROWS:
        return 0.0
    return float(_SPREAD_BINS[np.searchsorted(running, _USUAL_QUANTILE * running[-1])])


def _of_numbers(compared: Comparisons, visits: Integers) -> tuple[Floats, Floats, Floats | float]:
    axis, own = compared.dependent, compared.own_ranks[visits]
    places = compared.seen.answers[visits, sweep.LOWER_QUARTILE :]
    first, lower, upper, third = compared.ranks_by_place[places.T]
    impacts = np.abs(axis.differences(own, lower) + axis.differences(own, upper)) / 2
    spreads = axis.differences(third, first) / _QUARTILES_APART
    if not axis.tolerance.relative:
        return impacts, spreads, 1.0
    medians = np.abs(axis.values(lower) + axis.values(upper)) / 2
    # No share of a median of 0 is a floor, so the row's own size stands in.
    return impacts, spreads, np.where(medians > 0, medians, impacts)


def _of_categories(
    compared: Comparisons, visits: Integers
) -> tuple[Floats, Floats, Floats | float]:
    """The majority, if any, is the median in any order. The spread is the share that dissents."""
    assert compared.like_median is not None
    seen, alike = compared.seen.take(visits), compared.like_median[visits]
    medians = compared.ranks_by_place[seen.answers[:, sweep.LOWER_MEDIAN]]
    outvoted = (medians != compared.own_ranks[visits]) & (2 * alike > seen.neighbours)
    # Half a dissenter is added, so that a majority of few neighbours proves little.
    dissent = (seen.neighbours - alike + 0.5) / seen.neighbours
    # Without a majority, as in a lone pair, it is unknown which row is wrong. So all are flagged.
    alone = seen.violations == seen.neighbours
    dissent[alone] = np.minimum(dissent[alone], 1 / _SCORE_ALONE)
    return (outvoted | alone).astype(np.float64), dissent, 0.0
