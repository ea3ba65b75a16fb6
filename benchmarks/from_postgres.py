"""TPC-H lineitem at scale 0.1 in Postgres: the read beside COPY, and a default profile."""

import shutil
import subprocess
from pathlib import Path

import duckdb
import psycopg

from benchmarks import tables
from benchmarks.measure import print_table, profile, typical, warm_seconds
from tablelaw.compute.hybrid.reading import rows_query
from tests.support import postgres
from tests.support.tables import open_table


def load_lineitem(url: str, scale: float = 0.1) -> None:
    load_table(url, "lineitem", tables.tpch("lineitem", scale), tables.tpch_csv("lineitem", scale))


def load_table(url: str, name: str, parquet: Path, csv: Path) -> None:
    """The Parquet file gives the types, and the CSV file the same rows."""
    described = duckdb.sql(f"FROM '{parquet}'")
    layout = ", ".join(map("{} {}".format, described.columns, described.types))
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE TABLE {name} ({layout})")
        with (
            connection.cursor().copy(f"COPY {name} FROM STDIN (FORMAT csv, HEADER)") as copy,
            csv.open("rb") as file,
        ):
            shutil.copyfileobj(file, copy)
        connection.execute(f"VACUUM ANALYZE {name}")


def seconds_to_copy(url: str, query: str) -> float:
    """By psql, which is as fast as a client gets."""
    command = [postgres.find_binaries() / "psql", url, "-Xc", f"COPY ({query}) TO STDOUT"]
    return warm_seconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True))[0]


def read(url: str) -> str:
    """Do all that comes before the search, and return the query that read the rows."""
    with open_table(url, "lineitem") as table:
        table.counts(table.profiled_columns)
        return table.snapshot.sql(rows_query(table.snapshot, table.profiled_columns))


def main() -> None:
    if postgres.find_binaries() is None:
        print("not run: install Postgres")
        return
    with postgres.local_cluster() as cluster:
        load_lineitem(cluster.url)
        seconds, query = warm_seconds(lambda: read(cluster.url))
        copied = seconds_to_copy(cluster.url, query)
        places = ", ".join(str(place) for place in range(1, 17))
        grouped = f"SELECT *, count(*) FROM ({query}) AS rows GROUP BY {places}"
        print_table(
            ["step", "measured"],
            [
                ["`COPY ... TO STDOUT` of the query", f"{copied:.2f} s"],
                [
                    "the same, grouped by all columns",
                    f"{seconds_to_copy(cluster.url, grouped):.2f} s",
                ],
                [
                    "from connecting until the search starts",
                    f"{seconds:.2f} s, {seconds / copied:.2f}×",
                ],
                ["`tablelaw profile` with the defaults", typical(lambda: profile(cluster.url))],
            ],
        )
