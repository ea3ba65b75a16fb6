"""Amounts of money that are stored as text, as numbers."""

from sqlalchemy import Numeric, case, cast, func

from tablelaw.sources.amounts import AmountFormat
from tablelaw.sources.protocols import DialectName, Expression


def as_amount(dialect: DialectName, text: Expression, found: AmountFormat) -> Expression:
    """What is no amount becomes NULL, since one stray value would otherwise fail each query."""
    digits = func.translate(text, f"({found.decimal_mark}{found.ornaments}", "-.")
    matches = text.bool_op("RLIKE" if dialect == "spark" else "~")
    return case((matches(found.pattern), cast(digits, Numeric(38, 6))))
