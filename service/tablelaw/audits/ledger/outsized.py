"""Payments far above all others of their party."""

from decimal import Decimal

from sqlalchemy import Double, Numeric, and_, case, cast, func, select

from tablelaw.audits.ledger.entries import Candidate, Found, Ledger
from tablelaw.audits.ledger.wording import money
from tablelaw.words import quoted_value

_MIN_FACTOR = 5
_MIN_OTHERS = 2
_SLIPS = (10, 100, 1000)
# A product must not overflow the column's own type.
_WIDE = Numeric(32, 6)


def outsized(ledger: Ledger) -> Found:
    """The score grows with the factor and the number of other payments, and most with a slip."""
    entry = ledger.entries.c
    tops = select(entry.party, func.max(entry.amount).label("top"), func.count().label("rows"))
    tops = tops.where(entry.amount > 0).group_by(entry.party).having(func.count() > _MIN_OTHERS)
    party, top, rows = (largest := tops.subquery()).c
    wide = cast(entry.amount, _WIDE)
    slip = case(*((wide * factor == top, factor) for factor in _SLIPS))
    others = and_(entry.party == party, entry.amount > 0, entry.amount < top)
    found = select(party, top, rows, func.max(entry.amount).label(None), func.min(slip).label(None))
    found = found.join_from(ledger.entries, largest, others).group_by(party, top, rows)
    party, top, rows, second, slipped = found.having(func.count() == rows - 1).subquery().c
    ratio = cast(top, Double) / cast(second, Double)
    # Round amounts are ten times one another by chance.
    weight = case((slipped.is_(None), 1), (func.mod(top, 10 * slipped) == 0, 2), else_=10)
    score = func.ln(ratio) * func.ln(cast(rows, Double)) * weight
    query = select(party, top, rows, second, slipped, score)
    query = query.where(cast(second, _WIDE) * _MIN_FACTOR <= top)
    count, first = ledger.first(query, score.desc(), party)
    return Found(count, [_candidate(*row) for row in first])


def _candidate(
    party: str, top: Decimal, rows: int, second: Decimal, slip: int | None, score: float
) -> Candidate:
    reason = (
        f"A payment is {top / second:,.0f} times the largest of its party's {rows - 1:,} others"
    )
    if slip:
        reason += f", and exactly {slip:,} times one of them, as if the decimal point had slipped"
    return Candidate(
        (party, money(top)),
        1,
        reason,
        f"party {quoted_value(party)}, {money(top)} against {money(second)}",
        Decimal(top),
        [{"party": party, "amount": top}],
        round(score, 1),
    )
