"""Tell DuckDB, Parquet and CSV files apart, and read Parquet."""

from functools import partial
from pathlib import Path

import duckdb

from tablelaw.errors import SourceError, UsageError
from tablelaw.sources.duckdb.connection import Connection
from tablelaw.sources.duckdb.csv_file import load_csv
from tablelaw.sources.duckdb.csv_text import COMPRESSIONS
from tablelaw.sources.duckdb.database import DatabaseSource
from tablelaw.sources.duckdb.loaded import Loaded, LoadedSource, numbered, path_literal
from tablelaw.sources.protocols import Source
from tablelaw.sources.settings import SourceSettings
from tablelaw.sources.spelling import quoted
from tablelaw.urls import without_password

_NOT_CSV = {".xls", ".xlsx", ".ods", ".json", ".jsonl", ".ndjson", ".xml", ".zip", ".sqlite", ".db"}


def file_source(path: Path, settings: SourceSettings) -> Source:
    head = _first_bytes(path)
    path = path.absolute()
    inner = Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path
    if path.suffix == ".duckdb" or head[8:12] == b"DUCK":
        return DatabaseSource(path, settings.lock_timeout.total_seconds())
    if head.startswith(b"PAR1\x15") or path.suffix == ".parquet":
        return LoadedSource({inner.stem: partial(_load_parquet, path)})
    if inner.suffix.lower() in _NOT_CSV:
        raise UsageError(f"{path} is no DuckDB, Parquet or CSV file. Export it as one of these.")
    return LoadedSource({inner.stem: partial(load_csv, path, settings)})


def _first_bytes(path: Path) -> bytes:
    try:
        # A pipe could be read only once.
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is a folder or a pipe. Name one file.")
        with path.open("rb") as file:
            return file.read(16)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "No such file"
        raise UsageError(f"Cannot read {without_password(str(path))}: {cause}.") from None


def _load_parquet(path: Path, connection: Connection, _into: str) -> Loaded:
    """It is read in place, which for Parquet is as fast as a copy and takes no memory."""
    version = _version(path)
    scan = f"read_parquet({path_literal(path)}, hive_partitioning = false)"
    with connection.guarded():
        try:
            names = connection.raw.sql(f"FROM {scan}").columns
        except (duckdb.InvalidInputException, duckdb.IOException):
            raise SourceError(f"{path} is no whole Parquet file. Write it again.") from None
    hidden = "file_row_number" in map(str.lower, names)
    number = "row_number() OVER ()" if hidden else "file_row_number + 1"
    query = numbered(names, [quoted(name) for name in names], number, scan)

    def check_unchanged() -> None:
        if _version(path) != version:
            raise SourceError(f"{path} changed while it was read. Run again.", transient=True)

    return Loaded(query, query, check_unchanged)


def _version(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
