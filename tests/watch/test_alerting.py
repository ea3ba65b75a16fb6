"""Bad nights through whole runs, from the source to the webhook."""

import json
from datetime import timedelta

import pytest
import yaml
from typer.testing import CliRunner

from tablelaw.cli.app import app
from tests.support.operations import webhook
from tests.support.tables import RUN_DATE
from tests.watch.test_watch import LAST_DAY, YESTERDAY, orders


class Job:
    def __init__(self, database, folder, hook):
        self.database, self.hook, self.file = database, hook, folder / "tablelaw.yml"
        self.store = f"sqlite:///{folder / 'store.sqlite'}"
        self.configure()

    def configure(self, **settings):
        config = {
            "store": self.store,
            "sources": {"shop": {"url": self.database.url}},
            "jobs": {"nightly": {"source": "shop", **settings}},
            "alerts": {"webhook": self.hook.url},
        }
        self.file.write_text(yaml.safe_dump(config))

    def invoke(self, *arguments):
        done = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    def night(self, day=RUN_DATE):
        """Return the lines of the message, if one was sent."""
        sent = len(self.hook.messages)
        self.output = self.invoke("run", "-c", self.file, "--date", day)
        return [line for each in self.hook.messages[sent:] for line in each["text"].splitlines()]

    def sql(self, query):
        return json.loads(self.invoke("sql", query, "--store", self.store, "--format", "json"))


@pytest.fixture
def job(duckdb_database, tmp_path):
    orders(duckdb_database)
    with webhook() as hook:
        yield Job(duckdb_database, tmp_path, hook)


@pytest.mark.parametrize(
    ("statement", "heading", "told"),
    [
        (
            f"INSERT INTO orders SELECT * FROM orders WHERE {LAST_DAY}",
            "an unusual number of rows",
            "200 rows on 2026-03-30, 2.0 times the expected 100",
        ),
        (
            f"UPDATE orders SET amount = NULL, code = NULL WHERE {LAST_DAY} AND id % 5 < 2",
            "a change in missing values",
            "amount is NULL in 40% of rows on 2026-03-30, usually 0%; it also affects code",
        ),
        ("ALTER TABLE orders DROP status", "a dropped column", "status in main.orders: dropped"),
        ("ALTER TABLE orders ALTER amount TYPE text", "a retyped column", "DOUBLE to VARCHAR"),
    ],
)
def test_one_cause_is_one_alert_and_is_not_repeated(job, statement, heading, told):
    assert job.night(YESTERDAY) == []
    job.database.execute(statement)

    first, line = job.night()

    assert first == f"tablelaw: nightly found {heading} in main.orders on 2026-03-31."
    assert told in line
    assert job.night() == []


def test_two_causes_are_two_alerts(job):
    job.database.execute(f"UPDATE orders SET amount = 100 * amount, code = NULL WHERE {LAST_DAY}")

    _, *lines = job.night()

    assert [line.split()[2] for line in lines] == ["amount", "code"]


def test_orphans_are_an_alert_and_a_single_odd_value_is_not(job):
    job.database.execute("""
        CREATE TABLE customers AS SELECT n AS customer_id FROM range(7000, 7400) AS numbers (n);
        ALTER TABLE orders ADD customer_id bigint; UPDATE orders SET customer_id = 7000 + id % 400
    """)
    assert job.night(YESTERDAY) == []
    job.database.execute("DELETE FROM customers WHERE customer_id = 7007")
    job.database.execute("UPDATE orders SET status = 'lost' WHERE id = 1")

    first, line = job.night()

    assert "found orphans in main.orders" in first
    assert "customer_id" in line
    assert "10 rows break it" in line


def test_a_metric_can_be_explained_and_muted(job):
    job.configure(discovery=False, watch=True)
    job.night(YESTERDAY)
    assert "Nothing is unusual, by the days of placed_on." in job.output
    [metric] = job.sql("SELECT * FROM current_metrics WHERE label = 'magnitude(amount)'")
    job.invoke("mute", metric["finding_id"], "--store", job.store)
    job.database.execute(f"UPDATE orders SET amount = 100 * amount WHERE {LAST_DAY}")

    assert job.night() == job.night() == []

    [unusual] = job.sql("SELECT * FROM current_metrics WHERE unusual")
    assert (unusual["finding_id"], unusual["muted"]) == (metric["finding_id"], True)
    assert unusual["expected_low"] < 1 < unusual["expected_high"] < 90 < unusual["value"] < 110
    history = job.sql("SELECT period FROM metric_history WHERE label = 'magnitude(amount)'")
    assert sorted(row["period"] for row in history) == [
        str(YESTERDAY - timedelta(back)) for back in range(28, -1, -1)
    ]
    explained = job.invoke("explain", metric["finding_id"], "--store", job.store)
    assert unusual["detail"] in " ".join(explained.split())


@pytest.mark.parametrize(
    ("settings", "watched"),
    [
        ({"discovery": False}, False),
        ({"watch": False}, False),
        ({"discovery": False, "tables": [{"name": "orders", "watch": {"time": "due_on"}}]}, True),
        ({"discovery": False, "watch": True, "tables": [{"name": "*", "watch": False}]}, False),
    ],
)
def test_the_watch_follows_discovery_unless_it_is_set(job, settings, watched):
    job.configure(**settings)

    job.night()

    assert bool(job.sql("SELECT metric FROM current_metrics")) == watched


def test_a_new_category_is_shown_by_explain_and_is_nowhere_else(job, tmp_path):
    job.database.execute(f"UPDATE orders SET status = 'CANARY' WHERE {LAST_DAY} AND id % 5 = 0")

    _, line = job.night()

    assert "status has 1 new value in 20% of rows" in line
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("store.sqlite*"))
    assert "CANARY" not in line + job.output + stored.decode("latin-1")
    explained = job.invoke("explain", line[-9:-1], "--store", job.store)
    assert "'CANARY' is new, and is in 20 rows." in explained


def test_a_watch_that_cannot_run_alerts_once_and_fails_no_run(job):
    job.configure(discovery=False, tables=[{"name": "orders", "watch": {"time": "placed_on"}}])
    assert job.night(YESTERDAY) == []
    job.database.execute("ALTER TABLE orders RENAME placed_on TO ordered_on")

    assert any("not watched: main.orders has no column 'placed_on'" in line for line in job.night())
    assert job.night() == []
