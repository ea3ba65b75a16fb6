"""Cuts a table into shards: boxes of rows, each read with the halo that holds their neighbours.

A sample places the cuts. Any cuts give the same result, so the sample only decides the sizes.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil, inf

import numpy as np
from sqlalchemy import Double, and_, cast, func, select, true

from tablelaw.analysis.audits.tolerance import EQUALITY, Tolerance
from tablelaw.analysis.counts import Floats
from tablelaw.engines.audits.plan import AuditPlan
from tablelaw.engines.audits.readings import Reading, double
from tablelaw.engines.pushdown.queries import hashed
from tablelaw.errors import SourceError
from tablelaw.sources.protocols import Expression, Snapshot

_SAMPLED_PER_SHARD = 1000
# A cut that leaves more than this on one side costs a scan and gains too little.
_WORTH_CUTTING = 0.9
_NEAR_ZERO = 1e-30


@dataclass(frozen=True, slots=True)
class Direction:
    """A double that SQL computes for each row, and on which close rows lie close."""

    coordinate: Expression
    tolerance: Tolerance = EQUALITY
    rounding: float = 0.0

    @classmethod
    def along(cls, snapshot: Snapshot, reading: Reading) -> "Direction":
        return cls(reading.coordinate(snapshot), reading.tolerance or EQUALITY, reading.rounding)

    def reach(self, edge: float) -> float:
        """No row that is close to one below `edge` lies above this."""
        bound = float(self.tolerance.reach(np.array(edge + self.rounding * abs(edge))))
        return bound + self.rounding * abs(bound) + _NEAR_ZERO


@dataclass(frozen=True, slots=True)
class Shard:
    own: Expression
    """The rows that it answers for."""
    with_halo: Expression


# For some of the directions, by index: the least coordinate, and the one at which to stop.
Box = dict[int, tuple[float, float]]


def cut_into_shards(snapshot: Snapshot, plan: AuditPlan, rows: int, shard_rows: int) -> list[Shard]:
    """Cover the rows whose determinants are known. Ties can leave a shard above `shard_rows`."""
    known = and_(*(reading.known(snapshot) for reading in plan.determinants))
    directions = list(_directions(snapshot, plan)) if rows > shard_rows else []
    if not directions:
        return [Shard(true(), known)]
    share = min(1.0, _SAMPLED_PER_SHARD / shard_rows)
    sampled = select(*(d.coordinate.label(f"d{i}") for i, d in enumerate(directions)))
    sampled = sampled.where(known, func.random() < double(share))
    sample = np.array(snapshot.rows(sampled), dtype=np.float64)
    boxes = _cut({}, sample, directions, share * shard_rows)
    return [_shard(box, directions, known) for box in boxes]


def _directions(snapshot: Snapshot, plan: AuditPlan) -> Iterator[Direction]:
    for reading in plan.same + plan.determinants:
        if reading.tolerance is not None:
            yield Direction.along(snapshot, reading)
            continue
        if "collate" in reading.column.data_type:  # Spark's hash would part equal values.
            continue
        coordinate = cast(hashed(snapshot, snapshot.relation.c[reading.name]), Double)
        # Postgres can group a few types that it cannot hash.
        with suppress(SourceError):
            snapshot.rows(select(coordinate).limit(1))
            yield Direction(coordinate)


def _cut(box: Box, sample: Floats, directions: Sequence[Direction], room: float) -> Iterator[Box]:
    """Halve a box, whose sample includes its halo, until the parts fit or ties forbid it."""
    parts = ceil(len(sample) / room)
    share = parts // 2 / max(parts, 1)
    options = []
    for index, direction in enumerate(directions if parts > 1 else ()):
        start, stop = box.get(index, (-inf, inf))
        along = sample[:, index]
        for edge in _edges(along[(start <= along) & (along < stop)], share):
            sides = along <= direction.reach(edge), along >= -direction.reach(-edge)
            left, right = map(np.count_nonzero, sides)
            if max(left, right) <= _WORTH_CUTTING * len(sample):
                spans = {index: (start, edge)}, {index: (edge, stop)}
                options.append((max(left / share, right / (1 - share)), spans, sides))
    if not options:
        yield box
        return
    _, spans, sides = min(options, key=lambda option: option[0])
    for span, side in zip(spans, sides, strict=True):
        yield from _cut(box | span, sample[side], directions, room)


def _edges(coordinates: Floats, share: float) -> list[float]:
    """The middle of the gap on either side of the value at a quantile."""
    distinct, counts = np.unique(coordinates, return_counts=True)
    at = int(np.searchsorted(np.cumsum(counts), share * len(coordinates)))
    gaps: list[float] = ((distinct[:-1] + distinct[1:]) / 2)[max(at - 1, 0) : at + 1].tolist()
    return gaps


def _shard(box: Box, directions: Sequence[Direction], known: Expression) -> Shard:
    own: list[Expression] = []
    halo: list[Expression] = []
    for index, (start, stop) in box.items():
        direction = directions[index]
        if start > -inf:
            own.append(direction.coordinate >= double(start))
            halo.append(direction.coordinate >= double(-direction.reach(-start)))
        if stop < inf:
            own.append(direction.coordinate < double(stop))
            halo.append(direction.coordinate <= double(direction.reach(stop)))
    return Shard(and_(true(), *own), and_(known, *halo))
