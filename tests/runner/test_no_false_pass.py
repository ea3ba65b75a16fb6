"""Every declared or accepted check ends each run as passed, failed or unchecked."""

import json
from datetime import date, timedelta

import duckdb
import pytest
import yaml
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import tablelaw
from tablelaw.cli.app import app
from tests.support.cli import stored, write_config

ORDERS = """CREATE OR REPLACE TABLE orders AS SELECT i id, i % 50 zip, 'c' || i % 25 city,
    'e' || i email, (100 + i)::DOUBLE net, (100 + i) / 5 vat FROM range(1000) t(i)"""
BREAK_A_ROW = "UPDATE orders SET city = 'X' WHERE id = 7"
ZIP_CITY = {"determinant": ["zip"], "dependent": "city"}
QUICK = {"discovery": {"kinds": ["dependency"], "max_lhs": 1}}


class Shop:
    def __init__(self, folder):
        self.folder = folder
        self.execute(ORDERS)

    def execute(self, statement):
        with duckdb.connect(self.folder / "s.duckdb") as connection:
            connection.execute(statement)

    def configure(self, job="nightly", source="shop", **table):
        entry = {"name": "orders", **QUICK, **table}
        document = {
            "sources": {source: {"url": "s.duckdb"}},
            "jobs": {job: {"source": source, "tables": [entry]}},
        }
        (self.folder / "tablelaw.yml").write_text(yaml.safe_dump(document))

    def command(self, *words):
        return CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False)

    def run(self, *words):
        return self.command("run", *words).exit_code

    def rows(self, query):
        return stored(self.folder, query)

    def accept(self, *words):
        query = "SELECT finding_id FROM current_dependencies WHERE label = 'zip → city'"
        [(finding_id,)] = self.rows(query)
        self.command("accept", finding_id, *words)
        return finding_id


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shop(tmp_path)


def test_a_rule_accepted_from_profile_is_checked_by_the_job_that_init_writes(shop):
    shop.command("profile", "s.duckdb", "orders")
    shop.command("init", "s.duckdb")
    discovery_id = shop.accept()
    shop.execute(BREAK_A_ROW)

    assert shop.run() == 1
    assert "Muted" in shop.command("mute", discovery_id).stdout
    assert shop.run() == 0
    shop.command("mute", discovery_id, "--undo")
    [(rule_id,)] = shop.rows("SELECT finding_id FROM current_rules WHERE NOT passed")
    shop.command("accept", rule_id, "--undo")
    assert shop.run() == 0


@pytest.mark.parametrize("renamed", [{"job": "daily"}, {"source": "till"}])
def test_an_accepted_rule_outlives_a_renaming_and_no_old_pass_stays(shop, renamed):
    shop.configure()
    shop.run()
    shop.accept()
    assert shop.run() == 0
    shop.configure(**renamed)
    shop.execute(BREAK_A_ROW)

    assert shop.run() == 1
    assert shop.rows("SELECT passed FROM current_rules") == [(0,)]


def test_an_accepted_rule_that_no_job_checks_is_reported(shop):
    shop.execute("CREATE TABLE other AS SELECT 1 a")
    shop.configure()
    shop.run()
    discovery_id = shop.accept()
    shop.run()
    shop.configure(name="other")

    for command in ("check", "run"):
        outcome = shop.command(command)
        assert outcome.exit_code == 3
        assert "No job checks the accepted rule zip → city" in " ".join(outcome.output.split())
    assert shop.rows("SELECT passed FROM current_rules WHERE passed") == []
    shop.command("accept", discovery_id, "--undo")
    assert shop.run() == 0


def test_check_tries_accepted_rules_and_names_the_place_of_a_wrong_one(shop):
    shop.configure()
    shop.run()
    shop.accept()
    shop.execute("ALTER TABLE orders DROP city")
    shop.configure(rules=[{"unique": ["id"]}, {"not_null": ["mail"]}])

    outcome = shop.command("check")

    said = " ".join(outcome.stdout.split())
    assert outcome.exit_code == 2
    assert "jobs.nightly.tables[0].rules[1]" in said
    assert "accepted rule zip → city" in said
    assert shop.run() == 3
    assert sorted(shop.rows("SELECT passed FROM current_rules"), key=str) == [
        (1,),
        (None,),
        (None,),
    ]


def test_an_accepted_rule_is_checked_beside_a_laxer_declared_one(shop):
    shop.configure(rules=[{**ZIP_CITY, "max_error": 0.05}])
    shop.run()
    shop.accept()
    shop.execute(BREAK_A_ROW)

    assert shop.run() == 1
    query = "SELECT max_error, passed FROM current_rules ORDER BY max_error"
    assert shop.rows(query) == [(0, 0), (0.05, 1)]


@pytest.mark.parametrize(
    ("first", "second"), [(1, 0), (20_000, 0), (0, -1)], ids=["tomorrow", "far ahead", "yesterday"]
)
def test_the_newest_look_at_the_same_rows_is_current_and_is_news(shop, first, second):
    shop.configure(rules=[ZIP_CITY])
    shop.run("--date", date.today() + timedelta(days=first))
    shop.execute(BREAK_A_ROW)

    assert shop.run("--date", date.today() + timedelta(days=second)) == 1

    assert shop.rows("SELECT passed FROM current_rules") == [(0,)]
    news = "SELECT change, severity FROM changes WHERE latest AND kind = 'rule'"
    assert shop.rows(news) == [("broken", "alert")]


def test_checks_on_the_same_columns_are_muted_and_explained_one_by_one(shop):
    shop.execute(f"{BREAK_A_ROW}; UPDATE orders SET vat = 10 * vat WHERE id = 700")
    audit = {"determinant": ["net"], "dependent": ["vat"]}
    audits = [{"name": "tight", **audit}, {"name": "loose", **audit, "tolerance": 0.05}]
    shop.configure(rules=[ZIP_CITY, {**ZIP_CITY, "nulls": "ignore"}], audits=audits)
    shop.run()
    ids = dict(shop.rows("SELECT audit, finding_id FROM current_audits"))
    ids |= dict(shop.rows("SELECT nulls, finding_id FROM current_rules"))

    assert "within 5%" in shop.command("explain", ids["loose"]).stdout
    assert "within 1%" in shop.command("explain", ids["tight"]).stdout
    for muted in ("tight", "equal"):
        shop.command("mute", ids[muted])
    # The muted checks leave, and the others must not inherit their ids or their mutes.
    shop.configure(rules=[{**ZIP_CITY, "nulls": "ignore"}], audits=audits[1:])
    assert [shop.run(), shop.run()] == [1, 1]
    assert shop.rows("SELECT finding_id, passed FROM current_rules") == [(ids["ignore"], 0)]
    assert shop.rows("SELECT finding_id, passed FROM current_audits") == [(ids["loose"], 0)]


def test_a_check_that_compared_nothing_is_unchecked(database, tmp_path):
    name = database.load("t", id=[1, 2], email=[None, None])
    rules = [{"unique": ["email"], "nulls": "ignore"}, {"unique": ["id"], "where": "id > 5"}]

    assert tablelaw.run(write_config(tmp_path, database.url, [{"name": name, "rules": rules}])) == 3

    assert stored(tmp_path, "SELECT passed FROM current_rules") == [(None,), (None,)]


def test_a_warning_is_reported_and_fails_no_run(shop):
    shop.execute(BREAK_A_ROW)
    shop.configure(rules=[{**ZIP_CITY, "severity": "warn", "name": "one city"}])

    assert shop.run() == 0

    query = "SELECT name, kind, passed, severity FROM current_rules"
    assert shop.rows(query) == [("one city", "dependency", 0, "warn")]


def test_a_rule_whose_sql_fails_on_a_row_leaves_the_others_of_its_scan_checked(database):
    name = database.load("t", text=["1", "x"], n=[1, 2])
    rules = [{"not_null": ["n"]}, {"check": "CAST(text AS int) > 0"}, {"check": "n < 2"}]

    found = tablelaw.profile(database.url, name, discovery=False, rules=rules)

    assert [result.passed for result in found.rules] == [True, None, False]


def test_a_default_dependent_that_turns_to_text_stays_listed_as_unchecked(shop):
    shop.configure(exclude=["id", "zip"], audits=[{"name": "a", "determinant": ["net"]}])
    shop.execute("ALTER TABLE orders ADD fee DOUBLE DEFAULT 1")
    assert shop.run() == 0
    shop.execute("ALTER TABLE orders ALTER vat TYPE text")

    assert [shop.run(), shop.run()] == [3, 3]

    assert dict(shop.rows("SELECT dependent, passed FROM current_audits")) == {
        "vat": None,
        "fee": 1,
    }
    (shop.folder / "s.duckdb").unlink()
    assert shop.run() == 3
    assert dict(shop.rows("SELECT dependent, passed FROM current_audits")).keys() == {"vat", "fee"}


def test_a_tolerance_dependency_has_a_history_and_can_be_muted_and_accepted(shop):
    shop.configure(exclude=["id"], discovery={"kinds": [], "tolerance": 0.01, "max_lhs": 1})
    shop.run()
    query = "FROM current_tolerance_dependencies WHERE label = 'net ~> vat'"
    [(finding_id,)] = shop.rows(f"SELECT finding_id {query}")
    shop.command("mute", finding_id)
    shop.command("accept", finding_id)
    assert shop.run() == 0
    shop.execute("UPDATE orders SET vat = 10 * vat WHERE id = 700")

    assert shop.run() == 1

    assert shop.rows(f"SELECT muted, accepted_as_rule {query}") == [(1, 1)]
    history = f"SELECT violating_rows FROM finding_history WHERE finding_id = '{finding_id}'"
    assert shop.rows(f"{history} ORDER BY run_id") == [(0,), (0,), (1,)]
    [(row_key,)] = shop.rows("SELECT row_key FROM current_violations")
    assert json.loads(row_key) == {"rowid": 700}


MISHAPS = [
    BREAK_A_ROW,
    "UPDATE orders SET email = NULL",
    "UPDATE orders SET email = 'same' WHERE id < 2",
    "UPDATE orders SET net = -net WHERE id = 3",
    "ALTER TABLE orders ALTER net TYPE text",
    "ALTER TABLE orders RENAME city TO town",
    "DELETE FROM orders",
    "DROP TABLE orders",
    "SELECT 1",
]
# Each rule, with a query of its own that counts the rows that it compares and those that break it.
RULES = {
    "unique": (
        {"unique": ["email"], "nulls": "ignore"},
        "SELECT count(email), count(email) - count(DISTINCT email) FROM orders",
    ),
    "range": (
        {"column": "net", "min": 0},
        "SELECT count(net), count(*) FILTER (net + 0 < 0) FROM orders",
    ),
    "dependency": (
        None,
        "SELECT count(*), count(DISTINCT (zip, city)) - count(DISTINCT zip) FROM orders",
    ),
}


def truth(shop, query):
    with duckdb.connect(shop.folder / "s.duckdb") as connection:
        try:
            [(compared, broken)] = connection.execute(query).fetchall()
        except duckdb.Error:
            return None
    return not broken if compared else None


# Each example is several whole runs, so shrinking a failure would take minutes.
@settings(max_examples=8, phases=[Phase.explicit, Phase.generate])
@example(nights=[("DROP TABLE orders", "daily", "till", "orders", 0)])
@example(nights=[("DROP TABLE orders", "daily", "shop", "ord*", 0)])
@given(
    nights=st.lists(
        st.tuples(
            st.sampled_from(MISHAPS),
            st.sampled_from(["nightly", "daily"]),
            st.sampled_from(["shop", "till"]),
            st.sampled_from(["orders", "main.orders", "ord*"]),
            st.sampled_from([-400, -1, 0, 1, 20_000]),
        ),
        min_size=2,
        max_size=3,
    )
)
def test_whatever_happens_each_check_ends_with_its_true_verdict(tmp_path_factory, nights):
    folder = tmp_path_factory.mktemp("nights")
    declared = [rule for rule, _ in RULES.values() if rule]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        shop = Shop(folder)
        shop.configure(rules=declared)
        shop.run()
        shop.accept()
        for mishap, job, source, name, days in nights:
            shop.execute(f"{ORDERS}; {mishap}")
            shop.configure(job, source, name=name, rules=declared, discovery=False)

            status = shop.run("--date", date.today() + timedelta(days=days))

            expected = {kind: truth(shop, query) for kind, (_, query) in RULES.items()}
            expected["key"] = expected.pop("unique")
            assert sorted(shop.rows("SELECT kind, passed FROM current_rules")) == sorted(
                expected.items()
            )
            verdicts = set(expected.values())
            assert status == (3 if None in verdicts else 1 if False in verdicts else 0)


def test_rules_that_use_up_the_time_leave_the_table_partial_and_are_unchecked(database, tmp_path):
    database.load("t", n=[*range(100)], tens=[n // 10 for n in range(100)])
    endless = (
        "(SELECT max(a + b) FROM generate_series(1, 999999) x(a), generate_series(1, 999999) y(b))"
    )
    rules = [{"not_null": "n"}, {"check": f"n < {endless}"}]
    keys = "SELECT label FROM current_keys"
    assert tablelaw.run(write_config(tmp_path, database.url, ["t"])) == 0
    found = stored(tmp_path, keys)

    tables, limits = [{"name": "t", "rules": rules}], {"time_per_table": "1s"}
    assert tablelaw.run(write_config(tmp_path, database.url, tables, limits=limits)) == 3

    [(status, reason)] = stored(tmp_path, "SELECT status, reason FROM current_tables")
    assert (status, "The time limit of 1 s ran out" in reason) == ("partial", True)
    assert stored(tmp_path, "SELECT passed, reason FROM current_rules") == [(None, reason)] * 2
    assert stored(tmp_path, keys) == found != []
