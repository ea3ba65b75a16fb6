"""Sorts rows on disk along an axis, and cuts them into ranges that fit in memory.

A row's *place* is its number in that order. Ties are split too, so the ranges are of even size.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tablelaw.audits.tolerance.encoding import ColumnEncoding
from tablelaw.audits.tolerance.search.axes import Axis, stable_order
from tablelaw.budget import Budget
from tablelaw.compute.arrow import from_arrow, to_arrow
from tablelaw.compute.counts import Floats, Integers
from tablelaw.compute.row_size import text_lengths
from tablelaw.sources.spill import Spill

# The sample is held in memory, so it is as small as ranges of even size allow.
_SAMPLED_SHARE, _LEAST_SAMPLED_PER_RANGE, _MOST_SAMPLED_PER_RANGE = 1 / 256, 32, 256
_FIRST = to_arrow(np.zeros(1, dtype=np.int64))
_BOUNDS = ("equal", "close", "beyond")
Tables = Callable[[], Iterator[pa.Table]]
"""Reads some rows anew with each call."""


class RangeSize(NamedTuple):
    """Limits a range in rows and in bytes, since sorting may gather long texts in a few ranges."""

    rows: int
    text_bytes: int

    def shares(self, table: pa.Table) -> Floats:
        """Return the share of a range that each row takes."""
        return np.maximum(1 / self.rows, text_lengths(table) / self.text_bytes)


@dataclass(frozen=True, slots=True)
class SortKey:
    """Orders rows by some labelled columns that must be equal, and then by a last one."""

    name: str
    encodings: dict[str, ColumnEncoding]

    def axis(self, *tables: pa.Table) -> Axis:
        """Return one axis over the rows of all the tables, in their order.

        Missing values come last.
        """
        table = pa.concat_tables(table.select(list(self.encodings)) for table in tables)
        *groups, axis = (
            r.axis(table[label]).missing_as_value() for label, r in self.encodings.items()
        )
        for group in reversed(groups):
            axis = axis.within(group)
        return axis

    @property
    def labels(self) -> list[str]:
        return [f"{self.name}_{bound}" for bound in _BOUNDS]

    def bounds(self, table: pa.Table) -> Integers:
        """Return the first equal, first close and first more distant place for each sorted row."""
        return np.stack([from_arrow(table[label]) for label in self.labels])


class SortedRanges:
    """Keeps `tables()` in an empty `spill`, ordered by a sort key and then by `ties`."""

    def __init__(
        self,
        spill: Spill,
        tables: Tables,
        sort_key: SortKey,
        ties: Sequence[str],
        size: RangeSize,
        budget: Budget,
    ) -> None:
        self.sort_key = sort_key
        self._spill, self._ties, self._budget = spill, ties, budget
        self.starts = [0]
        """These are the first place of each range, and then the number of rows."""
        with Spill() as distinct:
            for range_number, table in enumerate(self._unsorted_ranges(tables, size)):
                self._keep(range_number, table, distinct)
            # Taken, not sliced, so that they do not keep their batches in memory.
            heads = [distinct.table(range_number).take(_FIRST) for range_number in range(len(self))]
            for range_number in range(len(self)):
                bounds = self._bounds(range_number, distinct, pa.concat_tables(heads))
                spill.add(~range_number, pa.table([*map(to_arrow, bounds)], sort_key.labels))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def table(self, range_number: int) -> pa.Table:
        """Return a range's rows in order, with the sort key's `bounds`."""
        self._budget.check()
        cells, bounds = self._spill.table(range_number), self._spill.table(~range_number)
        return pa.table(cells.columns + bounds.columns, cells.column_names + bounds.column_names)

    def tables(self) -> Iterator[pa.Table]:
        return map(self.table, range(len(self)))

    def holding(self, places: Integers) -> Iterator[tuple[int, Integers]]:
        """Yield each range that holds any of the places, with the indices of those places."""
        ranges = np.searchsorted(self.starts[1:-1], places, side="right")
        return (
            (range_number, np.flatnonzero(ranges == range_number))
            for range_number in _occurring(ranges)
        )

    def rows_at(self, places: Integers) -> list[pa.Table]:
        """Return the rows at some ascending places."""
        return [
            self.table(range_number).take(to_arrow(places[indices] - self.starts[range_number]))
            for range_number, indices in self.holding(places)
        ]

    def _unsorted_ranges(self, tables: Tables, size: RangeSize) -> Iterator[pa.Table]:
        """Split the rows at boundaries from a sample, and yield each range, not yet sorted."""
        random = np.random.default_rng(0)
        wanted = max(int(size.rows * _SAMPLED_SHARE), _LEAST_SAMPLED_PER_RANGE)
        every = min(wanted, _MOST_SAMPLED_PER_RANGE, size.rows)
        labels = [*self.sort_key.encodings, *self._ties]

        def sampled(table: pa.Table) -> pa.Table:
            chosen = np.flatnonzero(random.random(len(table)) < every * size.shares(table))
            return table.select(labels).take(to_arrow(chosen))

        if not (samples := list(map(sampled, tables()))):
            return
        sample = pa.concat_tables(samples)
        boundaries = sample.take(to_arrow(self._order(sample)[0][every::every]))
        with Spill() as spill:
            for table in tables():
                order, _ = self._order(pa.concat_tables([table.select(labels), boundaries]))
                rows = table.take(to_arrow(order[order < len(table)]))
                ends = np.flatnonzero(order >= len(table)) - np.arange(len(boundaries))
                for partition, (start, end) in enumerate(pairwise([0, *ends, len(rows)])):
                    spill.add(partition, rows[start:end])
            yield from map(spill.table, sorted(spill.sizes))

    def _order(self, table: pa.Table) -> tuple[Integers, Integers]:
        """Return the indices that sort the rows, and their ranks under the sort key."""
        self._budget.check()
        by_ties, ranks = order_by(table, self._ties), self.sort_key.axis(table).ranks
        order = by_ties[stable_order(ranks[by_ties])]
        return order, ranks[order].astype(np.int64)

    def _keep(self, range_number: int, table: pa.Table, distinct: Spill) -> None:
        """Sort and store a range, and note its distinct values, each with its first place."""
        order, ranks = self._order(table)
        table = table.take(to_arrow(order))
        firsts = np.flatnonzero(np.diff(ranks, prepend=-1))
        values = table.select(list(self.sort_key.encodings)).take(to_arrow(firsts))
        distinct.add(
            range_number, values.append_column("place", to_arrow(self.starts[-1] + firsts))
        )
        self._spill.add(range_number, table)
        self.starts.append(self.starts[-1] + len(table))

    def _bounds(self, range_number: int, distinct: Spill, heads: pa.Table) -> Integers:
        """Find the `bounds` of a range's rows. Each lies in the last range that starts below it."""
        self._budget.check()
        values = distinct.table(range_number)
        others = np.maximum(self._count_below(values, heads) - 1, 0)
        bounds = np.empty(others.shape, dtype=np.int64)
        for other in _occurring(others):
            rows, theirs = np.flatnonzero((others == other).any(axis=0)), distinct.table(other)
            places = np.append(from_arrow(theirs["place"]), self.starts[other + 1])
            found = places[self._count_below(values.take(to_arrow(rows)), theirs)]
            bounds[:, rows] = np.where(others[:, rows] == other, found, bounds[:, rows])
        sizes = np.diff(from_arrow(values["place"]), append=self.starts[range_number + 1])
        return np.repeat(bounds, sizes, axis=1)

    def _count_below(self, rows: pa.Table, ascending: pa.Table) -> Integers:
        """Count for each bound of each row how many of the `ascending` rows lie below it."""
        axis = self.sort_key.axis(rows, ascending)
        own, others = np.split(axis.ranks, [len(rows)])
        return np.searchsorted(others, np.stack([own, axis.low[own], axis.high[own] + 1]))


def order_by(table: pa.Table, labels: Sequence[str]) -> Integers:
    """Return the indices that sort a table by some columns, NULL last."""
    keys = table.select(labels).combine_chunks()
    order = pc.sort_indices(keys, [(label, "ascending") for label in labels])
    return from_arrow(order).view(np.int64)


def _occurring(ranges: Integers) -> list[int]:
    occurring: list[int] = np.flatnonzero(np.bincount(ranges.ravel())).tolist()
    return occurring
