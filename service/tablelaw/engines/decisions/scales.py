"""How a column enters a decision table: by its values, or cut into intervals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from sqlalchemy import BigInteger, case, cast, func, null, select

from tablelaw.analysis.rough.entropy import supervised_cuts
from tablelaw.sources.protocols import Column, Expression, Snapshot

# Supervised cuts are chosen among at most this many values, evenly spaced in rank.
_MAX_CANDIDATES = 4096
_MAX_CELLS = 1 << 18


@dataclass(frozen=True, slots=True)
class Scale:
    """Interval i runs from `cuts[i - 1]`, inclusive, to `cuts[i]`. NaN lies in the last."""

    column: Column
    cuts: tuple[Decimal, ...] | None = None

    @property
    def numeric(self) -> bool:
        return self.column.kind in ("integer", "decimal", "float")

    @property
    def intervals(self) -> list[str]:
        bounds = [f"{cut:f}" for cut in self.cuts or ()]
        starts, ends = ["(-∞", *(f"[{bound}" for bound in bounds)], [*bounds, "∞"]
        return [f"{start}, {end})" for start, end in zip(starts, ends, strict=True)]

    def bounds(self, interval: str) -> tuple[Decimal | None, Decimal | None]:
        place, ends = self.intervals.index(interval), [None, *(self.cuts or ()), None]
        return ends[place], ends[place + 1]

    def value(self, snapshot: Snapshot) -> Expression:
        """What to group by: the column, or the number of its interval."""
        value = snapshot.relation.c[self.column.name]
        if self.cuts is None:
            return value
        below = ((value < cut, place) for place, cut in enumerate(self.cuts))
        return case((value.is_(None), null()), *below, else_=len(self.cuts))

    def text(self, snapshot: Snapshot, value: Expression) -> Expression:
        """Spell a result of `value`."""
        if self.cuts is None:
            return snapshot.as_text(self.column.name, value)
        return case(*((value == place, text) for place, text in enumerate(self.intervals)))


def distinct_counts(snapshot: Snapshot, names: Sequence[str], few: int) -> Mapping[str, int]:
    """Count each column's values. For integers whose span shows them to be `few`, give that."""
    column = snapshot.relation.c
    integers = [name for name in names if snapshot.column(name).kind == "integer"]
    ends = [end(column[name]) for name in integers for end in (func.min, func.max)]
    found = snapshot.rows(select(*ends))[0] if ends else ()
    counts = {
        name: int(high - low) + 1
        for name, low, high in zip(integers, found[::2], found[1::2], strict=True)
        if low is not None and high - low < few
    }
    for name in (name for name in names if name not in counts):
        values = select(column[name]).group_by(column[name]).subquery()
        counts[name] = snapshot.rows(select(func.count(values.c[0])))[0][0]
    return counts


def find_cuts(
    snapshot: Snapshot, name: str, decision: Scale, counts: Mapping[str, int]
) -> tuple[Decimal, ...]:
    """Cut a column where the decision changes. Rows with a NULL in either have no say."""
    value, outcome = snapshot.relation.c[name], decision.value(snapshot)
    cells = (
        select(
            value.label("value"),
            func.dense_rank().over(order_by=value).label("place"),
            func.dense_rank().over(order_by=outcome).label("outcome"),
            func.count().label("size"),
        )
        .where(value.is_not(None), outcome.is_not(None))
        .group_by(value, outcome)
        .subquery()
    )
    candidates = min(_MAX_CANDIDATES, _MAX_CELLS // max(1, counts[decision.column.name]))
    step = max(1, math.ceil(counts[name] / candidates))
    run = cast(func.floor((cells.c.place - 1) / step), BigInteger)
    found = snapshot.rows(
        select(
            run,
            cells.c.outcome,
            cast(func.sum(cells.c.size), BigInteger),
            snapshot.as_text(name, func.min(cells.c.value)),
        )
        .group_by(run, cells.c.outcome)
        .order_by(func.min(cells.c.place).desc())
    )
    if not found:
        return ()
    runs, outcomes, sizes, texts = zip(*found, strict=True)
    cross = np.zeros((max(runs) + 1, max(outcomes)), np.int64)
    cross[runs, np.array(outcomes) - 1] = sizes
    # The order of the query leaves each run of values with its smallest value.
    smallest = dict(zip(runs, map(Decimal, texts), strict=True))
    cuts = (smallest[run] for run in supervised_cuts(cross))
    return tuple(Decimal(f"{cut.normalize():f}") for cut in cuts if cut.is_finite())
