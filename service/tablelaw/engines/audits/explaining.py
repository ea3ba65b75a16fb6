"""SQL that lists every violating pair, and the columns on which two rows agree.

The query is for people to run. It visits pairs one by one, which the audit itself never does.
"""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from math import floor
from operator import add
from typing import Any

from sqlalchemy import (
    FromClause,
    Integer,
    Numeric,
    Select,
    and_,
    cast,
    func,
    literal,
    or_,
    select,
    true,
)

from tablelaw.budget import Budget
from tablelaw.config.audits import AuditSettings, ToleranceSettings
from tablelaw.engines.audits.columns import read_axes
from tablelaw.engines.audits.plan import plan_audit, reading_of
from tablelaw.engines.audits.readings import DuckType, Reading
from tablelaw.findings.identity import RowKey, Subject
from tablelaw.sources.protocols import Expression, Snapshot

Query = Select[*tuple[Any, ...]]

# The most decimal places that a DuckDB value of each kind is spelled with.
_PLACES = {"float": 345, "decimal": 38}
_SPARK_NUMBER = Numeric(32, 12)


def audit_pairs_query(snapshot: Snapshot, settings: AuditSettings, dependent: str) -> Query:
    """One row for each violating pair of an audit's dependent."""
    plan = plan_audit(snapshot, settings)
    checked = reading_of(snapshot, dependent, settings.tolerance, settings.tolerances)
    known = [reading.known(snapshot) for reading in (*plan.determinants, checked)]
    return _pairs_query(snapshot, [*plan.same, *plan.determinants, checked], known)


def dependency_pairs_query(snapshot: Snapshot, subject: Subject, tolerance: Decimal) -> Query:
    """One row for each violating pair of a tolerance dependency."""
    names = (*subject.columns, str(subject.dependent))
    return _pairs_query(snapshot, [reading_of(snapshot, n, tolerance, {}) for n in names], None)


def agree_set(
    snapshot: Snapshot,
    keys: tuple[RowKey, RowKey],
    tolerance: Decimal,
    tolerances: Mapping[str, ToleranceSettings],
    budget: Budget,
) -> tuple[str, ...] | None:
    """The columns on which two rows are close, or None if either row is no longer there."""
    names = [column.name for column in snapshot.info.columns if column.skipped_reason is None]
    readings = [reading_of(snapshot, name, tolerance, tolerances) for name in names]
    either = or_(*(and_(*(snapshot.row_key_part(n) == v for n, v in key.items())) for key in keys))
    axes = read_axes(snapshot, readings, budget, either)
    if not axes or len(axes[0].ranks) != 2:
        return None
    return tuple(
        name
        for name, axis in zip(names, axes, strict=True)
        if axis.ranks.max() <= axis.high[axis.ranks.min()]
    )


def _pairs_query(
    snapshot: Snapshot, readings: Sequence[Reading], known: list[Expression] | None
) -> Query:
    """The last reading is the dependent. Without `known`, missing values agree with each other."""
    values = {reading.name: snapshot.relation.c[reading.name] for reading in readings}
    shown = {**snapshot.row_key, **values}
    place = func.row_number().over(order_by=list((snapshot.row_key or values).values()))
    columns = [place.label("place")]
    columns += [value.label(f"shown_{index}") for index, value in enumerate(shown.values())]
    for index, reading in enumerate(readings):
        columns += [part.label(f"{n}_{index}") for n, part in _window(snapshot, reading).items()]
    rows = select(*columns).where(*known or ()).cte("compared")
    left, right = rows.alias("one"), rows.alias("other")
    *close, agrees = (_close(left, right, i, known is None) for i in range(len(readings)))
    output = (
        side.c[f"shown_{index}"].label(f"{prefix}_{name}")
        for prefix, side in (("left", left), ("right", right))
        for index, name in enumerate(shown)
    )
    pairs = left.join(right, and_(*close, left.c.place < right.c.place))
    return select(*output).select_from(pairs).where(agrees.is_not(true()))


def _close(left: FromClause, right: FromClause, index: int, maybe_missing: bool) -> Expression:
    value, low, high = (f"{name}_{index}" for name in ("value", "low", "high"))
    if low not in left.c:
        return left.c[value] == right.c[value]
    # A relative tolerance is a share of the larger number, whichever that is.
    close = or_(
        *(a.c[value].between(b.c[low], b.c[high]) for a, b in ((left, right), (right, left)))
    )
    if maybe_missing:
        return or_(close, and_(left.c[value].is_(None), right.c[value].is_(None)))
    return close


def _window(snapshot: Snapshot, reading: Reading) -> dict[str, Expression]:
    """A row's value and, unless it must be equal, the exact range that its tolerance spans."""
    tolerance = reading.tolerance
    if tolerance is None:
        return {"value": func.dense_rank().over(order_by=snapshot.relation.c[reading.name])}
    number = reading.number(snapshot)
    if not tolerance.amount:
        return {"value": func.dense_rank().over(order_by=number)}
    text = snapshot.as_text(reading.name, number)
    amount = tolerance.amount * (1 if tolerance.relative else 10**reading.scale)
    if snapshot.dialect == "duckdb":
        value, slack = _as_bignums(
            text, _PLACES.get(reading.column.kind, 0), amount, tolerance.relative
        )
    else:
        value = cast(text, Numeric() if snapshot.dialect == "postgres" else _SPARK_NUMBER)
        digits, places = _decimal_digits(amount)
        slack = literal(Decimal(f"{digits}e-{places}"))
        slack = slack * func.abs(value) if tolerance.relative else slack
    return {"value": value, "low": value - slack, "high": value + slack}


def _as_bignums(
    text: Expression, places: int, amount: Fraction, relative: bool
) -> tuple[Expression, Expression]:
    """A value and its slack as integers of one scale.

    DuckDB 2.0's only unbounded number adds but does not multiply, so digits are shifted as text.
    """
    bignum = DuckType("BIGNUM")
    mantissa = func.split_part(text, "e", 1)
    exponent = cast(func.nullif(func.split_part(text, "e", 2), ""), Integer)
    zeros = func.coalesce(exponent, 0) - func.length(func.split_part(mantissa, ".", 2)) + places
    digits = func.replace(mantissa, ".", "")

    def shifted(number: Expression, power: int) -> Expression:
        return cast(number.op("||")(func.repeat("0", zeros + power)), bignum)

    if not relative:
        return shifted(digits, 0), cast(literal(str(floor(amount * 10**places))), bignum)
    share, share_places = _decimal_digits(amount)
    terms = [
        shifted(func.ltrim(digits, "-"), power)
        for power, digit in enumerate(reversed(str(share)))
        for _ in range(int(digit))
    ]
    return shifted(digits, share_places), reduce(add, terms)


def _decimal_digits(amount: Fraction) -> tuple[int, int]:
    """A decimal fraction as an integer, and the places by which to shift it."""
    places = 0
    while (amount * 10**places).denominator > 1:
        places += 1
    return int(amount * 10**places), places
