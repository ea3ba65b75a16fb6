"""Many small tables, in one DuckDB file and in Postgres, against the release."""

from functools import partial
from pathlib import Path

import duckdb

from benchmarks import tables
from benchmarks.release import Case, compare
from tests.support import postgres


def small_tables(path: Path) -> None:
    """Write overlapping ranges of 200 to 650 orders, so that many tables seem to be related."""
    with duckdb.connect(path) as database:
        database.execute("SET enable_progress_bar = false")
        database.execute(f"CREATE TEMP TABLE orders AS FROM '{tables.tpch('orders', 0.1)}'; BEGIN")
        for number in range(1000):
            first, rows = 140 * number, 200 + 50 * (number % 10)
            database.execute(
                f"CREATE TABLE t{number:03} AS FROM orders "
                f"WHERE rowid >= {first} AND rowid < {first + rows}"
            )
        database.execute("COMMIT")


def fill(url: str) -> str:
    """Create 300 tables of 200 rows and 4 columns, each with a key and a dependency."""
    for number in range(300):
        postgres.execute(
            url,
            f"CREATE TABLE t{number:03} AS SELECT n AS id, (7 * n + {number}) % 20 AS zip, "
            f"'city ' || (7 * n + {number}) % 20 / 2 AS city, "
            f"((31 * n * n + {number}) % 9973 / 100.0)::numeric(8, 2) AS amount "
            f"FROM generate_series(1, 200) AS n; ALTER TABLE t{number:03} ADD PRIMARY KEY (id)",
        )
    postgres.execute(url, "ANALYZE")
    return url


def main() -> None:
    file = partial(tables.cached, "thousand-tables.duckdb", small_tables)
    with postgres.local_cluster() as cluster:
        compare(
            [
                Case("`profile` of 300 Postgres tables", partial(fill, cluster.url), 1.1, ()),
                Case("a job on 1,000 tables of 200 to 650 rows", file, 25 / 91),
            ]
        )
