import json
from datetime import date

import pytest
from typer.testing import CliRunner

import tablelaw
from tablelaw.cli.app import app
from tablelaw.config.loading import load_config
from tablelaw.runner.control import RunControl
from tablelaw.runner.explain import read_again
from tablelaw.runner.recipe import recipe_from
from tablelaw.runner.run import run_job
from tablelaw.store.connection import open_store
from tablelaw.store.lookup import find_finding
from tests.support.cli import stored, write_config

ROWS = range(240)


@pytest.fixture
def explain(database, tmp_path):
    """Runs a job with a filter and every kind of finding; returns a way to explain one."""
    name = database.load(
        "orders",
        id=list(ROWS),
        invoice=[min(n, 236) for n in ROWS],
        zip=[None if n % 8 == 0 else f"z{n % 8}" for n in ROWS],
        city=["typo" if n in (3, 43, 48) else None if n == 50 else f"c{n % 8 // 2}" for n in ROWS],
        net=[100.0 + n // 6 * 10 + n % 6 / 10 for n in ROWS],
        vat=[(10.0 + n // 6) * (3 if n in (5, 100) else 1) for n in ROWS],
    )
    table = {
        "name": name,
        "key": ["id"],
        "where": "id >= 10",
        "rules": [{"determinant": ["zip"], "dependent": "city"}, {"unique": ["invoice"]}],
        "audits": [{"name": "vat", "determinant": ["net"], "dependent": ["vat"], "max_pairs": 2}],
    }
    return explainer(database, tmp_path, table)


def explainer(database, tmp_path, table, **job):
    config = write_config(tmp_path, database.url, [table], discovery={"tolerance": 0.01}, **job)
    assert tablelaw.run(config) == 1

    def explained(finding_id, *options):
        done = CliRunner().invoke(app, ["explain", finding_id, "-c", str(config), *options])
        assert done.exit_code == 0, done.exception
        return done.stdout

    return explained


def test_the_printed_sql_gives_the_stored_counts(explain, database, tmp_path):
    counts = {
        "current_dependencies": "violating_rows",
        "current_keys": "duplicate_rows",
        "current_rules": "violating_rows",
        "current_audits": "violating_pairs",
        "current_tolerance_dependencies": "violating_pairs",
    }
    for view, count in counts.items():
        findings = stored(tmp_path, f"SELECT finding_id, {count} FROM {view}")
        assert any(expected for _, expected in findings), view
        for finding_id, expected in findings:
            assert len(database.execute(explain(finding_id, "--sql"))) == expected, view


def test_offending_rows_stand_beside_their_witnesses(explain, database, tmp_path):
    [(finding_id,)] = stored(
        tmp_path, "SELECT finding_id FROM current_rules WHERE dependent = 'city'"
    )
    database.execute("UPDATE orders SET city = 'c0' WHERE id = 48")

    words = explain(finding_id[:6])
    document = json.loads(explain(finding_id, "--format", "json"))

    assert "Rows with the same zip should have the same city." in words
    assert "Now 2 of 230 rows break it; the run found 3." in words
    assert [(e["row_key"], e["values"], e["witness_values"]) for e in document["examples"]] == [
        ({"id": 43}, {"zip": "z3", "city": "typo"}, {"zip": "z3", "city": "c1"}),
        ({"id": 50}, {"zip": "z2", "city": None}, {"zip": "z2", "city": "c1"}),
    ]


def test_an_audit_shows_its_flagged_rows_and_the_agree_set_of_a_pair(explain, tmp_path):
    [(finding_id,)] = stored(tmp_path, "SELECT finding_id FROM current_audits")

    [flagged] = json.loads(explain(finding_id, "--format", "json"))["examples"]
    pair = ["--pair", '{"id": 100}', '{"id": 101}', "--format", "json"]
    [asked] = json.loads(explain(finding_id, *pair))["examples"]

    assert flagged["row_key"] == {"id": 100}
    assert (float(flagged["values"]["vat"]), float(flagged["witness_values"]["vat"])) == (78, 26)
    assert asked["agree_set"] == ["id", "invoice", "city", "net"]
    assert "close in net (within 1%)" in explain(finding_id)
    assert "id=100 and id=101  id, invoice, city, net" in explain(finding_id, *pair[:3])


def test_a_tolerance_dependency_shows_the_rows_that_it_sets_aside(explain, tmp_path):
    [(finding_id, pairs)] = stored(
        tmp_path,
        "SELECT finding_id, violating_pairs FROM current_tolerance_dependencies "
        "WHERE label = 'net ~> vat'",
    )

    document = json.loads(explain(finding_id, "--format", "json"))

    assert (document["violating_pairs"], document["violating_rows"]) == (pairs, 1)
    assert document["examples"][0]["row_key"] == {"id": 100}


def test_each_audit_is_explained_under_its_own_tolerances(database, tmp_path):
    days = [date(2026, 3, 1 + n % 2) for n in range(8)]
    name = database.load("t", day=days, shop=["a"] * 8, vat=[1] * 7 + [9], city=["x"] * 7 + ["y"])
    exact = {"name": "exact", "determinant": ["day", "shop"], "dependent": ["vat", "city"]}
    tolerances = {"vat": {"absolute": 0.5}, "day": {"within": "2d"}}
    audits = [exact, {**exact, "name": "loose", "tolerances": tolerances}]
    explain = explainer(database, tmp_path, {"name": name, "audits": audits})
    [(city,), (vat,)] = stored(
        tmp_path, "SELECT finding_id FROM current_audits WHERE audit = 'exact' ORDER BY dependent"
    )

    def told(finding_id, audit):
        document = json.loads(explain(finding_id, "--audit", audit, "--format", "json"))
        return document["meaning"].split(". ")[0], document["violating_pairs"]

    assert told(vat, "exact") == (
        "Rows with the same day and shop should be close in vat (within 1%)",
        3,
    )
    assert told(city, "loose") == (
        "Rows with the same shop that are close in day (within 2 days) should have the same city",
        7,
    )


def test_the_table_is_read_again_under_the_limits_of_its_job(duckdb_database, tmp_path):
    name = duckdb_database.load("t", a=[1, 1])
    table = {"name": name, "discovery": False, "rules": [{"unique": "a"}]}
    limits = {"memory": "700MB", "time_per_table": "4h"}
    config = load_config(write_config(tmp_path, duckdb_database.url, [table], limits=limits))
    run_job(config, "nightly")
    with open_store(config.store) as store:
        found = find_finding(store, *stored(tmp_path, "SELECT finding_id FROM current_rules")[0])

    budgets = read_again(found, recipe_from(found, config), RunControl(), lambda t, _: [t.budget])

    assert [(b.memory_bytes, b.seconds) for b in budgets] == [(700 * 10**6, 4 * 3600)]
