"""Purchases that stay under an approval limit: in parts, or by a hair."""

from collections.abc import Iterator
from decimal import Decimal
from math import sqrt
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Double, case, cast, func, select

from tablelaw.audits.ledger.entries import Candidate, Found, Ledger
from tablelaw.audits.ledger.wording import days, money
from tablelaw.words import quoted_value

_BAND = Decimal("0.05")
_MIN_Z = 3
_LEAST = Decimal("0.000001")


class _Run(NamedTuple):
    account: str
    party: str
    first: int
    last: int
    rows: int
    total: Decimal


def splits(ledger: Ledger) -> Found:
    """Bunching comes first. Then come the parts that are nearest to their limit on average."""
    settings = ledger.settings
    limits = sorted(set(settings.limits))
    bunches = [each for limit in limits for each in _bunches(ledger, limit)]
    bunches.sort(key=lambda each: -each.row_count)
    if settings.party is None or settings.date is None:
        return Found(len(bunches), bunches, "Without `party` and `date`, only bunching is sought.")
    count = len(bunches)
    runs: dict[_Run, Decimal] = {}
    for limit in limits:
        own, rows = _runs(ledger, limit)
        # The same rows are listed once, under the highest limit that they pass.
        count += own - sum(row in runs for row in rows)
        runs |= {_Run(*row): limit for row in rows}
    ranked = sorted(runs, key=lambda run: -run.total / (run.rows * runs[run]))
    return Found(count, bunches + [_split(runs[run], run) for run in ranked])


def _runs(ledger: Ledger, limit: Decimal) -> tuple[int, list[tuple[Any, ...]]]:
    """Return the runs of days that no other run holds, with their rows and their total."""
    entry, width = ledger.entries.c, ledger.settings.split_days
    place = entry.account, entry.party, entry.day
    daily = select(*place, func.count().label("rows"), func.sum(entry.amount).label("total"))
    daily = daily.where(entry.amount.between(_LEAST, limit))
    daily = daily.where(entry.party.is_not(None), entry.day.is_not(None)).group_by(*place)
    account, party, first, rows, total = daily.subquery().c
    last, earlier = first, first - width
    if width > 1:
        window: dict[str, Any] = {"partition_by": [account, party], "order_by": first}
        sums = [func.max(first), func.sum(rows), func.sum(total)]
        ahead = (each.over(**window, range_=(0, width - 1)).label(None) for each in sums)
        before = func.coalesce(func.lag(first).over(**window), earlier).label(None)
        runs = select(account, party, first, before, *ahead).subquery()
        account, party, first, earlier, last, rows, total = runs.c
    query = select(account, party, first, last.label(None), cast(rows, BigInteger), total)
    query = query.where(total > limit, last - earlier >= width)
    return ledger.first(
        query, (cast(total, Double) / cast(rows, Double)).desc(), party, account, first
    )


def _split(limit: Decimal, run: _Run) -> Candidate:
    account, party, first, last, rows, total = run
    span = "one day" if first == last else f"{last - first + 1} days"
    payer = f", account {quoted_value(account)}" * bool(account)
    day = first if first == last else (first, last)
    return Candidate(
        (account, party, first, last, money(limit), rows),
        rows,
        f"{rows:,} payments to one party in {span} pass the limit of {money(limit)} only together",
        f"party {quoted_value(party)}{payer}, {money(total)} {days(first, last)}",
        Decimal(total),
        [{"account": account, "party": party, "day": day, "amount": (_LEAST, limit)}],
    )


def _bunches(ledger: Ledger, limit: Decimal) -> Iterator[Candidate]:
    """Compare the band just under the limit with those beside it, for all rows and by party."""
    entry, width = ledger.entries.c, limit * _BAND
    amount, inside = entry.amount, entry.amount.between(limit - width, limit)
    under = func.count().filter(inside)
    beside = func.greatest(*map(func.count().filter, (amount > limit, amount < limit - width)))
    own = case((inside, amount))
    near = select(under, beside, func.sum(own)).where(
        amount.between(limit - 2 * width, limit + width)
    )
    # One amount that recurs is a rent or a fee.
    near = near.having(func.min(own) < func.max(own), under >= _MIN_Z**2, under >= 1.5 * beside)
    found: list[Any] = [(*row, None) for row in ledger.snapshot.rows(near)]
    by_party = near.add_columns(entry.party).where(entry.party.is_not(None)).group_by(entry.party)
    found += ledger.snapshot.rows(by_party.order_by(entry.party))
    for rows, others, total, party in found:
        if rows - others >= _MIN_Z * sqrt(rows + others):
            whose = {} if party is None else {"party": party}
            yield Candidate(
                ("bunch", party, money(limit)),
                rows,
                f"{rows:,} amounts{' of one party' * bool(whose)} lie within 5% under the limit of "
                f"{money(limit)}, against at most {others:,} in the bands on either side",
                f"party {quoted_value(party)}" * bool(whose),
                Decimal(total),
                [{**whose, "amount": (limit - width, limit)}],
            )
