"""Coordinates on which close rows lie close, as SQL computes them, and a sample of them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Double, cast, func, select

from tablelaw.audits.tolerance.readings import Reading, double
from tablelaw.audits.tolerance.search.closeness import EQUALITY, Tolerance
from tablelaw.compute.arrow import from_arrow
from tablelaw.compute.counts import Floats
from tablelaw.compute.pushdown.queries import hashed
from tablelaw.errors import SourceError
from tablelaw.sources.protocols import Expression, Snapshot

_SAMPLED_PER_SHARD = 1000
_MOST_SAMPLED_CELLS = 2_000_000
_NEAR_ZERO = 1e-30
# Far past any known coordinate.
_MISSING = 1e260


@dataclass(frozen=True, slots=True)
class Direction:
    name: str
    """Of its column."""
    label: str
    """Of its coordinate in a query."""
    tolerance: Tolerance = EQUALITY
    rounding: float = 0.0

    def reach(self, edge: float, steps: int) -> float:
        """No row lies above this that is so many close steps from one below `edge`."""
        for _ in range(steps):
            bound = float(self.tolerance.reach(np.array(edge + self.rounding * abs(edge))))
            edge = bound + self.rounding * abs(bound) + _NEAR_ZERO
        return edge


@dataclass(frozen=True, slots=True)
class Sample:
    coordinates: Mapping[Direction, Floats]
    share: float
    """Of the table's rows."""


def directions_of(snapshot: Snapshot, readings: Iterable[Reading]) -> dict[Direction, Expression]:
    """Each with its labelled coordinate. A column that cannot be hashed has none."""
    directions: dict[Direction, Expression] = {}
    for index, reading in enumerate(readings):
        name, label = reading.name, f"coordinate_{index}"
        if reading.tolerance is not None:
            direction = Direction(name, label, reading.tolerance, reading.rounding)
            coordinate = func.coalesce(reading.coordinate(snapshot), double(_MISSING))
            directions[direction] = coordinate.label(label)
        elif "collate" not in reading.column.data_type:  # Spark's hash would part equal values.
            hashes = cast(hashed(snapshot, snapshot.relation.c[name]), Double).label(label)
            # Postgres can group a few types that it cannot hash.
            with suppress(SourceError):
                snapshot.rows(select(hashes).limit(1))
                directions[Direction(name, label)] = hashes
    return directions


def draw_sample(
    snapshot: Snapshot,
    directions: Mapping[Direction, Expression],
    rows: int,
    shard_rows: int,
    *conditions: Expression,
) -> Sample:
    if not directions:
        return Sample({}, 1.0)
    share = min(1.0, _SAMPLED_PER_SHARD / shard_rows, _MOST_SAMPLED_CELLS / len(directions) / rows)
    query = select(*directions.values()).where(*conditions, func.random() < double(share))
    batches = list(snapshot.batches(query))
    coordinates = {
        direction: np.concatenate([[], *(from_arrow(batch[direction.label]) for batch in batches)])
        for direction in directions
    }
    return Sample(coordinates, share)
