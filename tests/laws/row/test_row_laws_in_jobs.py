"""Each kind is stored without cell values, explained, accepted and then enforced."""

import numpy as np
import psycopg
import pytest
from typer.testing import CliRunner

from tablelaw.cli.app import app
from tests.laws.row.test_finding_row_laws import orders_table
from tests.support.cli import stored, write_config

ROWS = 300
SECRETS = ["CANARY", "7391.25", "86420"]
# The columns of each kind's law, and a change to one row that breaks it.
LAWS = {
    "formula": (["gross", "net", "fee"], "gross = 1"),
    "order": (["low", "high"], "high = low - 200"),
    "condition": (["plan", "fee"], "fee = 2"),
    "filled": (["net"], "net = NULL"),
    "values": (["plan"], "plan = 'other'"),
    "range": (["low"], "low = -86420"),
    "format": (["code"], "code = 'CANARY'"),
}


def invoke(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False, env={"COLUMNS": "200"})


@pytest.fixture
def shop(database, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    plan = np.resize(["CANARY_A", "CANARY_B", "CANARY_C"], ROWS)
    net, fee = rng.integers(0, 10**6, (2, ROWS)) / 4
    fee[plan == "CANARY_A"] = 7391.25
    low = 86420 + rng.integers(0, 500, ROWS)
    columns = {"plan": plan, "net": net, "fee": fee, "gross": net + fee, "low": low}
    columns |= {"high": low + rng.integers(0, 20, ROWS), "site": np.full(ROWS, "CANARY_SITE")}
    codes = [f"CANARY-{number}" for number in low]
    database.load("t", id=[*range(ROWS)], code=codes, **{n: c.tolist() for n, c in columns.items()})
    write_config(tmp_path, database.url, [{"name": "t", "key": ["id"]}], watch=False)
    monkeypatch.chdir(tmp_path)
    return database


def finding_ids(folder):
    found = stored(folder, "SELECT kind, column_names, finding_id FROM current_findings")
    ids = {(kind, "".join(filter(str.isalpha, names))): id_ for kind, names, id_ in found}
    return {kind: ids[kind, "".join(columns)] for kind, (columns, _) in LAWS.items()}


def break_each_law(database):
    for at, (_, change) in enumerate(LAWS.values()):
        database.execute(f"UPDATE t SET {change} WHERE id = {3 * at}")


def test_laws_are_followed_and_explained_though_the_store_has_no_values(shop, tmp_path):
    printed = invoke("run").stdout
    ids = finding_ids(tmp_path)
    break_each_law(shop)
    printed += invoke("run").stdout

    assert finding_ids(tmp_path) == ids
    kept = printed.encode() + b"".join(path.read_bytes() for path in tmp_path.glob("tablelaw.sql*"))
    assert [secret for secret in SECRETS if secret.encode() in kept] == []
    explained = {kind: invoke("explain", id_, "-c", "tablelaw.yml") for kind, id_ in ids.items()}
    for at, (kind, done) in enumerate(explained.items()):
        assert (done.exit_code, f"id={3 * at} " in done.stdout) == (0, True), (kind, done.output)
    assert "fee is 7391.25 where plan is 'CANARY_A'" in explained["condition"].stdout


def test_an_accepted_law_of_each_kind_fails_the_run_that_breaks_it(shop, tmp_path):
    invoke("run")
    ids = finding_ids(tmp_path)

    said = {kind: invoke("accept", id_, "-c", "tablelaw.yml").stdout for kind, id_ in ids.items()}

    assert {kind for kind in said if "holds the values" in said[kind]} == {"condition", "values"}
    assert invoke("run").exit_code == 0
    break_each_law(shop)
    assert invoke("run").exit_code == 1
    failed = stored(tmp_path, "SELECT kind FROM current_rules WHERE NOT passed")
    assert sorted(kind for (kind,) in failed) == sorted(LAWS)


def test_a_column_takes_one_line_on_the_terminal(shop):
    printed = invoke("profile", shop.url).stdout

    [line] = (line for line in printed.splitlines() if line.startswith("    plan "))
    assert "never NULL" in line
    assert "one of CANARY_A, CANARY_B, CANARY_C" in line


def test_a_loose_formula_does_not_stand_in_for_a_strict_one(duckdb_database, tmp_path):
    duckdb_database.load("t", a=[1, 2], b=[1, 3])
    rules = [{"formula": "a = b", "within": 5}, {"formula": "a = b"}]
    config = write_config(tmp_path, duckdb_database.url, [{"name": "t", "rules": rules}])

    assert invoke("run", "-c", str(config)).exit_code == 1
    assert stored(tmp_path, "SELECT passed FROM current_rules ORDER BY 1") == [(0,), (1,)]


def test_a_new_value_joins_a_known_list_once_it_recurs(shop, tmp_path):
    query = "SELECT label, violating_rows FROM current_findings WHERE label LIKE 'plan has%'"
    invoke("run")
    listed = []

    for rows in (1, 3):
        shop.execute(f"UPDATE t SET plan = 'trial' WHERE id < {rows}")
        invoke("run")
        listed += stored(tmp_path, query)

    assert listed == [("plan has 3 usual values", 1), ("plan has 4 usual values", 0)]


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_postgres_enforces_the_constraint_of_each_kind(shop, tmp_path):
    invoke("run")
    for finding_id in finding_ids(tmp_path).values():
        invoke("accept", finding_id, "-c", "tablelaw.yml")
    blocks = invoke("export", "ddl", "-c", "tablelaw.yml").stdout.split("\n\n")

    def refuses(block, change):
        try:
            shop.execute(f"BEGIN; {block}; UPDATE t SET {change} WHERE id = 0; ROLLBACK")
        except psycopg.IntegrityError:
            return True
        return False

    assert len(blocks) == len(LAWS)
    for block in blocks:
        assert not refuses(block, "id = 0")
        assert any(refuses(block, change) for _, change in LAWS.values()), block


def test_orders_and_conditions_stay_while_they_hold(duckdb_database, tmp_path, monkeypatch):
    """The rows that are left are too few to suggest them."""
    rows = orders_table(600).to_pydict()
    duckdb_database.load("t", id=[*range(600)], **rows)
    kinds = {"kinds": ["order", "condition"]}
    write_config(tmp_path, duckdb_database.url, [{"name": "t"}], watch=False, discovery=kinds)
    monkeypatch.chdir(tmp_path)
    nights = []

    for kept in (600, 600, 40):
        duckdb_database.execute(f"DELETE FROM t WHERE id >= {kept}")
        invoke("run")
        nights.append(stored(tmp_path, "SELECT label FROM current_findings ORDER BY rank"))

    assert ("ordered ≤ paid < shipped",) in nights[0]
    assert nights[1] == nights[0]
    assert set(nights[2]) == set(nights[0])
