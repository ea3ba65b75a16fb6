"""Reading and typing CSV files beside DuckDB's bare read and the release, and many small tables."""

import os
import sys
from pathlib import Path
from statistics import median

import duckdb

from benchmarks import tables
from benchmarks.measure import ROOT, print_table, process, profile, warm_seconds
from benchmarks.release import VARIABLE
from tests.support import postgres
from tests.support.sources import open_snapshot, row_count

SMALL_TABLES = 300
# The configuration's classes are the way to open a table that both versions have.
_WARM_READ = """
import sys
from benchmarks.measure import warm_seconds
from tablelaw.budget import Budget
from tablelaw.config.jobs import Config
from tablelaw.sources.opening import open_source

job = {"source": "file", "tables": ["*"]}
config = Config.checked({"sources": {"file": {"url": sys.argv[1]}}, "jobs": {"job": job}})
job = config.jobs["job"]

def read():
    source = open_source(config.sources["file"])
    with source.snapshot(source.tables()[0], job.tables[0], job.today(), Budget()):
        pass

print(warm_seconds(read)[0])
"""


def read(path: Path) -> int:
    with open_snapshot(path) as snapshot:
        return row_count(snapshot)


def read_bare(path: Path) -> None:
    with duckdb.connect() as connection:
        connection.execute(f"CREATE TABLE t AS FROM read_csv('{path}')")


def read_in(checkout: Path, path: Path) -> float:
    env = os.environ | {"PYTHONPATH": str(checkout / "service")}
    return float(process(sys.executable, "-B", "-c", _WARM_READ, path, env=env).output)


def against_release(path: Path) -> str:
    if not (given := os.environ.get(VARIABLE)):
        return f"not run: set {VARIABLE}"
    return f"{median(read_in(ROOT, path) / read_in(Path(given), path) for _ in range(9)):.2f}×"


def compare(name: str, path: Path | None) -> list[str]:
    if path is None:
        return [name, tables.NOT_RUN]
    ours, rows = warm_seconds(lambda: read(path))
    bare, _ = warm_seconds(lambda: read_bare(path))
    times = f"{ours:.2f} s", f"{bare:.2f} s", f"{ours / bare:.1f}×"
    return [name, f"{rows:,}", *times, against_release(path)]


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
        [
            "CSV file",
            "rows",
            "tablelaw",
            "DuckDB's `read_csv` into a table",
            "ratio",
            "to the release",
        ],
        (compare(name, path) for name, path in files.items()),
    )
    print_table(
        ["Postgres schema", "`tablelaw profile`"],
        [[f"{SMALL_TABLES} tables of 200 × 4", profile_small_tables()]],
    )
