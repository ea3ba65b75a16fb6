from decimal import Decimal

import pytest

from tablelaw.audits.discovery.finder import explain_dependency
from tablelaw.audits.discovery.scan import open_pairs
from tablelaw.audits.tolerance.plan import encoding_of
from tests.audits.test_tolerance import by_columns, discover
from tests.audits.test_tolerance_in_parts import SHARD_SIZE, USEFUL, ledger
from tests.support import spark
from tests.support.tables import open_table

pytestmark = spark.NEEDS_CLUSTER


@pytest.mark.slow
def test_spark_gives_the_findings_of_duckdb(spark_database, duckdb_database):
    columns = {
        name: cells
        for name, cells in ledger(1200).items()
        if name in ("id", "taxed", "net", "gross")
    }

    def findings(database, shard_size):
        with open_table(database, database.load("t", **columns), "pushdown", key=["id"]) as table:
            found = discover(table, "0.01", shard_size, **USEFUL)
            subject = by_columns(found)[("taxed", "net"), "gross"].subject
            return found, explain_dependency(table, subject, Decimal("0.01"), 3, shard_size)

    assert findings(spark_database, SHARD_SIZE) == findings(duckdb_database, None)


def test_the_executors_count_a_dependency_and_find_a_column_plain(spark_database):
    name = spark_database.load("t", x=[1, 1, 2, 2, 2, None], y=[100, 101, 7, 7, 9, 5])
    with open_table(spark_database, name, "pushdown") as table:
        encodings = dict(
            enumerate(encoding_of(table.snapshot, n, Decimal("0.01"), {}) for n in "xy")
        )
        with open_pairs(table.snapshot, encodings, 6, SHARD_SIZE, table.budget) as pairs:
            [(_, _, counts)] = pairs.count({(0,): {1: 1}}, {})
            assert [pairs.is_plain(column) for column in encodings] == [True, False]

    assert (counts.close_pairs, counts.violating_pairs, counts.violating_rows) == (4, 2, 1)
