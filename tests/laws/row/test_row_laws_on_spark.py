from datetime import date, datetime
from decimal import Decimal

import pytest

from tablelaw.laws.formula.law import Formula
from tests.laws.row.test_counting_row_laws import CELLS, check_numbers
from tests.support import spark
from tests.support.tables import open_table

pytestmark = [*spark.NEEDS_CLUSTER, pytest.mark.slow]


def test_spark_finds_and_counts_them_too(spark_database):
    check_numbers(spark_database, CELLS[float])
    days = [date(2025, 1, 1 + at) for at in range(28)]
    seen = [datetime(2025, 1, 1 + at, 6 + (at == 3)) for at in range(28)]
    spark_database.load("t", day=days, seen=seen, price=[Decimal("1.5")] * 28, ok=[True] * 28)
    law = Formula("seen = day + 6 hours")

    with open_table(spark_database, "t", "pushdown") as table:
        first = table.sample().sort_by("day").to_pylist()[0]
        assert [*first.values()] == [days[0], seen[0], 1.5, "true"]
        assert [row.expected for row in law.evidence(table, 9)] == ["2025-01-04 06:00:00"]
