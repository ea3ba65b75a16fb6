"""Tests closeness in SQL without rounding: each value has a span, and close values' spans overlap.

A span reaches up by an absolute tolerance, and towards zero by a relative one. Overlap is two
inequalities, for which a database may have a faster join than a loop over all pairs.
"""

import re
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from math import floor
from operator import sub

from sqlalchemy import Integer, Numeric, cast, func, literal, literal_column

from tablelaw.sources.functions.exact_numbers import exact_number, time_scale
from tablelaw.sources.protocols import Column, Expression, Snapshot
from tablelaw.sources.spelling import NamedType

# Together they are few enough for a DECIMAL(38) to hold a sum.
_WHOLE_DIGITS = 24
_DECIMAL_PLACES = 12
# The most decimal places that DuckDB spells a value with.
_SPELLED_PLACES = {"float": 345, "decimal": 38}


def span_origin(snapshot: Snapshot, column: Column, tolerance: Fraction) -> Expression:
    """Return the value in a type that can hold its span, or NULL where it is not finite."""
    kind, number = column.kind, exact_number(snapshot, column)
    text = snapshot.as_text(column.name, number)
    if (exact_type := _exact_type(snapshot, column, tolerance)) is not None:
        return cast(text if kind == "float" else number, exact_type)
    # No decimal is wide enough, so the value becomes the digits of an integer of a fixed scale.
    mantissa = func.split_part(text, "e", 1)
    exponent = func.coalesce(cast(func.nullif(func.split_part(text, "e", 2), ""), Integer), 0)
    zeros = exponent - func.length(func.split_part(mantissa, ".", 2)) + _SPELLED_PLACES.get(kind, 0)
    return func.replace(mantissa, ".", "").op("||")(func.repeat("0", zeros))


def span(
    snapshot: Snapshot, column: Column, origin: Expression, tolerance: Fraction, *, relative: bool
) -> tuple[Expression, Expression]:
    """Return the two ends of the span that starts from a `span_origin`."""
    value, amount = origin, _scaled(snapshot, column, tolerance)
    if _exact_type(snapshot, column, tolerance) is not None:
        end = value * _decimal(1 - amount) if relative else value + _decimal(amount)
    elif relative:
        # DuckDB 2.0's only unbounded number adds but does not multiply, so digits shift as text.
        share = reversed(str(amount * 10 ** _places(amount)))
        terms = [_bignum(value, n) for n, digit in enumerate(share) for _ in range(int(digit))]
        value = _bignum(value, _places(amount))
        end = reduce(sub, terms, value)
    else:
        step = floor(amount * 10 ** _SPELLED_PLACES.get(column.kind, 0))
        value = _bignum(value)
        end = value + _bignum(literal(str(step)))
    return (func.least(value, end), func.greatest(value, end)) if relative else (value, end)


def _exact_type(snapshot: Snapshot, column: Column, tolerance: Fraction) -> Numeric[Decimal] | None:
    """Return a decimal type that holds the span, if there is one.

    Spark has nothing wider to offer.
    """
    if snapshot.dialect == "postgres":
        return Numeric()
    amount = _scaled(snapshot, column, tolerance)
    sized = re.fullmatch(r"decimal\((\d+), ?(\d+)\)", column.data_type, re.IGNORECASE)
    precision, scale = map(int, sized.groups()) if sized else (_WHOLE_DIGITS, 0)
    if (
        column.kind != "float"
        and "HUGEINT" not in column.data_type
        and max(10 ** (precision - scale), amount) <= 10**_WHOLE_DIGITS
        and scale + _places(amount) <= _DECIMAL_PLACES
    ):
        return Numeric(_WHOLE_DIGITS + scale, scale)
    return Numeric(30, _DECIMAL_PLACES) if snapshot.dialect == "spark" else None


def _scaled(snapshot: Snapshot, column: Column, tolerance: Fraction) -> Fraction:
    """Only times have a scale, and their tolerance is absolute."""
    return tolerance * Fraction(10 ** time_scale(snapshot, column))


def _bignum(digits: Expression, zeros: int = 0) -> Expression:
    return cast(digits.op("||")("0" * zeros) if zeros else digits, NamedType("BIGNUM"))


def _places(amount: Fraction) -> int:
    places = 0
    while (amount * 10**places).denominator > 1:
        places += 1
    return places


def _decimal(amount: Fraction) -> Expression:
    places = _places(amount)
    return literal_column(f"{Decimal(f'{amount * 10**places}e-{places}'):f}")
