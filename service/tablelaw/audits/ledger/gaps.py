"""Missing and repeated numbers, where the documents form sequences."""

from sqlalchemy import func, select, union_all

from tablelaw.audits.ledger.entries import Candidate, Found, Ledger
from tablelaw.words import counted, quoted_value

_MIN_NUMBERS = 10
_MIN_CONSECUTIVE = 0.7
_MAX_REPEATED = 0.2


def gaps(ledger: Ledger) -> Found:
    """A series is the documents that differ only in their last digits. Short gaps come first.

    It is a sequence if most of its numbers are followed by the next. If many of them repeat, a
    document has several lines, and repeats are no fault.
    """
    entry = ledger.entries.c
    key = entry.prefix, entry.number
    numbers = select(*key, func.count().label("rows")).where(entry.number.is_not(None))
    prefix, number, rows = numbers.group_by(*key).subquery().c
    ahead = (func.lead(each).over(partition_by=prefix, order_by=number) for each in (number, rows))
    steps = select(prefix, number, rows, *(each.label(None) for each in ahead)).cte("steps")
    prefix, number, rows, following, following_rows = steps.c
    size = func.count()
    lines = size.filter(rows > 1) > _MAX_REPEATED * size
    series = select(prefix, func.sum(rows).label("rows"), lines.label("has_lines")).group_by(prefix)
    consecutive = size.filter(following == number + 1) >= _MIN_CONSECUTIVE * (size - 1)
    sequences = series.having(size >= _MIN_NUMBERS, consecutive).cte("sequences")
    known = select(prefix, number).join_from(steps, sequences, sequences.c.prefix == prefix)
    missing = known.add_columns(following.label("last"), (rows + following_rows).label("rows"))
    repeated = known.add_columns(number.label("last"), rows).where(rows > 1, ~sequences.c.has_lines)
    faults = union_all(missing.where(following > number + 1), repeated).subquery()
    documents = select(func.count(entry.document)).scalar_subquery()
    most = select((2 * func.sum(sequences.c.rows) >= documents).label("applies")).subquery()
    # One query sorts the numbers once. With no fault, its one row tells whether the test applies.
    query = select(most, faults).outerjoin_from(most, faults, most.c.applies)
    prefix, first, last, _ = faults.c
    count, found = ledger.first(query, last - first, prefix, first)
    if not found[0][0]:
        return Found(None, note="Most of the documents are in no sequence of numbers.")
    candidates = [_candidate(*row[1:]) for row in found if row[1] is not None]
    return Found(count if candidates else 0, candidates)


def _candidate(prefix: str, first: int, last: int, rows: int) -> Candidate:
    """The rows of a gap are those on either side of it."""
    parts = [{"prefix": prefix, "number": number} for number in sorted({first, last})]
    series = f" of the series {quoted_value(prefix)}" * bool(prefix)
    if first == last:
        reason = f"A document's number is used {rows:,} times"
        return Candidate(
            (prefix, first, last, rows), rows, reason, f"{first}{series}", None, parts, 1
        )
    missing = last - first - 1
    reason = f"The sequence skips {counted(missing, 'number')}"
    numbers = f"{first + 1}" if missing == 1 else f"{first + 1} to {last - 1}"
    score = 1 / (missing + 1)
    return Candidate((prefix, first, last), rows, reason, numbers + series, None, parts, score)
