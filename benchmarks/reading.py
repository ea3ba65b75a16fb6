"""Reading and typing CSV files beside DuckDB's bare read, and a schema of many small tables."""

from pathlib import Path

import duckdb

from benchmarks import tables
from benchmarks.measure import print_table, profile, warm_seconds
from tests.support import postgres
from tests.support.sources import open_snapshot, row_count

SMALL_TABLES = 300


def read(path: Path) -> int:
    with open_snapshot(path) as snapshot:
        return row_count(snapshot)


def read_bare(path: Path) -> None:
    with duckdb.connect() as connection:
        connection.execute(f"CREATE TABLE t AS FROM read_csv('{path}')")


def compare(name: str, path: Path | None) -> list[str]:
    if path is None:
        return [name, tables.NOT_RUN]
    ours, rows = warm_seconds(lambda: read(path))
    bare, _ = warm_seconds(lambda: read_bare(path))
    return [name, f"{rows:,}", f"{ours:.2f} s", f"{bare:.2f} s", f"{ours / bare:.1f}×"]


def profile_small_tables() -> str:
    if postgres.find_binaries() is None:
        return "not run: install Postgres"
    rows = "SELECT n AS id, n % 20 AS zip, 'town ' || n % 10 AS town, n * 1.5 AS cost"
    with postgres.local_cluster() as cluster:
        for number in range(SMALL_TABLES):
            creation = f"CREATE TABLE t{number} AS {rows} FROM generate_series(1, 200) n"
            postgres.execute(cluster.url, creation)
        profile(cluster.url, "t0")
        return str(profile(cluster.url))


def main() -> None:
    files = {
        "lineitem": tables.tpch_csv("lineitem", 0.1),
        "flights": tables.nycflights_csv("flights"),
        "adult": tables.public("dependencies/adult.csv"),
    }
    print_table(
        ["CSV file", "rows", "tablelaw", "DuckDB's `read_csv` into a table", "ratio"],
        (compare(name, path) for name, path in files.items()),
    )
    print_table(
        ["Postgres schema", "`tablelaw profile`"],
        [[f"{SMALL_TABLES} tables of 200 × 4", profile_small_tables()]],
    )
