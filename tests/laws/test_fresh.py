from datetime import UTC, date, datetime, timedelta

import pytest

from tablelaw.config.loading import load_config
from tablelaw.runner.run import run_job
from tests.reports.test_exports import command, dbt_results
from tests.support import spark
from tests.support.cli import stored, write_config

NEVER = datetime(9999, 12, 31)


def verdicts(folder, database, rules, run_date=None, **job):
    named = [{"name": name, **rule} for name, rule in rules.items()]
    tables = [{"name": "loads", "rules": named}]
    config = write_config(folder, database.url, tables, discovery=False, **job)
    run_job(load_config(config), "nightly", run_date=run_date)
    return dict(stored(folder, "SELECT name, passed FROM current_rules"))


def load_recent_rows(database):
    """Return rules, each named for its verdict."""
    now = datetime.now(UTC).replace(tzinfo=None)
    days = [(now - timedelta(days=4)).date(), NEVER.date(), None]
    database.load("loads", id=[1, 2, 3], came=[now - timedelta(hours=25), NEVER, None], day=days)
    return {
        "pass_hours": {"fresh": "came", "within": "26h"},
        "fail_hours": {"fresh": "came", "within": "24h", "max_error": "0.9"},
        "pass_days": {"fresh": "day", "within": "5d"},
        "fail_days": {"fresh": "day", "within": "3d"},
        "fail_null": {"fresh": "came", "within": "26h", "where": "id = 3"},
        "fail_none": {"fresh": "came", "within": "26h", "where": "id = 4"},
    }


@pytest.mark.parametrize(
    "dialect", ["duckdb", "postgres", pytest.param("spark", marks=spark.NEEDS_CLUSTER)]
)
def test_only_a_recent_row_passes_and_no_placeholder_does(dialect, request, tmp_path):
    database = request.getfixturevalue(f"{dialect}_database")
    rules = load_recent_rows(database)

    assert verdicts(tmp_path, database, rules) == {name: "pass" in name for name in rules}


def test_a_past_day_is_judged_at_its_end_in_the_jobs_time_zone(database, tmp_path):
    database.execute(
        "CREATE TABLE loads AS SELECT TIMESTAMPTZ '2020-06-01 21:00:00-04' AS came, "
        "DATE '2020-06-01' AS day, DATE '2020-05-31' AS eve"
    )
    rules = {
        "pass_exactly": {"fresh": "came", "within": "3h"},
        "fail_just": {"fresh": "came", "within": "179m"},
        "pass_day": {"fresh": "day", "within": "1h"},
        "fail_eve": {"fresh": "eve", "within": "1d"},
        "pass_eve": {"fresh": "eve", "within": "26h"},
    }

    found = verdicts(tmp_path, database, rules, date(2020, 6, 1), timezone="America/New_York")

    assert found == {name: "pass" in name for name in rules}


def test_an_empty_table_fails_and_a_wrong_type_is_unchecked(database, tmp_path):
    database.execute("CREATE TABLE loads (id int, came timestamp)")
    rules = {name: {"fresh": name, "within": "1d"} for name in ("came", "id")}

    assert verdicts(tmp_path, database, rules) == {"came": 0, "id": None}


@pytest.mark.slow
def test_dbt_agrees(postgres_database, tmp_path):
    rules = load_recent_rows(postgres_database)
    verdicts(tmp_path, postgres_database, rules)

    command("export", "dbt", "-o", tmp_path / "project", "-c", tmp_path / "tablelaw.yml")

    results = dbt_results(tmp_path / "project", postgres_database.url)
    assert {node["name"]: status for node, status in results} == {n: n[:4] for n in rules}
