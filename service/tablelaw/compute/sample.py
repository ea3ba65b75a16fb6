"""A bounded sample of a table's rows, which is alike in its types for every source."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sqlalchemy import func, select

from tablelaw.compute.arrow import from_arrow, to_arrow
from tablelaw.sources.functions.hashes import HASH_RANGE, row_hash
from tablelaw.sources.protocols import Column, Expression, Query, Snapshot

MAX_TEXT_LENGTH = 256
_MAX_ROWS, _MIN_ROWS, _MAX_CELLS = 10_000, 1_000, 500_000
_FIRST_ROWS = 1_000
_HASHED_COLUMNS = 6
_DAY, _CLOCK = r"\d{4}-\d\d-\d\d", r"(?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d{1,6})?"
# Every source spells a timestamp in UTC.
_MOMENTS = {
    "date": (f"^(?P<moment>{_DAY})$", pa.date32()),
    "timestamp": (rf"^(?P<moment>{_DAY} {_CLOCK})\d*(?:\+00)?$", pa.timestamp("us")),
    "time": (f"^(?P<moment>{_DAY} {_CLOCK})$", pa.time64("us")),
}


def read_first_rows(snapshot: Snapshot, row_count: int) -> pa.Table:
    """Read the usable columns. A table that is its own sample comes whole, with its hashes."""
    columns = snapshot.info.usable_columns
    if row_count <= _sample_size(columns):
        return _fetch(
            snapshot, select(*_cells(snapshot), row_hash(snapshot, columns).label("hash"))
        )
    return _fetch(snapshot, select(*_cells(snapshot)).limit(_FIRST_ROWS))


def draw_sample(snapshot: Snapshot, row_count: int, first_rows: Callable[[], pa.Table]) -> pa.Table:
    """Read the rows with the least hashes, in that order. See `OpenTable.sample`."""
    columns = snapshot.info.usable_columns
    size = _sample_size(columns)
    rows = (
        first_rows().sort_by("hash")
        if row_count <= size
        else _least_hashes(snapshot, row_count, size)
    )
    typed = [_typed(rows.column(at).combine_chunks(), each) for at, each in enumerate(columns)]
    return pa.Table.from_arrays(typed, [column.name for column in columns])


def _sample_size(columns: Sequence[Column]) -> int:
    return min(max(_MAX_CELLS // len(columns), _MIN_ROWS), _MAX_ROWS)


def _least_hashes(snapshot: Snapshot, row_count: int, size: int) -> pa.Table:
    columns = snapshot.info.usable_columns
    rows = None
    if len(few := _identifying(snapshot)) < len(columns):
        rows = _read(snapshot, few, size, size / row_count)
    # Hashing a few columns is much cheaper, and does as well if they tell the rows apart.
    if rows is None or len(np.unique(from_arrow(rows["hash"]))) < 0.8 * size:
        rows = _read(snapshot, columns, size, size / row_count)
    if len(rows) < size // 2:
        # The table repeats a few rows, and most of their hashes are over the threshold.
        rows = _read(snapshot, columns, size, 1)
    return rows


def as_floats(values: pa.Array | pa.ChunkedArray) -> NDArray[np.float64]:
    """Return a column of the sample with NaN for NULL. Dates and times become seconds."""
    per_unit = 1.0
    if pa.types.is_date32(values.type):
        values = values.cast(pa.timestamp("us"))
    if pa.types.is_temporal(values.type):
        values, per_unit = values.cast(pa.int64()), 1e6
    values = values.cast(pa.float64(), safe=False)
    floats: NDArray[np.float64] = filled(values, np.nan) / per_unit
    return floats


def filled(values: pa.Array | pa.ChunkedArray, null: float) -> NDArray[Any]:
    """Return numbers with a stand-in for NULL."""
    if values.null_count:
        values = pc.coalesce(values, to_arrow(np.array([null]))[0])
    return from_arrow(values)


def by_frequency(values: pa.ChunkedArray) -> tuple[pa.Array, NDArray[np.intp]]:
    """Return a column's values, the most common first, and each row's place in them from 1.

    NULL has the place 0.
    """
    encoded = values.combine_chunks().dictionary_encode()
    codes = filled(encoded.indices, -1) + 1
    counts = np.bincount(codes, minlength=len(encoded.dictionary) + 1)
    order = np.argsort(-counts[1:], kind="stable")
    places = np.concatenate([[0], np.argsort(order) + 1])
    return encoded.dictionary.take(to_arrow(order)), places[codes]


def can_be_stored(text: str | None) -> bool:
    """A long text of the sample may be only the start of its cell, and the store holds no NUL."""
    return text is None or (len(text) < MAX_TEXT_LENGTH and "\0" not in text)


def _identifying(snapshot: Snapshot) -> Sequence[Column]:
    """Return the declared key, or else a few columns from all over the table."""
    if keys := snapshot.info.declared_keys:
        return [snapshot.column(name) for name in keys[0]]
    columns = snapshot.info.usable_columns
    places = np.linspace(0, len(columns) - 1, min(_HASHED_COLUMNS, len(columns)))
    return [columns[round(place)] for place in places]


def _read(snapshot: Snapshot, hashed: Sequence[Column], size: int, share: float) -> pa.Table:
    number = row_hash(snapshot, hashed)
    order = number.label("hash")
    query = select(*_cells(snapshot), order).order_by(order).limit(size)
    if share < 0.5:
        # The threshold spares the source from spelling and sorting all rows.
        query = query.where(number <= int(1.2 * share * HASH_RANGE))
    return _fetch(snapshot, query)


def _fetch(snapshot: Snapshot, query: Query) -> pa.Table:
    if batches := list(snapshot.batches(query)):
        return pa.Table.from_batches(batches)
    return pa.table({each.name: to_arrow(np.zeros(0, np.int64)) for each in query.selected_columns})


def _cells(snapshot: Snapshot) -> list[Expression]:
    columns = snapshot.info.usable_columns
    return [_fetched(snapshot, each).label(f"cell_{at}") for at, each in enumerate(columns)]


def _fetched(snapshot: Snapshot, column: Column) -> Expression:
    if column.kind == "float" or (column.kind == "integer" and not _is_huge(column)):
        return snapshot.relation.c[column.name]
    # Given the value, it spells an unreadable cell as NULL.
    text = snapshot.as_text(column.name, snapshot.relation.c[column.name])
    return func.left(text, MAX_TEXT_LENGTH) if column.kind in ("text", "other") else text


def _is_huge(column: Column) -> bool:
    return column.data_type.lower() in ("hugeint", "uhugeint", "ubigint")


def _typed(values: pa.Array, column: Column) -> pa.Array:
    if column.kind == "integer" and not _is_huge(column):
        return values.cast(pa.int64())
    if column.numeric:
        # By way of text, a single-precision 0.1 stays 0.1.
        exact = values if values.type == pa.float64() else values.cast(pa.string())
        return exact.cast(pa.float64())
    text = values.cast(pa.string())
    if column.kind not in _MOMENTS:
        return text
    pattern, data_type = _MOMENTS[column.kind]
    if column.kind == "time":
        text = pc.utf8_replace_slice(text, 0, 0, "1970-01-01 ")
    moments = pc.struct_field(pc.extract_regex(text, pattern), 0)
    return moments.cast(pa.timestamp("us")).cast(data_type)
