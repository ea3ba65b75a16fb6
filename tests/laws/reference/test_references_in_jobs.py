"""References and roll-ups from night to night, as rules, and on the command line."""

import json

import pandas as pd
import pyarrow as pa
import pytest
from sqlalchemy import make_url
from typer.testing import CliRunner

import tablelaw
from tablelaw.cli.app import app
from tests.laws.rollup.test_rollups import shop_with_totals
from tests.sources.test_postgres import db, reader  # noqa: F401
from tests.support.cli import stored, write_config
from tests.support.schemas import load, shop

RULE = {"columns": ["customer_id"], "references": "customers", "referenced": ["id"]}


def command(config, *arguments):
    done = CliRunner().invoke(app, [*arguments, "-c", str(config)])
    assert done.exit_code == 0, done.output
    return done.stdout


def job(folder, url, tables=({"name": "*"},)):
    return write_config(folder, url, list(tables), discovery={"kinds": ["reference", "rollup"]})


def test_a_bad_delete_shows_as_orphans_and_fails_the_accepted_laws(database, tmp_path):
    tables = shop_with_totals()
    tables["orders"]["customer_id"][:20] = [2] * 20
    load(database, tables)
    config = job(tmp_path, database.url)
    assert tablelaw.run(config) == 0
    ids = dict(stored(tmp_path, "SELECT column_names ->> 0, finding_id FROM current_findings"))
    command(config, "accept", ids["customer_id"])
    command(config, "accept", ids["total"])
    assert tablelaw.run(config) == 0

    database.execute(
        "DELETE FROM customers WHERE id < 3; DELETE FROM order_lines WHERE order_id = 7"
    )

    assert tablelaw.run(config) == 1
    lost = [tables["orders"]["customer_id"].count(key) for key in (2, 1)]
    assert stored(tmp_path, "SELECT kind, violating_rows FROM current_rules ORDER BY 1") == [
        ("reference", sum(lost)),
        ("rollup", 1),
    ]
    names = "referenced_table, referenced_columns ->> 0, orphan_rows, compared_rows, missing_keys"
    assert stored(tmp_path, f"SELECT {names} FROM current_references WHERE orphan_rows") == [
        (f"{database.schema}.customers", "id", sum(lost), 300, 2)
    ]
    told = json.loads(command(config, "explain", ids["customer_id"], "--format", "json"))
    assert told["missing_keys"] == [
        {"values": {"customer_id": key}, "rows": rows} for key, rows in zip("21", lost, strict=True)
    ]
    assert "expected" in command(config, "explain", ids["total"])


def test_a_parent_that_was_emptied_breaks_the_reference(duckdb_database, tmp_path):
    load(duckdb_database, shop())
    config = job(tmp_path, duckdb_database.url)
    tablelaw.run(config)

    duckdb_database.execute("DELETE FROM customers")
    tablelaw.run(config)

    changes = stored(tmp_path, "SELECT label, change FROM changes WHERE label LIKE '% is in %'")
    assert ("customer_id is in main.customers.id", "broken") in changes


def test_a_rule_reaches_a_table_outside_the_job(database):
    tables = shop()
    tables["orders"]["customer_id"][:3] = [None, 0, 0]
    load(database, tables)
    rules = [RULE, RULE | {"name": "later", "where": "id > 2"}]

    checked = tablelaw.profile(database.url, "orders", rules=rules, kinds=[]).rules

    assert [(r.passed, r.violating_rows, r.compared_rows) for r in checked] == [
        (False, 2, 299),
        (False, 1, 298),
    ]


@pytest.mark.parametrize(
    ("rights", "reason"),
    [
        ("REVOKE ALL ON customers FROM {}", "Cannot read public.customers"),
        ("ALTER TABLE customers ENABLE ROW LEVEL SECURITY", "Row security hides"),
    ],
)
def test_a_parent_that_cannot_be_seen_gives_no_verdict(postgres_database, reader, rights, reason):  # noqa: F811
    role, url = make_url(reader).username, reader
    load(postgres_database, shop())
    postgres_database.execute(f"""
        ALTER TABLE customers ADD PRIMARY KEY (id);
        ALTER TABLE orders ADD FOREIGN KEY (customer_id) REFERENCES customers;
        GRANT SELECT ON orders, customers TO {role}; {rights.format(role)}
    """)

    result = tablelaw.profile(url, "orders", rules=[RULE], kinds=["reference"])

    assert (result.status, result.rules[0].passed, result.laws) == ("partial", None, [])
    assert reason in result.reason and reason in result.rules[0].reason


def test_the_diagrams_keep_odd_names_as_text(duckdb_database, tmp_path):
    duckdb_database.load("teams", **{'"id"\n%': list(range(1, 31))})
    duckdb_database.load("players", team_id=[*range(1, 31), *range(1, 31), 99])
    config = job(tmp_path, duckdb_database.url)
    tablelaw.run(config)

    assert command(config, "export", "mermaid").splitlines()[-1] == (
        '  "main.teams" ||..o{ "main.players" : "team_id (1 orphan)"'
    )
    assert command(config, "export", "dbml").splitlines()[-1] == (
        r'Ref: "main.players"."team_id" > "main.teams"."\"id\"\n%" // 1 orphan'
    )


def test_a_dictionary_of_frames_is_several_tables_and_one_of_columns_is_one():
    tables = shop()
    tables["orders"]["customer_id"][0] = None
    frames = {"customers": pa.table(tables["customers"]), "orders": pd.DataFrame(tables["orders"])}

    results = tablelaw.profile(frames, kinds=["reference"])

    assert {name: [each.label for each in own.laws] for name, own in results.items()} == {
        "customers": [],
        "orders": ["customer_id is in customers.id"],
    }
    assert tablelaw.profile(tables["orders"], kinds=["reference"]).row_count == 300


def test_a_files_cell_that_is_no_number_breaks_both_laws(tmp_path):
    orders = "".join(f"{n},{'lost' if n == 3 else 2 * n}\n" for n in range(1, 201))
    lines = "".join(f"{n},{n}\n" * 2 for n in range(1, 201))
    (tmp_path / "orders.csv").write_text(f"id,total\n{orders}")
    (tmp_path / "lines.csv").write_text(f"order_id,cost\nX17,5\n{lines}")

    results = tablelaw.profile(tmp_path, ["*"], kinds=["reference", "rollup"])

    assert {each.label: each.violating_rows for own in results.values() for each in own.laws} == {
        "order_id is in orders.id": 1,
        "total is the sum of cost over its rows in lines": 1,
    }


def test_the_diagrams_draw_each_declared_rule_once(duckdb_database, tmp_path):
    load(duckdb_database, shop())
    outside = {"columns": ["id"], "references": "archive", "referenced": ["number"]}
    duckdb_database.load("archive", number=list(range(1, 300)))
    entries = [{"name": "orders", "rules": [RULE, outside]}, {"name": "customers"}]
    config = job(tmp_path, duckdb_database.url, entries)
    tablelaw.run(config)

    assert command(config, "export", "mermaid").splitlines()[-2:] == [
        '  "main.customers" ||..o{ "main.orders" : "customer_id"',
        '  "main.archive" ||..o{ "main.orders" : "id (1 orphan)"',
    ]
    assert command(config, "export", "dbml").count("Ref: ") == 2


def test_a_key_that_the_catalog_declares_twice_is_one_finding(postgres_database, tmp_path):
    load(postgres_database, shop())
    twice = "ALTER TABLE orders ADD FOREIGN KEY (customer_id) REFERENCES customers;" * 2
    postgres_database.execute(f"ALTER TABLE customers ADD PRIMARY KEY (id); {twice}")

    tablelaw.run(job(tmp_path, postgres_database.url))

    assert stored(tmp_path, "SELECT count(*) FROM current_references WHERE declared") == [(1,)]


def test_a_reference_from_a_computed_column_leaves_its_parent_whole(duckdb_database, tmp_path):
    load(duckdb_database, shop_with_totals())
    duckdb_database.execute("ALTER TABLE order_lines RENAME order_id TO raw")
    lines = {"name": "order_lines", "computed": {"order_id": "raw + 0"}, "exclude": ["raw"]}

    tablelaw.run(job(tmp_path, duckdb_database.url, [lines, {"name": "orders"}]))

    assert stored(tmp_path, "SELECT label FROM current_references") == [
        ("order_id is in main.orders.id",)
    ]
    assert stored(tmp_path, "SELECT DISTINCT status FROM current_tables") == [("ok",)]
