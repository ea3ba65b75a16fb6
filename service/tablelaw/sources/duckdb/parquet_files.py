"""Read one or several Parquet files as a table, in place: that is as fast as a copy."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import duckdb
import pyarrow as pa

from tablelaw.errors import SourceError
from tablelaw.sources.duckdb.arrow_types import MAX_DECIMAL_DIGITS, lossless
from tablelaw.sources.duckdb.connection import Connection
from tablelaw.sources.duckdb.loaded import Loaded, numbered, path_literal
from tablelaw.sources.spelling import quoted

_OWN_NAMES = {"file_row_number", "file_index"}


def load_parquet(paths: Sequence[Path], hive: bool, connection: Connection, into: str) -> Loaded:
    """Parts are matched by their columns' names. With `hive`, folders such as day=1 add columns."""
    versions = list(map(_version, paths))
    files = f"[{', '.join(map(path_literal, paths))}]"
    options = f"hive_partitioning = {hive}, union_by_name = {len(paths) > 1}"
    with connection.guarded():
        try:
            schema = connection.raw.sql(
                f"SELECT DISTINCT name, type, precision FROM parquet_schema({files})"
            ).fetchall()
            if any(kind == "INT96" for _, kind, _ in schema):
                options += _old_timestamps(connection, f"{files}, {options}")
            scan = f"read_parquet({files}, {options})"
            names = connection.raw.sql(f"FROM {scan}").columns
        except (duckdb.InvalidInputException, duckdb.IOException, duckdb.BinderException):
            raise _unreadable(paths) from None
    query = numbered(names, list(map(quoted, names)), _row_number(connection, paths, names), scan)
    if wide := any((precision or 0) > MAX_DECIMAL_DIGITS for *_, precision in schema):
        query = _with_wide_decimals(connection, paths, names, query, into)

    def check_unchanged() -> None:
        for path, version in zip(paths, versions, strict=True):
            if _version(path) != version:
                raise SourceError(f"{path} changed while it was read. Run again.", transient=True)

    return Loaded(query, None if wide else query, check_unchanged)


def _unreadable(paths: Sequence[Path]) -> SourceError:
    if len(paths) == 1:
        return SourceError(f"{paths[0]} is no whole Parquet file. Write it again.")
    return SourceError(
        f"One of {len(paths):,} parts, which begin with {paths[0]}, is no whole Parquet file, "
        "or their partitions differ. Write them again."
    )


def _old_timestamps(connection: Connection, arguments: str) -> str:
    """INT96 holds nanoseconds and any year, and DuckDB can keep only one or the other."""
    rows = connection.raw.sql(f"FROM read_parquet({arguments}, int96_as = 'struct')")
    tests = [
        f"nanosecond({quoted(name)}.time) % 1000 <> 0"
        for name, kind in zip(rows.columns, rows.types, strict=True)
        if str(kind) == 'STRUCT(date DATE, "time" TIME_NS)'
    ]
    fine = tests and rows.filter(" OR ".join(tests)).limit(1).fetchall()
    return ", int96_as = 'timestamp_ns'" if fine else ""


def _row_number(connection: Connection, paths: Sequence[Path], names: Sequence[str]) -> str:
    if _OWN_NAMES.intersection(map(str.lower, names)):
        return "row_number() OVER ()"
    if len(paths) == 1:
        return "file_row_number + 1"
    files = ", ".join(map(path_literal, paths))
    sizes = dict(
        connection.rows(f"SELECT file_name, num_rows FROM parquet_file_metadata([{files}])")
    )
    firsts = list(accumulate((sizes[str(path)] for path in paths[:-1]), initial=1))
    return f"{firsts}[CAST(file_index AS BIGINT) + 1] + file_row_number"


def _with_wide_decimals(
    connection: Connection, paths: Sequence[Path], names: Sequence[str], query: str, into: str
) -> str:
    """DuckDB 2.0 reads decimals of more than 38 digits as doubles, so Arrow reads those columns."""
    from pyarrow import parquet

    parts = []
    for path in paths:
        with parquet.ParquetFile(path) as file:
            wide = [field.name for field in file.schema_arrow if "decimal256" in str(field.type)]
            parts.append(file.read(wide))
    table = pa.concat_tables(parts, promote_options="permissive")
    exact = pa.table(list(map(lossless, table.columns)), table.column_names)
    with connection.guarded():
        connection.raw.from_arrow(exact.__arrow_c_stream__()).create(into)
    replaced = (f"exact.{quoted(n)} AS {quoted(n)}" for n in names if n in exact.column_names)
    return (
        f"SELECT scanned.* REPLACE ({', '.join(replaced)}) "
        f"FROM ({query}) AS scanned POSITIONAL JOIN {into} AS exact"
    )


def _version(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
