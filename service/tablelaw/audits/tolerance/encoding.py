"""How a column is selected for an audit, and turned into an axis without rounding."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import BigInteger, Date, Double, case, cast, extract, func, literal, literal_column

from tablelaw.audits.tolerance.search.axes import MISSING, Axis
from tablelaw.audits.tolerance.search.closeness import Tolerance
from tablelaw.audits.tolerance.search.decimals import parse_decimals
from tablelaw.compute.arrow import from_arrow
from tablelaw.sources.protocols import Column, Expression, Snapshot
from tablelaw.sources.spelling import NamedType

_WITH_FRACTIONS = ("timestamp", "time", "interval")
TIMES = ("date", *_WITH_FRACTIONS)
_WIDER_THAN_INT64 = ("UBIGINT", "HUGEINT", "UHUGEINT")
_ENDLESS = {
    "postgres": ("date", "timestamp", "interval"),
    "duckdb": ("date", "timestamp"),
    "spark": (),
}
_DAY_SECONDS = 86_400


@dataclass(frozen=True, slots=True)
class ColumnEncoding:
    column: Column
    tolerance: Tolerance | None
    """None for a category, which is compared by the source's equality. Times are in seconds."""
    scale: int = 0
    """The digits of a second in the number that stands for a time."""

    @classmethod
    def of(cls, snapshot: Snapshot, name: str, tolerance: Tolerance | None) -> "ColumnEncoding":
        column = snapshot.column(name)
        if column.kind not in _WITH_FRACTIONS or snapshot.dialect == "postgres":
            return cls(column, tolerance)
        return cls(column, tolerance, 9 if column.data_type.endswith("_NS") else 6)

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_ranged(self) -> bool:
        """Whether values that differ can be close."""
        return self.tolerance is not None and self.tolerance.amount > 0

    def known(self, snapshot: Snapshot) -> Expression:
        """The condition that the column is neither NULL, NaN nor infinite."""
        value, kind = snapshot.relation.c[self.name], self.column.kind
        if kind == "float" or (kind == "decimal" and snapshot.dialect == "postgres"):
            return value - value == literal_column("0")
        if kind in _ENDLESS[snapshot.dialect]:
            return func.isfinite(value)
        return value.is_not(None)

    def number(self, snapshot: Snapshot) -> Expression:
        """The exact number that stands for the value, or NULL where it is not known."""
        value: Expression = snapshot.relation.c[self.name]
        if self.column.kind in TIMES:
            value = _TIME_AS_NUMBER[snapshot.dialect](self, value)
        return case((self.known(snapshot), value))

    def coordinate(self, snapshot: Snapshot) -> Expression:
        """About the number, as a double."""
        number = self.number(snapshot)
        if self.column.kind == "float":
            return _clamped(cast(number, Double))
        if self.column.kind == "decimal" and snapshot.dialect == "postgres":
            # Postgres refuses a cast that would overflow or underflow.
            return cast(_clamped(func.round(number, 100)), Double)
        return cast(number, Double) * double(10.0**-self.scale)

    @property
    def rounding(self) -> float:
        """More than the share by which a coordinate can be off. A float may be single."""
        return 1e-6 if self.column.kind == "float" else 1e-12

    def selected(self, snapshot: Snapshot) -> Expression:
        """What `axis` is made from."""
        if self.tolerance is None:
            return snapshot.canonical(self.name)
        number, column = self.number(snapshot), self.column
        spelled = (
            "decimal",
            "interval",
            *(_WITH_FRACTIONS if snapshot.dialect == "postgres" else ()),
        )
        if column.kind in spelled or column.data_type in _WIDER_THAN_INT64:
            return snapshot.as_text(self.name, number)
        return number

    def axis(self, fetched: pa.ChunkedArray) -> Axis:
        if self.tolerance is None:
            return _categories(fetched)
        known = pc.drop_null(fetched).combine_chunks()
        if pa.types.is_float32(known.type):
            known = known.cast(pa.string()).cast(pa.float64())
        if pa.types.is_floating(known.type):
            values, scale = from_arrow(known), 0
        elif pa.types.is_integer(known.type):
            values, scale = from_arrow(known.cast(pa.int64())), 0
        else:
            values, scale = parse_decimals(known)
        axis = Axis.of_numbers(values, scale + self.scale, self.tolerance)
        return axis.spread_over(from_arrow(pc.is_valid(fetched))) if fetched.null_count else axis


def double(value: float) -> Expression:
    """Written bare, a number would be read as a decimal and rounded again."""
    return cast(literal(repr(value)), Double)


def _clamped(number: Expression) -> Expression:
    return func.greatest(func.least(number, literal_column("1e250")), literal_column("-1e250"))


def _categories(fetched: pa.ChunkedArray) -> Axis:
    """Ranks follow the values, not the rows, so that every shard orders them alike."""
    encoded = fetched.dictionary_encode(null_encoding="encode").combine_chunks()
    ranks = from_arrow(pc.rank(encoded.dictionary, tiebreaker="first")).astype(np.int32) - 1
    ranks[~from_arrow(pc.is_valid(encoded.dictionary))] = MISSING
    return Axis.of_categories(ranks[from_arrow(encoded.indices)])


def _date_seconds(days: Expression) -> Expression:
    return cast(days, BigInteger) * _DAY_SECONDS


def _days(day: Expression) -> Expression:
    return day.op("-")(cast(literal("1970-01-01"), Date))


def _in_postgres(encoding: ColumnEncoding, value: Expression) -> Expression:
    if encoding.column.kind == "date":
        return _date_seconds(_days(value))
    seconds: Expression = extract("epoch", value)
    if encoding.column.kind == "interval":
        # An epoch's year has 365.25 days, but intervals are compared with years of 360.
        return seconds - extract("year", value) * (21 * _DAY_SECONDS // 4)
    return seconds


def _in_duckdb(encoding: ColumnEncoding, value: Expression) -> Expression:
    if encoding.column.kind == "date":
        return _date_seconds(_days(value))
    if encoding.column.kind != "interval":
        return func.epoch_ns(value) if encoding.scale == 9 else func.epoch_us(value)
    # The longest intervals would overflow epoch_us.
    total: Expression = cast(func.date_part("year", value), NamedType("HUGEINT"))
    steps = {"month": 12, "day": 30, "hour": 24, "minute": 60, "microsecond": 60 * 10**6}
    for part, per_larger in steps.items():
        total = total * literal(per_larger) + func.date_part(part, value)
    return total


def _in_spark(encoding: ColumnEncoding, value: Expression) -> Expression:
    if encoding.column.kind == "date":
        return _date_seconds(func.unix_date(value))
    return func.unix_micros(func.timestamp(value))


_TIME_AS_NUMBER = {"postgres": _in_postgres, "duckdb": _in_duckdb, "spark": _in_spark}
