from decimal import Decimal

import pytest

from tablelaw.jobs.tolerance import explain_dependency
from tests.jobs.test_tolerance import by_columns, discover
from tests.jobs.test_tolerance_in_parts import ROOM, USEFUL, ledger
from tests.support import spark
from tests.support.tables import open_table

pytestmark = [*spark.NEEDS_CLUSTER, pytest.mark.slow]


def test_spark_gives_the_findings_of_duckdb(spark_database, duckdb_database):
    columns = {
        name: cells
        for name, cells in ledger(1200).items()
        if name in ("id", "taxed", "net", "gross")
    }

    def findings(database, room):
        with open_table(database, database.load("t", **columns), "pushdown", key=["id"]) as table:
            found = discover(table, "0.01", room, **USEFUL)
            subject = by_columns(found)[("taxed", "net"), "gross"].subject
            return found, explain_dependency(table, subject, Decimal("0.01"), 3, room)

    assert findings(spark_database, ROOM) == findings(duckdb_database, None)
