"""The watch on real databases."""

import hashlib
import json
import math
from datetime import date, timedelta
from statistics import fmean
from zoneinfo import ZoneInfo

import pytest

from tablelaw.errors import UsageError
from tablelaw.watch.settings import WatchSettings
from tablelaw.watch.step import Watch, watch_table
from tests.support.tables import RUN_DATE, open_table

YESTERDAY = RUN_DATE - timedelta(1)
LAST_DAY = f"placed_on = DATE '{YESTERDAY}'"


def digest(column, text):
    return hashlib.blake2b(f"{column}:{text}".encode(), key=b"k", digest_size=8).hexdigest()


def orders(database, dated=True):
    """Forty days of 100 rows, up to yesterday."""
    placed = f"DATE '{YESTERDAY}' - (n / 100.0 - 0.499)::int"
    dates = (
        f", {placed} + 9 AS due_on, {placed} AS placed_on, DATE '1950-01-01' + n::int * 6 AS born"
    )
    database.execute(f"""
        CREATE TABLE orders AS SELECT n AS id, (1234 + n * 37 % 900)::float8 AS amount,
            CASE n % 3 WHEN 0 THEN 'open' WHEN 1 THEN 'paid' ELSE 'sent' END AS status,
            (10000 + n * 7)::text || '-AB' AS code {dates if dated else ""}
        FROM generate_series(0, 3999) AS numbers (n)""")


def watched(database, run_date=RUN_DATE, time=None, **options):
    with open_table(database, "orders", run_date=run_date) as table:
        return watch_table(table, Watch(WatchSettings(time=time), digest, **options))


def news(result):
    return [metric.detail for metric in result.metrics if metric.new]


def test_a_days_metrics_are_those_of_its_rows(database):
    orders(database)
    database.execute("UPDATE orders SET amount = NULL WHERE id % 10 = 0")
    database.execute("UPDATE orders SET amount = 'NaN' WHERE id % 10 = 1")
    database.execute("UPDATE orders SET amount = -amount, code = '' WHERE id % 10 = 2")
    rows = database.execute(f"SELECT amount, code FROM orders WHERE {LAST_DAY}")
    amounts = [amount for amount, _ in rows if amount is not None and not math.isnan(amount)]

    result = watched(database, values=True)

    found = {m.label: m.value for m in result.metrics if m.period == YESTERDAY}
    assert (result.time_column, result.unusual) == ("placed_on", [])
    assert found["row_count"] == len(rows) == 100
    assert found["null_share(amount)"] == pytest.approx(0.2)
    assert found["negative_share(amount)"] == fmean(amount < 0 for amount in amounts)
    size = math.exp(fmean(math.log(abs(amount)) for amount in amounts))
    assert found["magnitude(amount)"] == pytest.approx(size)
    assert found["length(code)"] == pytest.approx(fmean(len(code) for _, code in rows))
    assert found["blank_share(code)"] == 0.1


UPDATES = [
    ("amount = NULL", "amount is NULL in 40% of rows"),
    ("amount = amount * 100", "amount is 6.3 times its usual size"),
    ("amount = -amount", "amount is negative in 40% of rows"),
    ("status = 'payed'", "status has 1 new value in 40% of rows"),
    ("code = replace(code, '-', '/')", "code has 1 new format in 40% of rows"),
]


@pytest.mark.parametrize(("update", "told"), UPDATES)
def test_a_bad_column_is_named_on_the_first_night(database, update, told):
    orders(database)
    database.execute(f"UPDATE orders SET {update} WHERE {LAST_DAY} AND id % 5 < 2")

    assert news(watched(database))[0].startswith(f"{told} on {YESTERDAY}")


@pytest.mark.parametrize(("dated", "last"), [(True, YESTERDAY), (False, RUN_DATE)])
@pytest.mark.parametrize(("update", "told"), UPDATES)
def test_a_rewritten_table_is_compared_with_the_last_run(
    duckdb_database, dated, last, update, told
):
    orders(duckdb_database, dated)
    state = watched(duckdb_database, last).state
    duckdb_database.execute(f"UPDATE orders SET {update} WHERE id % 5 < 2")

    result = watched(duckdb_database, state=state)

    assert news(result)[0].startswith(told)
    assert news(watched(duckdb_database, state=result.state)) == []


@pytest.mark.parametrize(
    ("statement", "told"),
    [
        (f"DELETE FROM orders WHERE {LAST_DAY}", "stale: no rows since 2026-03-29, 1 day missing"),
        ("DELETE FROM orders WHERE id >= 3600", "400 old rows lost since the last run (10%)"),
        ("DELETE FROM orders WHERE id >= 500", "3,500 old rows lost since the last run (88%)"),
        (
            f"INSERT INTO orders SELECT * FROM orders WHERE {LAST_DAY}",
            "200 rows on 2026-03-30, 2.0 times the expected 100",
        ),
    ],
)
def test_a_bad_load_is_named_with_its_size(database, statement, told):
    orders(database)
    state = watched(database, YESTERDAY).state
    database.execute(statement)

    assert news(watched(database, state=state))[0] == told


def test_rows_appended_to_a_table_without_dates_are_judged_by_themselves(duckdb_database):
    orders(duckdb_database, dated=False)
    append = "INSERT INTO orders SELECT id + {} * 4000, {}, status, code FROM orders WHERE id < 100"
    state = None
    for back in range(15, -1, -1):
        amount = "amount" if back else "if(id < 40, NULL, amount)"
        duckdb_database.execute(append.format(back + 1, amount))
        result = watched(duckdb_database, RUN_DATE - timedelta(back), state=state)
        state = result.state
        assert bool(news(result)) == (back == 0)

    assert news(result) == ["amount is NULL in 40% of rows on 2026-03-30, usually 0%"]


def test_no_value_is_in_the_result_unless_it_may_be(duckdb_database):
    orders(duckdb_database)
    duckdb_database.execute("ALTER TABLE orders ADD fee float8 DEFAULT 4321")
    duckdb_database.execute(f"UPDATE orders SET status = 'payed' WHERE {LAST_DAY}")

    private, shown = watched(duckdb_database), watched(duckdb_database, values=True)

    kept = repr(private.metrics) + json.dumps(private.state)
    assert not any(text in kept for text in ("payed", "paid", str(math.log(4321))[:8]))
    assert {round(m.value) for m in private.metrics if m.label == "magnitude(fee)"} == {1}
    assert {round(m.value) for m in shown.metrics if m.label == "magnitude(fee)"} == {4321}
    assert "('payed')" in news(shown)[0]


def test_an_archive_is_not_stale(duckdb_database):
    orders(duckdb_database)

    result = watched(duckdb_database, date(2027, 1, 1))

    assert (result.time_column, result.unusual) == (None, [])


def test_a_day_ends_at_midnight_in_the_jobs_time_zone(database):
    orders(database)
    database.execute("ALTER TABLE orders ADD seen_at timestamptz")
    database.execute("UPDATE orders SET seen_at = (placed_on::text || ' 20:00+00')::timestamptz")
    database.execute("UPDATE orders SET seen_at = 'infinity' WHERE id = 2000")

    assert news(watched(database, RUN_DATE + timedelta(1), "seen_at"))[0].startswith("stale")
    tokyo = watched(database, RUN_DATE + timedelta(1), "seen_at", zone=ZoneInfo("Asia/Tokyo"))
    assert news(tokyo) == []


def test_the_time_column_must_hold_times(duckdb_database):
    orders(duckdb_database)

    with pytest.raises(UsageError, match=r"watch\.time must be a date or a timestamp"):
        watched(duckdb_database, time="code")


def test_a_monthly_table_with_a_long_past_is_watched(duckdb_database):
    duckdb_database.execute("""
        CREATE TABLE orders AS SELECT (DATE '2026-03-01' - to_months(n // 50))::date AS placed_on,
            if(n < 50, 100, 1) * (20 + n % 7) AS amount, n AS id FROM range(5000) AS numbers (n)""")

    assert news(watched(duckdb_database)) == ["amount is 100 times its usual size on 2026-03-01"]


def test_awkward_columns_are_watched(postgres_database):
    postgres_database.execute(f"""
        CREATE TYPE pair AS (a int, b text); CREATE TYPE mood AS ENUM ('it''s', '%s');
        CREATE TABLE orders AS SELECT DATE '{YESTERDAY}' - n / 50 AS "day", n % 2 = 0 AS "which",
            ARRAY[n % 3] AS "text", ROW(n % 2, NULL)::pair AS "size", '%s'::mood AS g0,
            n::money AS paid, 1e200 * n::numeric AS huge, (n % 4)::text::char(5) AS padded,
            make_interval(n) AS span, md5(n::text)::uuid AS id, NULL::text AS nothing,
            repeat('é', 200) || n AS long, to_jsonb(n % 3) AS document
        FROM generate_series(0, 999) AS n""")

    result = watched(postgres_database)

    assert (result.time_column, result.unusual) == ("day", [])
    assert len({metric.column_name for metric in result.metrics} - {None}) == 13


def test_a_files_integer_column_may_have_unreadable_cells(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text("id,size\n" + "".join(f"{n},{n or 'NA'}\n" for n in range(200)))

    assert any(metric.column_name == "size" for metric in watched(path).metrics)


def test_numbers_that_no_double_can_hold_do_not_stop_the_watch(postgres_database):
    orders(postgres_database)
    postgres_database.execute("ALTER TABLE orders ALTER amount TYPE numeric")
    postgres_database.execute("UPDATE orders SET amount = 1e400 WHERE id = 1")
    postgres_database.execute("UPDATE orders SET amount = 1e-400 WHERE id = 2")

    found = {m.label: m.value for m in watched(postgres_database).metrics if m.period == YESTERDAY}

    assert found["null_share(amount)"] == pytest.approx(0.01)
