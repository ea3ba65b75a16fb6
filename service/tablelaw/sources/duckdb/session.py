"""Queries on one relation in DuckDB."""

import re
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Literal, Protocol, Self

import duckdb
import pyarrow as pa
from sqlalchemy import SelectBase, Text, case, cast, func, literal_column

from tablelaw.sources.duckdb.connection import Connection
from tablelaw.sources.names import called_functions
from tablelaw.sources.protocols import Column, ColumnKind, Expression, TableName
from tablelaw.sources.session import (
    Canonical,
    StoredColumn,
    StoredTable,
    ranked,
    unchanged,
    unrepeatable,
)
from tablelaw.sources.spelling import spell, text_literal

_BATCH_ROWS, _BATCH_CELLS, _BATCH_BYTES = 2**16, 2**21, 2**25
# DuckDB cuts a result by rows, however long they are, so a batch is joined from short pieces.
_PIECE_ROWS = 2**13
# Under a lower limit of memory, batches and pieces shrink with it, to a quarter at most.
_AMPLE_BYTES = 2 * 10**9
# Some table functions, such as enable_logging and checkpoint, write.
_VOLATILE = """
    SELECT function_name FROM duckdb_functions() WHERE function_name IN ({names})
    GROUP BY function_name
    HAVING bool_and(coalesce(stability = 'VOLATILE',
                             function_type = 'table' AND function_name !~
                                 'read_.*|parquet_.*|json_each|json_tree|unnest'))
"""
_INTEGERS = [u + size + "int" for u in ("", "u") for size in ("tiny", "small", "big", "huge")]
_TIMESTAMPS = ["timestamp" + unit for unit in ("", "_s", "_ms", "_ns", "tz_ns", " with time zone")]
_KINDS: dict[str, ColumnKind] = {
    **dict.fromkeys((*_INTEGERS, "integer", "uinteger"), "integer"),
    **dict.fromkeys(("float", "double"), "float"),
    **dict.fromkeys(_TIMESTAMPS, "timestamp"),
    "decimal": "decimal",
    "date": "date",
    "time": "time",
    "interval": "interval",
    "varchar": "text",
}


def _one_zero_one_nan(value: Expression) -> Expression:
    return case(
        (value == literal_column("0"), literal_column("0")),
        (func.isnan(value), literal_column("'nan'::FLOAT")),
        else_=value,
    )


def _without_labels(text: str) -> str:
    """DuckDB spells an enum's type by its labels, which are cell values."""
    return re.sub(r"ENUM\((?:'[^']*'|, )*\)", "ENUM", text)


def _text(value: Expression) -> Expression:
    return cast(value, Text)


# Any type not named here is ranked.
_CANONICAL: dict[str, Canonical] = {
    **dict.fromkeys((*_KINDS.keys() - {"interval"}, "boolean", "blob", "uuid"), unchanged),
    **dict.fromkeys(("float", "double"), _one_zero_one_nan),
    # Arrow has no 128-bit integers.
    **dict.fromkeys(("hugeint", "uhugeint"), _text),
    "enum": func.enum_code,
}


def stored_columns(
    connection: Connection, sql: str, *, may_collate: bool = True
) -> tuple[StoredColumn, ...]:
    with connection.guarded():
        shape = connection.raw.sql(sql)
    types = shape.types
    has_text = any(data_type.id == "varchar" for data_type in types)
    collated = _collated(connection, sql, len(types)) if may_collate and has_text else set()
    return tuple(
        StoredColumn(
            Column(name, _without_labels(str(data_type)), _KINDS.get(data_type.id, "other")),
            ranked if position in collated else _CANONICAL.get(data_type.id, ranked),
        )
        for position, (name, data_type) in enumerate(zip(shape.columns, types, strict=True))
    )


def _collated(connection: Connection, sql: str, width: int) -> set[int]:
    """DuckDB 2.0 shows a collation nowhere but in a table's definition."""
    names = ", ".join(f"c{position}" for position in range(width))
    [(definition,)] = connection.rows(
        f"CREATE OR REPLACE TEMP TABLE tablelaw_shape AS FROM ({sql}) AS shape({names}) LIMIT 0;"
        "SELECT sql FROM duckdb_tables() WHERE temporary AND table_name = 'tablelaw_shape'"
    )
    return set(map(int, re.findall(r"[( ]c(\d+) \w+ COLLATE ", definition)))


def _joined(
    pieces: Iterable[pa.RecordBatch], enough_rows: int, enough_bytes: float
) -> Iterator[pa.RecordBatch]:
    held, rows, size_bytes = [], 0, 0
    for piece in pieces:
        held.append(piece)
        rows, size_bytes = rows + len(piece), size_bytes + piece.get_total_buffer_size()
        if rows >= enough_rows or size_bytes >= enough_bytes:
            batch = pa.concat_batches(held) if len(held) > 1 else piece
            held, rows, size_bytes = [], 0, 0
            yield batch
    if held:
        yield pa.concat_batches(held)


class Catalog(Protocol):
    """The tables that one connection can read."""

    @property
    def stand_ins(self) -> Mapping[TableName, str]:
        """For each file that has been read, the query by which a user reads it."""

    def tables(self) -> Sequence[TableName]: ...

    def read(self, name: TableName) -> StoredTable: ...


class DuckdbSession:
    """Implements `Session`."""

    dialect: Literal["duckdb"] = "duckdb"

    def __init__(self, connection: Connection, catalog: Catalog, name: TableName) -> None:
        self._connection = connection
        self._catalog = catalog
        self.table = catalog.read(name)
        connection.begin()

    def tables(self) -> Sequence[TableName]:
        return self._catalog.tables()

    def other(self, name: TableName) -> Self:
        session = copy(self)
        session.table = self._catalog.read(name)
        return session

    def spell(self, query: SelectBase, *, for_user: bool = False) -> str:
        return spell(query, self._catalog.stand_ins if for_user else None)

    def objection(self, sql: str) -> str | None:
        raw = self._connection.raw
        with self._connection.guarded():
            try:
                if len(raw.extract_statements(sql)) != 1:
                    return "it holds a second statement."
                raw.sql(sql)
            except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
                return " ".join(_without_labels(str(error)).partition("\n\nLINE")[0].split())
        return unrepeatable(self._volatile_functions(sql))

    def describe(self, name: str, sql: str) -> StoredColumn:
        stored, *_ = stored_columns(self._connection, sql)
        return replace(stored, column=replace(stored.column, name=name))

    def as_text(self, value: Expression) -> Expression:
        return _text(value)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._connection.rows(sql)

    def batches(self, sql: str) -> Generator[pa.RecordBatch]:
        rows = 0
        scale = min(max(self._connection.budget.memory_bytes / _AMPLE_BYTES, 0.25), 1)
        with self._connection.guarded():
            result = self._connection.raw.sql(sql)
            size = min(_BATCH_ROWS, _BATCH_CELLS // len(result.columns))
            with result.to_arrow_reader(min(size, int(_PIECE_ROWS * scale))) as reader:
                for batch in _joined(reader, size, _BATCH_BYTES * scale):
                    # An interrupt between two batches finds no query to stop.
                    self._connection.budget.check()
                    rows += len(batch)
                    yield batch
        # DuckDB 2.0 may keep the memory of a large streamed query until it is given another.
        if rows >= _PIECE_ROWS:
            self.rows("SELECT 1")

    def _volatile_functions(self, sql: str) -> list[str]:
        names = ", ".join(map(text_literal, called_functions(sql)))
        return [name for (name,) in self.rows(_VOLATILE.format(names=names))] if names else []
