"""Tell DuckDB, Parquet and CSV files apart, and read Parquet."""

import re
from functools import partial
from pathlib import Path

from tablelaw.config.sources import SourceSettings
from tablelaw.errors import UsageError
from tablelaw.sources.duckdb.connection import Connection
from tablelaw.sources.duckdb.csv import load_csv
from tablelaw.sources.duckdb.database import DatabaseSource
from tablelaw.sources.duckdb.single_table import ROW_NUMBER, Loaded, SingleTableSource
from tablelaw.sources.names import unused_name
from tablelaw.sources.protocols import Source
from tablelaw.sources.spelling import quoted, text_literal
from tablelaw.urls import without_password


def file_source(path: Path, settings: SourceSettings) -> Source:
    try:
        with path.open("rb") as file:
            head = file.read(16)
    except OSError as error:
        raise UsageError(f"Cannot read {without_password(str(path))}: {error.strerror}.") from None
    path = path.absolute()
    if head[8:12] == b"DUCK":
        return DatabaseSource(path, settings.lock_timeout.total_seconds())
    name = Path(re.sub(r"\.(gz|zst)$", "", path.name)).stem
    if head.startswith(b"PAR1"):
        return SingleTableSource(name, partial(_load_parquet, path))
    return SingleTableSource(name, partial(load_csv, path, settings))


def _load_parquet(path: Path, connection: Connection) -> Loaded:
    scan = f"read_parquet({text_literal(str(path))})"
    with connection.guarded():
        names = connection.raw.sql(f"FROM {scan}").columns
    query = f"SELECT *, file_row_number + 1 AS {quoted(unused_name(ROW_NUMBER, names))} FROM {scan}"
    return Loaded(query, query)
