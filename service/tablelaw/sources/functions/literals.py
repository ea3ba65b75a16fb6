"""Values that are written as text, read by the type of the column that they are compared with."""

import re
from datetime import UTC, date, datetime, time
from decimal import Context, Decimal
from typing import Any

from sqlalchemy import cast, literal, literal_column

from tablelaw.sources.protocols import Column, DialectName, Expression
from tablelaw.sources.spelling import NamedType

_MAX_DIGITS = 38
_EXAMPLES = {
    **dict.fromkeys(("integer", "decimal", "float"), "a number such as 1500 or -0.25"),
    "date": "a date such as 2026-03-31",
    "timestamp": "a time such as 2026-03-31 18:00 or 2026-03-31T18:00+02:00",
    "time": "a time of day such as 18:00",
}


def example(column: Column) -> str | None:
    """How to write a value of this column, or None if its values are compared as text."""
    return "true or false" if holds_booleans(column) else _EXAMPLES.get(column.kind)


def holds_booleans(column: Column) -> bool:
    return column.base_type == "bool" or column.data_type.lower() == "boolean"


def parsed(column: Column, text: str) -> Any:
    """Read a finite value of a column that has an `example`, or return None."""
    try:
        if column.numeric:
            number = Decimal(text)
            limit = 308 if column.kind == "float" else _MAX_DIGITS - 1
            return number if number.is_finite() and abs(number.adjusted()) <= limit else None
        if column.kind == "timestamp":
            moment = datetime.fromisoformat(text)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        if column.kind == "date":
            return date.fromisoformat(text)
        if column.kind == "time":
            clock = time.fromisoformat(text)
            return None if clock.tzinfo else clock
    except (ValueError, ArithmeticError):
        return None
    return {"true": True, "false": False}.get(text.lower())


def type_places(column: Column) -> int | None:
    """The decimal places that the column's type has, if it fixes them."""
    declared = re.fullmatch(r"(?:decimal|numeric)\(\d+, ?(\d+)\)", column.data_type.lower())
    return 0 if column.kind == "integer" else int(declared[1]) if declared else None


def rounded(column: Column, number: Decimal, rounding: str) -> Decimal:
    """Round to the column's scale, since DuckDB and Spark lose digits between unlike decimals."""
    if (places := type_places(column)) is None:
        return number
    step = Decimal(1).scaleb(-places)
    exact = Context(prec=2000)
    return number.quantize(step, rounding, exact).normalize(exact)


def typed_literal(dialect: DialectName, column: Column, value: object) -> Expression:
    """Spell a value that `parsed` gave. Quoted, it takes the column's type: 0.1 may be a float."""
    if isinstance(value, bool):
        return literal(value)
    if isinstance(value, Decimal) and column.kind != "float":
        return literal_column(f"{value:f}")
    if dialect == "spark":
        return cast(literal(str(value)), NamedType(column.data_type))
    if column.data_type in ("TIMESTAMP_S", "TIMESTAMP_MS"):
        # DuckDB would round the value to the column's unit.
        return cast(literal(str(value)), NamedType("TIMESTAMP"))
    return literal(str(value))


def may_hold_nan(dialect: DialectName, column: Column) -> bool:
    return column.kind == "float" or (column.kind == "decimal" and dialect == "postgres")
