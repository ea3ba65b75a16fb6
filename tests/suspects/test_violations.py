"""Suspects under keys, references, totals and rules with a filter."""

import json
from collections import Counter

import pyarrow as pa
from typer.testing import CliRunner

import tablelaw
from tablelaw.cli.app import app
from tests.support.cli import stored, write_config
from tests.support.schemas import load, shop
from tests.suspects.support import faults, suspects

ROWS = range(600)


def test_a_duplicate_in_a_discovered_or_declared_key_is_suspect(database):
    table = {"mail": [f"m{row * 7 % 600}@example.org" for row in ROWS]}
    table["mail"][90] = table["mail"][4]

    for rules in ([], [{"unique": "mail"}]):
        database.execute("DROP TABLE IF EXISTS t")
        [(cell, found)] = suspects(database, table, rules=rules).items()
        assert (cell, found.reason, found.witness_key) == ((90, "mail"), "duplicate", {"id": 4})
        assert 0.4 <= found.confidence <= 0.5


def test_a_rule_with_a_filter_is_judged_among_the_rows_that_pass_it(database):
    table = {"zip": [row % 3 for row in range(60)], "home": [row < 18 for row in range(60)]}
    table["city"] = [f"c{row % 3}" if row < 18 else "abroad" for row in range(60)]
    table["city"][7] = "c2"
    rule = {"determinant": "zip", "dependent": "city", "where": "home"}

    found = faults(database, table, rules=[rule], keep="all")

    assert found == {(7, "city"): ("breaks a dependency", "c1")}


def spoiled_shop():
    """Order 5 has lost its customer, order 6 has a placeholder, and order 9 a wrong count."""
    tables = shop()
    orders, lines = tables["orders"], Counter(tables["order_lines"]["order_id"])
    orders["items"] = [lines[order] + (order == 9) for order in orders["id"]]
    orders["customer_id"][4:6] = 103, -1
    return tables, lines[9]


def test_orphans_and_wrong_totals_are_suspects_once():
    tables, items = spoiled_shop()

    results = tablelaw.profile({name: pa.table(columns) for name, columns in tables.items()})

    found = results["orders"].suspects
    assert sorted((s.row_key["_row"], s.column_name, s.reason, s.expected) for s in found) == [
        (5, "customer_id", "orphan", None),
        (6, "customer_id", "placeholder", None),
        (9, "items", "breaks a law", str(items)),
    ]


def test_an_orphan_is_stored_and_muted_but_told_only_by_its_law(database, tmp_path, monkeypatch):
    tables, _ = spoiled_shop()
    load(database, tables)
    write_config(tmp_path, database.url, [*tables], watch=False)
    monkeypatch.chdir(tmp_path)
    query = (
        "SELECT finding_id, row_key, observed, triage FROM current_suspects WHERE reason = 'orphan'"
    )

    printed = CliRunner().invoke(app, ["run"]).stdout
    [(finding, key, observed, _)] = stored(tmp_path, query)
    muted = CliRunner().invoke(app, ["mute", finding, "--row", key, "--reason", "known"])
    database.execute("UPDATE orders SET items = items WHERE id = 5")
    CliRunner().invoke(app, ["run"])

    assert (json.loads(key)["id"], observed, printed.count(finding[:8])) == (5, None, 1)
    assert muted.exit_code == 0, muted.output
    assert [row[3] for row in stored(tmp_path, query)] == ["muted"]
