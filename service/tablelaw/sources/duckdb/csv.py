"""Read a CSV file into a table."""

from pathlib import Path

from tablelaw.config.sources import SourceSettings
from tablelaw.sources.duckdb.connection import Connection
from tablelaw.sources.duckdb.single_table import Loaded
from tablelaw.sources.spelling import text_literal


def load_csv(path: Path, settings: SourceSettings, connection: Connection) -> Loaded:
    scan = f"read_csv({text_literal(str(path))}, sample_size = -1)"
    connection.rows(f"CREATE TABLE tablelaw_rows AS FROM {scan}")
    return Loaded(
        "SELECT *, rowid + 1 AS _row FROM tablelaw_rows",
        f"SELECT *, row_number() OVER () AS _row FROM {scan}",
    )
