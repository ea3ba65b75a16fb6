import csv
import io
import json
import os
import shutil
import subprocess
from datetime import UTC, datetime
from decimal import Decimal
from itertools import product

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
from tests.support.databases import quoted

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


def dbt_build(project, url):
    """Run dbt in an environment of its own; yield each test's rule and whether it passed."""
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
        assert result["status"] in ("pass", "fail"), result["message"]
        node = nodes[result["unique_id"]]
        given = node["test_metadata"]["kwargs"]
        nulls = "ignore" if given.get("ignore_nulls") else "equal"
        finding_id = node["name"].split("_")[2]
        yield finding_id, float(given.get("max_error", 0)), nulls, result["status"] == "pass"
