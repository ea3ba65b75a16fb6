import pytest

from tests.support import spark
from tests.watch.test_watch import LAST_DAY, news, orders, watched

pytestmark = spark.NEEDS_CLUSTER


@pytest.mark.parametrize("time", ["placed_on::timestamptz", "NULL::date"])
def test_spark_finds_what_duckdb_does(spark_database, duckdb_database, tmp_path, time):
    orders(duckdb_database)
    duckdb_database.execute(f"""
        UPDATE orders SET status = 'payed', amount = 'NaN', code = lower(code)
            WHERE {LAST_DAY} AND id % 5 = 0;
        SET TimeZone = 'UTC';
        CREATE OR REPLACE TABLE orders AS SELECT id, amount, status, code, {time} AS at FROM orders;
        COPY orders TO '{tmp_path}/orders.parquet'""")
    spark_database.create("orders", f"SELECT * FROM parquet.`{tmp_path}/orders.parquet`")

    found, expected = watched(spark_database), watched(duckdb_database)

    assert news(found) == news(expected)
    assert [m.value for m in found.metrics] == pytest.approx([m.value for m in expected.metrics])
