"""Decides how a column enters a decision table: by its values, or cut into intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal
from typing import NamedTuple

import numpy as np
from sqlalchemy import (
    BigInteger,
    SmallInteger,
    Subquery,
    case,
    cast,
    func,
    literal,
    null,
    or_,
    select,
)

from tablelaw.advice.decisions.search.classes import NULL
from tablelaw.advice.decisions.search.entropy import follows_order, supervised_cuts
from tablelaw.sources.functions.byte_order import least_text
from tablelaw.sources.protocols import Column, Expression, Snapshot

_COLUMNS_PER_QUERY = 500
# Of more possible cuts than this, evenly spaced ones are tried.
_MAX_CANDIDATES = 4096
_MAX_CELLS = 1 << 18


@dataclass(frozen=True, slots=True)
class Scale:
    """Interval i runs from `cuts[i - 1]`, inclusive, to `cuts[i]`. NaN lies in the last."""

    column: Column
    cuts: tuple[Decimal, ...] | None = None
    least: int | None = None
    """This is the smallest value, if the values are a few neighbouring whole numbers."""

    @property
    def numbered(self) -> bool:
        """Whether the source can number the values by an addition, which is faster than a hash."""
        return self.cuts is not None or self.least is not None

    @property
    def _first(self) -> int:
        return self.least if self.cuts is None and self.least is not None else 0

    @property
    def intervals(self) -> list[str]:
        bounds = [f"{cut:f}" for cut in self.cuts or ()]
        starts, ends = ["(-∞", *(f"[{bound}" for bound in bounds)], [*bounds, "∞"]
        return [f"{start}, {end})" for start, end in zip(starts, ends, strict=True)]

    def bounds(self, interval: str) -> tuple[Decimal | None, Decimal | None]:
        place, ends = self.intervals.index(interval), [None, *(self.cuts or ()), None]
        return ends[place], ends[place + 1]

    def number(self, number: Decimal) -> Expression:
        """Return a literal. A float is quoted, so that it is read in the column's own precision."""
        return literal(str(number) if self.column.kind == "float" else number)

    def value(self, snapshot: Snapshot) -> Expression:
        """Return what to group by: the column, or the number of its interval."""
        value = snapshot.relation.c[self.column.name]
        if self.cuts is None:
            return value
        below = ((value < self.number(cut), place) for place, cut in enumerate(self.cuts))
        return case((value.is_(None), null()), *below, else_=len(self.cuts))

    def code(self, snapshot: Snapshot) -> Expression:
        """Number the values of a `numbered` scale in rising order, with 0 for NULL."""
        place = cast(self.value(snapshot), BigInteger) + (1 - self._first)
        return cast(func.coalesce(place, 0), SmallInteger)

    def label(self, code: int) -> str | None:
        """Spell a result of `code`."""
        if code == NULL:
            return None
        return str(self._first + code - 1) if self.cuts is None else self.intervals[code - 1]

    def text(self, snapshot: Snapshot, value: Expression) -> Expression:
        """Spell a result of `value`."""
        if self.cuts is not None:
            return case(*((value == place, text) for place, text in enumerate(self.intervals)))
        if self.column.kind == "float":
            # Zero and NaN may have a sign, which tells no rows apart.
            value = case((value < 0, value), else_=func.abs(value))
        return snapshot.as_text(self.column.name, value)

    def has_synonyms(self, snapshot: Snapshot) -> bool:
        """Whether equal values may differ in their `text`, as 1.0 and 1.00 or 'a' and 'A' can."""
        value = snapshot.relation.c[self.column.name]
        return self.column.kind != "float" and snapshot.canonical(self.column.name) is not value

    def group_text(self, snapshot: Snapshot) -> Expression:
        """Spell a group of equal values, by the least of its synonyms."""
        text = self.text(snapshot, self.value(snapshot))
        return least_text(snapshot.dialect, text) if self.has_synonyms(snapshot) else text


class Span(NamedTuple):
    """Describes the `length` whole numbers from a column's least value to its greatest."""

    least: int
    length: int


def integer_spans(snapshot: Snapshot, names: Sequence[str]) -> dict[str, Span]:
    """Return the span of each of these columns that holds integers and is not all NULL."""
    integers = [name for name in names if snapshot.column(name).kind == "integer"]
    spans = {}
    for start in range(0, len(integers), _COLUMNS_PER_QUERY):
        some = integers[start : start + _COLUMNS_PER_QUERY]
        ends = (end(snapshot.relation.c[name]) for name in some for end in (func.min, func.max))
        [found] = snapshot.rows(select(*ends))
        for name, low, high in zip(some, found[::2], found[1::2], strict=True):
            if low is not None:
                spans[name] = Span(int(low), int(high) - int(low) + 1)
    return spans


def distinct_count(snapshot: Snapshot, scale: Scale) -> int:
    """Count the distinct values, without NULL."""
    value = scale.value(snapshot)
    values = select(value.label("value")).group_by(value).subquery()
    return int(snapshot.rows(select(func.count(values.c.value)))[0][0])


def is_quantity(snapshot: Snapshot, name: str, decision: Scale) -> bool:
    """Say whether a column's order bears on the decision, as that of mere codes does not."""
    column, decided = snapshot.relation.c[name], decision.value(snapshot)
    ranks = (func.dense_rank().over(order_by=each) for each in (column, decided))
    query = select(*ranks, func.count()).where(column.is_not(None), decided.is_not(None))
    found = snapshot.rows(query.group_by(column, decided))
    if not found:
        return False
    places, outcomes, sizes = np.array(found, np.int64).T
    contingency = np.zeros((places.max(), outcomes.max()), np.int64)
    contingency[places - 1, outcomes - 1] = sizes
    return follows_order(contingency)


def find_cuts(
    snapshot: Snapshot, name: str, decision: Scale, decision_count: int
) -> tuple[Decimal, ...]:
    """Cut a column where the decision changes. Rows with a NULL in either are ignored."""
    value, outcome, size, stretch = _stretches(snapshot, name, decision).c
    most = min(_MAX_CANDIDATES, _MAX_CELLS // max(1, decision_count))
    thinned = (stretch - 1) * most / func.greatest(func.max(stretch).over(), most)
    place = cast(func.floor(thinned), BigInteger).label("place")
    value, outcome, size, place_found = select(value, outcome, size, place).subquery().c
    ends = (snapshot.as_text(name, end(value)) for end in (func.min, func.max))
    query = select(place_found, outcome, cast(func.sum(size), BigInteger), *ends)
    if not (found := snapshot.rows(query.group_by(place_found, outcome))):
        return ()
    places, outcomes, sizes, *_ = zip(*found, strict=True)
    contingency = np.zeros((max(places) + 1, max(outcomes)), np.int64)
    contingency[places, np.array(outcomes) - 1] = sizes
    numbers: list[list[Decimal]] = [[] for _ in contingency]
    for number, _, _, *texts in found:
        numbers[number] += (end for end in map(Decimal, texts) if not end.is_nan())
    gaps = ((numbers[cut - 1], numbers[cut]) for cut in supervised_cuts(contingency))
    return tuple(
        _round_between(max(below), min(above))
        for below, above in gaps
        if above and min(above).is_finite()
    )


def _round_between(below: Decimal, above: Decimal) -> Decimal:
    """Drop the last digits of `above` while it stays greater than `below`."""
    contexts = (Context(digits, ROUND_FLOOR) for digits in range(1, len(str(above))))
    rounded = (context.normalize(above) for context in contexts)
    return Decimal(f"{next((each for each in rounded if each > below), above):f}")


def _stretches(snapshot: Snapshot, name: str, decision: Scale) -> Subquery:
    """Count the rows by value and decision, and number the stretches of values from 1.

    Adjacent values that all have the same decision form a stretch, as no best cut separates them.
    """
    column, decided = snapshot.relation.c[name], decision.value(snapshot)
    rank = func.dense_rank().over(order_by=decided)
    value, outcome, size, sole = (
        select(
            column.label("value"),
            rank.label("outcome"),
            func.count().label("size"),
            case((func.count().over(partition_by=column) == 1, rank)).label("sole"),
        )
        .where(column.is_not(None), decided.is_not(None))
        .group_by(column, decided)
        .subquery()
    ).c
    goes_on = or_(*(func.lag(each).over(order_by=value) == each for each in (value, sole)))
    value, outcome, size, starts = (
        select(value, outcome, size, case((goes_on, 0), else_=1).label("starts")).subquery()
    ).c
    stretch = cast(func.sum(starts).over(order_by=value), BigInteger).label("stretch")
    return select(value, outcome, size, stretch).subquery()
