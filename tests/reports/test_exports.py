import csv
import io
import json
import os
import shutil
import subprocess
from datetime import UTC, datetime
from decimal import Decimal
from itertools import product

import openpyxl
import psycopg
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from sqlalchemy import make_url
from typer.testing import CliRunner

from tablelaw.cli.app import app
from tablelaw.config.loading import load_config
from tablelaw.errors import UsageError
from tablelaw.reports.rows import write_rows
from tablelaw.runner.run import run_job
from tablelaw.store.connection import open_store
from tablelaw.store.views import VIEWS
from tests.support import results
from tests.support.cli import stored, write_config
from tests.support.databases import literal, quoted

ODD_TABLE = 'Or"d{{ 1 }}%s\n-- ;'
ODD_COLUMN = "ci\"ty {{ 1 }} {% x %} ref('a') :b"


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def written(rows, format):
    stream = io.StringIO()
    write_rows(["=name"], [[value] for value in rows], format, stream)
    return stream.getvalue()


def test_no_csv_cell_can_run_as_a_formula():
    formulas = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", " =1"]
    harmless = ["a=b", "a\r=1", "a,=1", "-12.5", -3, 1.5]

    cells = [cell for (cell,) in csv.reader(io.StringIO(written(formulas + harmless, "csv")))]

    assert cells == ["'=name", *("'" + f for f in formulas), *map(str, harmless)]


def test_json_stays_valid_whatever_the_values():
    values = [float("inf"), Decimal(12), Decimal("0.5"), datetime(2026, 1, 2, tzinfo=UTC), "=1"]

    parsed = json.loads(written(values, "json"), parse_constant=pytest.fail)

    assert [row["=name"] for row in parsed] == ["Infinity", 12, 0.5, "2026-01-02T00:00:00Z", "=1"]
    assert json.loads(written([], "json")) == []


def test_json_keeps_two_columns_of_one_name():
    write_rows(["label", "label"], [(1, 2)], "json", stream := io.StringIO())

    assert json.loads(stream.getvalue()) == [{"label": 1, "label_": 2}]


@pytest.fixture
def filled(store_url):
    with open_store(store_url) as store:
        nights = results.Nights(store)
        nights.publish(results.full_table(text="=cmd()"), keep_values=True)
        yield nights


def test_every_view_comes_out_whole_in_each_format(filled, store_url, tmp_path):
    for view in VIEWS:
        for suffix in ("csv", "json", "parquet"):
            command("export", view, "-o", tmp_path / f"view.{suffix}", "--store", store_url)
        expected = filled.rows(view)
        table = pq.read_table(tmp_path / "view.parquet")
        nested = {field.name for field in table.schema if field.type == pa.json_()}

        assert expected == [
            {name: json.loads(v) if v and name in nested else v for name, v in row.items()}
            for row in table.to_pylist()
        ]
        assert len(json.loads((tmp_path / "view.json").read_text())) == len(expected)
        with (tmp_path / "view.csv").open(newline="") as file:
            header, *lines = csv.reader(file)
        assert (header, len(lines)) == (table.column_names, len(expected))


def test_a_view_goes_to_standard_output_as_csv_or_json(filled, store_url):
    export = ("export", "current_suspects", "--store", store_url)

    [as_csv] = csv.DictReader(io.StringIO(command(*export)))
    [as_json] = json.loads(command(*export, "--format", "json"))

    assert (as_csv["row_key"], as_csv["observed"]) == ('{"id":7}', "'=cmd()")
    assert (as_json["row_key"], as_json["observed"]) == ({"id": 7}, "=cmd()")


@pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["current_key", "-o", "kept.csv"], "Did you mean 'current_keys'"),
        (["current_keys", "--format", "parquet"], "with -o"),
        (["current_keys", "abc"], "go with dbt and ddl"),
        (["current_keys", "-o", "kept.csv/below.csv"], "Cannot write"),
        (["dbt"], "folder with -o"),
        (["ddl", "--source", "books", "-o", "kept.csv"], "no rules to export from"),
        (["ddl", results.TOTAL_VAT.finding_id("shop", "public.orders")], "No current rule"),
    ],
)
def test_a_mistake_is_named_and_overwrites_nothing(
    filled, store_url, tmp_path, monkeypatch, arguments, complaint
):
    monkeypatch.chdir(tmp_path)
    (kept := tmp_path / "kept.csv").write_text("kept")

    with pytest.raises(UsageError, match=complaint):
        command("export", *arguments, "--store", store_url)

    assert kept.read_text() == "kept"


def run(folder, database, tables, **job):
    config = write_config(folder, database.url, tables, **job)
    run_job(load_config(config), "nightly")
    return config


def test_constraints_keep_out_the_rows_that_would_break_the_rules(postgres_database, tmp_path):
    postgres_database.load(ODD_TABLE, id=[1, None], zip=[1, 1], **{ODD_COLUMN: ["Ely", "Ely"]})
    rules = [{"unique": ["id"]}, {"determinant": ["zip"], "dependent": ODD_COLUMN}]
    config = run(tmp_path, postgres_database, [{"name": "*", "rules": rules}], discovery=False)

    postgres_database.execute(command("export", "ddl", "-c", config))

    insert = f"INSERT INTO {quoted(ODD_TABLE)} VALUES "
    postgres_database.execute(insert + "(2, 1, 'Ely'), (3, 2, 'Rye')")
    for row in ("(1, 5, 'Ely')", "(NULL, 5, 'Ely')", "(4, 1, 'Rye')"):
        with pytest.raises(psycopg.IntegrityError):
            postgres_database.execute(insert + row)


def test_a_rule_that_no_constraint_can_hold_is_left_out_with_the_reason(duckdb_database, tmp_path):
    for name in "abcd":
        duckdb_database.load(name, id=[1, 1, 2])
    tables = [
        {"name": "a", "rules": [{"unique": ["id"]}]},
        {"name": "b", "rules": [{"unique": ["id"], "max_error": 0.5}]},
        {"name": "c", "rules": [{"unique": ["id"]}], "where": "id = 2"},
        {"name": "d", "rules": [{"unique": ["twice"]}], "computed": {"twice": "2 * id"}},
    ]
    config = run(tmp_path, duckdb_database, tables, discovery=False)

    script = command("export", "ddl", "-c", config)

    assert "ALTER" not in script
    reasons = [line for line in script.splitlines() if line.startswith("-- Left out")]
    for reason, words in zip(reasons, ("mended", "allows some", "filter", "computed"), strict=True):
        assert words in reason


def test_a_discovery_is_exported_when_named_or_once_accepted(postgres_database, tmp_path):
    postgres_database.load("orders", id=range(40), zip=[n % 4 for n in range(40)])
    config = run(tmp_path, postgres_database, ["orders"])
    [(key,)] = stored(tmp_path, "SELECT finding_id FROM current_keys")

    named = command("export", "ddl", key[:8], "-c", config)
    command("accept", key, "-c", config)

    assert "ALTER TABLE public.orders ADD CONSTRAINT" in named
    assert command("export", "ddl", "-c", config) == named


@pytest.mark.slow
def test_dbt_build_agrees_with_each_verdict(postgres_database, tmp_path, monkeypatch):
    monkeypatch.setenv("LAST_OLD_ID", "3")
    cells = {
        "id": [1, 2, 3, 4, 5, 6, 7, 8, None, None],
        "zip": [1, 1, 1, 2, 2, 2, None, None, 3, 3],
        ODD_COLUMN: ["a", "a", None, "b", "b", "b", "c", "d", "e", "e"],
    }
    shapes = [
        {"unique": ["id"]},
        {"unique": ["zip", ODD_COLUMN]},
        {"determinant": ["zip"], "dependent": ODD_COLUMN},
        {"determinant": [], "dependent": "known"},
        {"determinant": ["half"], "dependent": "zip"},
    ]
    variants = product(shapes, ("equal", "ignore"), ("0", "0.1", "0.2"))
    rules = [shape | {"nulls": nulls, "max_error": error} for shape, nulls, error in variants]
    computed = {"half": "zip / 2 -- rounded down", "known": "id is not null"}
    table = {"rules": rules, "computed": computed}
    for name in (ODD_TABLE, "recent"):
        postgres_database.load(name, **cells)
    recent = {"name": "recent", "where": "id > ${LAST_OLD_ID} OR {run_date} < DATE '2000-01-01'"}
    config = run(
        tmp_path, postgres_database, [{"name": "*"} | table, recent | table], discovery=False
    )

    command("export", "dbt", "-o", tmp_path / "project", "-c", config)

    verdicts = stored(tmp_path, "SELECT finding_id, max_error, nulls, passed FROM current_rules")
    assert len(verdicts) == 60
    assert {passed for *_, passed in verdicts} == {0, 1}
    assert sorted(dbt_build(tmp_path / "project", postgres_database.url)) == sorted(verdicts)


def dbt_results(project, url):
    """Run dbt in an environment of its own; yield each test's node and its status."""
    server = make_url(url)
    output = {"type": "postgres", "schema": "public", "host": server.host, "port": server.port}
    output |= {
        "user": server.username,
        "password": server.password or "",
        "dbname": server.database,
    }
    settings = {"name": "shop", "profile": "shop", "flags": {"send_anonymous_usage_stats": False}}
    profiles = {"shop": {"target": "test", "outputs": {"test": output}}}
    (project / "dbt_project.yml").write_text(yaml.safe_dump(settings))
    (project / "profiles.yml").write_text(yaml.safe_dump(profiles))
    uv = shutil.which("uv") or os.environ["UV"]
    dbt = [uv, "tool", "run", "--from", "dbt-core<1.12", "--with", "dbt-postgres", "dbt"]
    built = subprocess.run(
        [*dbt, "build"], cwd=project, capture_output=True, text=True, check=False
    )
    assert "Done." in built.stdout, built.stdout + built.stderr
    assert "Deprecat" not in built.stdout, built.stdout
    nodes = json.loads((project / "target/manifest.json").read_text())["nodes"]
    for result in json.loads((project / "target/run_results.json").read_text())["results"]:
        assert result["status"] in ("pass", "fail", "warn"), result["message"]
        yield nodes[result["unique_id"]], result["status"]


def dbt_build(project, url):
    """Yield each test's rule and whether it passed."""
    for node, status in dbt_results(project, url):
        given = node["test_metadata"]["kwargs"]
        nulls = "ignore" if given.get("ignore_nulls") else "equal"
        finding_id = node["name"].split("_")[2]
        yield finding_id, float(given.get("max_error", 0)), nulls, status == "pass"


@pytest.mark.slow
def test_dbt_agrees_on_every_kind_and_passes_no_empty_selection(
    postgres_database, tmp_path, monkeypatch
):
    monkeypatch.setenv("TOO_MANY", "6")
    postgres_database.load("parents", id=[1, 2], code=["1", "2"], pair=["a", "b"])
    cells = {"id": [1, 2, 3, None], "Pair": ["a", "b", "it's {{ 1 }}", "b"], "none": [None] * 4}
    postgres_database.load(ODD_TABLE, **cells, **{ODD_COLUMN: ["x", "x", "y\\", None]})
    to_parents = {"references": "parents", "columns": ["id"]}
    shapes = [
        {"not_null": ["Pair", "id"]},
        {"not_null": [ODD_COLUMN]},
        {"column": "Pair", "values": ["a", "b"]},
        {"column": "Pair", "values": cells["Pair"]},
        {"column": "twice", "min": 0, "max": 4},
        {"column": "none", "min": 0},
        {"column": ODD_COLUMN, "pattern": r"\w{1}"},
        {"check": "twice < ${TOO_MANY} -- and {{ no }} more"},
        {"row_count": {"min": 3}},
        {"unique": ["Pair"]},
        {"determinant": [], "dependent": ODD_COLUMN},
        {"column": "id", "lines": "parents", "line_key": "id", "header_key": "id", "sum": "id"},
        to_parents | {"referenced": ["id"]},
        to_parents | {"referenced": ["code"]},
        to_parents | {"columns": ["id", "Pair"], "referenced": ["id", "pair"]},
    ]
    variants = [
        {},
        {"where": "id < 3 AND \"Pair\" <> 'z'"},
        {"where": "twice < 0"},
        {"where": "id < 0", "severity": "warn"},
        {"max_error": "0.34"},
    ]
    rules = [a | b | {"name": f"r{n}"} for n, (a, b) in enumerate(product(shapes, variants))]
    table = {"name": "Or*", "rules": rules, "computed": {"twice": "2 * id"}}
    config = run(tmp_path, postgres_database, [table, "parents"], discovery=False)

    command("export", "dbt", "-o", tmp_path / "project", "-c", config)

    statuses, generics = {}, set()
    for node, status in dbt_results(tmp_path / "project", postgres_database.url):
        generics.add(node["test_metadata"]["name"])
        name = node["name"].partition("_")[0]
        statuses[name] = status if statuses.get(name, "pass") == "pass" else statuses[name]
    verdicts = dict(stored(tmp_path, "SELECT name, passed FROM current_rules"))
    assert set(verdicts.values()) == {0, 1, None}
    # A share of the rows that a free query compares is unknown to dbt.
    assert "Left out" in (tmp_path / "project/models/tablelaw.yml").read_text()
    assert statuses == {
        rule["name"]: "pass" if verdicts[rule["name"]] else rule.get("severity", "fail")
        for rule in rules
        if not ("max_error" in rule and (rule.get("referenced") == ["code"] or "lines" in rule))
    }
    assert {"not_null", "accepted_values", "relationships"} < generics


def test_everyday_rules_become_constraints_that_refuse_just_their_rows(postgres_database, tmp_path):
    postgres_database.load("parents", id=[1])
    cells = {"id": 1, "parent": 1, "status": "paid", "share": 0.5, "zip": "01234", "city": "Ely"}
    postgres_database.load("orders", **{name: [value] for name, value in cells.items()})
    rules = [
        {"not_null": ["id", "status"]},
        {"column": "status", "values": ["open", "paid"]},
        {"column": "share", "min": 0},
        {"column": "zip", "pattern": r"\d{5}", "where": "status = 'paid' -- abroad"},
        {"check": "id < 100"},
        {"columns": ["parent"], "references": "parents", "referenced": ["id"]},
        {"determinant": ["zip"], "dependent": "city"},
    ]
    tables = [{"name": "orders", "rules": rules}, {"name": "parents", "rules": [{"unique": "id"}]}]
    config = run(tmp_path, postgres_database, tables, discovery=False)

    postgres_database.execute(command("export", "ddl", "-c", config))

    def insert(**changed):
        postgres_database.execute(
            f"INSERT INTO orders VALUES ({', '.join(map(literal, (cells | changed).values()))})"
        )

    insert()
    insert(status="open", zip="N1", share=None)
    wrong = {"id": None, "status": "lost", "share": "NaN", "zip": "N2", "parent": 2, "city": "Rye"}
    for name, value in [*wrong.items(), ("id", 100)]:
        with pytest.raises(psycopg.IntegrityError):
            insert(**{name: value})
    postgres_database.execute("UPDATE orders SET city = 'renamed' WHERE zip = '01234'")


def test_each_statement_runs_or_is_left_out_with_the_reason(postgres_database, tmp_path):
    keywords = "SELECT word FROM pg_get_keywords() WHERE catcode IN ('R', 'T')"
    words = [word for (word,) in postgres_database.execute(keywords)]
    postgres_database.load("lateral", **{word: [1] for word in words})
    postgres_database.execute("""
        CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('ok');
        CREATE TABLE typed AS SELECT 1 id, 'a'::citext ci, '{}'::jsonb js, ARRAY[1] list,
            'ok'::mood mood, true flag, current_date AS day;
        CREATE VIEW seen AS TABLE typed; CREATE MATERIALIZED VIEW kept AS TABLE typed;
        CREATE TABLE parted (LIKE typed) PARTITION BY RANGE (day);
        CREATE TABLE part PARTITION OF parted DEFAULT; INSERT INTO parted TABLE typed""")
    names = ["ci", "js", "list", "mood", "flag"]
    basic = [{"unique": ["id"]}, {"determinant": ["id"], "dependent": "flag"}, {"not_null": "id"}]
    others = [
        *({"determinant": ["id"], "dependent": name} for name in names),
        *({"unique": [name]} for name in names),
        {"column": "mood", "values": ["ok"]},
        {"column": "ci", "pattern": "a"},
        {"check": "day <= {run_date} + 1"},
        {"check": "id IN (SELECT 1)"},
        {"check": "id > 0", "severity": "warn"},
        {"row_count": {"min": 1}},
        {"columns": ["id"], "references": "parted", "referenced": ["id"]},
    ]
    tables = [
        {"name": "lateral", "rules": [{"not_null": words}, {"unique": ["collation", "lateral"]}]},
        {"name": "typed", "rules": others},
        *({"name": name, "rules": basic} for name in ("seen", "kept", "parted")),
    ]
    config = run(tmp_path, postgres_database, tables, discovery=False)

    postgres_database.execute(script := command("export", "ddl", "-c", config))

    reasons = {"a view": 6, "partitioned": 2, "btree_gist cannot": 3, "on the day": 1}
    reasons |= {"subquery": 1, "only warns": 1, "as a whole": 1, "unique in public.parted": 1}
    left_out = "".join(line for line in script.splitlines() if line.startswith("-- Left out"))
    assert {words: left_out.count(words) for words in reasons} == reasons
    assert script.count("ALTER TABLE") == 12


@pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
def test_a_view_goes_to_a_workbook(filled, store_url, tmp_path):
    command("export", "current_suspects", "-o", tmp_path / "v.xlsx", "--store", store_url)

    names, cells = openpyxl.load_workbook(tmp_path / "v.xlsx")["current_suspects"].values
    row = dict(zip(names, cells, strict=True))
    assert (row["row_key"], row["observed"]) == ('{"id":7}', "=cmd()")
