import json
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from tablelaw.cli.app import app
from tablelaw.store.connection import open_store
from tablelaw.store.views import VIEWS
from tests.support.cli import tablelaw
from tests.support.results import Nights, dependency, table

QUERY = "select table_name, label, violating_rows, g3 from current_dependencies"


@pytest.fixture
def sql(store_url):
    with open_store(store_url) as store:
        Nights(store).publish(table("=[b]\x1b", dependencies=[dependency(14)]))
    return lambda *words: CliRunner().invoke(app, ["sql", *words, "--store", store_url]).stdout


def test_a_result_is_printed_in_each_format(sql):
    assert sql(QUERY).splitlines() == [
        "table_name  label       violating_rows  g3",
        "----------  ----------  --------------  -----",
        "=[b]\\x1b    zip → city              14  0.014",
        "(1 row)",
    ]
    assert json.loads(sql(QUERY, "--format", "json")) == [
        {"table_name": "=[b]\x1b", "label": "zip → city", "violating_rows": 14, "g3": 0.014}
    ]
    assert sql(QUERY, "--format", "csv").splitlines()[1] == "'=[b]\x1b,zip → city,14,0.014"


def test_json_has_the_same_types_from_either_store(sql):
    query = "select determinant, declared, 1 as muted from current_dependencies"

    printed = sql(query, "--format", "json")

    assert '{"determinant":["zip"],"declared":false,"muted":1}' in printed


def test_a_time_says_its_zone_on_either_store(sql):
    (run,) = json.loads(sql("select started_at from run_history", "--format", "json"))

    assert abs(datetime.now(UTC) - datetime.fromisoformat(run["started_at"])) < timedelta(minutes=9)


def test_without_a_query_the_views_are_listed_or_one_is_described():
    listed = CliRunner().invoke(app, ["sql", "--format", "json"]).stdout

    assert [row["view"] for row in json.loads(listed)] == sorted(VIEWS)
    assert (
        "NULL if the check could not be made"
        in CliRunner().invoke(app, ["sql", "current_rules"]).stdout
    )


def test_a_missing_store_is_bad_usage_and_is_not_created(tmp_path):
    done = tablelaw("sql", QUERY, cwd=tmp_path)

    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "There is no store at" in done.stderr
