"""Coordinates on which close rows lie close, as SQL computes them, and a sample of them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Double, cast, func, select

from tablelaw.audits.tolerance.encoding import ColumnEncoding, double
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
class Dimension:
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
    coordinates: Mapping[Dimension, Floats]
    share: float
    """Of the table's rows."""


def dimensions_of(
    snapshot: Snapshot, encodings: Iterable[ColumnEncoding]
) -> dict[Dimension, Expression]:
    """Each with its labelled coordinate. A column that cannot be hashed has none."""
    dimensions: dict[Dimension, Expression] = {}
    for index, encoding in enumerate(encodings):
        name, label = encoding.name, f"coordinate_{index}"
        if encoding.tolerance is not None:
            dimension = Dimension(name, label, encoding.tolerance, encoding.rounding)
            coordinate = func.coalesce(encoding.coordinate(snapshot), double(_MISSING))
            dimensions[dimension] = coordinate.label(label)
        elif "collate" not in encoding.column.data_type:  # Spark's hash would part equal values.
            hashes = cast(hashed(snapshot, snapshot.relation.c[name]), Double).label(label)
            # Postgres can group a few types that it cannot hash.
            with suppress(SourceError):
                snapshot.rows(select(hashes).limit(1))
                dimensions[Dimension(name, label)] = hashes
    return dimensions


def draw_sample(
    snapshot: Snapshot,
    dimensions: Mapping[Dimension, Expression],
    rows: int,
    shard_rows: int,
    *conditions: Expression,
) -> Sample:
    if not dimensions:
        return Sample({}, 1.0)
    share = min(1.0, _SAMPLED_PER_SHARD / shard_rows, _MOST_SAMPLED_CELLS / len(dimensions) / rows)
    query = select(*dimensions.values()).where(*conditions, func.random() < double(share))
    batches = list(snapshot.batches(query))
    coordinates = {
        dimension: np.concatenate([[], *(from_arrow(batch[dimension.label]) for batch in batches)])
        for dimension in dimensions
    }
    return Sample(coordinates, share)
