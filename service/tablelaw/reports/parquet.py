"""Writes a view as Parquet, a row group at a time."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq
from sqlalchemy import Boolean, Date, Float, Integer, TableClause
from sqlalchemy.types import TypeEngine

from tablelaw.reports.rows import as_json
from tablelaw.store.types import Json, Timestamp

GROUP_ROWS = 20_000
_ARROW_TYPES = (
    (Boolean, pa.bool_()),
    (Integer, pa.int64()),
    (Float, pa.float64()),
    (Date, pa.date32()),
    (Timestamp, pa.timestamp("us", "UTC")),
    (Json, pa.json_()),
)


def write_parquet(view: TableClause, rows: Iterable[Sequence[object]], file: BinaryIO) -> None:
    """The types come from the view, so they are the same however few or empty the rows are."""
    schema = pa.schema([(column.name, _arrow_type(column.type)) for column in view.c])
    remaining = iter(rows)
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        while group := list(islice(remaining, GROUP_ROWS)):
            columns = map(_array, zip(*group, strict=True), schema.types)
            writer.write_batch(pa.record_batch(list(columns), schema=schema))


def _arrow_type(sql_type: TypeEngine[Any]) -> pa.DataType:
    return next((arrow for kind, arrow in _ARROW_TYPES if isinstance(sql_type, kind)), pa.string())


def _array(values: Sequence[object], arrow_type: pa.DataType) -> pa.Array:
    if arrow_type == pa.json_():
        values = [None if value is None else as_json(value) for value in values]
    return pa.array(values, arrow_type)
