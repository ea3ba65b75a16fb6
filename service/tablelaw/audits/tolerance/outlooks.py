"""The neighbours of a crowd's rows, once it lies in bands by a dependent.

Knowing how many neighbours a row has in each band, only the few bands that hold the ends of its
tolerance or its quartiles have to be looked into.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import pyarrow as pa

from tablelaw.audits.tolerance.bands import Bands, Line
from tablelaw.audits.tolerance.search.spots import Meeting, Spots, examples_of
from tablelaw.budget import Budget
from tablelaw.compute.arrow import from_arrow, to_arrow
from tablelaw.compute.counts import Integers
from tablelaw.compute.spill import Spill


class BandedCrowd:
    """Keeps each band's spots in the empty spill `points`, to be read without its cells.

    Pile `band` has the distinct ones with their rows' number, and `~band` those of all its rows.
    """

    def __init__(self, bands: Bands, lines: Sequence[Line], points: Spill, budget: Budget) -> None:
        self.bands, self.budget = bands, budget
        self._lines, self._points = lines, points
        for band, table in enumerate(bands.tables()):
            spots = self._spots_of(table)
            distinct, numbers = spots.distinct()
            points.add(band, _as_table(np.bincount(numbers), *distinct.at))
            points.add(~band, _as_table(*spots.at, *spots.low, *spots.stop))

    def spots(self, band: int) -> Spots:
        self.budget.check()
        return Spots(*np.split(_as_array(self._points.table(~band)), 3))

    def _spots_of(self, rows: pa.Table) -> Spots:
        if not self._lines:
            together = np.zeros((1, len(rows)), dtype=np.int64)
            return Spots(together, together, together + 1)
        return Spots(*np.stack([line.bounds(rows) for line in self._lines], axis=1))

    def count(self, spots: Spots, band: int) -> Integers:
        """How many rows of a band are close to each spot."""
        self.budget.check()
        stored = _as_array(self._points.table(band))
        return spots.weights_within(stored[1:], stored[0], self.budget)

    @contextmanager
    def outlook(self, band: int, rows: Integers) -> Iterator["Outlook"]:
        """From some rows of a band."""
        with Spill() as counts:
            yield Outlook(self, band, rows, counts)


class Outlook:
    """The whole crowd as some of its `rows` see it. A visit is an index into these."""

    def __init__(self, crowd: BandedCrowd, band: int, rows: Integers, counts: Spill) -> None:
        self._crowd, self._counts = crowd, counts
        self.rows = crowd.bands.table(band).take(to_arrow(rows))
        self._places = crowd.bands.starts[band] + rows
        self._visits = np.arange(len(rows))
        self._spots, self._spot_of_visit = crowd.spots(band).take(rows).distinct()
        so_far = np.zeros(len(self._spots), dtype=np.int64)
        for other in range(len(crowd.bands)):
            counts.add(other, pa.table([to_arrow(so_far)], ["earlier"]))
            so_far = so_far + crowd.count(self._spots, other)
        self._sizes = so_far

    def counts(self) -> tuple[Integers, Integers, Integers]:
        """Each row's neighbours, and those of them below and above its tolerance."""
        sizes = self._sizes[self._spot_of_visit]
        below, not_above = self.count_up_to_ends(self._visits, self.rows)
        return sizes - 1, below, sizes - not_above

    def count_up_to_ends(self, visits: Integers, rows: pa.Table) -> Integers:
        """Count neighbours, and the visited row, before each end of what agrees with `rows`."""
        return self._answered(visits, self._crowd.bands.line.bounds(rows)[1:], self._count_before)

    def nth_neighbours(self, visits: Integers, ordinals: Integers) -> tuple[pa.Table, Integers]:
        """Give the distinct rows, and which of them answers each question."""
        ordinals = ordinals + (ordinals >= self._own_ordinals[visits])
        places = self._answered(visits, ordinals, self._nth_places)
        distinct, which = np.unique(places, return_inverse=True)
        return pa.concat_tables([self.rows[:0], *self._crowd.bands.rows_at(distinct)]), which

    @cached_property
    def _own_ordinals(self) -> Integers:
        return self._answered(self._visits, self._places, self._count_before)

    def _answered(
        self, visits: Integers, numbers: Integers, answer: Callable[[Integers, Integers], Integers]
    ) -> Integers:
        """Ask each distinct question once. The arguments broadcast."""
        span = self._crowd.bands.starts[-1] + 1
        asked, which = np.unique(self._spot_of_visit[visits] * span + numbers, return_inverse=True)
        return answer(*np.divmod(asked, span))[which]

    def _count_before(self, spots: Integers, places: Integers) -> Integers:
        counts, bands = np.empty_like(places), self._crowd.bands
        for band, asking in bands.holding(places):
            meeting, met = self._meeting(spots[asking], band)
            within = meeting.count_before(met, places[asking] - bands.starts[band])
            counts[asking] = self._earlier(band)[spots[asking]] + within
        return counts

    def _nth_places(self, spots: Integers, ordinals: Integers) -> Integers:
        places, bands = np.full_like(ordinals, -1), self._crowd.bands
        for band in reversed(range(len(bands))):
            within = ordinals - self._earlier(band)[spots]
            if len(asking := np.flatnonzero((within >= 0) & (places < 0))):
                meeting, met = self._meeting(spots[asking], band)
                places[asking] = meeting.nth(met, within[asking]) + np.int64(bands.starts[band])
        return places

    def _earlier(self, band: int) -> Integers:
        """Each spot's neighbours in the bands before this one."""
        return from_arrow(self._counts.table(band)["earlier"])

    def _meeting(self, spots: Integers, band: int) -> tuple[Meeting, Integers]:
        """Of some ascending spots with a band, and their numbers in it."""
        met = np.cumsum(np.diff(spots, prepend=spots[0]) > 0, dtype=np.int64)
        theirs = self._crowd.spots(band)
        return Meeting(self._spots.take(spots[examples_of(met)]), theirs, self._crowd.budget), met


def _as_table(*columns: Integers) -> pa.Table:
    return pa.table({str(number): to_arrow(column) for number, column in enumerate(columns)})


def _as_array(table: pa.Table) -> Integers:
    return np.stack([from_arrow(column) for column in table.columns])
