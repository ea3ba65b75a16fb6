"""docker-compose.yml and the files that it mounts, as far as they can be run without Docker."""

import json
import re
from pathlib import Path

import psycopg
import pytest
import yaml
from sqlalchemy import make_url

from tablelaw.config.loading import load_config
from tablelaw.findings.tables import TableResult
from tablelaw.store.connection import open_store
from tablelaw.store.views import VIEWS
from tests.support import postgres, results
from tests.support.databases import literal
from tests.support.operations import psql

ROOT = Path(__file__).parents[1]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
DASHBOARD = json.loads((ROOT / "config/grafana/dashboards/tablelaw.json").read_text())
PASSWORD = "it's$ecret@/"


def settings(name):
    return [item for service in SERVICES.values() for item in service.get(name, ())]


def test_ports_are_published_on_loopback_alone():
    assert {port.split(":")[0] for port in settings("ports")} == {"127.0.0.1"}


def test_no_password_is_built_in():
    variables = [pair for s in SERVICES.values() for pair in s["environment"].items()]
    passwords = [value for name, value in variables if "PASSWORD" in name]

    assert len(passwords) >= 3
    assert all(re.fullmatch(r"\$\{\w+:\?.+\}", value) for value in passwords)


def test_what_is_mounted_exists():
    mounts = [volume.split(":")[0] for volume in settings("volumes") if volume.startswith(".")]

    assert mounts
    assert [mount for mount in mounts if not (ROOT / mount).exists()] == []


def test_the_scheduler_gets_every_variable_that_its_configuration_needs(monkeypatch):
    for name in SERVICES["scheduler"]["environment"]:
        monkeypatch.setenv(name, PASSWORD)

    config = load_config(ROOT / "config/compose.yml")

    assert make_url(config.store).password == PASSWORD
    assert SERVICES["scheduler"]["ports"][0].endswith(f":{config.monitoring.port}")


@pytest.fixture
def reader_url(postgres_database):
    """A filled store, as Grafana's role sees it."""
    with open_store(postgres_database.url) as store:
        nights = results.Nights(store)
        nights.publish(results.table("o'clock", rules=[results.rule()]))
        nights.publish(results.full_table("o'clock"))
        nights.publish(results.full_table("down"))
        nights.publish(results.unread(name="down"))
        for name, status in (("absent", "failed"), ("retired", "skipped")):
            nights.publish(TableResult("shop", name, status, "It is not there.", missing=True))
    # Twice, as after an upgrade.
    for _ in range(2):
        psql(postgres_database.url, "-f", ROOT / "config/reader.sql", READER_PASSWORD=PASSWORD)
    source = yaml.safe_load((ROOT / "config/grafana/datasources/tablelaw.yml").read_text())
    role = source["datasources"][0]["user"]
    url = make_url(postgres_database.url).set(username=role, password=PASSWORD)
    return url.render_as_string(hide_password=False)


def test_the_reader_can_read_every_view_and_no_stored_row(reader_url):
    rights = postgres.execute(
        reader_url,
        "SELECT relname, has_table_privilege(oid, 'INSERT, UPDATE, DELETE') FROM pg_class"
        " WHERE relnamespace = 'tablelaw'::regnamespace AND has_table_privilege(oid, 'SELECT')",
    )

    assert dict(rights) == dict.fromkeys([*VIEWS, "alembic_version"], False)
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        postgres.execute(reader_url, "SELECT * FROM secrets")


def panels(url):
    """Each panel's rows, with variables and macros filled in as Grafana does for All."""
    chosen = {}

    def query(sql):
        sql = re.sub(r"\$\{(\w+):sqlstring\}", lambda found: chosen[found[1]], sql)
        sql = re.sub(r"\$__timeFilter\((\w+)\)", r"\1 BETWEEN '2000-01-01Z' AND '2100-01-01Z'", sql)
        return postgres.execute(url, sql)

    for variable in DASHBOARD["templating"]["list"]:
        values = (literal(row[-1]).replace('"', r"\"") for row in query(variable["query"]))
        chosen[variable["name"]] = ",".join(values)
    return {panel["title"]: query(panel["targets"][0]["rawSql"]) for panel in DASHBOARD["panels"]}


def test_the_dashboard_starts_empty_and_counts_a_failure_under_any_name(postgres_database):
    with open_store(postgres_database.url) as store:
        empty = panels(postgres_database.url)
        failing = results.table('public."v1.2"', rules=[results.rule(7)])
        results.Nights(store).publish(failing, job='the "big" one')

    assert all(rows in ([], [(0,)], [(None,)]) for rows in empty.values())
    assert panels(postgres_database.url)["Failing checks"] == [(1,)]


def test_every_panel_has_something_to_show_to_the_reader(reader_url):
    shown = panels(reader_url)

    assert [title for title, rows in shown.items() if not rows] == []
    counts = ("Failing checks", "Checks not made", "Tables not read in full", "Suspect cells")
    assert [shown[title] for title in counts] == [[(2,)]] * 4
    assert [value for *_, value in shown["Rows that break a rule"]] == [0, 2, 2]
    assert shown["Orphan rows"] == [(6,)]
    assert [row[2] for row in shown["References"]] == [3, 3]
    assert {"reference", "dependency", "key"} <= {row[1] for row in shown["Laws"]}
    assert ("o'clock", "broken", "rule") in [row[:3] for row in shown["Latest alerts"]]
    assert shown["Alerts"] == [(len(shown["Latest alerts"]),)]
