"""The calendar day of a date or a timestamp."""

from datetime import date
from zoneinfo import ZoneInfo

from sqlalchemy import Date, Integer, case, cast, func, literal

from tablelaw.sources.protocols import Expression, Snapshot


def day_literal(day: date) -> Expression:
    return cast(literal(day.isoformat()), Date)


def day_of(snapshot: Snapshot, name: str, zone: ZoneInfo, first: date, last: date) -> Expression:
    """A column's day in a time zone. Days outside the range, infinite ones too, become its ends."""
    value: Expression = snapshot.relation.c[name]
    data_type = snapshot.column(name).data_type.lower()
    if snapshot.dialect == "spark":
        value = func.from_utc_timestamp(value, zone.key) if data_type == "timestamp" else value
    elif "with time zone" in data_type or "timestamptz" in data_type:
        value = func.timezone(zone.key, value)
    day, start, end = cast(value, Date), day_literal(first), day_literal(last)
    return case(
        (snapshot.relation.c[name].is_not(None), func.least(func.greatest(day, start), end))
    )


def day_number(snapshot: Snapshot, name: str) -> Expression:
    """The days from 1970 to a column's day, in the snapshot's time zone."""
    day = day_of(snapshot, name, ZoneInfo(str(snapshot.timezone)), date.min, date.max)
    if snapshot.dialect == "spark":
        return func.unix_date(day, type_=Integer)
    return cast(day.op("-")(day_literal(date(1970, 1, 1))), Integer)
