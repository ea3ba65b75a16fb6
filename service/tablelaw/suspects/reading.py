"""Reads what the search for wrong cells needs of a table, in a few queries for all its laws.

A small table is read once. Of a large one, the sample shows what is worth counting, the source
counts that, and only the rows with a suspect cell are read.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from math import ceil
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from sqlalchemy import Text, case, cast, func, literal, not_, null, or_, select, true, union_all

from tablelaw.compute.arrow import from_arrow, to_arrow
from tablelaw.compute.sample import filled
from tablelaw.compute.table import OpenTable
from tablelaw.laws.scanning import RowLaw
from tablelaw.sources.functions.counting import is_among_many
from tablelaw.sources.protocols import Column, Expression, Query, Snapshot
from tablelaw.sources.row_keys import row_key_columns
from tablelaw.suspects.search.columns import CheckedColumns, check_columns
from tablelaw.suspects.search.faults import DATES, LONGEST_TEXT, NUMBERS, Cell, GroupCounts, Values
from tablelaw.suspects.search.majorities import Candidate
from tablelaw.suspects.search.numbers import TAIL_VALUES, far_out, position
from tablelaw.suspects.search.rows import Encoded, Rows, Wanted

WHOLE_CELLS = 250_000
"""A table with at most this many cells is read whole."""
MAX_VALUES = 20_000
"""A large table's column of text is counted in full if it has at most this many values."""
_SAMPLE_CELLS, _TINY_CELLS = 75_000, 10_000
_MAX_COMBINATIONS = 20_000
_MAX_ROWS, _MAX_CELLS = 20_000, 1_000_000
_SEPARATOR, _NULL = "\x1f", "\x1e"


def reader_of(
    table: OpenTable, names: Sequence[str], laws: Mapping[RowLaw, int], unbroken: bool
) -> "WholeTable | LargeTable":
    """The sample of a tiny table has all its rows, so a clean one need not be read again."""
    cells, large = table.row_count * len(names), LargeTable(table, names, laws)
    if cells > WHOLE_CELLS or (cells <= _TINY_CELLS and unbroken and large.looks_clean()):
        return large
    return WholeTable(table, names, laws)


class WholeTable:
    def __init__(self, table: OpenTable, names: Sequence[str], laws: Mapping[RowLaw, int]) -> None:
        snapshot = table.snapshot
        # The source takes differently spelled values of these kinds for equal, as 1.0 and 1.00.
        kinds, exact = ("decimal", "float", "interval", "other"), snapshot.as_written()
        respelled = [name for name in names if exact.column(name).kind in kinds]
        query = select().order_by(*snapshot.row_key.values())
        self.sample = _rows(snapshot, query, names, laws, respelled)
        self._columns = [snapshot.column(name) for name in names]

    def checked(self) -> CheckedColumns:
        encoded = self.sample.encoded
        return check_columns({c.name: _values(c, encoded[c.name]) for c in self._columns})

    def count_groups(self, candidates: Sequence[Candidate]) -> list[GroupCounts]:
        return [self.sample.group_counts(candidate.subject.all_columns) for candidate in candidates]

    def rows(self, wanted: Wanted, witnesses: Wanted) -> Rows:
        return self.sample


class _Count(NamedTuple):
    """A request to count the combinations of some columns, in the rows that meet a condition."""

    names: Sequence[str]
    where: Expression = true()
    limit: int = MAX_VALUES + 1
    impure: bool = False
    """Keep the classes of all but the last column that have several values of the last."""
    end: Literal["least", "greatest"] | None = None
    """Which of a column's values to keep, if there are more than the limit."""


class LargeTable:
    def __init__(self, table: OpenTable, names: Sequence[str], laws: Mapping[RowLaw, int]) -> None:
        self._table, self._snapshot, self._names, self._laws = table, table.snapshot, names, laws
        self._witnesses: dict[tuple[Sequence[str], tuple[Cell, ...]], str] = {}

    @cached_property
    def sample(self) -> Rows:
        """Its numbers and times may be spelled otherwise than the source spells them."""
        drawn = self._table.sample()
        drawn = drawn.slice(0, max(_SAMPLE_CELLS // drawn.num_columns, 1000))
        return Rows({name: _encoded(drawn[name].cast(pa.string())) for name in self._names})

    @cached_property
    def _sampled(self) -> CheckedColumns:
        encoded = self.sample.encoded
        return check_columns({n: _values(self._snapshot.column(n), encoded[n]) for n in encoded})

    def looks_clean(self) -> bool:
        values, faults = self._sampled.values, self._sampled.faults
        return not any(own.unreadable or faults[name] for name, own in values.items())

    def checked(self) -> CheckedColumns:
        values = self._all_values()
        return self._sampled if values == self._sampled.values else check_columns(values)

    def _all_values(self) -> dict[str, Values]:
        """Count exactly where the sample has faults or lacks values. Elsewhere it will do."""
        table, seen, faults = self._table, self._sampled.values, self._sampled.faults
        profiles = {each.name: each for each in table.counts(table.profiled_columns).columns}
        unseen = [name for name in seen if len(seen[name].counts) < profiles[name].distinct_count]
        ends = self._ends([name for name in unseen if seen[name].kind in NUMBERS + DATES])
        asked: list[_Count] = []
        values = {}
        for name, own in seen.items():
            nulls, scale = profiles[name].null_count, table.row_count / (own.nulls + own.filled)
            values[name] = replace(own, nulls=ceil(nulls / scale), scale=scale)
            odd = own.unreadable or bool(faults[name]) or _is_far(own, ends.get(name, {}))
            if profiles[name].distinct_count > MAX_VALUES:
                asked += self._tails(name, values[name]) if odd and name in ends else ()
            elif odd or (own.kind == "text" and name in unseen):
                asked.append(_Count([name]))
                values[name] = replace(own, counts={}, nulls=nulls)
        for each, group_counts in zip(asked, self._count(asked), strict=True):
            counts = values[each.names[0]].counts
            counts.update(
                (value, count) for (value,), count in group_counts.items() if value is not None
            )
        return values

    def _ends(self, names: Sequence[str]) -> dict[str, dict[str, int]]:
        snapshot = self._snapshot
        ends = [
            snapshot.as_text(name, end(snapshot.relation.c[name])).label(None)
            for name in names
            for end in (func.min, func.max)
        ]
        found = [
            text
            for start in range(0, len(ends), 1000)
            for text in snapshot.rows(select(*ends[start : start + 1000]))[0]
        ]
        return {
            n: dict.fromkeys(filter(None, found[2 * at :][:2]), 1) for at, n in enumerate(names)
        }

    def _tails(self, name: str, sampled: Values) -> list[_Count]:
        """Ask for the last values at each end, and keep of the sample's those that lie between."""
        dated, column = sampled.kind in DATES, self._snapshot.relation.c[name]
        placed = sorted((at, v) for v in sampled.counts if (at := position(v, dated)) is not None)
        kept = {value for _, value in placed[len(placed) // 50 : -len(placed) // 50]}
        for value in sampled.counts.keys() - kept:
            del sampled.counts[value]
        known, last = column.is_not(None), TAIL_VALUES
        ends = [_Count([name], known, last, end=end) for end in ("least", "greatest")]
        return ends + [_Count([name], column.is_(None))] * sampled.unreadable

    def count_groups(self, candidates: Sequence[Candidate]) -> list[GroupCounts]:
        asked = [
            _Count(v.subject.all_columns, impure=True, limit=_MAX_COMBINATIONS) for v in candidates
        ]
        return self._count(asked)

    def _count(self, asked: Sequence[_Count]) -> list[GroupCounts]:
        count_groups: list[dict[tuple[Cell, ...], int]] = [{} for _ in asked]
        if asked:
            width = max(len(each.names) for each in asked)
            parts = [_counting(self._snapshot, *each, width) for each in enumerate(asked)]
            counted = sorted(self._snapshot.rows(union_all(*parts)), key=repr)
            for at, count, witness, *cells in counted:
                names = asked[at].names
                count_groups[at][tuple(cells[: len(names)])] = count
                self._witnesses[tuple(names), tuple(cells[: len(names)])] = witness
        return list(count_groups)

    def rows(self, wanted: Wanted, witnesses: Wanted) -> Rows:
        """Read the rows that are `wanted` or break a law, and one row for each of `witnesses`."""
        snapshot = self._snapshot
        sized = [(rows, not_(law.holds(snapshot))) for law, rows in self._laws.items()]
        sized += [(sum(t.values()), _among(snapshot, n, t)) for n, t in wanted.items() if t]
        if marks := {self._witnesses[n, cells] for n, its in witnesses.items() for cells in its}:
            known = is_among_many(snapshot.dialect, _row_id(snapshot), sorted(marks))
            sized.append((len(marks), known))
        tests = [test for _, test in sorted(sized, key=lambda each: each[0])]
        if not tests:
            return _no_rows(self._names)
        limit = min(_MAX_ROWS, _MAX_CELLS // len(self._names))
        order = [*snapshot.row_key.values()]
        if sum(rows for rows, _ in sized) > limit:
            # A fault that many rows have must leave space for the rare ones.
            order.insert(0, case(*((test, at) for at, test in enumerate(tests))))
        query = select().where(or_(*tests)).order_by(*order).limit(limit)
        return _rows(snapshot, query, self._names, self._laws)


def _values(column: Column, encoded: Encoded) -> Values:
    counts: dict[Any, int] = encoded.counts()
    nulls = counts.pop(None, 0)
    return Values(column.kind, counts, nulls, column.unreadable_cells > 0)


def _is_far(sampled: Values, ends: Mapping[str, int]) -> bool:
    """The sample's tail ends before the table's, so a slight chance is reason enough to look."""
    faults = far_out({**ends, **sampled.counts}, sampled.kind in DATES) if ends else {}
    return any(fault.confidence > 0.1 for fault in faults.values())


def _cell(snapshot: Snapshot, name: str) -> Expression:
    """Some cells of a file differ only in their text, as all that are unreadable do."""
    merges = snapshot.as_written().column(name).kind != snapshot.column(name).kind
    return snapshot.as_text(name) if merges else snapshot.relation.c[name]


def _text(snapshot: Snapshot, name: str, value: Expression | None = None) -> Expression:
    """Spell a value. A long one ends in its digest, so that it stays apart from others."""
    text = snapshot.as_text(name, value)
    if snapshot.column(name).kind not in ("text", "other"):
        return text
    cut = func.concat(func.left(text, LONGEST_TEXT), "… ", func.md5(text))
    return case((func.length(text) > LONGEST_TEXT, cut), else_=text)


def _among(
    snapshot: Snapshot, names: Sequence[str], wanted: Collection[tuple[Cell, ...]]
) -> Expression:
    long = any(len(cell or "") > LONGEST_TEXT for cells in wanted for cell in cells)
    spelled = (_text(snapshot, name) if long else snapshot.as_text(name) for name in names)
    texts = [func.coalesce(text, _NULL) for text in spelled]
    joined = (_SEPARATOR.join(_NULL if c is None else c for c in cells) for cells in wanted)
    # No SQL literal can hold a NUL.
    listed = sorted(text for text in joined if "\0" not in text)
    return is_among_many(snapshot.dialect, func.concat_ws(_SEPARATOR, *texts), listed)


def _row_id(snapshot: Snapshot) -> Expression:
    """Return a value that names a row and has a minimum."""
    first, *others = map(snapshot.row_key_part, snapshot.row_key)
    if others or first is not next(iter(snapshot.row_key.values())):
        return func.concat_ws(_SEPARATOR, *(cast(part, Text) for part in (first, *others)))
    return first


def _counting(snapshot: Snapshot, number: int, asked: _Count, width: int) -> Query:
    columns = [_cell(snapshot, name) for name in asked.names]
    cells = select(*(c.label(f"v{at}") for at, c in enumerate(columns)), func.count().label("size"))
    if asked.impure or asked.end:
        marked = _row_id(snapshot) if asked.impure else snapshot.relation.c[asked.names[0]]
        cells = cells.add_columns(func.min(marked).label("mark"))
    found = cells.where(asked.where).group_by(*columns).subquery()
    if asked.impure:
        rivals = func.count().over(partition_by=[*found.c][: len(columns) - 1] or None)
        counted = select(found, rivals.label("rivals")).subquery()
        found = select(counted).where(counted.c.rivals > 1).subquery()
    *determinant, last = [*found.c][: len(columns)]
    # If the limit cuts a class short, its majority must be among what is read.
    order: list[Any] = [*determinant, found.c.size.desc(), last]
    if asked.end:
        order = [found.c.mark if asked.end == "least" else found.c.mark.desc()]
    first = select(found).order_by(*order).limit(asked.limit).subquery()
    texts = [_text(snapshot, name, first.c[f"v{at}"]) for at, name in enumerate(asked.names)]
    texts += [cast(null(), Text)] * (width - len(texts))
    labelled = (text.label(f"v{at}") for at, text in enumerate(texts))
    mark = first.c.mark if asked.impure else null()
    return select(literal(number).label("number"), first.c.size, mark.label("mark"), *labelled)


def _rows(
    snapshot: Snapshot,
    query: Query,
    names: Sequence[str],
    laws: Collection[RowLaw],
    respelled: Sequence[str] = (),
) -> Rows:
    """Read the rows that a query selects. Equal values of `respelled` columns get one spelling."""
    selected = [_text(snapshot, name) for name in names]
    selected += map(snapshot.canonical, respelled)
    for law in laws:
        expected = law.expected(snapshot)
        selected.append(case((not_(law.holds(snapshot)), func.coalesce(expected, _NULL))))
    labelled = (value.label(f"c{at}") for at, value in enumerate(selected))
    query = query.add_columns(*labelled, *row_key_columns(snapshot)).select_from(snapshot.relation)
    if not (batches := [batch for batch in snapshot.batches(query) if len(batch)]):
        return _no_rows(names)
    read = iter(pa.Table.from_batches(batches).columns)
    texts = dict(zip(names, read, strict=False))
    for name, canonical in zip(respelled, read, strict=False):
        texts[name] = _spelled_alike(texts[name], canonical)
    broken = [
        {at: None if text == _NULL else text for at, text in enumerate(own) if text is not None}
        for own in (column.to_pylist() for column in islice(read, len(laws)))
    ]
    encoded = {name: _encoded(column) for name, column in texts.items()}
    return Rows(encoded, [part.to_pylist() for part in read], broken)


def _no_rows(names: Sequence[str]) -> Rows:
    return Rows(dict.fromkeys(names, Encoded((), np.zeros(0, np.int64))))


def _encoded(texts: pa.ChunkedArray) -> Encoded:
    encoded = texts.combine_chunks().dictionary_encode(null_encoding="encode")
    return Encoded(encoded.dictionary.to_pylist(), from_arrow(encoded.indices).astype(np.int64))


def _spelled_alike(texts: pa.ChunkedArray, canonical: pa.ChunkedArray) -> pa.ChunkedArray:
    """Give each row the text of the first with its value. An unreadable cell keeps its own."""
    codes = filled(canonical.combine_chunks().dictionary_encode().indices, -1)
    _, firsts, places = np.unique(codes, return_index=True, return_inverse=True)
    return texts.take(to_arrow(np.where(codes < 0, np.arange(len(codes)), firsts[places])))
