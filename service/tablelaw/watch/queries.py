"""The two scans of the watch: one counts days and categories, the other averages by day."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from itertools import islice, pairwise
from operator import countOf
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Date, Double, Text, case, cast, func, null, select, tuple_

from tablelaw.compute.table import OpenTable
from tablelaw.identifiers import names_identifier
from tablelaw.sources.functions.counting import count_where
from tablelaw.sources.functions.days import day_literal, day_of
from tablelaw.sources.functions.doubles import as_double
from tablelaw.sources.functions.hashes import row_hash
from tablelaw.sources.functions.literals import may_hold_nan
from tablelaw.sources.functions.patterns import matches
from tablelaw.sources.functions.shapes import shape, shape_of
from tablelaw.sources.protocols import Column, Expression, Query
from tablelaw.watch.search.categories import Category, Survey
from tablelaw.watch.search.metrics import Key, Mean

_PEEK_ROWS = 1000
_PEEK_CELLS = 100_000
_MAX_GROUPS = 1000
_MAX_CATEGORY_COLUMNS = 100
# Postgres allows 1,664 entries in a select list.
_COLUMNS_PER_SCAN = 200
_DAY = timedelta(days=1)
_HISTORY_DAYS = 900
_MAX_TEXT = 100
_Averaged = tuple[Key, Sequence[Expression]]


class Scans:
    def __init__(self, table: OpenTable, zone: ZoneInfo) -> None:
        self._table = table
        self._snapshot = snapshot = table.snapshot
        self._zone = zone
        self._columns = snapshot.info.usable_columns
        self._grouped: dict[Key, Expression] = {}
        self._generated = {name for key in snapshot.info.declared_keys[:1] for name in key}
        # The size of an identifier means nothing.
        self._serial = self._generated | {
            each.name for each in self._columns if names_identifier(each.name, whole=False)
        }
        self._peek()

    def day(self, name: str) -> Expression:
        """Days before the history count as its first, and those still to come as the run date."""
        end = self._snapshot.run_date
        return day_of(self._snapshot, name, self._zone, end - _HISTORY_DAYS * _DAY, end)

    def survey(self, times: Sequence[str]) -> Survey:
        """Count the rows of each day, and of each category with its first and last day."""
        groups = [*map(self.day, times), *self._grouped.values()]
        found: list[list[Category]] = [[] for _ in groups]
        if groups:
            fetched = self._snapshot.rows(self._counts(groups, len(times)))
            known = (each for each in fetched if each[0] is not None)
            for index, text, rows, *ends in sorted(known, key=lambda each: (-each[2], each[1])):
                spans = dict(zip(times, zip(ends[::2], ends[1::2], strict=True), strict=True))
                found[index].append(Category(text, rows, spans))
        days = {}
        for name, counted in zip(times, found, strict=False):
            counts = sorted((each.days[name][0], each.rows) for each in counted)
            days[name] = {
                day: rows for day, rows in counts if day and day < self._snapshot.run_date
            }
        categories = zip(self._grouped, found[len(times) :], strict=True)
        return Survey(days, {key: each for key, each in categories if 0 < len(each) < _MAX_GROUPS})

    def means(
        self, survey: Survey, time: str | None = None, since: date | None = None
    ) -> dict[date | None, dict[Key, Mean]]:
        """Average each metric over each day since the given one, or else over the whole table."""
        snapshot = self._snapshot
        # A row that is loaded twice may get a new number, so such columns are left out.
        content = [each for each in self._columns if each.name not in self._generated]
        distinct = func.count(row_hash(snapshot, content or self._columns).distinct())
        day = cast(null(), Date) if time is None else self.day(time)
        query = select(day.label("day"), func.count(), distinct.label("unlike"))
        query = query.select_from(snapshot.relation)
        if time is not None and since is not None:
            # The column itself is compared, so that an index or a partition can serve.
            ends = (day_literal(since - _DAY), day_literal(snapshot.run_date + _DAY))
            query = query.where(snapshot.relation.c[time].between(*ends)).group_by(day)
        found: dict[date | None, dict[Key, Mean]] = {}
        for start in range(0, len(self._columns), _COLUMNS_PER_SCAN):
            columns = self._columns[start : start + _COLUMNS_PER_SCAN]
            averaged = [each for column in columns for each in self._averaged(column, survey)]
            listed = [each.label(None) for _, own in averaged for each in own]
            for period, rows, unlike, *totals in snapshot.rows(query.add_columns(*listed)):
                means = found.setdefault(period, {})
                means[Key("duplicate_share")] = Mean(rows, 1 - unlike / rows)
                means.update(_means(averaged, totals, rows))
        return found

    def _peek(self) -> None:
        """See from the first rows which columns have few values or formats. This is no scan."""
        snapshot = self._snapshot
        columns = [each for each in self._columns if each.kind in ("text", "other", "integer")]
        if not columns:
            return
        rows = min(_PEEK_ROWS, _PEEK_CELLS // len(columns))
        first = self._table.first_cells([each.name for each in columns], rows)
        for column, cells in zip(columns, first, strict=True):
            filled = [cell for cell in cells if cell is not None]
            values = set(filled)
            serial = column.kind == "integer" or column.data_type.lower() == "uuid"
            if serial and len(values) == len(cells):
                self._generated.add(column.name)
            if column.kind == "integer" and _counts_up(filled):
                self._serial.add(column.name)
            unwieldy = column.kind != "integer" and _is_unwieldy(values)
            if len(self._grouped) == _MAX_CATEGORY_COLUMNS or unwieldy or not filled:
                continue
            if len(values) <= min(12 if column.kind == "integer" else 200, len(filled) / 5):
                name, is_text = column.name, column.kind != "integer"
                plain = snapshot.as_text(name) if is_text else snapshot.relation.c[name]
                self._grouped[Key("new_value_share", column.name)] = plain
            elif column.kind == "text":
                shapes = Counter(shape("\0".join(filled)).split("\0"))
                if len(shapes) <= min(20, len(filled) / 5):
                    likely = [each for each, _ in shapes.most_common(6)]
                    shaped = shape_of(snapshot.dialect, snapshot.as_text(column.name), likely)
                    self._grouped[Key("new_format_share", column.name)] = shaped

    def _counts(self, groups: Sequence[Expression], times: int) -> Query:
        labelled = (each.label(f"g{index}") for index, each in enumerate(groups))
        parts = list(select(*labelled).subquery("parts").c)
        # Outside its own grouping set a column is NULL, and NULL is no category.
        which = case(*((part.is_not(None), index) for index, part in enumerate(parts)))
        text = func.coalesce(*(cast(part, Text) for part in parts[times:]), "", "")
        ends = [end(part).label(None) for part in parts[:times] for end in (func.min, func.max)]
        listed = [which.label("which"), text.label("text"), func.count().label("size"), *ends]
        counted = select(*listed).group_by(func.grouping_sets(*map(tuple_, parts)))
        if self._table.row_count <= _MAX_GROUPS:
            return counted
        place = func.row_number().over(partition_by=which, order_by=[func.count().desc(), text])
        found = counted.add_columns(place.label("place")).subquery("counted").c
        return select(*list(found)[:-1]).where(found.place <= _MAX_GROUPS)

    def _averaged(self, column: Column, survey: Survey) -> Iterator[_Averaged]:
        snapshot, name = self._snapshot, column.name
        value: Expression = snapshot.relation.c[name]
        text = snapshot.as_text(name)

        def share(metric: str, condition: Expression) -> _Averaged:
            return Key(metric, name), [count_where(snapshot.dialect, condition)]

        if column.numeric:
            # Postgres refuses to cast a `numeric` that no double can hold.
            value = as_double(snapshot, name) if column.kind == "decimal" else cast(value, Double)
        if may_hold_nan(snapshot.dialect, column):
            # NaN is above every number in all three databases, and is as good as NULL.
            yield share("null_share", func.abs(value) < 1e300)
        else:
            yield Key("null_share", name), [func.count(snapshot.relation.c[name])]
        if column.numeric and name not in self._serial:
            absolute = func.abs(value)
            size = case((absolute.between(1e-300, 1e300), func.ln(absolute)))
            yield Key("magnitude", name), [func.avg(size), func.var_pop(size)]
            yield share("zero_share", value == 0)
            yield share("negative_share", value < 0)
        categories = survey.categories.get(Key("new_value_share", name))
        if categories and column.kind != "integer":
            commonest = max(categories, key=lambda each: (each.rows, each.text))
            yield share("commonest_share", text == commonest.text)
        if column.kind == "text":
            length = cast(func.length(text), Double)
            yield Key("length", name), [func.avg(length), func.var_pop(length)]
            yield share("blank_share", text.in_(["", " "]))
        if column.kind == "text" and not categories:
            yield share("lowercase_share", text != func.upper(text))
            yield share("uppercase_share", text != func.lower(text))
            yield share("digit_share", ~matches(snapshot.dialect, text, "[^0-9]*"))
            yield share("symbol_share", ~matches(snapshot.dialect, text, "[A-Za-z0-9]*"))


def _is_unwieldy(texts: Collection[str]) -> bool:
    return max(map(len, texts), default=0) >= _MAX_TEXT or "\0" in "".join(texts)


def _counts_up(cells: Sequence[int | str]) -> bool:
    """Whether these are running numbers, whose size means nothing."""
    steps = (abs(int(b) - int(a)) for a, b in pairwise(cells))
    return len(set(cells)) == len(cells) and 2 * countOf(steps, 1) > max(len(cells) - 1, 0)


def _means(
    averaged: Sequence[_Averaged], totals: Sequence[Any], rows: int
) -> Iterator[tuple[Key, Mean]]:
    """Each column's count of values comes first, as its other metrics are of those rows."""
    remaining, filled = iter(totals), 0
    for key, aggregates in averaged:
        total, *variance = islice(remaining, len(aggregates))
        if key.metric == "null_share":
            filled = total
            yield key, Mean(rows, 1 - filled / rows)
        elif not filled or total is None:
            continue
        elif not variance:
            yield key, Mean(filled, min(total / filled, 1))
        elif key.metric == "magnitude":
            yield key, Mean(filled, total, variance[0])
        elif total:
            yield key, Mean(filled, math.log(total), variance[0] / total**2)
