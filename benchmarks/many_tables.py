"""A default job over 1,000 small tables in one DuckDB file, against the release."""

from functools import partial
from pathlib import Path

import duckdb

from benchmarks import tables
from benchmarks.release import Case, compare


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


def main() -> None:
    source = partial(tables.cached, "thousand-tables.duckdb", small_tables)
    compare([Case("1,000 tables of 200 to 650 rows", source, 25 / 91)])
