"""Whole rows as an Arrow table, to hand to people. All sources give the same types."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress

import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import false, or_, select

from tablelaw.budget import Budget
from tablelaw.errors import MemoryLimitError
from tablelaw.findings.identity import RowKey
from tablelaw.sources.functions.literals import holds_booleans
from tablelaw.sources.protocols import Column, Expression, Query, Snapshot
from tablelaw.sources.row_keys import key_labels, row_key_columns, whole_row

_KEYS_PER_QUERY = 50_000
_TYPES = {
    "integer": [pa.int64()],
    "float": [pa.float64()],
    "date": [pa.date32()],
    "timestamp": [pa.timestamp("us"), pa.timestamp("us", "UTC")],
}


def rows_of(snapshot: Snapshot, query: Query, budget: Budget) -> pa.Table:
    """Run a query whose columns are named as the table's are, and order its rows by key."""
    found = query.order_by(None).subquery()
    texts = [snapshot.as_text(each.name, each) for each in found.c]
    order = [found.c[name] for name in snapshot.row_key if name in found.c]
    read = _read(snapshot, [select(*_numbered(texts)).order_by(*order)], budget)
    return _typed(snapshot, read.rename_columns(found.c.keys()))


def rows_named(snapshot: Snapshot, keys: Sequence[RowKey | None], budget: Budget) -> pa.Table:
    """Return the row of each key, in their order. For None it is a row of NULLs."""
    values = {each.name: each for each in whole_row(snapshot)}
    usable = {column.name for column in snapshot.info.usable_columns}
    texts = [snapshot.as_text(n, None if n in usable else v) for n, v in values.items()]
    query = select(*_numbered(texts), *row_key_columns(snapshot))
    named = [tuple(key[part] for part in snapshot.row_key) if key else () for key in keys]
    wanted = [key for key in dict.fromkeys(named) if key]
    starts = range(0, len(wanted) or 1, _KEYS_PER_QUERY)
    batches = (wanted[start : start + _KEYS_PER_QUERY] for start in starts)
    read = _read(snapshot, (query.where(*_among(snapshot, batch)) for batch in batches), budget)
    parts = (read[label].to_pylist() for label in key_labels(snapshot.row_key))
    places = {key: place for place, key in enumerate(zip(*parts, strict=True))}
    rows = read.select(range(len(values))).take(pa.array(map(places.get, named), pa.int64()))
    return _typed(snapshot, rows.rename_columns(list(values)))


def texts_at(
    snapshot: Snapshot, keys: Collection[tuple[object, ...]], columns: Sequence[str]
) -> Iterator[tuple[tuple[object, ...], tuple[str | None, ...]]]:
    """Yield each of these rows' key, with the text of some columns. Few rows are held at once."""
    texts = _numbered([snapshot.as_text(name) for name in columns])
    query = select(*texts, *row_key_columns(snapshot)).where(*_among(snapshot, list(keys)))
    with closing(snapshot.batches(query)) as batches:
        for batch in batches:
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                if (key := row[len(texts) :]) in keys:
                    yield key, row[: len(texts)]


def _among(snapshot: Snapshot, keys: Sequence[tuple[object, ...]]) -> Iterator[Expression]:
    """Test each part of the key by itself, which databases do by hashing. A few more rows pass."""
    for at, name in enumerate(snapshot.row_key):
        part, values = snapshot.row_key_part(name), {key[at] for key in keys}
        known = [part.in_(list(values - {None}))] if values - {None} else []
        # Beside another test, DuckDB goes through the whole list for each row.
        yield or_(false(), *known, *[part.is_(None)] * (None in values))


def _numbered(texts: Sequence[Expression]) -> list[Expression]:
    return [text.label(f"text_{at}") for at, text in enumerate(texts)]


def _read(snapshot: Snapshot, queries: Iterable[Query], budget: Budget) -> pa.Table:
    held, size_bytes = [], 0
    for query in queries:
        with closing(snapshot.batches(query)) as batches:
            for batch in batches:
                held.append(batch)
                # They are held twice while they get their types.
                if (size_bytes := size_bytes + 2 * batch.nbytes) > budget.memory_bytes:
                    raise MemoryLimitError(
                        "These rows do not fit in limits.memory. Raise it, or run the query that "
                        "`tablelaw explain ID --sql` prints."
                    )
    if not held:
        return pa.table({name: pa.array([], pa.string()) for name in query.selected_columns.keys()})  # noqa: SIM118
    return pa.Table.from_batches(held)


def _typed(snapshot: Snapshot, texts: pa.Table) -> pa.Table:
    # A part of a row's place that is no number stays text, as any column would.
    columns = {name: Column(name, "", "integer") for name in snapshot.row_key}
    columns |= {column.name: column for column in snapshot.info.columns}
    names = texts.column_names
    cast = [typed(texts[n], columns[n]) if n in columns else texts[n] for n in names]
    return pa.table(cast, names=names)


def typed(texts: pa.Array | pa.ChunkedArray, column: Column) -> pa.Array | pa.ChunkedArray:
    """Texts stay so if the column's type cannot hold one of them, such as an infinite date."""
    types = [pa.bool_()] if holds_booleans(column) else _TYPES.get(column.kind, [])
    if column.kind == "decimal":
        fractions = pc.utf8_length(pc.replace_substring_regex(texts, r"^[^.]*\.?", ""))
        types = [pa.decimal128(38, min(pc.max(fractions).as_py() or 0, 38))]
    for arrow_type in types:
        with suppress(pa.ArrowInvalid):
            return texts.cast(arrow_type)
    return texts
