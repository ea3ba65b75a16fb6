"""Columns as double-precision numbers, on which arithmetic raises no error in any database."""

from sqlalchemy import Double, case, cast, func, literal, literal_column

from tablelaw.sources.functions.literals import may_hold_nan
from tablelaw.sources.protocols import Column, Expression, Snapshot
from tablelaw.sources.spelling import NamedType

SMALLEST, LARGEST, MAX_FACTORS = 1e-40, 1e40, 5
"""Postgres refuses overflow and underflow, which a few numbers of these sizes cannot reach."""

_DAY = 86_400


def double(value: float) -> Expression:
    """Return a float as a literal. Without the cast, it would be read as a decimal and rounded."""
    return cast(literal(repr(value)), Double)


def is_single_precision(column: Column) -> bool:
    return column.data_type.lower() in ("real", "float")


def as_double(snapshot: Snapshot, name: str) -> Expression:
    """A date or time counts days. What is too small is 0, and what is too large NaN."""
    value, column = snapshot.relation.c[name], snapshot.column(name)
    if not column.numeric:
        return _seconds(snapshot, value) / double(_DAY)
    if not may_hold_nan(snapshot.dialect, column):
        return cast(value, Double)
    size = func.abs(value)
    return case(
        (size < literal_column(repr(SMALLEST)), double(0)),
        (size > literal_column(repr(LARGEST)), double(float("nan"))),
        else_=cast(value, Double),
    )


def _seconds(snapshot: Snapshot, value: Expression) -> Expression:
    if snapshot.dialect == "spark":
        return cast(cast(value, NamedType("TIMESTAMP")), Double)
    if snapshot.dialect == "postgres":
        return func.date_part("epoch", value, type_=Double)
    # DuckDB has no epoch for an infinite date.
    infinite = case((value.is_not(None), double(float("inf"))))
    return func.coalesce(func.epoch(value), infinite, type_=Double)


def as_moment(snapshot: Snapshot, name: str, days: Expression) -> Expression:
    """The value of this column's type, to the second, or NULL outside the years 1 to 9999."""
    seconds = case((days.between(-719_162, 2_932_896), func.round(days * double(_DAY))))
    moment = func.timestamp_seconds if snapshot.dialect == "spark" else func.to_timestamp
    plain = cast(moment(seconds), NamedType("TIMESTAMP"))
    return cast(plain, NamedType(snapshot.column(name).data_type))
