"""A ledger's rows under the names of their roles, and the groups that tests make of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from sqlalchemy import BigInteger, Integer, Numeric, Subquery, Text, case, cast, func, null, select

from tablelaw.audits.ledger.settings import LedgerSettings
from tablelaw.budget import Budget
from tablelaw.errors import UsageError
from tablelaw.findings.ledger import DigitShare
from tablelaw.sources.amounts import AmountFormat, amount_format
from tablelaw.sources.functions.amounts import as_amount
from tablelaw.sources.functions.days import day_number
from tablelaw.sources.functions.doubles import double
from tablelaw.sources.functions.literals import may_hold_nan
from tablelaw.sources.functions.trimming import without_trailing
from tablelaw.sources.protocols import Expression, Query, Snapshot
from tablelaw.sources.row_keys import row_key_columns

_SAMPLE_ROWS = 2000
_WHOLE_NUMBERS = AmountFormat(".", " ", (), " ")
_LONGEST_NUMBER = 18


@dataclass(frozen=True, slots=True)
class Candidate:
    """A group before its rows are read."""

    identity: Sequence[object]
    """What makes it the same group on another night."""
    row_count: int
    reason: str
    details: str
    amount: Decimal | None
    parts: Sequence[Mapping[str, object]]
    """A row belongs to it if it fits one of these. Each gives values, or inclusive ranges."""
    score: float | None = None
    """None where groups are ranked by money, which a stored score must not give away."""
    name_amounts: bool = False
    """Its commonest amounts are its cause, so they are listed first and named."""


@dataclass(frozen=True, slots=True)
class Found:
    """The first `candidates`, in order, of `count`. That is None if the test does not apply."""

    count: int | None
    candidates: Sequence[Candidate] = ()
    note: str | None = None
    digits: Sequence[DigitShare] = ()


@dataclass(frozen=True, slots=True)
class Ledger:
    snapshot: Snapshot
    settings: LedgerSettings
    budget: Budget
    entries: Subquery = field(repr=False)
    """Databases compute only those of its columns that a query uses."""

    def first(self, query: Query, *order: Expression) -> tuple[int, list[tuple[Any, ...]]]:
        """Return how many rows a query has, and the first `max_groups` of them in an order."""
        # With LIMIT, DuckDB 2.0 takes up to three times as long.
        figures = func.count().over(), func.row_number().over(order_by=order)
        *own, place = query.add_columns(*(each.label(None) for each in figures)).subquery().c
        listed = select(*own).where(place <= self.settings.max_groups)
        rows = self.snapshot.rows(listed.order_by(place))
        return rows[0][-1] if rows else 0, [row[:-1] for row in rows]


def ledger_entries(snapshot: Snapshot, settings: LedgerSettings) -> Subquery:
    """Raise a UsageError if a column does not suit its role. A blank text counts as NULL."""
    amount = _amount(snapshot, settings.amount)
    party, document = _text(snapshot, settings.party), _text(snapshot, settings.document)
    prefix = without_trailing(snapshot.dialect, document, "0123456789")
    number = func.substr(document, func.length(prefix) + 1)
    columns = {
        "amount": amount,
        "size": func.abs(amount),
        "day": _day(snapshot, settings.date),
        "party": party,
        "has_party": case((party.is_not(None), 1)),
        "document": document,
        "account": func.coalesce(_text(snapshot, settings.account), ""),
        "prefix": prefix,
        "number": case((func.length(number).between(1, _LONGEST_NUMBER), cast(number, BigInteger))),
        "digits": case(
            (amount >= 10, func.substr(snapshot.as_text(settings.amount, func.floor(amount)), 1, 2))
        ),
        "is_round": case((amount >= 100, case((func.mod(amount, 100) == 0, 1), else_=0))),
    }
    named = (value.label(name) for name, value in columns.items())
    query = select(*named, *row_key_columns(snapshot)).select_from(snapshot.relation)
    return query.subquery()


def _amount(snapshot: Snapshot, name: str) -> Expression:
    """Return an exact number. What is no finite number is NULL."""
    column, value = snapshot.column(name), snapshot.relation.c[name]
    if column.numeric and not may_hold_nan(snapshot.dialect, column):
        return value
    if column.kind == "decimal":
        return case((func.abs(value) < 10**30, value))
    if column.kind == "float":
        return case((func.abs(value) < double(1e24), cast(value, Numeric(28, 4))))
    text = snapshot.as_text(name)
    sample = select(func.substr(text, 1, 60)).where(func.trim(text) != "").limit(_SAMPLE_ROWS)
    cells = [cell for (cell,) in snapshot.rows(sample)]
    found = amount_format(cells)
    if found is None and all(cell.strip().removeprefix("-").isdecimal() for cell in cells):
        found = _WHOLE_NUMBERS
    if found is None:
        raise UsageError(
            f"The column {name!r} holds no amounts of one form, such as 1020.00 or $1.020,00. Name "
            "another as `amount`, or leave out the rows of other forms with `where`."
        )
    if len(found.currencies) > 1:
        raise UsageError(
            f"The column {name!r} holds several currencies, which cannot be added up. "
            "Choose the rows of one with `where`."
        )
    return as_amount(snapshot.dialect, text, found)


def _day(snapshot: Snapshot, name: str | None) -> Expression:
    if name is None:
        return cast(null(), Integer)
    if snapshot.column(name).kind not in ("date", "timestamp"):
        raise UsageError(
            f"The column {name!r} holds no dates. Name another as `date`, or make one under the "
            f"table's `computed` in a job, such as {{day: 'CAST(\"{name}\" AS date)'}}."
        )
    return day_number(snapshot, name)


def _text(snapshot: Snapshot, name: str | None) -> Expression:
    if name is None:
        return cast(null(), Text)
    column = snapshot.column(name)
    text = snapshot.as_text(name)
    return case((func.trim(text) != "", text)) if column.kind == "text" else text
