"""One invoice paid twice: under a number that was changed a little, or under another party."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from heapq import nsmallest
from operator import eq, lt
from typing import NamedTuple

import pyarrow as pa
from sqlalchemy import CTE, Double, SelectBase, and_, case, cast, func, or_, select, union_all

from tablelaw.audits.ledger.entries import Candidate, Found, Ledger
from tablelaw.audits.ledger.search import (
    CANCELLED,
    LEADING_ZEROS,
    LONG_AGO,
    LONG_AGO_DAYS,
    MIN_SCORE,
    SAME_DAY,
    Likeness,
    likeness,
    may_be_alike,
    pair_score,
)
from tablelaw.audits.ledger.wording import money
from tablelaw.sources.functions.byte_order import bytewise
from tablelaw.sources.functions.trimming import without_matches
from tablelaw.sources.protocols import Expression
from tablelaw.words import counted, listed, quoted_value

_MAX_BLOCK = 64
"""Among more documents of one party and amount, only those with the same digits are compared."""
_MAX_ODD = 3
"""But where so few of them have a length, these are compared with all."""
_OTHER_PARTY = 0.9
_TAKEN_BACK = "; a credit note cancels one"
_PUNCTUATION = r"[\x01-\x2f\x3a-\x40\x5b-\x60\x7b-\xa0]"


class _Pair(NamedTuple):
    party: str
    amount: str
    left: str
    right: str
    rows: int
    days: int | None
    block: int
    """The number of documents with this party and amount."""
    cancelled: bool
    kind: Likeness


def near_duplicates(ledger: Ledger) -> Found:
    """The score says how seldom two real invoices are so alike, from 0 to 1."""
    pairs = [*_alike(ledger)]
    partners = Counter((pair.party, pair.amount, each) for pair in pairs for each in pair[2:4])
    habits = Counter((pair.party, pair.kind, pair.days == 0) for pair in pairs)
    scored = []
    for pair in pairs:
        alike = min(partners[pair.party, pair.amount, each] for each in (pair.left, pair.right))
        habit = habits[pair.party, pair.kind, pair.days == 0]
        score = pair_score(pair.kind, pair.days, pair.block, alike, habit)
        score *= CANCELLED if pair.cancelled else 1
        if score >= MIN_SCORE:
            scored.append((-round(score, 3), pair))
    count, candidates = _under_other_parties(ledger)
    first = nsmallest(ledger.settings.max_groups, scored, key=lambda each: (each[0], each[1][:4]))
    candidates += [_of_pair(pair, -score) for score, pair in first]
    candidates.sort(key=lambda each: (-(each.score or 0), -(each.amount or 0)))
    return Found(len(scored) + count, candidates)


def _alike(ledger: Ledger) -> Iterator[_Pair]:
    with closing(ledger.snapshot.batches(_pairs(ledger))) as batches:
        for batch in batches:
            ledger.budget.require_memory(batch.nbytes)
            left, right, gaps, same = (c.to_numpy(zero_copy_only=False) for c in batch.columns[:4])
            chosen = same | may_be_alike(left, right, gaps)
            likely = batch.filter(chosen)
            days = zip(*(column.to_pylist() for column in likely.columns[4:6]), strict=True)
            kinds = [*map(likeness, left[chosen], right[chosen], same[chosen].tolist(), days)]
            alike = likely.filter(pa.array([kind is not None for kind in kinds], pa.bool_()))
            rest = (column.to_pylist() for column in alike.columns[6:])
            yield from map(_Pair, *rest, filter(None, kinds))


def _pairs(ledger: Ledger) -> SelectBase:
    """Pair the documents of each party and amount, as `_alike` reads them."""
    one = _documents(ledger)
    other = one.alias("other")
    same = [one.c[name] == other.c[name] for name in ("party", "amount", "bucket")]
    ordered = lt(*(bytewise(ledger.snapshot.dialect, each.c.document) for each in (one, other)))
    odd_one = one.c.is_odd, other.c.block > _MAX_BLOCK, ~same[2], or_(~other.c.is_odd, ordered)
    pairs = select(
        one.c.bare,
        other.c.bare.label("other_bare"),
        func.abs(func.length(one.c.bare) - func.length(other.c.bare)),
        and_(one.c.digits == other.c.digits, one.c.digits != "").label("same_digits"),
        one.c.day,
        other.c.day.label("other_day"),
        one.c.party,
        ledger.snapshot.as_text(ledger.settings.amount, one.c.amount).label("amount_text"),
        one.c.document,
        other.c.document.label("other_document"),
        one.c.rows + other.c.rows,
        func.abs(one.c.day - other.c.day).label("days"),
        one.c.block,
        or_(one.c.cancelled, other.c.cancelled).label("cancelled"),
    )
    within = pairs.join_from(one, other, and_(*same, ordered))
    return union_all(within, pairs.join_from(one, other, and_(*same[:2], *odd_one)))


def _documents(ledger: Ledger) -> CTE:
    """Put each document in a bucket that is small enough to compare all its pairs."""
    entry, dialect = ledger.entries.c, ledger.snapshot.dialect
    key = entry.party, entry.size
    paid, credited = (func.count().filter(test) for test in (entry.amount > 0, entry.amount < 0))
    shared = select(*key).where(*_named(ledger)).group_by(*key).having(paid > 1).subquery()
    day = func.min(entry.day).filter(entry.amount > 0).label("day")
    own = select(entry.party, entry.size.label("amount"), entry.document, day, paid.label("rows"))
    own = own.add_columns((credited >= paid).label("cancelled")).where(*_named(ledger))
    own = own.join_from(ledger.entries, shared, and_(*map(eq, key, shared.c)))
    found = own.group_by(*key, entry.document).having(paid > 0).subquery()
    written = select(
        found,
        without_matches(dialect, func.upper(found.c.document), _PUNCTUATION).label("bare"),
        without_matches(dialect, found.c.document, "^[^1-9]+|[^0-9]+").label("digits"),
        func.count().over(partition_by=[found.c.party, found.c.amount]).label("block"),
    ).subquery()
    party, amount, *_, bare, digits, block = written.c
    alike = func.count().over(partition_by=[party, amount, digits])
    plain = without_matches(dialect, bare, LEADING_ZEROS, keep_first_group=True)
    bucket = case((block <= _MAX_BLOCK, ""), (alike <= _MAX_BLOCK, digits), else_=plain + "*")
    as_long = func.count().over(partition_by=[party, amount, func.length(bare)])
    is_odd = and_(block > _MAX_BLOCK, as_long <= _MAX_ODD).label("is_odd")
    return select(written, bucket.label("bucket"), is_odd).where(block > 1).cte("documents")


def _named(ledger: Ledger) -> list[Expression]:
    return [ledger.entries.c[name].is_not(None) for name in ("party", "document")]


def _of_pair(pair: _Pair, score: float) -> Candidate:
    amount, documents = Decimal(pair.amount), sorted((pair.left, pair.right))
    reason = f"Two documents of one party and amount {pair.kind.words}{_apart(pair.days)}"
    if pair.block > 2:
        reason += f"; the amount recurs on {pair.block:,} documents"
    reason += _TAKEN_BACK * pair.cancelled
    named = f"documents {listed([*map(quoted_value, documents)])}"
    return Candidate(
        (pair.party, money(amount), *documents, pair.rows),
        pair.rows,
        reason,
        f"party {quoted_value(pair.party)}, {named}, {money(amount)} each",
        amount,
        [{"party": pair.party, "document": each, "amount": amount} for each in documents],
        score,
    )


def _under_other_parties(ledger: Ledger) -> tuple[int, list[Candidate]]:
    """The more parties use the document's number or the amount, the likelier is chance."""
    entry = ledger.entries.c
    shared = _shared_documents(ledger)
    document, amount, _, parties, days, cancelled = shared.c
    query, users = select(shared), []
    for own, value in ((document, entry.document), (amount, entry.amount)):
        counts = select(value, func.count(entry.party.distinct()).label("parties"))
        wanted = select(own).distinct().subquery()
        counts = counts.join_from(ledger.entries, wanted, wanted.c[0] == value)
        counted_for = counts.group_by(value).subquery()
        query = query.join_from(shared, counted_for, counted_for.c[value.name] == own)
        users.append(cast(counted_for.c.parties - parties + 1, Double))
    chance = func.power(users[0], 0.15) * func.power(users[1], 0.02) * (parties - 1)
    timing = case((days == 0, SAME_DAY), (days > LONG_AGO_DAYS, LONG_AGO), else_=1)
    signs = timing * case((cancelled, CANCELLED), else_=1)
    score = cast(_OTHER_PARTY * signs, Double) / chance
    query = query.add_columns(score).where(score >= MIN_SCORE)
    count, found = ledger.first(query, score.desc(), amount.desc(), document)
    return count, [_of_parties(*row) for row in found]


def _shared_documents(ledger: Ledger) -> CTE:
    entry = ledger.entries.c
    key, positive = (entry.document, entry.size), entry.amount > 0
    paid, parties = (
        func.count(each).filter(positive) for each in (entry.party, entry.party.distinct())
    )
    repeated = select(*key).where(*_named(ledger)).group_by(*key).having(paid > 1).subquery()
    days = func.max(entry.day).filter(positive) - func.min(entry.day).filter(positive)
    figures = paid, parties, days, func.count().filter(entry.amount < 0) >= paid - 1
    query = select(*key, *(each.label(None) for each in figures)).where(*_named(ledger))
    query = query.join_from(ledger.entries, repeated, and_(*map(eq, key, repeated.c)))
    return query.group_by(*key).having(parties > 1).cte("shared")


def _of_parties(
    document: str,
    amount: Decimal,
    rows: int,
    parties: int,
    days: int | None,
    cancelled: bool,
    score: float,
) -> Candidate:
    reason = f"{parties} parties were paid the same document and amount{_apart(days)}"
    return Candidate(
        (document, money(amount), rows),
        rows,
        reason + _TAKEN_BACK * cancelled,
        f"document {quoted_value(document)}, {money(amount)} each",
        Decimal(amount * (parties - 1)),
        [{"document": document, "amount": amount, "has_party": 1}],
        round(score, 3),
    )


def _apart(days: int | None) -> str:
    if days is None:
        return ""
    return f", {counted(days, 'day')} apart" if days else ", on the same day"
