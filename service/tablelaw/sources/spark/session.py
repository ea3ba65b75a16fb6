"""Runs queries on one relation in Spark."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, types
from sqlalchemy import BigInteger, SelectBase, Text, case, cast, func, literal_column

from tablelaw.sources.names import called_functions, unused_name
from tablelaw.sources.protocols import Batches, Column, ColumnKind, Expression, TableName
from tablelaw.sources.session import (
    Canonical,
    Place,
    StoredColumn,
    StoredTable,
    ranked,
    unchanged,
    unrepeatable,
)
from tablelaw.sources.spark.connection import Connection
from tablelaw.sources.spark.spelling import quoted, spell

_KINDS: dict[str, ColumnKind] = {
    **dict.fromkeys(("tinyint", "smallint", "int", "bigint"), "integer"),
    **dict.fromkeys(("float", "double"), "float"),
    **dict.fromkeys(("timestamp", "timestamp_ntz"), "timestamp"),
    **dict.fromkeys(("string", "varchar", "char"), "text"),
    "decimal": "decimal",
    "date": "date",
}
# Spark does not tell a client which functions are volatile. Its clock moves with each query.
_UNREPEATABLE = {
    *("rand", "randn", "random", "randstr", "uniform", "uuid", "shuffle"),
    *("now", "current_timestamp", "localtimestamp", "current_time"),
    *("monotonically_increasing_id", "spark_partition_id", "reflect", "try_reflect", "java_method"),
}


def _one_zero_one_nan(value: Expression) -> Expression:
    return case(
        (value == literal_column("0"), literal_column("0")),
        (func.isnan(value), func.double("NaN")),
        else_=value,
    )


def _ranked_by_hash(value: Expression) -> Expression:
    """Like `ranked`, but only values of one hash are sorted together, so all executors share it."""
    hashed = func.hash(value)
    rank = func.dense_rank().over(partition_by=hashed, order_by=value)
    return case((value.is_not(None), cast(hashed, BigInteger) * 2**32 + rank))


def _least_spelling(text: Expression) -> Expression:
    return func.min(func.binary(text)).over(partition_by=text)


_CANONICAL: dict[str, Canonical] = {
    **dict.fromkeys((*_KINDS, "boolean", "binary"), unchanged),
    **dict.fromkeys(("float", "double"), _one_zero_one_nan),
}


def _stored_column(field: types.StructField) -> StoredColumn:
    data_type = field.dataType.simpleString()
    base = data_type.partition("(")[0]
    kind = _KINDS.get(base.partition(" collate ")[0], "other")
    canonical = _CANONICAL.get(base, _ranked_by_hash)
    if " collate " in data_type:
        # Spark's hash() ignores collations.
        canonical = _least_spelling if kind == "text" else ranked
    return StoredColumn(Column(field.name, data_type, kind), canonical)


def list_tables(connection: Connection, paths: Mapping[str, str]) -> list[TableName]:
    """Return the Parquet files that the settings name, or else the catalog's tables."""
    if paths:
        return [TableName(None, name) for name in sorted(paths)]
    with connection.guarded():
        sql = connection.spark.sql
        # Spark quotes a schema's name here where it needs quotes.
        found = sorted(
            (schema.strip("`").replace("``", "`"), table.tableName)
            for (schema,) in sql("SHOW SCHEMAS").collect()
            for table in sql(f"SHOW TABLES IN {schema}").collect()
            if not table.isTemporary
        )
    return [TableName(*name) for name in found]


class SparkTableSession:
    """Implements `Session`. The sessions of one connection share `opened`."""

    dialect: Literal["spark"] = "spark"

    def __init__(
        self,
        connection: Connection,
        name: TableName,
        paths: Mapping[str, str],
        opened: dict[TableName, "SparkTableSession"],
    ) -> None:
        self.connection = connection
        self._paths = paths
        self._opened = opened
        origin = quoted("parquet", paths[name.name]) if paths else quoted(name.schema, name.name)
        pinned = f"tablelaw_pinned_{len(opened)}"
        self._query, self._query_for_user = f"SELECT * FROM {pinned}", f"SELECT * FROM {origin}"
        with connection.guarded():
            frame = connection.spark.sql(self._query_for_user)
            self.table = StoredTable(name, tuple(map(_stored_column, frame.schema)))
            with suppress(AnalysisException):
                frame = self._with_places(origin)
            # A view of a frame keeps the frame's list of files, so later ones go unseen.
            frame.createOrReplaceTempView(pinned)
        opened[name] = self

    def tables(self) -> Sequence[TableName]:
        return list_tables(self.connection, self._paths)

    def other(self, name: TableName) -> "SparkTableSession":
        opened = self._opened
        return opened.get(name) or SparkTableSession(self.connection, name, self._paths, opened)

    def _with_places(self, origin: str) -> DataFrame:
        """Name rows by their file and their number in it. Spark knows these for Parquet only."""
        taken = [stored.column.name for stored in self.table.columns]
        file, row = (unused_name(name, taken) for name in ("_file", "_row"))
        query = (
            f"SELECT *, _metadata.file_path AS {quoted(file)}, "
            f"_metadata.row_index + 1 AS {quoted(row)} FROM {origin}"
        )
        frame = self.connection.spark.sql(query)
        frame.schema  # noqa: B018 - Spark Connect analyses a query only when asked.
        place = (Place("_file", file, integer=False), Place("_row", row))
        self.table, self._query_for_user = replace(self.table, place=place), query
        return frame

    def spell(self, query: SelectBase, *, for_user: bool = False) -> str:
        return spell(
            query,
            {
                name: each._query_for_user if for_user else each._query
                for name, each in self._opened.items()
            },
        )

    def objection(self, sql: str) -> str | None:
        if changing := sorted(_UNREPEATABLE.intersection(called_functions(sql))):
            return unrepeatable(changing)
        with self.connection.guarded():
            try:
                self.connection.spark.sql(sql).schema  # noqa: B018
            except AnalysisException as error:
                return " ".join(str(error).partition("SQLSTATE")[0].split())
        return None

    def describe(self, name: str, sql: str) -> StoredColumn:
        with self.connection.guarded():
            [field] = self.connection.spark.sql(sql).schema
        return _stored_column(types.StructField(name, field.dataType))

    def as_text(self, value: Expression) -> Expression:
        return cast(value, Text)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self.connection.guarded():
            return [tuple(row) for row in self.connection.spark.sql(sql).collect()]

    def batches(self, sql: str) -> Generator[pa.RecordBatch]:
        """Spark streams only rows, so each batch travels as one."""
        with self.connection.guarded():
            packed = self.connection.spark.sql(sql).mapInArrow(_packed, PAYLOAD)
            for (payload,) in packed.toLocalIterator():
                self.connection.budget.check()
                yield from pa.ipc.open_stream(payload)


PAYLOAD = "payload binary"


def as_payload(data: bytes) -> pa.RecordBatch:
    return pa.record_batch({"payload": [data]})


def as_stream(batch: pa.RecordBatch) -> bytes:
    return b"".join([batch.schema.serialize(), batch.serialize()])


def _packed(batches: Batches) -> Batches:
    return (as_payload(as_stream(batch)) for batch in batches if len(batch))
