"""Reads a view as lists, each cut to a size that is fit for mail."""

import operator
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, tuple_

from tablelaw.store.views.building import Query

Record = dict[str, Any]
Lists = dict[str, list[Record]]
"""A table's lists, by their names."""

PLACE = ("job", "source", "table_name")
_EXTREMES_SHARE = 10
# A list of up to this many times the limit is read whole, as a query of its own would cost more.
_WHOLE_FACTOR = 4


@dataclass(frozen=True, slots=True)
class Listing:
    """How a view is listed. A `-` before a column's name puts the largest first."""

    order: str
    per: str = ""
    """Each group of these columns is a list of its own."""
    extremes: str = ""
    """A cut list also keeps the first rows in each of these orders, as a reader may sort so."""
    cut: bool = True


def listed(connection: Connection, query: Query, how: Listing, limit: int) -> Iterator[Record]:
    """A row of a list that may be cut has the list's full length as `listed_of`.

    Each long list takes queries of its own, where a window would sort a million rows whole.
    """
    order = _order(query, how.order)
    if not how.cut:
        yield from records(connection, query.order_by(*order))
        return
    names = (*PLACE, *how.per.split())
    group = [query.selected_columns[name] for name in names]
    counting = query.with_only_columns(*group, func.count()).group_by(*group)
    lengths = {row[:-1]: row[-1] for row in connection.execute(counting)}
    most = limit if how.extremes else _WHOLE_FACTOR * limit
    long = [key for key, length in lengths.items() if length > most]
    short = counting.with_only_columns(*group).having(func.count() <= most).correlate(None)
    whole = query.where(tuple_(*group).in_(short)) if long else query
    rows = records(connection, whole.order_by(*order))
    for key in long:
        rows += _cut(connection, query.where(*map(operator.eq, group, key)), how, limit)
    key_of, seen = operator.itemgetter(*names), Counter[object]()
    for row in rows:
        seen[key := key_of(row)] += 1
        if how.extremes or seen[key] <= limit:
            row["listed_of"] = lengths[key]
            yield row


def _cut(connection: Connection, query: Query, how: Listing, limit: int) -> list[Record]:
    order = _order(query, how.order)
    rows = records(connection, query.order_by(*order).limit(limit))
    for extreme in _order(query, how.extremes):
        kept = set(map(repr, rows))
        first = query.order_by(extreme, *order).limit(limit // _EXTREMES_SHARE)
        rows += [row for row in records(connection, first) if repr(row) not in kept]
    return rows


def _order(query: Query, names: str) -> list[ColumnElement[Any]]:
    columns = query.selected_columns
    return [
        (columns[name[1:]].desc() if name[0] == "-" else columns[name].asc()).nulls_last()
        for name in names.split()
    ]


def records(connection: Connection, query: Query) -> list[Record]:
    names = column_names(query)
    return [dict(zip(names, row, strict=True)) for row in connection.execute(query)]


def column_names(query: Query) -> list[str]:
    """SQLAlchemy's names are a subclass of str, with which dictionaries and JSON are slow."""
    return ["".join(column.name) for column in query.selected_columns]
