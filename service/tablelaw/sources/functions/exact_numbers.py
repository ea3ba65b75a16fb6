"""Numbers, dates and times as exact numbers, which can be compared without rounding."""

from sqlalchemy import BigInteger, Date, Double, case, cast, extract, func, literal, literal_column

from tablelaw.sources.functions.doubles import double
from tablelaw.sources.protocols import Column, Expression, Snapshot
from tablelaw.sources.spelling import NamedType

_WITH_FRACTIONS = ("timestamp", "time", "interval")
TIMES = ("date", *_WITH_FRACTIONS)
_WIDER_THAN_INT64 = ("UBIGINT", "HUGEINT", "UHUGEINT")
_WITH_INFINITY = {
    "postgres": ("date", "timestamp", "interval"),
    "duckdb": ("date", "timestamp"),
    "spark": (),
}
_DAY_SECONDS = 86_400


def time_scale(snapshot: Snapshot, column: Column) -> int:
    """Return the power of ten by which `exact_number` multiplies a time's seconds."""
    if column.kind not in _WITH_FRACTIONS or snapshot.dialect == "postgres":
        return 0
    return 9 if column.data_type.endswith("_NS") else 6


def is_finite(snapshot: Snapshot, column: Column) -> Expression:
    """Return the condition that a column of any type is neither NULL, NaN nor infinite."""
    value, kind = snapshot.relation.c[column.name], column.kind
    if kind == "float" or (kind == "decimal" and snapshot.dialect == "postgres"):
        return value - value == literal_column("0")
    if kind in _WITH_INFINITY[snapshot.dialect]:
        return func.isfinite(value)
    return value.is_not(None)


def exact_number(snapshot: Snapshot, column: Column) -> Expression:
    """Return a number itself or a time's scaled seconds, and NULL where it is not finite."""
    value: Expression = snapshot.relation.c[column.name]
    if column.kind in TIMES:
        value = _TIME_AS_NUMBER[snapshot.dialect](column, value)
    return case((is_finite(snapshot, column), value))


def fetchable_number(snapshot: Snapshot, column: Column) -> Expression:
    """Return `exact_number`, as text unless it fits a 64-bit integer or is a float."""
    number = exact_number(snapshot, column)
    as_text = ("decimal", "interval", *(_WITH_FRACTIONS if snapshot.dialect == "postgres" else ()))
    if column.kind in as_text or column.data_type in _WIDER_THAN_INT64:
        return snapshot.as_text(column.name, number)
    return number


def approximate_number(snapshot: Snapshot, column: Column) -> Expression:
    """Return a number or a time's seconds as a double, which never overflows."""
    number = exact_number(snapshot, column)
    if column.kind == "float":
        return _clamped(cast(number, Double))
    if column.kind == "decimal" and snapshot.dialect == "postgres":
        # Postgres refuses a cast that would overflow or underflow.
        return cast(_clamped(func.round(number, 100)), Double)
    return cast(number, Double) * double(10.0 ** -time_scale(snapshot, column))


def _clamped(number: Expression) -> Expression:
    return func.greatest(func.least(number, literal_column("1e250")), literal_column("-1e250"))


def _date_seconds(days: Expression) -> Expression:
    return cast(days, BigInteger) * _DAY_SECONDS


def _days(day: Expression) -> Expression:
    return day.op("-")(cast(literal("1970-01-01"), Date))


def _in_postgres(column: Column, value: Expression) -> Expression:
    if column.kind == "date":
        return _date_seconds(_days(value))
    seconds: Expression = extract("epoch", value)
    if column.kind == "interval":
        # An epoch's year has 365.25 days, but intervals are compared with years of 360.
        return seconds - extract("year", value) * (21 * _DAY_SECONDS // 4)
    return seconds


def _in_duckdb(column: Column, value: Expression) -> Expression:
    if column.kind == "date":
        return _date_seconds(_days(value))
    if column.kind != "interval":
        return func.epoch_ns(value) if column.data_type.endswith("_NS") else func.epoch_us(value)
    # The longest intervals would overflow epoch_us.
    total: Expression = cast(func.date_part("year", value), NamedType("HUGEINT"))
    steps = {"month": 12, "day": 30, "hour": 24, "minute": 60, "microsecond": 60 * 10**6}
    for part, per_larger in steps.items():
        total = total * literal(per_larger) + func.date_part(part, value)
    return total


def _in_spark(column: Column, value: Expression) -> Expression:
    if column.kind == "date":
        return _date_seconds(func.unix_date(value))
    return func.unix_micros(func.timestamp(value))


_TIME_AS_NUMBER = {"postgres": _in_postgres, "duckdb": _in_duckdb, "spark": _in_spark}
