import json

import pytest
from typer.testing import CliRunner

import tablelaw
from tablelaw.cli.app import app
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
    config = write_config(tmp_path, database.url, [table], discovery={"tolerance": 0.01})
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
