"""Reads the rows of groups, with one query for all the groups of one shape."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import and_, column, func, literal, select, values

from tablelaw.audits.ledger.entries import Candidate, Ledger
from tablelaw.findings.ledger import LedgerRow
from tablelaw.sources.protocols import Query
from tablelaw.sources.row_keys import key_labels, to_row_key

_MAX_ROWS = 200_000
_GROUP_CAPS = (1000, 100, 10, 2)

# Each column that is tested, and whether by a range.
Shape = tuple[tuple[str, bool], ...]


class Members(NamedTuple):
    rows: list[LedgerRow]
    amounts: dict[Decimal, int]
    """Under `name_amounts`, how many of all the group's rows have each listed amount."""


def members(ledger: Ledger, candidates: Sequence[Candidate]) -> list[Members]:
    """Return the first rows of each group. If they are too many, large groups give way."""
    sizes = [each.row_count for each in candidates]
    cap = next(cap for cap in _GROUP_CAPS if sum(min(size, cap) for size in sizes) <= _MAX_ROWS)
    shapes: dict[tuple[Shape, bool], list[tuple[object, ...]]] = defaultdict(list)
    for place, candidate in enumerate(candidates):
        for part in candidate.parts:
            shape = tuple((name, isinstance(value, tuple)) for name, value in part.items())
            shapes[shape, candidate.name_amounts].append((place, *_flat(list(part.values()))))
    found = [Members([], {}) for _ in candidates]
    for (shape, by_amount), parts in shapes.items():
        for place, amount, alike, *key in ledger.snapshot.rows(
            _query(ledger, shape, by_amount, parts, cap)
        ):
            exact = None if amount is None else Decimal(amount)
            found[place].rows.append(LedgerRow(to_row_key(ledger.snapshot, key), exact))
            if by_amount and exact is not None:
                found[place].amounts[exact] = alike
    return found


def _flat(wanted: Sequence[object]) -> Iterator[object]:
    for each in wanted:
        yield from each if isinstance(each, tuple) else (each,)


def _query(ledger: Ledger, shape: Shape, by_amount: bool, parts: list[Any], cap: int) -> Query:
    entries = ledger.entries
    typed = (column(f"part_{at}", literal(value).type) for at, value in enumerate(parts[0]))
    wanted = values(*typed, name="wanted").data(parts)
    bounds = iter(wanted.c)
    place = next(bounds)
    tests = [
        entries.c[name].between(next(bounds), next(bounds))
        if is_range
        else entries.c[name] == next(bounds)
        for name, is_range in shape
    ]
    keys = [entries.c[label] for label in key_labels(ledger.snapshot.row_key)]
    alike = func.count().over(partition_by=[place, entries.c.amount]) if by_amount else literal(0)
    rows = select(place, entries.c.amount, alike.label("alike"), *keys, entries.c.day)
    joined = rows.join_from(entries, wanted, and_(*tests)).subquery()
    group, amount, count, *key, day = joined.c
    order = [count.desc(), amount] * by_amount + [day, *key, amount]
    position = func.row_number().over(partition_by=group, order_by=order).label("position")
    *listed, position_of = select(group, amount, count, *key, position).subquery().c
    return select(*listed).where(position_of <= cap).order_by(listed[0], position_of)
