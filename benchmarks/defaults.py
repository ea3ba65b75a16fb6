"""A job with every kind of law, the suspects and the watch, against the release's default job."""

from functools import partial

from benchmarks import tables
from benchmarks.release import Case, compare


def main() -> None:
    compare(
        [
            Case("a CSV file of 1,000 rows", tables.small_csv, 1, runs=7),
            Case("the same by `tablelaw profile`", tables.small_csv, 1, [], runs=7),
            Case("flights", partial(tables.nycflights_csv, "flights"), 2, runs=3),
            Case("lineitem", partial(tables.tpch_csv, "lineitem", 0.1), 2, runs=3),
        ]
    )
