"""Departures from Benford's law in the first two digits, and too many round amounts."""

from collections.abc import Iterator
from decimal import Decimal
from math import log, log10, sqrt

from sqlalchemy import Double, cast, func, select

from tablelaw.audits.ledger.entries import Candidate, Found, Ledger
from tablelaw.findings.ledger import DigitShare, mean_absolute_deviation
from tablelaw.sources.protocols import Expression
from tablelaw.words import quoted_value

_MIN_ROWS, _MIN_PARTY_ROWS = 300, 100
# Amounts whose logarithms spread this far, half a magnitude, follow the law within about 1%.
_MIN_SPREAD = log(10) / 2
# Of a hundred whole amounts, one is round by chance.
_ROUND_BY_CHANCE = 0.01
_MIN_Z, _MIN_EXCESS = 4, 1.25
_MIN_PARTY_Z, _MIN_PARTY_EXCESS = 5, 2
_MIN_CELL_ROWS = 10


def digits(ledger: Ledger) -> Found:
    """Amounts of 10 or more are tested. The score is the excess in standard deviations."""
    entry, rows = ledger.entries.c, ledger.snapshot.rows
    round_total = func.sum(entry.amount).filter(entry.is_round == 1)
    figures = _spread(entry.amount), func.count(entry.is_round), func.sum(entry.is_round)
    overall = select(func.count(), *figures, round_total).where(entry.amount >= 10)
    [(count, spread, large, round_rows, total)] = rows(overall)
    if count < _MIN_ROWS:
        return Found(None, note=f"Benford's law needs {_MIN_ROWS} amounts of 10 or more.")
    if spread < _MIN_SPREAD:
        return Found(None, note="The amounts span too few magnitudes for Benford's law to apply.")
    query = select(entry.digits, func.count(), func.sum(entry.amount)).where(entry.amount >= 10)
    cells = {int(first): (n, money) for first, n, money in rows(query.group_by(entry.digits))}
    counts = {first: cells.get(first, (0, 0))[0] for first in range(10, 100)}
    shares = [DigitShare(first, n, n / count, _benford(first)) for first, n in counts.items()]
    found = [_excess(None, first, *cell, count * _benford(first)) for first, cell in cells.items()]
    if round_rows:
        found.append(_excess(None, None, int(round_rows), total, large * _ROUND_BY_CHANCE))
    if ledger.settings.party is not None:
        found += _digits_by_party(ledger)
        found += _round_by_party(ledger, max(int(round_rows or 0) / (large or 1), _ROUND_BY_CHANCE))
    ranked = sorted(filter(None, found), key=lambda each: (-(each.score or 0), str(each.identity)))
    note = (
        f"The first two digits of {count:,} amounts depart from Benford's law by a mean absolute "
        f"deviation of {mean_absolute_deviation(shares):.5f}."
    )
    return Found(len(ranked), ranked, note, shares)


def _benford(first: int) -> float:
    return log10(1 + 1 / first)


def _spread(amount: Expression) -> Expression:
    return func.stddev_pop(func.ln(cast(amount, Double)))


def _digits_by_party(ledger: Ledger) -> Iterator[Candidate | None]:
    """Each party that the law applies to gives its largest excess only."""
    entry = ledger.entries.c
    size, tested = func.count(), entry.amount >= 10
    parties = select(entry.party, size.label("rows")).where(tested).group_by(entry.party)
    wide = parties.having(size >= _MIN_PARTY_ROWS, _spread(entry.amount) >= _MIN_SPREAD).subquery()
    key = entry.party, entry.digits, wide.c.rows
    query = select(*key, size, func.sum(entry.amount)).where(tested).group_by(*key)
    query = query.join_from(ledger.entries, wide, wide.c.party == entry.party)
    share = func.log10(1 + 1 / cast(entry.digits, Double))
    query = query.having(size >= _MIN_CELL_ROWS, size >= _MIN_PARTY_EXCESS * wide.c.rows * share)
    largest: dict[str, Candidate] = {}
    for party, first, count, rows, total in ledger.snapshot.rows(query.order_by(*key)):
        own = _excess(party, int(first), rows, total, count * _benford(int(first)))
        if own and (party not in largest or (own.score or 0) > (largest[party].score or 0)):
            largest[party] = own
    yield from largest.values()


def _round_by_party(ledger: Ledger, usual_share: float) -> Iterator[Candidate | None]:
    """A party is compared with the ledger. One round amount that recurs is a rent or a fee."""
    entry = ledger.entries.c
    rows, total, least, most = (
        each(entry.amount).filter(entry.is_round == 1)
        for each in (func.count, func.sum, func.min, func.max)
    )
    query = select(entry.party, func.count(), rows, total).group_by(entry.party)
    query = query.where(entry.amount >= 100, entry.party.is_not(None))
    for party, count, *cell in ledger.snapshot.rows(
        query.having(rows >= _MIN_CELL_ROWS, least < most)
    ):
        yield _excess(party, None, cell[0], cell[1], count * usual_share)


def _excess(
    party: str | None, first: int | None, rows: int, total: Decimal, expected: float
) -> Candidate | None:
    """Judge the amounts that begin with `first`, or the round ones, by the Poisson deviance."""
    least_z, excess = (_MIN_Z, _MIN_EXCESS) if party is None else (_MIN_PARTY_Z, _MIN_PARTY_EXCESS)
    if rows < excess * expected:
        return None
    if (z := sqrt(2 * (rows * log(rows / expected) - rows + expected))) < least_z:
        return None
    whose = {} if party is None else {"party": party}
    trait = "are multiples of 100" if first is None else f"begin with {first}"
    return Candidate(
        (party, first),
        rows,
        f"{rows:,} amounts{' of one party' * bool(whose)} {trait}; {expected:,.0f} are expected",
        f"party {quoted_value(party)}" * bool(whose),
        Decimal(total),
        [{**whose, **({"is_round": 1} if first is None else {"digits": str(first)})}],
        round(z, 1),
        name_amounts=True,
    )
