"""Proposes the columns that hold only a few values."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import pyarrow as pa
from sqlalchemy import func, not_, select

from tablelaw.compute.sample import MAX_TEXT_LENGTH, by_frequency, can_be_stored
from tablelaw.findings.laws import Measured
from tablelaw.laws.column_finder import ColumnFinder
from tablelaw.laws.finders import Found, Search
from tablelaw.laws.values.law import Values
from tablelaw.sources.functions.literals import holds_booleans
from tablelaw.sources.protocols import Column

_MOST = 12
# Each listed value is seen this often, and this many times more often than any that is left out.
_MIN_COUNT, _MIN_GAP = 5, 10
# A value that an earlier run did not see is an exception until it has this many rows.
_MIN_NEW_COUNT = 3
_MOST_EXCEPTIONS = 1000


def usual_values(column: Column, cells: pa.ChunkedArray, error: float) -> tuple[str, ...]:
    """Return a column's values if they are a closed list, which a thinning tail is not."""
    if column.kind not in ("text", "other", "integer"):
        return ()
    values, codes = by_frequency(cells)
    counts = [*np.bincount(codes)[1:], 0]
    for size in range(min(len(values), _MOST), 0, -1):
        gap = counts[size - 1] >= max(_MIN_COUNT, _MIN_GAP * counts[size])
        if gap and sum(counts[size:]) <= error * sum(counts):
            listed = sorted(values[:size].to_pylist())
            if column.kind == "integer" and not _are_codes(values.to_pylist(), counts, size):
                return ()
            texts = tuple(map(str, listed))
            return texts if all(map(can_be_stored, texts)) else ()
    return ()


def _are_codes(values: list[int], counts: Sequence[int], listed: int) -> bool:
    """Years and other large numbers move on, and so does a count, which thins out from 0.

    A long run of numbers that starts above 1 is only the range that a quantity has had so far.
    """
    usual = values[:listed]
    counted = listed > 2 and sorted(usual) == [*range(listed)] and usual[-2:] == sorted(usual)[-2:]
    thins_out = counted and 2 * counts[listed - 1] < counts[listed - 2]
    is_range = listed > _MOST // 2 and min(usual) > 1 and max(usual) - min(usual) == listed - 1
    moves_on = max(map(abs, usual)) >= 1000 or max(usual) + 1 in values
    mostly_zero = usual == [0] and len(values) > 2
    return not (moves_on or thins_out or is_range or mostly_zero)


class ValuesFinder(ColumnFinder):
    def law(self, column: Column, cells: pa.ChunkedArray, error: float) -> Values | None:
        values = usual_values(column, cells, error)
        return Values(column.name, values) if values and not _is_trivial(column, values) else None

    def find(self, search: Search) -> Found:
        usual = super().find(search).laws.get("values", ())
        whole = (_with_rare_values(search, m) if m.violating_rows else m for m in usual)
        return Found({"values": [*filter(None, whole)]})


def _is_trivial(column: Column, values: Sequence[str]) -> bool:
    """The type itself allows a boolean no third value."""
    return holds_booleans(column) and len(values) == 2


def _with_rare_values(search: Search, usual: Measured) -> Measured | None:
    """A rare category is no mistake, so it joins the list. A list that grows too long is none."""
    from tablelaw.laws.values.search.mistakes import is_stray_number, misspelled_values

    law, snapshot = cast(Values, usual.law), search.table.snapshot
    column = snapshot.column(law.column)
    text = func.left(snapshot.as_text(law.column), MAX_TEXT_LENGTH).label("text")
    others = select(text).where(not_(law.holds(snapshot))).subquery().c.text
    query = select(others, func.count()).group_by(others).order_by(func.count().desc(), others)
    earlier = [own for own in search.previous if isinstance(own, Values)]
    known = {value for own in earlier if own.column == law.column for value in own.values}
    unlisted = {row[0]: row[1] for row in snapshot.rows(query.limit(_MOST_EXCEPTIONS))}
    if column.kind == "integer":
        mistakes = {value for value in unlisted if is_stray_number(value, law.values)}
    else:
        # The listed values are all far commoner than the others, so their mean count serves.
        usual_rows = (usual.compared_rows - usual.violating_rows) // len(law.values)
        mistakes = misspelled_values(dict.fromkeys(law.values, usual_rows) | unlisted)
    rare = {
        value: rows
        for value, rows in unlisted.items()
        if can_be_stored(value) and value not in mistakes
        if not known or value in known or rows >= _MIN_NEW_COUNT
    }
    values = sorted([*law.values, *rare], key=int if column.kind == "integer" else str)
    if len(values) > _MOST or _is_trivial(column, values):
        return None
    left = usual.violating_rows - sum(rare.values())
    return Measured(Values(law.column, tuple(values)), left, usual.compared_rows)


FINDER = ValuesFinder
