"""Cuts a table into shards: boxes of rows, each with a halo of copies of their neighbours.

A sample places the cuts. Any cuts give the same result, so the sample only decides the sizes.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil

import numpy as np
import pyarrow as pa
from sqlalchemy import func, select

from tablelaw.compute.arrow import from_arrow, to_arrow
from tablelaw.compute.counts import Flags, Floats, Integers
from tablelaw.compute.shard_size import ShardSize
from tablelaw.sources.functions.doubles import double
from tablelaw.sources.protocols import Batches, Expression, Query, Snapshot
from tablelaw.sources.spill import in_tables

OWN = "own"
"""This column is 1 for a shard's own rows, and 0 for its halo. A whole table lacks it."""
# A cut that leaves more than this on one side copies too many rows for what it gains.
_WORTH_CUTTING = 0.9
# What a row costs in a shard that is larger than planned, and in one that does not fit.
_LARGE_COST, _OVERSIZED_COST = 1.5, 10
_STEP_ROWS, _STEP_BYTES = 1 << 18, 1 << 24

_SAMPLED_PER_SHARD, _MOST_SAMPLED_CELLS = 1000, 2_000_000
_NEAR_ZERO = 1e-30


@dataclass(frozen=True, slots=True)
class Dimension:
    """Describes a coordinate that SQL computes from a column, on which close rows lie close."""

    name: str
    label: str
    """This is the name of the coordinate in a query."""
    farthest_close: Callable[[Floats], Floats] = field(default=np.asarray, compare=False)
    """Returns the largest coordinate that is close to each. By default only equal ones are."""
    rounding: float = 0.0
    """A coordinate is off by less than this share."""

    def reach(self, edge: float, steps: int) -> float:
        """Return a bound on where so many steps between close rows can lead from below `edge`."""
        for _ in range(steps):
            bound = float(self.farthest_close(np.array(edge + self.rounding * abs(edge))))
            edge = bound + self.rounding * abs(bound) + _NEAR_ZERO
        return edge


Coordinates = Mapping[Dimension, Floats]


def is_own(table: pa.Table) -> Flags:
    if OWN not in table.column_names:
        return np.ones(len(table), dtype=np.bool_)
    return from_arrow(table[OWN]).astype(np.bool_)


def in_steps(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Regroup batches into large tables, so that no partition is written in tiny batches."""
    return in_tables(batches, _STEP_ROWS, _STEP_BYTES)


@dataclass(frozen=True, slots=True)
class _Cut:
    """Rows below `edge` belong to the first side, and the others to the second."""

    dimension: Dimension
    edge: float
    steps: int

    def owned(self, coordinates: Coordinates) -> tuple[Flags, Flags]:
        below = coordinates[self.dimension] < self.edge
        return below, ~below

    def needed(self, coordinates: Coordinates) -> tuple[Flags, Flags]:
        along, reach = coordinates[self.dimension], self.dimension.reach
        return along <= reach(self.edge, self.steps), along >= -reach(-self.edge, self.steps)

    def sides(self, coordinates: Coordinates, own: Flags) -> Iterator[tuple[Integers, Flags]]:
        """Yield the rows that each side needs, and which of those it owns."""
        for needed, owned in zip(self.needed(coordinates), self.owned(coordinates), strict=True):
            rows = np.flatnonzero(needed)
            yield rows, (own & owned)[rows]


@dataclass(frozen=True, slots=True)
class Shards:
    """Describes one shard, or those on the two sides of a cut. It pickles, to reach an executor."""

    cut: _Cut | None = None
    sides: Sequence["Shards"] = ()
    count: int = 1

    @property
    def dimensions(self) -> set[Dimension]:
        own = {self.cut.dimension} if self.cut else set()
        return own.union(*(side.dimensions for side in self.sides))

    def distribute(self, batches: Batches) -> Iterator[tuple[int, pa.Table]]:
        """Give each shard its rows, with `OWN` in place of their coordinates."""
        dimensions = self.dimensions
        for table in in_steps(batches):
            coordinates = {each: from_arrow(table[each.label]) for each in dimensions}
            cells = table.drop_columns([each.label for each in dimensions])
            yield from self.split(cells, coordinates)

    def split(self, cells: pa.Table, coordinates: Coordinates) -> Iterator[tuple[int, pa.Table]]:
        everything = np.arange(len(cells)), np.ones(len(cells), dtype=np.bool_)
        for number, rows, own in self._route(0, coordinates, *everything):
            yield number, cells.take(to_arrow(rows)).append_column(OWN, to_arrow(own.view(np.int8)))

    def _route(
        self, first: int, coordinates: Coordinates, rows: Integers, own: Flags
    ) -> Iterator[tuple[int, Integers, Flags]]:
        if self.cut is None:
            yield first, rows, own
            return
        along = {self.cut.dimension: coordinates[self.cut.dimension][rows]}
        for side, (needed, owned) in zip(self.sides, self.cut.sides(along, own), strict=True):
            if len(needed):
                yield from side._route(first, coordinates, rows[needed], owned)
            first += side.count


@dataclass
class ShardPlanner:
    """Plans shards from one sample of the rows that meet `conditions`, drawn on first use."""

    snapshot: Snapshot
    dimensions: Mapping[Dimension, Expression]
    rows: int
    size: ShardSize
    conditions: Sequence[Expression] = ()

    def plan(self, dimensions: Sequence[Dimension], size: ShardSize, steps: int = 1) -> Shards:
        """Cut along some dimensions. With two `steps`, a halo holds neighbours' neighbours too."""
        if not dimensions:
            return Shards()
        coordinates = {dimension: self._sample[dimension] for dimension in dimensions}
        own = np.ones(len(coordinates[dimensions[0]]), dtype=np.bool_)
        return self._cheapest(coordinates, own, size, steps)[1]

    def plan_query(self, query: Query, steps: int = 1) -> tuple[Shards, Query]:
        """Cut along all dimensions, and add to a query what `Shards.distribute` needs."""
        shards = self.plan([*self.dimensions], self.size, steps)
        coordinates = (self.dimensions[dimension] for dimension in shards.dimensions)
        return shards, query.add_columns(*coordinates).where(*self.conditions)

    def most_close_rows(self, dimension: Dimension) -> float:
        """Estimate the most rows that are all close to one another on a dimension."""
        along = np.sort(self._sample[dimension])
        stops = np.searchsorted(along, dimension.farthest_close(along), side="right")
        return float(np.max(stops - np.arange(len(along)), initial=0) / self._share)

    @property
    def _share(self) -> float:
        affordable = _MOST_SAMPLED_CELLS / len(self.dimensions) / self.rows
        return min(1.0, _SAMPLED_PER_SHARD / self.size.shard_rows, affordable)

    @cached_property
    def _sample(self) -> Coordinates:
        is_drawn = func.random() < double(self._share)
        query = select(*self.dimensions.values()).where(*self.conditions, is_drawn)
        batches = list(self.snapshot.batches(query))
        return {
            each: np.concatenate([[], *(from_arrow(batch[each.label]) for batch in batches)])
            for each in self.dimensions
        }

    def _cheapest(
        self, coordinates: Coordinates, own: Flags, shard_size: ShardSize, steps: int
    ) -> tuple[float, Shards]:
        """Halve a box until the parts fit, unless the halos would cost more than that saves."""
        rows = len(own) / self._share
        uncut = rows * _row_cost(rows, shard_size), Shards()
        cut = _best_cut(coordinates, own, ceil(rows / shard_size.shard_rows), steps)
        if cut is None:
            return uncut
        (first_cost, first), (second_cost, second) = (
            self._cheapest(
                {d: along[needed] for d, along in coordinates.items()}, owned, shard_size, steps
            )
            for needed, owned in cut.sides(coordinates, own)
        )
        cost = first_cost + second_cost
        both = Shards(cut, (first, second), first.count + second.count)
        return (cost, both) if cost < uncut[0] else uncut


def _row_cost(rows: float, shard_size: ShardSize) -> float:
    if rows > shard_size.most_rows:
        return _OVERSIZED_COST + rows / shard_size.most_rows
    return _LARGE_COST if rows > shard_size.shard_rows else 1


def _best_cut(coordinates: Coordinates, own: Flags, parts: int, steps: int) -> _Cut | None:
    """Return the cut that comes nearest to leaving each side a whole number of the `parts`."""
    if parts < 2:
        return None
    share = parts // 2 / parts
    options = []
    for dimension, along in coordinates.items():
        for edge in _edges(along[own], share):
            cut = _Cut(dimension, edge, steps)
            first, second = map(np.count_nonzero, cut.needed(coordinates))
            if max(first, second) <= _WORTH_CUTTING * len(own):
                options.append((max(first / share, second / (1 - share)), cut))
    return min(options, key=lambda option: option[0])[1] if options else None


def _edges(coordinates: Floats, share: float) -> list[float]:
    """Return the middle of the gap on either side of the value at a quantile."""
    distinct, counts = np.unique(coordinates, return_counts=True)
    at = int(np.searchsorted(np.cumsum(counts), share * len(coordinates)))
    gaps: list[float] = ((distinct[:-1] + distinct[1:]) / 2)[max(at - 1, 0) : at + 1].tolist()
    return gaps
