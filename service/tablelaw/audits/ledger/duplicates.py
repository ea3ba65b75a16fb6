"""Payments of the same party, document and amount."""

from decimal import Decimal

from sqlalchemy import and_, func, select

from tablelaw.audits.ledger.entries import Candidate, Found, Ledger
from tablelaw.audits.ledger.wording import money
from tablelaw.words import counted, quoted_value


def duplicates(ledger: Ledger) -> Found:
    """Rank by the surplus that no credit note of the same document and amount cancels."""
    entry = ledger.entries.c
    key = entry.party, entry.document, entry.amount
    counts = select(*key, func.count().label("rows")).group_by(*key)
    paid = counts.where(entry.amount > 0, entry.party.is_not(None), entry.document.is_not(None))
    own = paid.having(func.count() > 1).subquery()
    credit = counts.where(entry.amount < 0).subquery()
    party, document, amount, rows = own.c
    matched = and_(
        credit.c.party == party, credit.c.document == document, credit.c.amount == -amount
    )
    credits = func.coalesce(credit.c.rows, 0)
    surplus = func.greatest(rows - 1 - credits, 0) * amount
    query = select(party, document, amount, rows, credits).outerjoin_from(own, credit, matched)
    count, found = ledger.first(query, surplus.desc(), amount.desc(), party, document)
    return Found(count, [_candidate(*row) for row in found])


def _candidate(party: str, document: str, amount: Decimal, rows: int, credits: int) -> Candidate:
    reason = f"{rows:,} payments have the same party, document and amount"
    if credits:
        extent = "cancelled" if credits >= rows - 1 else "partly cancelled"
        reason += f", {extent} by {counted(credits, 'credit note')}"
    return Candidate(
        (party, document, money(amount), rows),
        rows,
        reason,
        f"party {quoted_value(party)}, document {quoted_value(document)}, {money(amount)} each",
        Decimal(max(rows - 1 - credits, 0) * amount),
        [{"party": party, "document": document, "amount": amount}],
    )
